// SPDX-License-Identifier: GPL-2.0
/* Whatever observers ask of the switch probe, it must give the kernel's figures. */
#include <sched.h>

#include "support/fixture.h"

FIXTURE_VARIANT(module) {
	int observers;
	__u32 flags;
	bool labelled;
};

FIXTURE_VARIANT_ADD(module, one) { 1 };
FIXTURE_VARIANT_ADD(module, two) { 2 };
FIXTURE_VARIANT_ADD(module, one_with_labels) { 1, 0, true };
FIXTURE_VARIANT_ADD(module, one_with_waits) { 1, CGPERF_F_WAITS };
FIXTURE_VARIANT_ADD(module, one_with_both) { 1, CGPERF_F_WAITS, true };
FIXTURE_VARIANT_ADD(module, two_with_both) { 2, CGPERF_F_WAITS, true };

static long take_turns(long units)
{
	for (int i = 0; i < 50; i++) {
		work(units);
		burn(3);
		sched_yield();
	}
	return 0;
}

/* Adds @sign times the scheduler's figures for the worker. */
static void add_schedstat(struct total *total, const struct worker *worker, int sign)
{
	const char *figures;

	worker_settle(worker);
	figures = file_read("/proc/%d/schedstat", worker->tid);
	total->time += sign * number_after(figures, "", 0);
	total->wait += sign * number_after(figures, "", 1);
	total->switches += sign * number_after(figures, "", 2);
}

TEST_F(module, time_switches_counts_and_waits_are_right)
{
	struct worker *workers[] = {
		worker_start("top/a", 1), worker_start("top/a", 1), worker_start("top/b", 1)
	};
	struct total kernel = {}, total;
	int socks[2];

	if (variant->labelled)
		run(workers[0], set_enabled, false);
	for (int i = 0; i < 3; i++)
		add_schedstat(&kernel, workers[i], -1);
	for (int i = 0; i < variant->observers; i++)
		socks[i] = observe_units(CGPERF_OWNER_CGROUP, variant->flags);
	for (int i = 0; i < 3; i++)
		worker_post(workers[i], take_turns, 1 << i);
	for (int i = 0; i < 3; i++) {
		worker_wait(workers[i]);
		add_schedstat(&kernel, workers[i], 1);
	}
	for (int i = 0; i < variant->observers; i++) {
		dump(&self->reply, socks[i], U64(CGROUP_ID, cgroup_id("top")));
		total = sum(&self->reply);
		EXPECT_NEAR(total.time, kernel.time, 5, 20 * MS);
		EXPECT_EQ(total.switches, kernel.switches);
		EXPECT_NEAR(total.wait, variant->flags ? kernel.wait : 0, 5, 20 * MS);
		EXPECT_WORDS(&self->reply, cgroup_id("top/a"), variant->labelled ? 100 : 150, 0,
			     variant->labelled ? 50 : 0);
		EXPECT_WORDS(&self->reply, cgroup_id("top/b"), 200, 0, 0);
	}
}

TEST_HARNESS_MAIN
