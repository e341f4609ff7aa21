// SPDX-License-Identifier: GPL-2.0
/* CGPERF_F_DEPENDENCIES: waits for replies, for locks and for wakers, by the clock of who waits. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "support/account.h"
#include "support/fixture.h"
#include "support/service.h"
#include "support/stalls.h"

#define PORT		7000
#define PIPE		"/run/pipe"
#define REQUESTS	12

static void throttle(const char *cgroup)
{
	must(!file_write("+cpu", CGROUPS "cgroup.subtree_control"));
	must(!file_write("5000 50000", CGROUPS "%s/cpu.max", cgroup));
}

static long make_veth(long other_pid)
{
	return shell("/run/busybox ip link add type veth && /run/busybox ip link set veth1 netns %ld",
		     other_pid);
}

static long bring_up_veth(long nr)
{
	return shell("/run/busybox ip address add 10.0.0.%ld/24 dev veth%ld", nr + 1, nr) &&
	       shell("/run/busybox ip link set veth%ld up", nr);
}

static void join_by_veth(struct worker *server, struct worker *client)
{
	driver_load("drivers/net/veth");
	run(server, enter_new_network, 0);
	run(client, enter_new_network, 0);
	must(run(server, make_veth, client->pid));
	must(run(server, bring_up_veth, 0) && run(client, bring_up_veth, 1));
}

TEST_F(module, reply_time_agrees_with_the_client)
{
	const char *const addresses[] = { "127.0.0.1", "::1", "unix", "10.0.0.1" };
	const int sock = observe(U32(FLAGS, DEPENDENCIES));
	struct total before = {}, after;

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		struct worker *server, *client;

		TH_LOG("%s", addresses[i]);
		endpoint_set(addresses[i], PORT);
		server = worker_start("db", 1);
		client = prompt_worker_start("web", 1);
		file_write("max", CGROUPS "db/cpu.max");
		if (!strcmp(addresses[i], "10.0.0.1"))
			join_by_veth(server, client);
		run(server, listen_with_backlog, MAX_CONNECTIONS);
		worker_post(server, answer_requests, 3);
		throttle("db");
		for (int connections = 1; connections <= 4; connections += 3) {
			struct cgperf_peer peer;
			__u64 waited;

			run(client, connect_up_to, connections);
			waited = run(client, ask_server, REQUESTS / connections);
			dump(&self->reply, sock);
			after = sum(&self->reply, cgroup_id("web"));
			peer = PEER(&self->reply, "web", REPLY, "db");
			/* An answer counts from when its send begins, and a throttle may follow. */
			if (endpoint.any.sa_family == AF_UNIX && peer.time < waited)
				waited -= MIN((__u64)run(client, time_in_transit, 0), waited - peer.time);
			EXPECT_AGREES(connections == 1 ? "blocking" : "event loop", peer.time,
				      waited, 10);
			EXPECT_EQ(peer.count, REQUESTS);
			EXPECT_EQ(peer.parent, cgroup_id(""));
			EXPECT_EQ(after.items[CGPERF_ITEM_REPLY] - before.items[CGPERF_ITEM_REPLY], peer.time);
			EXPECT_EQ(after.items[CGPERF_ITEM_REPLIES] - before.items[CGPERF_ITEM_REPLIES],
				  REQUESTS);
			before = after;
		}
		worker_kill(client);
		worker_kill(server);
	}
	EXPECT_EQ(ITEM(&self->reply, "web", UNANSWERED), 0);
	EXPECT_EQ(ITEM(&self->reply, "db", REPLY), 0);
}

static struct worker *start_server(const char *cgroup, int backlog)
{
	struct worker *server = worker_start(cgroup, 1);

	run(server, listen_with_backlog, backlog);
	worker_post(server, answer_requests, 0);
	return server;
}

/* Each connection has been used before the observer begins, and is then idle most of the time. */
TEST_F(module, idle_server_waits_for_nobody)
{
	struct worker *clients[4];
	int sock;

	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		endpoint_set(i % 2 ? "unix" : "127.0.0.1", PORT + i);
		start_server("db", i < 2 ? 0 : 16);
		clients[i] = worker_start("web", 1);
		run(clients[i], connect_up_to, 1);
		run(clients[i], ask_server, 30);
	}
	sock = observe(U32(FLAGS, DEPENDENCIES));
	for (int round = 0; round < 3; round++) {
		usleep(60000);
		dump(&self->reply, sock);
		for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
			run(clients[i], ask_server, 1);
	}
	dump(&self->reply, sock);
	EXPECT_EQ(ITEM(&self->reply, "db", REPLIES), 0);
	EXPECT_EQ(ITEM(&self->reply, "", UNANSWERED), 0);
	EXPECT_EQ(ITEM(&self->reply, "web", REPLIES), 3 * ARRAY_SIZE(clients));
}

