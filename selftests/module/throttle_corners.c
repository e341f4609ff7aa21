// SPDX-License-Identifier: GPL-2.0
/* What is no throttle, and throttles that cannot be seen. */
#include <sched.h>

#include "support/fixture.h"

#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

static int observe_waits(void)
{
	return observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME));
}

/* Returns once the worker, which is in "a", has been throttled. */
static void spin_under_quota(struct worker *worker, const char *quota)
{
	must(!file_write("+cpu", CGROUPS "cgroup.subtree_control"));
	must(!file_write(quota, CGROUPS "a/cpu.max"));
	worker_post(worker, spin, 0);
	wait_for(number_after(file_read(CGROUPS "a/cpu.stat"), "nr_throttled", 0));
}

static long hold_up(long victim)
{
	worker_post((struct worker *)victim, work, 0);
	return burn(150);
}

TEST_F(module, real_time_task_waits_behind_others_while_its_cgroup_is_throttled)
{
	struct worker *urgent = worker_start("a/urgent", 1), *hog = worker_start("hog", 1);
	const __u64 id = cgroup_id("a/urgent");
	const int sock = observe_waits();

	spin_under_quota(worker_start("a/bulk", 1), "2000 50000");
	ASSERT_EQ(sched_setscheduler(urgent->tid, SCHED_FIFO, &(struct sched_param){ 1 }), 0);
	ASSERT_EQ(sched_setscheduler(hog->tid, SCHED_FIFO, &(struct sched_param){ 2 }), 0);
	run(hog, hold_up, urgent);
	worker_wait(urgent);
	dump(&self->reply, sock);
	EXPECT_GT(sum(&self->reply, cgroup_id("a/bulk")).throttled, 0);
	EXPECT_EQ(sum(&self->reply, id).throttled, 0);
	EXPECT_GT(share_of(&self->reply, id, cgroup_id("hog")), 135 * MS);
}

TEST_F(module, throttle_that_a_task_is_moved_out_of_blames_nobody)
{
	struct worker *worker = worker_start("a", 1);
	const __u64 a = cgroup_id("a"), b = cgroup_make("b"), hog = cgroup_make("hog");
	const int sock = observe_waits();
	struct total before;
	__u64 start;

	spin_under_quota(worker, "1000 1000000");
	worker_post(worker_start("hog", 1), spin, 0);
	dump(&self->reply, sock);
	before = sum(&self->reply, a, .cpus = BIT(1));
	start = now();
	usleep(90000);
	start = now() - start;
	ASSERT_EQ(pin(worker->tid, 2), 0);
	usleep(90000);
	ASSERT_EQ(cgroup_move("b", worker->pid), 0);
	/* The move does not make the idle CPU schedule, and under nohz_full nothing else does. */
	ASSERT_EQ(pin(0, 2), 0);
	worker_stop(worker);
	dump(&self->reply, sock);
	EXPECT_GT(sum(&self->reply, a, .cpus = BIT(1)).throttled - before.throttled,
		  start / 10 * 9);
	EXPECT_LT(share_of(&self->reply, a, hog) + share_of(&self->reply, b, hog), start / 10);
}

TEST_F(module, without_kprobes_throttled_time_is_not_counted)
{
	struct worker *worker = worker_start("a", 1);
	int sock;

	module_remove();
	ASSERT_EQ(module_load_with("prctl=0"), 0);
	sock = observe_waits();
	ASSERT_EQ(ask(&self->reply, sock, INFO), 0);
	EXPECT_FALSE(self->reply.features & CGPERF_FEATURE_UNTHROTTLE);
	spin_under_quota(worker, "5000 100000");
	wait_for(cgroup_throttled("a") > 200 * MS);
	dump(&self->reply, sock);
	EXPECT_GT(sum(&self->reply, cgroup_id("a")).wait, 180 * MS);
	for (size_t i = 0; i < self->reply.nr_rows; i++)
		EXPECT_FALSE(self->reply.rows[i].has_throttled || self->reply.rows[i].quotas);
}

TEST_F(module, figures_are_degraded_while_kprobes_are_switched_off)
{
	const int sock = observe_waits();
	__u64 misplaced;

	dump(&self->reply, sock);
	EXPECT_FALSE(is_degraded(&self->reply));
	ASSERT_EQ(file_write("0", KPROBES_SWITCH), 0);
	dump(&self->reply, sock);
	ASSERT_EQ(file_write("1", KPROBES_SWITCH), 0);
	misplaced = self->reply.summary[CGPERF_A_SUMMARY_MISPLACED];
	EXPECT_GT(misplaced, 0);
	dump(&self->reply, sock);
	EXPECT_EQ(self->reply.summary[CGPERF_A_SUMMARY_MISPLACED], misplaced);
}

TEST_HARNESS_MAIN
