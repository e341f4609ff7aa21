// SPDX-License-Identifier: GPL-2.0
/* Blame is never dropped: not for neighbours that are many, gone, or on another CPU. */
#include <sched.h>

#include "support/fixture.h"
#include "support/trace.h"

static int observe_blame(__u32 cpus)
{
	return observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME), U32(CPUS, cpus));
}

static const char *job(int number)
{
	static char name[32];

	snprintf(name, sizeof(name), "batch/%d", number);
	return name;
}

TEST_F(module, small_shares_go_to_their_parent_and_not_beyond)
{
	struct worker *web = worker_start("web", 1), *jobs[40];
	const __u64 id = cgroup_id("web"), batch = cgroup_make("batch");
	__u64 below = 0;
	int sock;

	for (int i = 0; i < 40; i++)
		jobs[i] = worker_start(job(i), 1);
	sock = observe_blame(0xf);
	for (int i = 0; i < 40; i++)
		worker_post(jobs[i], spin, 0);
	run(web, burn, 60);
	dump(&self->reply, sock);
	for (int i = 0; i < 40; i++)
		below += share_of(&self->reply, id, cgroup_id(job(i)));
	EXPECT_GT(share_of(&self->reply, id, batch), 0);
	EXPECT_NEAR(below + share_of(&self->reply, id, batch), sum(&self->reply, id).wait, 5, 0);
}

/* Each job runs while @victim waits, and is removed. */
static void pass_jobs(struct worker *victim)
{
	worker_post(victim, spin, 0);
	worker_see_progress(victim);
	for (int i = 0; i < 5; i++) {
		struct worker *worker = worker_start(job(i), 1);

		run(worker, burn, 200);
		worker_kill(worker);
		cgroup_remove(job(i));
	}
	worker_stop(victim);
}

TEST_F(module, share_of_a_removed_neighbor_falls_to_its_parent)
{
	struct worker *web = worker_start("web", 1);
	const __u64 id = cgroup_id("web"), batch = cgroup_make("batch");
	const int sock = observe_blame(0xf);

	pass_jobs(web);
	dump(&self->reply, sock);
	EXPECT_NEAR(share_of(&self->reply, id, batch), cgroup_usage("batch"), 10, 0);
	EXPECT_NEAR(share_of(&self->reply, id, 0), sum(&self->reply, id).wait, 5, 0);

	/* A share is shown once. */
	dump(&self->reply, sock);
	EXPECT_LT(share_of(&self->reply, id, batch), cgroup_usage("batch") / 10);
}

TEST_F(module, blame_of_a_removed_victim_is_folded_with_its_wait)
{
	struct worker *web = worker_start("pod/web", 1);
	const __u64 id = cgroup_id("pod/web"), pod = cgroup_id("pod");
	const int sock = observe_blame(0xf);

	worker_post(worker_start("hog", 1), spin, 0);
	run(web, burn, 300);
	worker_kill(web);
	cgroup_remove("pod/web");
	wait_for(ask(&self->reply, sock, READ, U64(CGROUP_ID, id)) == -ENOENT);
	dump(&self->reply, sock);
	EXPECT_NEAR(share_of(&self->reply, pod, cgroup_id("hog")), sum(&self->reply, pod).wait,
		    10, 0);
}

TEST_F(module, wait_before_a_migration_is_booked_and_blamed_on_the_cpu_that_was_left)
{
	struct worker *victim = worker_start("web", 1), *hog = worker_start("batch/hog", 1);
	const __u64 id = cgroup_id("web"), batch = cgroup_id("batch");
	const int left = observe_blame(BIT(1)), reached = observe_blame(BIT(2));
	__u64 waited;

	if (kernel_is_realtime())
		SKIP(return, "on PREEMPT_RT such a hog starves RCU, which moving it waits for");
	ASSERT_EQ(sched_setscheduler(victim->tid, SCHED_FIFO, &(struct sched_param){ 1 }), 0);
	ASSERT_EQ(sched_setscheduler(hog->tid, SCHED_FIFO, &(struct sched_param){ 2 }), 0);
	worker_post(hog, spin, 0);
	worker_see_progress(hog);
	worker_post(victim, work, 1);
	waited = now();
	usleep(300000);
	waited = now() - waited;
	ASSERT_EQ(cgroup_move("", hog->pid), 0);
	ASSERT_EQ(cgroup_rmdir("batch/hog"), 0);
	ASSERT_EQ(pin(victim->tid, 2), 0);
	worker_wait(victim);
	worker_stop(hog);
	dump(&self->reply, left);
	EXPECT_GT(sum(&self->reply, id).wait, waited / 10 * 9);
	/* The sample next to the hog's move may fall on either side of it. */
	EXPECT_GT(share_of(&self->reply, id, batch),
		  waited / 10 * 9 - sum(&self->reply, id).wait / 16);
	dump(&self->reply, reached);
	EXPECT_EQ(share_of(&self->reply, id, batch), 0);
}

/* pod/b seldom runs, so its waits hold slices of others and throttles. */
TEST_F(module, wait_is_divided_between_a_sibling_and_the_quota_of_their_parent)
{
	struct worker *a = worker_start("pod/a", 1), *b = worker_start("pod/b", 1);
	const __u64 pod = cgroup_id("pod"), id = cgroup_id("pod/b");
	struct traced traced[] = { { b }, { a } };
	struct total total;
	int sock;

	ASSERT_EQ(file_write("+cpu", CGROUPS "cgroup.subtree_control"), 0);
	ASSERT_EQ(file_write("+cpu", CGROUPS "pod/cgroup.subtree_control"), 0);
	ASSERT_EQ(file_write("1", CGROUPS "pod/b/cpu.weight"), 0);
	sock = observe_blame(0xf);
	trace_start();
	worker_post(b, spin, 0);
	worker_see_progress(b);
	worker_post(a, spin, 0);
	ASSERT_EQ(file_write("100000 200000", CGROUPS "pod/cpu.max"), 0);
	wait_for(cgroup_throttled("pod") > 600 * MS);
	ASSERT_EQ(file_write("max", CGROUPS "pod/cpu.max"), 0);
	worker_stop(a);
	worker_stop(b);
	worker_settle(b);
	trace_read(traced, 2);

	dump(&self->reply, sock);
	total = sum(&self->reply, id);
	/* A CPU idles beside a runnable task only if that is throttled. */
	EXPECT_NEAR(total.throttled, traced[0].behind_idle, 5, 0);
	EXPECT_NEAR(total.throttled, cgroup_throttled("pod"), 10, 0);
	EXPECT_EQ(quota_of(&self->reply, id, pod), total.throttled);
	EXPECT_NEAR(share_of(&self->reply, id, cgroup_id("pod/a")), traced[1].held_up, 10, 0);
}

TEST_HARNESS_MAIN
