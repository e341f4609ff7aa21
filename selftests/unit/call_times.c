// SPDX-License-Identifier: GPL-2.0
/* Percentiles of calls against the sorted lengths themselves, and which calls are recent. */
#include "export/recent.h"
#include "kselftest_harness.h"

static void add_call(struct call_times *calls, uint64_t length)
{
	struct call_times one = { .wall = length, .longest = length };
	int i = 0;

	while (i < CALL_BUCKETS - 1 && call_bucket_start(i + 1) <= length)
		i++;
	one.bucket[i] = 1;
	call_times_add(calls, &one);
}

TEST(percentiles_are_within_an_eighth)
{
	for (double first = 300; first < 1e10; first *= 1.07) {
		struct call_times calls = {};
		int64_t lengths[200], median, p99;

		for (int i = 0; i < 200; i++) {
			lengths[i] = first * (i < 190 ? 1 + i / 500.0 : i / 10.0);
			add_call(&calls, lengths[i]);
		}
		median = call_times_percentile(&calls, 50);
		p99 = call_times_percentile(&calls, 99);
		ASSERT_LE(labs(median - lengths[99]), lengths[99] / 8);
		ASSERT_LE(labs(p99 - lengths[197]), lengths[197] / 8);
		ASSERT_EQ(lengths[199], call_times_percentile(&calls, 100));
	}
}

TEST(a_lone_call_and_an_endless_one_are_exact)
{
	struct call_times calls = {};

	EXPECT_EQ(0, call_times_percentile(&calls, 50));
	add_call(&calls, 1000000000000);
	EXPECT_EQ(1000000000000, call_times_percentile(&calls, 50));
	add_call(&calls, 1000000000000);
	EXPECT_EQ(1000000000000, call_times_percentile(&calls, 50));
}

TEST(a_call_stays_recent_for_one_or_two_minutes)
{
	struct call_times interval = {}, got;
	struct owner cgroup = { .kind = OWNER_CGROUP, .id = 7 };
	struct owner region = { .kind = OWNER_REGION, .name = "a", .parent = &cgroup };
	const struct owner *owners[] = { &cgroup, &region };
	const struct reading reading = { .nr_owners = 2, .owners = owners };
	struct recent_calls recent = {};

	region.total[SPAN_INTERVAL].calls = &interval;
	add_call(&interval, 5000);
	recent_calls_add(&recent, &reading, 59999);
	interval = (struct call_times){};
	add_call(&interval, 1000);
	recent_calls_add(&recent, &reading, 119999);
	ASSERT_TRUE(recent_calls_get(&recent, &region, &got));
	EXPECT_EQ(6000, got.wall);

	interval = (struct call_times){};
	recent_calls_add(&recent, &reading, 120000);
	ASSERT_TRUE(recent_calls_get(&recent, &region, &got));
	EXPECT_EQ(1000, got.longest);
	recent_calls_add(&recent, &reading, 180000);
	EXPECT_FALSE(recent_calls_get(&recent, &region, &got));
	EXPECT_EQ(0, recent.regions.count);
	recent_calls_free(&recent);
}

TEST_HARNESS_MAIN
