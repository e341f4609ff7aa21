// SPDX-License-Identifier: GPL-2.0
/* The demand that is found in samples of a simulated quota, whatever the phase of the bursts. */
#include "cli/alloc.h"
#include "cli/clock.h"
#include "kselftest_harness.h"
#include "judge/demand.h"

#define LENGTH	5000
#define TICK	4	/* a running task's time is booked this often */

/* Times are in milliseconds. A burst is for each CPU, and adds to what is left of the last. */
struct load {
	int burst, every, cpus, quota;
	int steady;	/* of each 10 */
};

/* The watch begins at time 0, and the first burst at @phase. */
static struct demand simulate(struct load load, int phase)
{
	struct usage_sample samples[LENGTH / 10];
	int64_t used = 0, booked = 0, throttled = 0, pending = 0;
	int backlog = 0, left = load.quota;

	for (int now = phase < 0 ? phase : 0; now < LENGTH; now++) {
		if (now % TICK == 0 || !backlog || left <= 0)
			booked = used;
		if ((now + 87) % 100 == 0) {
			left = load.quota;
			throttled += pending;
			pending = 0;
		}
		if (now >= 0 && now % 10 == 0)
			samples[now / 10] = (struct usage_sample){
				.time = now * NSEC_PER_MSEC, .used = booked * NSEC_PER_MSEC,
				.throttled = throttled * NSEC_PER_MSEC,
			};
		backlog += ((now - phase) % load.every == 0) * load.burst;
		backlog += (now % 10 == 3) * load.steady;
		if (backlog && left <= 0) {
			pending += load.cpus;
		} else if (backlog) {
			backlog--;
			left -= load.cpus;
			used += load.cpus;
		}
	}
	return demand_find(samples, ARRAY_SIZE(samples), load.quota * NSEC_PER_MSEC,
			   100 * NSEC_PER_MSEC);
}

TEST(bursts_are_put_back_together)
{
	static const struct {
		struct load load;
		int demand;
	} cases[] = {
		{ { 40, 730, 1, 10, 0 }, 40 },
		{ { 30, 310, 1, 25, 0 }, 30 },
		{ { 30, 230, 1, 20, 0 }, 30 },
		{ { 80, 1000, 1, 20, 0 }, 80 },
		{ { 20, 900, 1, 3, 0 }, 20 },
		{ { 25, 600, 4, 40, 0 }, 100 },
		{ { 60, 530, 4, 200, 0 }, 240 },
		{ { 250, 1500, 1, 50, 0 }, 100 },	/* no more fits into a period */
		{ { 60, 1000, 1, 40, 1 }, 70 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (int phase = 0; phase < 200; phase += 7) {
			const struct demand demand = simulate(cases[i].load, phase);
			const int advised = demand_quota(&demand) / NSEC_PER_MSEC;

			/* The advice has a margin, and a slice of quota for each further CPU. */
			EXPECT_TRUE(advised >= cases[i].demand && !demand.at_least &&
				    advised <= 1.25 * cases[i].demand)
				TH_LOG("case %zu, phase %d: %d, %d", i, phase, advised,
				       demand.at_least);
		}
	}
}

TEST(a_throttle_from_before_the_watch_adds_no_cpus)
{
	for (int phase = -300; phase < 0; phase++) {
		EXPECT_EQ(simulate((struct load){ 80, 900, 3, 90, 0 }, phase).further_cpus, 2)
			TH_LOG("phase %d", phase);
	}
}

TEST(each_further_cpu_may_hold_a_slice)
{
	const struct demand demand = { .time = 40 * NSEC_PER_MSEC, .further_cpus = 2 };

	EXPECT_EQ(demand_quota(&demand), 50 * NSEC_PER_MSEC);
}

TEST(work_that_never_catches_up_gives_a_lower_bound)
{
	const struct demand demand = simulate((struct load){ 9000, 9000, 2, 50, 0 }, 0);

	EXPECT_TRUE(demand.at_least);
	EXPECT_LE(demand.time, 205 * NSEC_PER_MSEC);
	EXPECT_GE(demand.time, 190 * NSEC_PER_MSEC);
}

TEST(without_a_throttle_the_demand_is_what_it_used)
{
	const struct demand demand = simulate((struct load){ 10, 300, 1, 50, 0 }, 0);

	EXPECT_FALSE(demand.was_throttled);
	EXPECT_GE(demand.time, 9 * NSEC_PER_MSEC);
	EXPECT_LE(demand.time, 11 * NSEC_PER_MSEC);
	EXPECT_EQ(demand_find(NULL, 0, 1, 1).time, 0);
}

TEST_HARNESS_MAIN
