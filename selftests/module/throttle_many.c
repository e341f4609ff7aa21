// SPDX-License-Identifier: GPL-2.0
/* Throttled time against cpu.stat, however many cgroups are throttled on one CPU. */
#include "support/fixture.h"

#define MAX_CGROUPS 200

FIXTURE_VARIANT(module) {
	int cgroups;
	const char *quota;
	bool hog;
};

FIXTURE_VARIANT_ADD(module, 1) { 1, "5000 100000" };
FIXTURE_VARIANT_ADD(module, 1_and_a_hog) { 1, "5000 100000", true };
FIXTURE_VARIANT_ADD(module, 24) { 24, "5000 500000" };
FIXTURE_VARIANT_ADD(module, 24_and_a_hog) { 24, "5000 500000", true };
FIXTURE_VARIANT_ADD(module, 200) { 200, "1000 1000000" };
FIXTURE_VARIANT_ADD(module, 200_and_a_hog) { 200, "1000 1000000", true };

static const char *numbered(int i)
{
	static char name[16];

	snprintf(name, sizeof(name), "%d", i);
	return name;
}

static __u64 all_throttled(int cgroups)
{
	__u64 time = 0;

	for (int i = 0; i < cgroups; i++)
		time += cgroup_throttled(numbered(i));
	return time;
}

TEST_F(module, throttled_time_is_within_10_percent_of_cpu_stat)
{
	const int nr = variant->cgroups;
	struct worker *workers[MAX_CGROUPS], *hog = worker_start("hog", 1);
	__u64 throttled = 0, named = 0, blamed = 0, wait = 0, kernel;
	int sock;

	ASSERT_EQ(file_write("+cpu", CGROUPS "cgroup.subtree_control"), 0);
	for (int i = 0; i < nr; i++)
		workers[i] = worker_start(numbered(i), 1);
	sock = observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME | CGPERF_F_SUM_CPUS));
	for (int i = 0; i < nr; i++)
		ASSERT_EQ(file_write(variant->quota, CGROUPS "%d/cpu.max", i), 0);
	if (variant->hog)
		worker_post(hog, spin, 0);
	for (int i = 0; i < nr; i++)
		worker_post(workers[i], spin, 0);
	wait_for(!usleep(300000) && all_throttled(nr) > nr * SECOND);
	for (int i = 0; i < nr; i++) {
		workers[i]->stop = true;
		ASSERT_EQ(file_write("max", CGROUPS "%d/cpu.max", i), 0);
	}
	for (int i = 0; i < nr; i++)
		worker_wait(workers[i]);

	dump(&self->reply, sock);
	for (int i = 0; i < nr; i++) {
		const __u64 id = cgroup_id(numbered(i));

		wait += sum(&self->reply, id).wait;
		throttled += sum(&self->reply, id).throttled;
		named += quota_of(&self->reply, id, id);
		blamed += share_of(&self->reply, id, 0);
	}
	kernel = all_throttled(nr);
	EXPECT_NEAR(throttled, kernel, 10, 0);
	EXPECT_EQ(named, throttled);
	EXPECT_LE(blamed, wait - throttled);
	EXPECT_FALSE(is_degraded(&self->reply));
	TH_LOG("%llu ms throttled, and %llu in cpu.stat", throttled / MS, kernel / MS);
}

TEST_HARNESS_MAIN
