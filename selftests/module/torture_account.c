// SPDX-License-Identifier: GPL-2.0
/*
 * Sockets, namespaces, cgroups, locks, freezes and observers of the account come and go, for
 * TORTURE_SECONDS. SEED and actors are as in torture.c. In the first half the probes come and go
 * too. In the second one observer stays, and must find nothing left open or stopped at the end.
 *
 * timeout: 900
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include "support/account.h"
#include "support/chance.h"
#include "support/fixture.h"
#include "support/service.h"
#include "support/stalls.h"

#define CHILDREN 6

static struct {
	volatile bool stop;
	volatile pid_t children[CHILDREN];
	volatile unsigned long rounds[16];
} *shared;

static const char *some_cgroup(void)
{
	static char path[16];

	snprintf(path, sizeof(path), "%ld/%ld", below(2), below(3));
	path[1 + 2 * below(2)] = '\0';
	return path;
}

static void make_and_remove_cgroups(void)
{
	cgroup_mkdir(some_cgroup());
	cgroup_rmdir(some_cgroup());
	rest(30);
}

static int some_socket(void)
{
	static const char *const addresses[] = { "127.0.0.1", "::1", "unix" };

	endpoint_set(addresses[below(3)], 7000 + below(8));
	return socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
}

/* Any call may fail: the other end is in another process, which does as it likes. */
static void use_socket(int sock)
{
	const int choice = below(100);
	static char data[100000];

	if (choice < 60)
		send(sock, data, choice ? 1 : sizeof(data), MSG_NOSIGNAL | MSG_DONTWAIT);
	else if (choice < 97 && poll(&(struct pollfd){ sock, POLLIN }, 1, choice > 90))
		recv(sock, data, sizeof(data), MSG_DONTWAIT);
	else if (choice == 97)
		shutdown(sock, below(3));
	else if (choice == 98)
		setsockopt(sock, SOL_SOCKET, SO_LINGER, &(struct linger){ 1 },
			   sizeof(struct linger));
	else if (choice == 99)
		(void)!connect(sock, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr));
}

static void replace(int *place, int sock)
{
	close(*place);
	*place = sock;
}

