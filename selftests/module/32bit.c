// SPDX-License-Identifier: GPL-2.0
/* A 32-bit client, see build.mk, uses every command of the 64-bit module. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "support/fixture.h"

_Static_assert(sizeof(long) == 4, "build this with -m32");

TEST_F(module, client_of_32_bits_counts_cgroups)
{
	struct worker *worker = worker_start("a", 1), *hog = worker_start("hog", 1);
	const int sock = observe(U32(CPUS, BIT(1)), U32(NR_COUNTERS, 2),
				 U32(FLAGS, CGPERF_F_REGIONS | CGPERF_F_WAITS | CGPERF_F_BLAME));
	const int fds[] = { -1, software_counter(PERF_COUNT_SW_PAGE_FAULTS, 1, -1) };
	const __u64 a = cgroup_id("a");

	module_set_max_bytes(5ULL << 30);
	EXPECT_EQ(module_limit(CGPERF_A_LIMIT_BYTES), 5ULL << 30);
	ASSERT_EQ(lend(sock, 1, fds, 2), 0);
	ASSERT_EQ(ask(&self->reply, sock, WATCH, U32(CGROUP_FD, cgroup_open("a"))), 0);
	EXPECT_EQ(self->reply.cgroup_id, a);
	ASSERT_EQ(request(sock, LABEL, U32(WORD, CGPERF_WORD_DISABLED), U64(CGROUP_ID, a)), 0);
	worker_post(hog, spin, 0);
	run(worker, burn, 50);
	ASSERT_EQ(run(worker, begin_region, "touch"), 0);
	run(worker, touch_pages, 1000);
	ASSERT_EQ(run(worker, end_region, 0), 0);
	worker_settle(worker);
	dump(&self->reply, sock);
	EXPECT_NEAR(sum(&self->reply, a, .region = "touch").counts[1], 1000, 1, 0);
	EXPECT_GT(sum(&self->reply, a, .words = DISABLED).time, 0);
	EXPECT_BETWEEN(share_of(&self->reply, a, cgroup_id("hog")), 1, sum(&self->reply, a).wait);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, a)).time, sum(&self->reply, a).time);
}

TEST_F(module, client_of_32_bits_uses_the_ioctls)
{
	const int sock = observe(U32(FLAGS, CGPERF_F_REGIONS));
	const int file = open(CGPERF_REGION_FILE, O_RDONLY);

	ASSERT_EQ(ioctl(file, CGPERF_IOC_REGION_BEGIN, "narrow"), 0);
	ASSERT_EQ(ioctl(file, CGPERF_IOC_REGION_END), 0);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, .region = "narrow").calls, 1);
}

TEST_HARNESS_MAIN
