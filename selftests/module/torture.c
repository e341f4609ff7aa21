// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, for TORTURE_SECONDS. SEED fixes each actor's choices, though not how
 * they interleave. An actor is a process that repeats one step, and aborts on a broken invariant.
 *
 * timeout: 900
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "support/audit.h"
#include "support/chance.h"
#include "support/fixture.h"
#include "support/stalls.h"

#define CHILDREN 8
#define MODPROBE "/proc/sys/kernel/modprobe"

static struct {
	volatile bool stop, unloading;
	volatile pid_t children[CHILDREN];
	volatile unsigned long rounds[16];
	volatile __u64 longest_reload;
	atomic_ulong audits;
} *shared;

static const char *some_cgroup(void)
{
	static __thread char path[64];

	snprintf(path, sizeof(path), "%ld/%ld/%ld", below(2), below(3), below(3));
	path[1 + 2 * below(3)] = '\0';
	return path;
}

static pid_t some_child(void)
{
	return shared->children[below(CHILDREN)] ?: getpid();
}

static void make_and_remove_cgroups(void)
{
	cgroup_mkdir(some_cgroup());
	cgroup_rmdir(some_cgroup());
	rest(20);
}

static void *live(void *steps)
{
	static const char *const regions[] = { "a", "b", "c" };
	const int sock = client_try_open(), file = open(CGPERF_REGION_FILE, O_RDONLY);
	pthread_t thread;

	for (long left = (long)steps; left; left--) {
		const int choice = below(20);

		work(below(20));
		if (choice < 4)
			set_enabled(choice % 2);
		else if (choice == 4 && sock >= 0)
			request(sock, REGION_BEGIN, STRING(NAME, regions[below(3)]));
		else if (choice == 5 && sock >= 0)
			request(sock, REGION_END);
		else if (choice < 10)
			ioctl(file, CGPERF_IOC_REGION_BEGIN + choice % 2, regions[below(3)]);
		else if (choice < 13)
			pin(0, below(GUEST_CPUS));
		else if (choice == 13 && left > 5 &&
			 !pthread_create(&thread, NULL, live, (void *)5))
			pthread_detach(thread);
		else if (choice == 14 && !below(10))
			execl("/run/busybox", "true", NULL);
		else if (choice < 17)
			burn(1);
		else
			rest(10);
	}
	close(sock);
	close(file);
	return NULL;
}

static void fork_and_kill_tasks(void)
{
	volatile pid_t *child = &shared->children[below(CHILDREN)];
	const unsigned int seed = random();
	pid_t pid;
	int status;

	if (*child) {
		kill(*child, SIGKILL);
		must(waitpid(*child, &status, 0) > 0);
		must(WIFEXITED(status) || WTERMSIG(status) == SIGKILL);
	}
	pid = fork();
	if (!pid) {
		srandom(seed);
		cgroup_move(some_cgroup(), 0);
		live((void *)below(300));
		/* The leader may go before its threads. */
		syscall(SYS_exit, 0);
	}
	must(pid > 0);
	*child = pid;
	rest(100);
}

/* Fills a CPU's buffer. */
static void flood_regions(void)
{
	const int file = open(CGPERF_REGION_FILE, O_RDONLY);
	char name[16];

	cgroup_move(some_cgroup(), 0);
	for (int left = below(200); left; left--) {
		snprintf(name, sizeof(name), "%d", left);
		ioctl(file, CGPERF_IOC_REGION_BEGIN, name);
		ioctl(file, CGPERF_IOC_REGION_END);
	}
	close(file);
	cgroup_move("", 0);
	rest(3000);
}

static void move_tasks(void)
{
	cgroup_move(some_cgroup(), some_child());
	rest(30);
}

static void set_quotas(void)
{
	/* A kernel too slow for the period says so under the quota's lock, which lockdep reports. */
	const char *quota = setting("PATIENCE", 1) > 1 ? "50000 200000" : "5000 20000";

	file_write("+cpu", CGROUPS "cgroup.subtree_control");
	file_write("+cpu", CGROUPS "%ld/cgroup.subtree_control", below(2));
	file_write(below(2) ? "max" : quota, CGROUPS "%s/cpu.max", some_cgroup());
	rest(1000);
}