struct outage {
	const char *address;
	bool is_early;		/* it is older than the observer */
	bool is_queued;		/* the connection has not been accepted */
	char server_cgroup[16], client_cgroup[16];
	struct worker *client;
};

/* The client runs ahead of the server on their CPU, which so never sees the last request. */
static long ask_frozen_server(long argument)
{
	const struct outage *outage = (const struct outage *)argument;

	if (!outage->is_queued) {
		connect_up_to(1);
		ask_server(30);
	}
	must(!cgroup_freeze(outage->server_cgroup, true));
	connect_up_to(1);
	this_worker->progress++;
	return ask_server(1);
}

static void begin_outage(struct outage *outage, int nr)
{
	struct worker *server;

	sprintf(outage->server_cgroup, "db%d", nr);
	sprintf(outage->client_cgroup, "web%d", nr);
	endpoint_set(outage->address, PORT + nr);
	server = start_server(outage->server_cgroup, 16);
	wait_for(atoi(file_read("/proc/%d/syscall", server->tid)) == SYS_poll);
	outage->client = prompt_worker_start(outage->client_cgroup, 1);
	worker_post(outage->client, ask_frozen_server, (long)outage);
	wait_for(outage->client->progress &&
		 !strncmp(file_read("/proc/%d/syscall", outage->client->tid), "0 ", 2));
}

TEST_F(module, frozen_server_leaves_requests_unanswered)
{
	struct timed_dump first = {}, second = {};
	struct outage outages[8];
	int sock = -1;

	for (size_t i = 0; i < ARRAY_SIZE(outages); i++) {
		outages[i] = (struct outage){ i % 2 ? "unix" : "127.0.0.1", i < 4, i & 2 };
		if (!outages[i].is_early && sock < 0) {
			/* Past the delayed acknowledgement, after which no probe fires. */
			usleep(250000);
			sock = observe(U32(FLAGS, DEPENDENCIES));
		}
		begin_outage(&outages[i], i);
	}
	for (size_t i = 0; i < ARRAY_SIZE(outages); i++)
		wait_for(!try_dump(&self->reply, sock) &&
			 ITEM(&self->reply, outages[i].client_cgroup, UNANSWERED));
	timed_dump(&first, sock);
	usleep(200000);
	timed_dump(&second, sock);
	for (size_t i = 0; i < ARRAY_SIZE(outages); i++) {
		const char *web = outages[i].client_cgroup, *db = outages[i].server_cgroup;

		EXPECT_ALL_THE_TIME(&first, &second, web, UNANSWERED);
		EXPECT_EQ(PEER(&second.reply, web, UNANSWERED, db).time,
			  ITEM(&second.reply, web, UNANSWERED) -
				  ITEM(&first.reply, web, UNANSWERED))
		TH_LOG("for %s", web);
		/* A request ends with its answer, or with its client. */
		if (i % 3) {
			ASSERT_EQ(cgroup_freeze(db, false), 0);
			worker_wait(outages[i].client);
		} else {
			worker_kill(outages[i].client);
		}
	}
	timed_dump(&first, sock);
	for (size_t i = 0; i < ARRAY_SIZE(outages); i++)
		if (i % 3)
			EXPECT_GE(PEER(&first.reply, outages[i].client_cgroup, REPLY,
				       outages[i].server_cgroup).time, 200 * MS);
	timed_dump(&second, sock);
	EXPECT_EQ(ITEM(&second.reply, "", UNANSWERED), ITEM(&first.reply, "", UNANSWERED));
}

static long listen_deferred(long unused)
{
	return setsockopt(listen_with_backlog(16), SOL_TCP, TCP_DEFER_ACCEPT, &(int){ 60 },
			  sizeof(int));
}

static long ask_then_take_a_name(long unused)
{
	const int sock = socket(AF_UNIX, SOCK_STREAM, 0);
	const sa_family_t any_name = AF_UNIX;

	must(!connect(sock, &endpoint.any, endpoint.size) && write(sock, "?", 1) == 1);
	must(!bind(sock, (const struct sockaddr *)&any_name, sizeof(any_name)));
	return close(sock);
}

TEST_F(module, request_ends_with_its_socket_whatever_its_name)
{
	const int sock = observe(U32(FLAGS, DEPENDENCIES));
	__u64 before;

	endpoint_set("unix", PORT);
	run(worker_start("db", 1), listen_with_backlog, 1);
	run(worker_start("web", 1), ask_then_take_a_name, 0);
	dump(&self->reply, sock);
	before = ITEM(&self->reply, "web", UNANSWERED);
	EXPECT_GT(before, 0);
	dump(&self->reply, sock);
	EXPECT_EQ(ITEM(&self->reply, "web", UNANSWERED), before);
}

