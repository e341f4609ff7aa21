// SPDX-License-Identifier: GPL-2.0
/* Time behind cpu.max is no neighbour's fault. */
#include "support/fixture.h"
#include "support/trace.h"

/* The quota is always set on "a". */
FIXTURE_VARIANT(module) {
	const char *cgroup;
	int tasks;
	bool hog, nested_controller;
};

FIXTURE_VARIANT_ADD(module, alone) { "a", 1 };
FIXTURE_VARIANT_ADD(module, threads_alone) { "a", 3 };
FIXTURE_VARIANT_ADD(module, hog) { "a", 1, true };
FIXTURE_VARIANT_ADD(module, threads) { "a", 3, true };
FIXTURE_VARIANT_ADD(module, parent) { "a/b", 1, true };
FIXTURE_VARIANT_ADD(module, parent_with_controller) { "a/b", 2, true, true };

static void start_tasks(const char *cgroup, struct worker **workers, struct traced *traced, int nr)
{
	for (int i = 0; i < nr; i++) {
		workers[i] = i ? worker_thread(workers[0]) : worker_start(cgroup, 1);
		traced[i] = (struct traced){ workers[i] };
		worker_settle(workers[0]);
		worker_settle(workers[i]);
	}
}

TEST_F(module, throttled_time_matches_its_witness_and_blames_nobody)
{
	const __u64 id = cgroup_make(variant->cgroup), hog = cgroup_make("hog");
	__u64 wait = 0, behind_idle = 0;
	struct worker *workers[3];
	struct traced traced[3];
	struct total total;
	int sock;

	ASSERT_EQ(file_write("+cpu", CGROUPS "cgroup.subtree_control"), 0);
	if (variant->nested_controller)
		ASSERT_EQ(file_write("+cpu", CGROUPS "a/cgroup.subtree_control"), 0);
	start_tasks(variant->cgroup, workers, traced, variant->tasks);
	if (variant->hog)
		worker_post(worker_start("hog", 1), spin, 0);
	sock = observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME));
	trace_start();
	for (int i = 0; i < variant->tasks; i++) {
		worker_post(workers[i], spin, 0);
		worker_see_progress(workers[i]);
	}
	ASSERT_EQ(file_write("20000 200000", CGROUPS "a/cpu.max"), 0);
	/* Reads come in the middle of throttles. */
	wait_for(!request(sock, READ) && !usleep(30000) && cgroup_throttled("a") > 700 * MS);
	ASSERT_EQ(file_write("max", CGROUPS "a/cpu.max"), 0);
	for (int i = 0; i < variant->tasks; i++) {
		worker_stop(workers[i]);
		worker_settle(workers[i]);
	}
	trace_read(traced, variant->tasks);
	for (int i = 0; i < variant->tasks; i++) {
		wait += traced[i].wait;
		behind_idle += traced[i].behind_idle;
	}

	dump(&self->reply, sock);
	total = sum(&self->reply, id);
	EXPECT_NEAR(total.wait, wait, 2, 0);
	/* cpu.stat counts the time once, however many tasks wait. */
	EXPECT_NEAR(total.throttled, cgroup_throttled("a") * variant->tasks,
		    variant->tasks > 1 && kernel_throttles_tasks() ? 10 : 5, 0);
	/* A CPU idles beside a runnable task only if that is throttled. */
	if (!variant->hog)
		EXPECT_NEAR(total.throttled, behind_idle, 5, 0);
	EXPECT_EQ(quota_of(&self->reply, id, cgroup_id("a")), total.throttled);
	EXPECT_LE(share_of(&self->reply, id, 0), total.wait - total.throttled);
	EXPECT_EQ(share_of(&self->reply, id, hog) > 0, variant->hog);
	EXPECT_EQ(sum(&self->reply, hog).throttled, 0);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_HARNESS_MAIN