static void set_labels(void)
{
	const struct attribute targets[] = {
		U32(TID, some_child()), U32(PID, some_child()),
		U64(CGROUP_ID, cgroup_id(some_cgroup()))
	};
	const int sock = client_try_open();

	if (sock >= 0)
		request(sock, LABEL, U32(WORD, below(3)), targets[below(3)]);
	close(sock);
	rest(30);
}

static void observe_and_audit(void)
{
	const int kind = below(2) ? CGPERF_OWNER_CGROUP : 1 + below(2);
	__u32 flags = below(kind == CGPERF_OWNER_CGROUP ? 32 : 16);
	struct audit audit;

	if (flags & CGPERF_F_WAITS && below(2))
		flags |= CGPERF_F_BLAME;
	while (!audit_start(&audit, kind, flags, below(16) | 1))
		wait_for(!shared->unloading);
	for (int left = 2 + below(60); left && !shared->unloading; left--) {
		if (!below(4))
			audit_lend(&audit, 1 + below(GUEST_CPUS - 1));
		if (kind != CGPERF_OWNER_CGROUP)
			request(audit.sock, WATCH, { CGPERF_A_PID + below(2), 4,
						     &(pid_t){ some_child() } });
		else if (!below(4))
			request(audit.sock, WATCH, U64(CGROUP_ID, cgroup_id(some_cgroup())));
		rest(50);
		audit_check(&audit);
		shared->audits++;
	}
	audit_end(&audit);
	wait_for(!shared->unloading);
}

/* As the exporter and top do. The audit cannot, since it needs rows by CPU. */
static void observe_sums(void)
{
	const __u32 flags = CGPERF_F_SUM_CPUS | CGPERF_F_CPU_TIMES | CGPERF_F_WAITS |
			    CGPERF_F_BLAME | CGPERF_F_WATCHED_COUNTS | below(16);
	const int sock = client_try_open(), fd = software_counter(PERF_COUNT_SW_CPU_CLOCK, 0, -1);
	struct reply reply = {};
	__u64 time = 0;

	if (sock >= 0 && !request(sock, OBSERVE, U32(FLAGS, flags), U32(NR_COUNTERS, 1))) {
		must(!lend(sock, 0, &fd, 1));
		for (int left = below(20); left && !shared->unloading; left--) {
			request(sock, WATCH, U64(CGROUP_ID, cgroup_id(some_cgroup())));
			rest(500);
			dump(&reply, sock, U64(CGROUP_ID, cgroup_id("")));
			must(sum(&reply).time >= time);
			time = sum(&reply).time;
		}
	}
	close(sock);
	close(fd);
	reply_free(&reply);
	rest(500);
	wait_for(!shared->unloading);
}

/* Stalls of waits or of calls, with or without slices and call times. */
static void watch_stalls(void)
{
	const __u32 call_times = CGPERF_F_REGIONS | CGPERF_F_WAITS | CGPERF_F_CALL_TIMES;
	const struct attribute extras[] = {
		FLAG(WITH_SLICES), STRING(REGION, ""), FLAG(WITH_ONGOING)
	};
	const int sock = client_try_open(), event = eventfd(0, 0);

	if (sock >= 0 && !request(sock, OBSERVE, U32(FLAGS, below(2) ? call_times : 0))) {
		must(!request(sock, WATCH_STALLS, U64(OVER, below(50) * MS), U32(EVENT_FD, event),
			      extras[below(3)]));
		for (int left = below(10); left && !shared->unloading; left--) {
			rest(500);
			read_stalls(sock);
			dump(NULL, sock);
		}
	}
	close(sock);
	close(event);
	rest(500);
	wait_for(!shared->unloading);
}

