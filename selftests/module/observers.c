// SPDX-License-Identifier: GPL-2.0
/* Observers beside each other, and how they end. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "support/fixture.h"

TEST_F(module, each_observer_counts_from_its_own_start)
{
	struct worker *worker = worker_start("a", 1);
	const int first = observe_units(CGPERF_OWNER_CGROUP, 0);
	int second;

	run(worker, work, 1);
	second = observe_units(CGPERF_OWNER_CGROUP, 0);
	EXPECT_EQ(read_sum(second).units, 0);
	run(worker, work, 20);
	EXPECT_EQ(read_sum(first).units, 21);
	close(first);
	run(worker, work, 300);
	EXPECT_EQ(read_sum(second, U64(CGROUP_ID, cgroup_id("a"))).units, 320);
}

TEST_F(module, observer_sees_only_its_cpus)
{
	struct worker *one = worker_start("a", 1), *two = worker_start("a", 2);
	const int all = observe(), some = observe(U32(CPUS, BIT(2)));
	const __u64 a = cgroup_id("a");

	run(one, burn, 10);
	run(two, burn, 10);
	worker_settle(two);
	dump(&self->reply, some);
	EXPECT_EQ(sum(&self->reply, .cpus = ~BIT(2)).time, 0);
	EXPECT_GT(sum(&self->reply, a).time, 0);
	EXPECT_NEAR(sum(&self->reply, a).time, read_sum(all, U64(CGROUP_ID, a), U32(CPU, 2)).time,
		    1, 0);
	EXPECT_GT(read_sum(all, U64(CGROUP_ID, a), U32(CPU, 1)).time, 0);
}

/* Returns how often a total went backwards. */
static long poll_totals(long unused)
{
	const int sock = observe();
	struct reply reply = {};
	struct total last = {};
	long falls = 0;

	for (; !this_worker->stop; this_worker->progress++) {
		struct total total;

		if (this_worker->progress % 2) {
			total = read_sum(sock);
		} else {
			dump(&reply, sock);
			total = sum(&reply);
		}
		falls += total.time < last.time || total.switches < last.switches;
		last = total;
	}
	return falls;
}

TEST_F(module, two_polling_readers_never_see_a_total_fall)
{
	struct worker *readers[] = { worker_start("r", 0), worker_start("r", 1) };

	worker_post(worker_start("a", 2), nap, 100);
	worker_post(worker_start("b", 2), spin, 0);
	worker_post(readers[0], poll_totals, 0);
	worker_post(readers[1], poll_totals, 0);
	wait_for(readers[0]->progress > 300 && readers[1]->progress > 300);
	EXPECT_EQ(worker_stop(readers[0]), 0);
	EXPECT_EQ(worker_stop(readers[1]), 0);
}

TEST_F(module, observer_killed_while_reading_leaves_nothing)
{
	const __u64 bytes = module_bytes();

	for (int i = 0; i < 6; i++) {
		struct worker *reader = worker_start("", i % GUEST_CPUS);

		worker_post(reader, poll_totals, 0);
		worker_see_progress(reader);
		worker_kill(reader);
	}
	wait_for(!module_users() && module_bytes() <= bytes);
	EXPECT_EQ(module_unload(), 0);
}

TEST_F(module, observer_holds_the_module_until_its_last_descriptor_closes)
{
	const int sock = observe(), copy = dup(sock);
	struct message message;

	close(sock);
	EXPECT_EQ(module_unload(), -EWOULDBLOCK);
	EXPECT_GT(read_sum(copy).time, 0);
	message_build(&message, CGPERF_CMD_READ, NLM_F_DUMP, ATTRIBUTES());
	message_send(copy, &message);
	close(copy);
	wait_for(!module_unload());
}

static long times_slept(void)
{
	struct rusage usage;

	must(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

/* The module hears of it in a notifier chain, behind which other netlink sockets would wait. */
TEST_F(module, closing_an_observer_does_not_sleep)
{
	int sleeps = 0;

	for (int i = 0; i < 5; i++) {
		const int sock = observe(U32(FLAGS, CGPERF_F_WAITS));
		const long before = times_slept();

		close(sock);
		sleeps += times_slept() != before;
	}
	/* The rest of close() may meet a lock now and then. */
	EXPECT_LT(sleeps, 3);
	EXPECT_EQ(module_unload(), 0);
}

static int bound_like(const struct sockaddr_nl *address, int protocol)
{
	const int sock = socket(AF_NETLINK, SOCK_RAW, protocol), on = 1;

	must(!bind(sock, (const struct sockaddr *)address, sizeof(*address)));
	must(!setsockopt(sock, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)));
	return sock;
}

TEST_F(module, port_id_does_not_identify_an_observer)
{
	const int sock = observe();
	struct sockaddr_nl address;
	socklen_t size = sizeof(address);
	int twin;

	ASSERT_EQ(getsockname(sock, (struct sockaddr *)&address, &size), 0);
	close(bound_like(&address, NETLINK_USERSOCK));
	ASSERT_EQ(unshare(CLONE_NEWNET), 0);
	twin = bound_like(&address, NETLINK_GENERIC);
	EXPECT_EQ(request(twin, READ), -ENOTCONN);
	EXPECT_EQ(request(twin, OBSERVE), 0);
	close(twin);
	EXPECT_EQ(request(sock, READ), 0);
	EXPECT_EQ(request(bound_like(&address, NETLINK_GENERIC), READ), -ENOTCONN);
}

TEST_HARNESS_MAIN
