// SPDX-License-Identifier: GPL-2.0
/* Time behind cpu.max is no neighbour's fault. */
#include "support/fixture.h"

/* The quota is always set on "a". */
FIXTURE_VARIANT(module) {
	const char *cgroup;
	int tasks;
	bool hog, nested_controller, without_kprobes;
};

FIXTURE_VARIANT_ADD(module, alone) { "a", 1 };
FIXTURE_VARIANT_ADD(module, hog) { "a", 1, true };
FIXTURE_VARIANT_ADD(module, threads) { "a", 3, true };
FIXTURE_VARIANT_ADD(module, parent) { "a/b", 1, true };
FIXTURE_VARIANT_ADD(module, parent_with_controller) { "a/b", 2, true, true };
FIXTURE_VARIANT_ADD(module, alone_without_kprobes) { "a", 1, .without_kprobes = true };
FIXTURE_VARIANT_ADD(module, hog_without_kprobes) { "a", 3, true, .without_kprobes = true };

TEST_F(module, throttled_time_matches_cpu_stat_and_blames_nobody)
{
	const __u64 id = cgroup_make(variant->cgroup), hog = cgroup_make("hog");
	const double least = variant->tasks > 1 && kernel_throttles_tasks() ? 0.75 : 0.95;
	struct worker *workers[3];
	__u64 throttled, delay = 0;
	struct total total;
	int sock;

	if (variant->without_kprobes) {
		module_remove();
		ASSERT_EQ(module_load_with("prctl=0"), 0);
	}
	ASSERT_EQ(ask(&self->reply, client_open(), INFO), 0);
	EXPECT_EQ(!(self->reply.features & CGPERF_FEATURE_UNTHROTTLE), variant->without_kprobes);
	ASSERT_EQ(file_write("+cpu", CGROUPS "cgroup.subtree_control"), 0);
	if (variant->nested_controller)
		ASSERT_EQ(file_write("+cpu", CGROUPS "a/cgroup.subtree_control"), 0);
	for (int i = 0; i < variant->tasks; i++) {
		workers[i] = i ? worker_thread(workers[0]) : worker_start(variant->cgroup, 1);
		worker_settle(workers[0]);
		worker_settle(workers[i]);
	}
	if (variant->hog)
		worker_post(worker_start("hog", 1), spin, 0);
	sock = observe(U32(FLAGS, CGPERF_F_WAITS));
	for (int i = 0; i < variant->tasks; i++) {
		delay -= number_after(file_read("/proc/%d/schedstat", workers[i]->tid), "", 1);
		worker_post(workers[i], spin, 0);
		worker_see_progress(workers[i]);
	}
	ASSERT_EQ(file_write("20000 100000", CGROUPS "a/cpu.max"), 0);
	wait_for(cgroup_throttled("a") > 500 * MS);
	ASSERT_EQ(file_write("max", CGROUPS "a/cpu.max"), 0);
	for (int i = 0; i < variant->tasks; i++) {
		worker_stop(workers[i]);
		worker_settle(workers[i]);
		delay += number_after(file_read("/proc/%d/schedstat", workers[i]->tid), "", 1);
	}

	/* cpu.stat counts the time once, however many tasks wait. */
	throttled = cgroup_throttled("a") * variant->tasks;
	dump(&self->reply, sock);
	total = sum(&self->reply, id);
	EXPECT_NEAR(total.wait, delay, 2, 0);
	/* Without kprobes a throttle seems to last until its group runs, which a hog delays. */
	EXPECT_BETWEEN(total.throttled, throttled * least,
		       variant->hog && variant->without_kprobes ? total.wait - 1 : throttled * 1.1);
	EXPECT_LE(blame(&self->reply, id, 0), total.wait - total.throttled);
	EXPECT_EQ(blame(&self->reply, id, hog) > 0, variant->hog);
	EXPECT_EQ(sum(&self->reply, hog).throttled, 0);
}

TEST_HARNESS_MAIN