TEST_F(module, server_is_who_reads_and_until_then_who_listened)
{
	const int sock = observe(U32(FLAGS, DEPENDENCIES));
	struct worker *server, *client;

	endpoint_set("127.0.0.1", PORT);
	server = worker_start("init", 1);
	client = worker_start("web", 1);
	ASSERT_EQ(run(server, listen_deferred, 0), 0);
	run(client, connect_up_to, 1);
	worker_post(client, ask_server, 5);
	wait_for(!try_dump(&self->reply, sock) && ITEM(&self->reply, "web", UNANSWERED));
	EXPECT_EQ(PEER(&self->reply, "web", UNANSWERED, "init").time,
		  ITEM(&self->reply, "web", UNANSWERED));

	cgroup_make("db");
	ASSERT_EQ(cgroup_move("db", server->pid), 0);
	worker_post(server, answer_requests, 0);
	worker_wait(client);
	dump(&self->reply, sock);
	EXPECT_EQ(PEER(&self->reply, "web", REPLY, "db").count, 5);
}

/* The module looks for older sockets only among the files of each process's first thread. */
static long listen_unseen(long unused)
{
	return unshare(CLONE_FILES) ?: listen_with_backlog(16);
}

TEST_F(module, unknown_server_goes_by_its_address)
{
	const char *const addresses[][2] = { { "127.0.0.2", "::ffff:127.0.0.2" },
					     { "::1", "::1" } };
	struct worker *clients[2];
	char text[INET6_ADDRSTRLEN];
	int sock;

	for (int i = 0; i < 2; i++) {
		endpoint_set(addresses[i][0], PORT + i);
		ASSERT_GE(run(worker_thread(worker_start("db", 1)), listen_unseen, 0), 0);
		clients[i] = worker_start(addresses[i][0], 1);
		run(clients[i], connect_up_to, 1);
	}
	sock = observe(U32(FLAGS, DEPENDENCIES));
	for (int i = 0; i < 2; i++) {
		struct cgperf_peer peer;

		worker_post(clients[i], ask_server, 1);
		wait_for(!try_dump(&self->reply, sock) &&
			 ITEM(&self->reply, addresses[i][0], UNANSWERED));
		peer = peer_of(&self->reply, cgroup_id(addresses[i][0]), CGPERF_ITEM_UNANSWERED, 0);
		EXPECT_EQ(peer.id, 0);
		EXPECT_EQ(peer.port, PORT + i);
		EXPECT_STREQ(inet_ntop(AF_INET6, peer.address, text, sizeof(text)),
			     addresses[i][1]);
	}
}

static sem_t *semaphore;

static long set_flock(long held)
{
	static int fd;

	fd = fd ?: open("/run/lock file", O_RDONLY | O_CREAT, 0600);
	return flock(fd, held ? LOCK_EX : LOCK_UN);
}

static long set_futex(long held)
{
	return held ? sem_wait(semaphore) : sem_post(semaphore);
}

static long work_and_release(long set_lock)
{
	burn(10);
	return ((action_t *)set_lock)(false);
}

/* Returns for how long it waited. */
static long pass_through(long set_lock)
{
	const __u64 start = now();
	__u64 waited;

	this_worker->progress++;
	must(!((action_t *)set_lock)(true));
	waited = now() - start;
	must(!((action_t *)set_lock)(false));
	return waited;
}