/* Listens, or connects to whoever does already. */
static void open_sockets(int *listener, int *client, int *server)
{
	int sock = some_socket();

	setsockopt(sock, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (!bind(sock, &endpoint.any, endpoint.size) && !listen(sock, below(3)))
		replace(listener, sock);
	else
		close(sock);
	sock = socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
	(void)!connect(sock, &endpoint.any, endpoint.size);
	replace(client, sock);
	sock = below(4) ? accept(*listener, NULL, NULL) : -1;
	if (sock >= 0)
		replace(server, sock);
}

static void live(void)
{
	const int lock = open("/run/lock file", O_RDONLY | O_CREAT, 0600);
	const int regions = open(CGPERF_REGION_FILE, O_RDONLY);
	int listener = -1, sockets[4] = { -1, -1, -1, -1 };

	for (long left = below(2000); left; left--) {
		const int choice = below(200);

		if (choice < 20)
			open_sockets(&listener, &sockets[choice % 2], &sockets[2 + choice % 2]);
		else if (choice < 22)
			flock(lock, LOCK_EX);
		else if (choice < 54)
			flock(lock, LOCK_UN);
		else if (choice < 64)
			ioctl(regions, CGPERF_IOC_REGION_BEGIN + choice % 2, "call");
		else if (choice < 68)
			pin(0, below(GUEST_CPUS));
		else if (choice == 68 && !below(2))
			enter_new_network(0);
		else
			for (int i = 0; i < 4; i++)
				use_socket(sockets[i]);
	}
}

static void end_child(volatile pid_t *child)
{
	const pid_t pid = *child;
	int status;

	if (!pid)
		return;
	*child = 0;
	kill(pid, SIGKILL);
	must(waitpid(pid, &status, 0) == pid);
	must(WIFEXITED(status) || WTERMSIG(status) == SIGKILL);
}

static void fork_and_kill_tasks(void)
{
	volatile pid_t *child = &shared->children[below(CHILDREN)];
	const unsigned int seed = random();
	pid_t pid;

	end_child(child);
	pid = fork();
	if (!pid) {
		srandom(seed);
		cgroup_move(some_cgroup(), 0);
		live();
		_exit(0);
	}
	must(pid > 0);
	*child = pid;
	rest(200);
}

static void move_and_stop_tasks(void)
{
	const pid_t pid = shared->children[below(CHILDREN)];

	if (pid) {
		kill(pid, SIGSTOP);
		cgroup_move(some_cgroup(), pid);
		rest(30);
		kill(pid, SIGCONT);
	}
	rest(100);
}

static void freeze_cgroups(void)
{
	const char *cgroup = some_cgroup();

	cgroup_freeze(cgroup, true);
	rest(50);
	cgroup_freeze(cgroup, false);
	rest(200);
}

/* Under lockdep, the kernel's own deadline server warns when a CPU goes. */
static void unplug_cpus(void)
{
	const int cpu = 1 + below(GUEST_CPUS - 1);

	rest(2000);
	if (!access("/proc/lockdep", F_OK))
		return;
	cpu_set_online(cpu, false);
	rest(300);
	must(!cpu_set_online(cpu, true));
}

/* No item falls, a part is no more than its whole, and peers have no more than was gained. */
static void audit(int sock, struct total *last)
{
	struct reply reply = {};
	struct total total;

	dump(&reply, sock);
	total = sum(&reply);
	for (int item = 0; item < CGPERF_NR_ITEMS; item++) {
		must(total.items[item] >= last->items[item]);
		must(total.items[item] < 1000000 * SECOND);
		must(peer_of(&reply, 0, item, 0).time <= total.items[item] - last->items[item]);
	}
	must(total.items[CGPERF_ITEM_OWN_IRQ] <= total.items[CGPERF_ITEM_IRQ]);
	must(total.items[CGPERF_ITEM_BEHIND_IRQ] + total.items[CGPERF_ITEM_BEHIND_KERNEL] <=
	     total.wait);
	*last = total;
	reply_free(&reply);
}

static void observe_and_audit(void)
{
	const __u32 extras = CGPERF_F_REGIONS | CGPERF_F_KEEP_REMOVED | CGPERF_F_SUM_CPUS |
			     CGPERF_F_BLAME | CGPERF_F_DEPENDENCIES;
	const int kind = below(2) ? CGPERF_OWNER_CGROUP : 1 + below(2);
	const int sock = observe(U32(OWNER_KIND, kind), U32(FLAGS, ACCOUNT | (random() & extras)),
				 U32(CPUS, 1 + below(15)));
	struct total total = {};

	if (kind != CGPERF_OWNER_CGROUP)
		request(sock, WATCH, U64(CGROUP_ID, cgroup_id(some_cgroup())));
	for (int left = below(8); left; left--) {
		rest(100);
		audit(sock, &total);
	}
	close(sock);
	rest(1500);
}

static void watch_calls(void)
{
	const int sock = observe(), event = eventfd(0, 0);

	must(!request(sock, WATCH_STALLS, U64(OVER, MS), U32(EVENT_FD, event), STRING(REGION, "")));
	rest(500);
	read_stalls(sock);
	close(sock);
	close(event);
	rest(2000);
}

/* Waits then stay on while the account comes and goes. */
static void observe_waits(void)
{
	const int sock = observe(U32(FLAGS, CGPERF_F_WAITS));

	rest(2000);
	close(sock);
	rest(2000);
}

#define ACTOR(step) { #step, step }

static const struct {
	const char *name;
	void (*step)(void);
} actors[] = {
	ACTOR(fork_and_kill_tasks), ACTOR(make_and_remove_cgroups), ACTOR(move_and_stop_tasks),
	ACTOR(freeze_cgroups), ACTOR(unplug_cpus), ACTOR(observe_and_audit),
	ACTOR(observe_and_audit), ACTOR(watch_calls), ACTOR(observe_waits),
};

static void start_actor(size_t index)
{
	if (fork())
		return;
	unpin();
	srandom(setting("SEED", 1) * ARRAY_SIZE(actors) + index);
	for (; !shared->stop; shared->rounds[index]++)
		actors[index].step();
	for (int i = 0; actors[index].step == fork_and_kill_tasks && i < CHILDREN; i++)
		end_child(&shared->children[i]);
	_exit(0);
}

TEST_F_TIMEOUT(module, account_holds_under_torture, 5 * TEST_TIMEOUT_DEFAULT)
{
	const __u64 half = setting("TORTURE_SECONDS", 6) * SECOND / 2;
	struct total total = {}, settled;
	int sock, status;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	ASSERT_NE(shared, MAP_FAILED);
	TH_LOG("SEED=%lu", setting("SEED", 1));
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		start_actor(i);
	for (const __u64 end = now() + half; now() < end; usleep(100000))
		ASSERT_EQ(waitpid(-1, &status, WNOHANG), 0);
	sock = observe(U32(FLAGS, DEPENDENCIES));
	for (const __u64 end = now() + half; now() < end || !total.items[CGPERF_ITEM_REPLIES] ||
	     !total.items[CGPERF_ITEM_STOPPED] || !total.items[CGPERF_ITEM_UNANSWERED]; usleep(100000)) {
		ASSERT_EQ(waitpid(-1, &status, WNOHANG), 0);
		audit(sock, &total);
	}
	shared->stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++) {
		ASSERT_GT(wait(&status), 0);
		ASSERT_EQ(status, 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		TH_LOG("%s: %lu rounds", actors[i].name, shared->rounds[i]);
	audit(sock, &total);
	settled = total;
	usleep(100000);
	audit(sock, &total);
	TH_LOG("%llu replies", total.items[CGPERF_ITEM_REPLIES]);
	EXPECT_EQ(total.items[CGPERF_ITEM_UNANSWERED], settled.items[CGPERF_ITEM_UNANSWERED]);
	EXPECT_EQ(total.items[CGPERF_ITEM_STOPPED], settled.items[CGPERF_ITEM_STOPPED]);
	EXPECT_EQ(total.items[CGPERF_ITEM_LOCK], settled.items[CGPERF_ITEM_LOCK]);
}

TEST_HARNESS_MAIN