/* Actors that hold observers up keep pace with them, or a slow kernel would see no reads. */
static void let_observers_read(unsigned long reads)
{
	const unsigned long audits = shared->audits + reads;

	while (shared->audits < audits && !shared->stop)
		usleep(100000);
}

static void kill_observers(void)
{
	const unsigned int seed = random();
	const pid_t pid = fork();
	int status;

	if (!pid) {
		srandom(seed);
		for (;;)
			observe_and_audit();
	}
	rest(3000);
	must(pid > 0 && !kill(pid, SIGKILL) && waitpid(pid, &status, 0) == pid);
	must(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
	let_observers_read(3);
}

static void unplug_cpus(void)
{
	const int cpu = 1 + below(GUEST_CPUS - 1);

	let_observers_read(3 + below(10));
	cpu_set_online(cpu, false);
	rest(300);
	must(!cpu_set_online(cpu, true));
}

static void reload_module(void)
{
	__u64 start;

	let_observers_read(10 + below(setting("TORTURE_SECONDS", 8) / 10 + 1));
	start = now();
	shared->unloading = true;
	module_remove();
	must(!module_load());
	shared->unloading = false;
	shared->longest_reload = MAX(shared->longest_reload, now() - start);
}

/* The audit needs CPU 0, which cannot go offline, never to be idle. */
static void keep_cpu_0_busy(void)
{
	if (!shared->rounds[0])
		must(!pin(0, 0) && !setpriority(PRIO_PROCESS, 0, 5));
	work(1);
	let_other_cpus_run();
}

#define ACTOR(step) { #step, step }

static const struct {
	const char *name;
	void (*step)(void);
} actors[] = {
	ACTOR(keep_cpu_0_busy), ACTOR(make_and_remove_cgroups), ACTOR(fork_and_kill_tasks),
	ACTOR(move_tasks), ACTOR(set_labels), ACTOR(observe_and_audit), ACTOR(observe_and_audit),
	ACTOR(kill_observers), ACTOR(unplug_cpus), ACTOR(reload_module), ACTOR(flood_regions),
	ACTOR(set_quotas), ACTOR(observe_sums), ACTOR(watch_stalls),
};

static void start_actor(size_t index)
{
	if (fork())
		return;
	unpin();
	srandom(setting("SEED", 1) * ARRAY_SIZE(actors) + index);
	for (; !shared->stop || !index; shared->rounds[index]++)
		actors[index].step();
	_exit(0);
}

static bool all_have_acted(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		if (!shared->rounds[i])
			return false;
	return shared->audits >= 30;
}

TEST_F_TIMEOUT(module, invariants_hold_under_torture, 5 * TEST_TIMEOUT_DEFAULT)
{
	const __u64 end = now() + setting("TORTURE_SECONDS", 8) * SECOND;
	const char *modprobe = strdupa(file_read(MODPROBE));
	int status = 0;

	/* Or each request that finds the module gone starts one, which takes seconds. */
	ASSERT_EQ(file_write("\n", MODPROBE), 0);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	ASSERT_NE(shared, MAP_FAILED);
	TH_LOG("SEED=%lu", setting("SEED", 1));
	start_actor(0);
	wait_for(shared->rounds[0]);
	for (size_t i = 1; i < ARRAY_SIZE(actors); i++)
		start_actor(i);
	while (now() < end || !all_have_acted()) {
		ASSERT_EQ(waitpid(-1, &status, WNOHANG), 0);
		usleep(100000);
	}
	shared->stop = true;
	for (size_t i = 1; i < ARRAY_SIZE(actors); i++) {
		ASSERT_GT(wait(&status), 0);
		ASSERT_EQ(status, 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		TH_LOG("%s: %lu rounds", actors[i].name, shared->rounds[i]);
	TH_LOG("%lu reads audited", (unsigned long)shared->audits);
	TH_LOG("the longest reload took %llu ms", shared->longest_reload / MS);
	EXPECT_EQ(file_write(modprobe, MODPROBE), 0);
}

TEST_HARNESS_MAIN