static void make_semaphore(void)
{
	semaphore = mmap(NULL, sizeof(*semaphore), PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(semaphore != MAP_FAILED && !sem_init(semaphore, 1, 1));
}

TEST_F(module, lock_time_agrees_with_the_waiter)
{
	action_t *const locks[] = { set_flock, set_futex };
	const int sock = observe(U32(FLAGS, DEPENDENCIES));
	struct worker *holder, *waiter;

	make_semaphore();
	holder = worker_start("holder", 1);
	waiter = prompt_worker_start("waiter", 1);
	throttle("holder");
	for (size_t i = 0; i < ARRAY_SIZE(locks); i++) {
		__u64 waited = 0, booked = 0, count = 0;

		run(waiter, pass_through, locks[i]);
		for (int round = 0; round < 6; round++) {
			ASSERT_EQ(run(holder, locks[i], true), 0);
			worker_post(waiter, pass_through, (long)locks[i]);
			ASSERT_EQ(run(holder, work_and_release, locks[i]), 0);
			waited += worker_wait(waiter);
			dump(&self->reply, sock);
			booked += PEER(&self->reply, "waiter", LOCK, "holder").time;
			count += PEER(&self->reply, "waiter", LOCK, "holder").count;
		}
		EXPECT_AGREES(locks[i] == set_flock ? "flock" : "futex", booked, waited, 10);
		EXPECT_EQ(count, 6);
	}
}

TEST_F(module, long_wait_for_a_file_lock_counts_as_it_goes_on)
{
	struct worker *holder = worker_start("holder", 1), *waiter = worker_start("waiter", 1);
	struct timed_dump first = {}, second = {};
	int sock;

	ASSERT_EQ(run(holder, set_flock, true), 0);
	worker_post(waiter, pass_through, (long)set_flock);
	wait_for(atoi(file_read("/proc/%d/syscall", waiter->tid)) == SYS_flock);
	sock = observe(U32(FLAGS, DEPENDENCIES));
	sleep(1);
	wait_for(!try_dump(&self->reply, sock) && ITEM(&self->reply, "waiter", LOCK));
	timed_dump(&first, sock);
	usleep(100000);
	timed_dump(&second, sock);
	EXPECT_ALL_THE_TIME(&first, &second, "waiter", LOCK);
	ASSERT_EQ(run(holder, set_flock, false), 0);
	worker_wait(waiter);
	dump(&self->reply, sock);
	EXPECT_GE(PEER(&self->reply, "waiter", LOCK, "holder").time, SECOND);
}

/* An idle worker sleeps on a futex. */
TEST_F(module, freezer_and_sender_of_a_signal_hold_no_lock)
{
	const pid_t pid = worker_start("signalled", 1)->pid;
	int sock;

	worker_start("frozen", 1);
	sock = observe(U32(FLAGS, DEPENDENCIES));
	ASSERT_EQ(cgroup_freeze("frozen", true) ?: kill(pid, SIGSTOP), 0);
	wait_for(!try_dump(&self->reply, sock) && ITEM(&self->reply, "frozen", STOPPED) &&
		 ITEM(&self->reply, "signalled", STOPPED));
	EXPECT_EQ(ITEM(&self->reply, "frozen", LOCK), 0);
	EXPECT_EQ(ITEM(&self->reply, "signalled", LOCK), 0);
}

static int pipe_end(void)
{
	static int fd;

	must(!mkfifo(PIPE, 0600) || errno == EEXIST);
	fd = fd ?: open(PIPE, O_RDWR);
	return fd;
}

static long write_late(long microseconds)
{
	usleep(microseconds);
	return write(pipe_end(), "!", 1);
}

/* Returns for how long it waited for the pipe. The timer's sleep is nobody's. */
static long nap_and_read(long writer)
{
	const int fd = pipe_end();
	__u64 start;
	char byte;

	must(!begin_region((long)"call"));
	usleep(100000);
	worker_post((struct worker *)writer, write_late, 300000);
	start = now();
	must(read(fd, &byte, 1) == 1);
	start = now() - start;
	must(!end_region(0));
	return start;
}

TEST_F(module, writer_of_a_pipe_is_the_waker)
{
	struct worker *writer = worker_start("writer", 1),
		      *reader = prompt_worker_start("reader", 1);
	const int sock = observe(U32(FLAGS, DEPENDENCIES)), without = observe(U32(FLAGS, ACCOUNT));
	const __u64 waited = run(reader, nap_and_read, writer);

	dump(&self->reply, sock);
	EXPECT_AGREES("woken", PEER(&self->reply, "reader", WOKEN, "writer").time, waited, 10);
	EXPECT_EQ(PEER(&self->reply, "reader", WOKEN, "writer").count, 1);
	EXPECT_NEAR(ITEM(&self->reply, "reader", WOKEN), waited, 10, 0);
	dump(&self->reply, without);
	EXPECT_EQ(ITEM(&self->reply, "", WOKEN), 0);
}

TEST_F(module, slow_call_tells_whom_it_slept_for)
{
	struct worker *writer = worker_start("writer", 1),
		      *reader = prompt_worker_start("reader", 1);
	const int sock = observe();
	const struct stalls *stalls;
	__u64 waited, told = 0;

	ASSERT_EQ(request(sock, WATCH_STALLS, U64(OVER, MS), U32(EVENT_FD, eventfd(0, 0)),
			  STRING(REGION, "call")), 0);
	waited = run(reader, nap_and_read, writer);
	stalls = read_stalls(sock);
	ASSERT_EQ(stalls->nr, 1);
	for (size_t i = 0; i < stalls->stall->nr_sleeps; i++) {
		const struct cgperf_call_sleep *sleep = &stalls->stall->sleeps[i];

		if (sleep->item == CGPERF_ITEM_WOKEN && sleep->cgroup == cgroup_id("writer"))
			told += sleep->time;
	}
	EXPECT_AGREES("slept", told, waited, 10);
}

TEST_HARNESS_MAIN
