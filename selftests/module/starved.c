// SPDX-License-Identifier: GPL-2.0
/* A wait that is still going on counts as far as it has come, in every interval. */
#include <sched.h>

#include "support/fixture.h"

/* Between the scheduler's clock and CLOCK_MONOTONIC, in one interval. */
#define DRIFT MS

FIXTURE_VARIANT(module) {
	enum { IDLE_CLASS, REAL_TIME, QUOTA, PING_PONG } cause;
	bool began_before;	/* the wait is older than the observer */
};

FIXTURE_VARIANT_ADD(module, idle_class) { IDLE_CLASS };
FIXTURE_VARIANT_ADD(module, real_time) { REAL_TIME };
FIXTURE_VARIANT_ADD(module, real_time_before) { REAL_TIME, true };
FIXTURE_VARIANT_ADD(module, quota) { QUOTA };
FIXTURE_VARIANT_ADD(module, quota_before) { QUOTA, true };
FIXTURE_VARIANT_ADD(module, ping_pong) { PING_PONG };

static long yield_on(long unused)
{
	for (; !this_worker->stop; this_worker->progress++)
		sched_yield();
	return 0;
}

static void start_real_time_hog(action_t *action)
{
	struct worker *hog = worker_start("hog", 1);

	worker_post(hog, action, 0);
	worker_see_progress(hog);
	must(!sched_setscheduler(hog->tid, SCHED_FIFO, &(struct sched_param){ 10 }));
}

static void starve(struct worker *victim, int cause)
{
	must(!file_write("+cpu", CGROUPS "cgroup.subtree_control"));
	worker_post(victim, spin, 0);
	worker_see_progress(victim);
	if (cause == IDLE_CLASS) {
		worker_post(worker_start("hog", 1), spin, 0);
		must(!file_write("10000", CGROUPS "hog/cpu.weight"));
		/* Linux 5.10 has no cpu.idle. */
		must(!file_write("1", CGROUPS "victim/cpu.idle") ||
		     !file_write("1", CGROUPS "victim/cpu.weight"));
	} else if (cause == QUOTA) {
		must(!file_write("1000 1000000", CGROUPS "victim/cpu.max"));
		wait_for(number_after(file_read(CGROUPS "victim/cpu.stat"), "nr_throttled", 0));
	} else if (cause == REAL_TIME) {
		start_real_time_hog(spin);
	} else {
		struct worker *second = worker_start("hog", 1);

		/* Two that take turns so fast that the ring of slices comes round in one interval. */
		worker_post(second, yield_on, 0);
		worker_see_progress(second);
		start_real_time_hog(yield_on);
		must(!sched_setscheduler(second->tid, SCHED_FIFO, &(struct sched_param){ 10 }));
	}
}

static int observe_waits(void)
{
	return observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME), U32(CPUS, BIT(1)));
}

TEST_F(module, spinner_runs_or_waits_for_all_of_each_interval)
{
	struct worker *victim = worker_start("victim", 1);
	const __u64 id = cgroup_id("victim");
	__u64 asked = 0, answered = 0, wait = 0, named = 0;
	struct total last = {};
	int sock = -1;

	if (kernel_is_realtime() && (variant->cause == REAL_TIME || variant->cause == PING_PONG))
		SKIP(return, "on PREEMPT_RT such a task starves RCU");
	if (!variant->began_before)
		sock = observe_waits();
	starve(victim, variant->cause);
	if (variant->began_before)
		sock = observe_waits();
	for (int i = 0; i <= 4; i++) {
		const __u64 before = now();
		struct total total;

		dump(&self->reply, sock);
		total = sum(&self->reply, id);
		if (i) {
			EXPECT_BETWEEN(total.time + total.wait - last.time - last.wait,
				       before - answered - DRIFT, now() - asked + DRIFT);
			wait += total.wait - last.wait;
			named += variant->cause == QUOTA ?
					 quota_of(&self->reply, id, id) :
					 share_of(&self->reply, id, cgroup_id("hog"));
		}
		last = total;
		asked = before;
		answered = now();
		usleep(400000);
	}
	EXPECT_GT(wait, SECOND);
	EXPECT_BETWEEN(named, wait / 10 * 9, wait);
	if (variant->cause != QUOTA)
		EXPECT_EQ(last.throttled, 0);
	EXPECT_FALSE(is_degraded(&self->reply));
	/* Or it could not even die. */
	ASSERT_EQ(file_write("max", CGROUPS "victim/cpu.max"), 0);
}

TEST_HARNESS_MAIN
