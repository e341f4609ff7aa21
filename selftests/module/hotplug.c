// SPDX-License-Identifier: GPL-2.0
/* CPUs that go and come. */
#include "support/fixture.h"

TEST_F(module, cpu_offline_at_the_start_counts_once_it_comes)
{
	struct worker *worker;
	int sock;

	ASSERT_EQ(cpu_set_online(1, false), 0);
	sock = observe(U32(CPUS, BIT(1) | BIT(2)), U32(NR_COUNTERS, 1));
	EXPECT_REFUSED(lend(sock, 1, &(int){ -1 }, 1), ENODEV, "offline");
	ASSERT_EQ(lend(sock, 2, &(int){ unit_counter(2) }, 1), 0);
	worker = worker_start("a", 2);
	run(worker, work, 1);
	EXPECT_EQ(read_sum(sock, U32(CPU, 1)).time, 0);

	ASSERT_EQ(cpu_set_online(1, true), 0);
	ASSERT_EQ(lend(sock, 1, &(int){ unit_counter(1) }, 1), 0);
	ASSERT_EQ(pin(worker->pid, 1), 0);
	run(worker, work, 20);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("a")));
	EXPECT_EQ(sum(&self->reply, .cpus = BIT(2)).units, 1);
	EXPECT_EQ(sum(&self->reply, .cpus = BIT(1)).units, 20);
	EXPECT_GT(sum(&self->reply, .cpus = BIT(1)).time, 0);
}

TEST_F(module, cpu_that_goes_keeps_its_rows_and_resumes_with_a_new_loan)
{
	struct worker *worker = worker_start("a", 1);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	__u64 time, back;

	run(worker, work, 1);
	worker_post(worker, spin, 0);
	ASSERT_EQ(cpu_set_online(1, false), 0);
	time = read_sum(sock, U32(CPU, 1)).time;
	usleep(300000);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, .cpus = BIT(1)).time, time);
	EXPECT_EQ(sum(&self->reply, .cpus = BIT(1)).units, 1);
	ASSERT_TRUE(self->reply.states[1]);
	EXPECT_EQ(self->reply.states[1][0], CGPERF_COUNTER_OFF);

	back = now();
	ASSERT_EQ(cpu_set_online(1, true), 0);
	worker_stop(worker);
	ASSERT_EQ(pin(worker->pid, 1), 0);
	dump(&self->reply, sock);
	EXPECT_EQ(self->reply.states[1][0], CGPERF_COUNTER_OFF);
	ASSERT_EQ(lend(sock, 1, &(int){ unit_counter(1) }, 1), 0);
	run(worker, work, 20);
	dump(&self->reply, sock);
	EXPECT_BETWEEN(sum(&self->reply, .cpus = BIT(1)).time - time, 1, now() - back);
	EXPECT_EQ(sum(&self->reply, cgroup_id("a"), .cpus = BIT(1)).units, 21);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_F(module, observer_can_end_while_its_cpu_is_offline)
{
	const int stays = observe(), goes = observe_units(CGPERF_OWNER_CGROUP, 0);

	run(worker_start("a", 1), work, 1);
	ASSERT_EQ(cpu_set_online(1, false), 0);
	close(goes);
	wait_for(module_users() == 1);
	ASSERT_EQ(cpu_set_online(1, true), 0);
	run(worker_start("b", 1), work, 1);
	EXPECT_GT(read_sum(stays, U64(CGROUP_ID, cgroup_id("b")), U32(CPU, 1)).time, 0);
}

TEST_HARNESS_MAIN
