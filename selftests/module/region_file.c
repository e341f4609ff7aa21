// SPDX-License-Identifier: GPL-2.0
/* Regions through the ioctls of CGPERF_REGION_FILE. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "support/fixture.h"

static int file;

static int call(unsigned long command, const void *argument)
{
	return ioctl(file, command, argument) ? -errno : 0;
}

#define begin(name)	call(CGPERF_IOC_REGION_BEGIN, name)
#define end()		call(CGPERF_IOC_REGION_END, NULL)

TEST_F(module, user_can_mix_ioctls_and_messages)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_REGIONS);

	become_user(NOBODY);
	file = open(CGPERF_REGION_FILE, O_RDONLY);
	ASSERT_EQ(begin("outer"), 0);
	ASSERT_EQ(begin_region((long)"inner"), 0);
	work(1);
	ASSERT_EQ(end(), 0);
	work(20);
	ASSERT_EQ(end_region(0), 0);
	work(300);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, .region = "outer/inner").units, 1);
	EXPECT_EQ(sum(&self->reply, .region = "outer").units, 20);
	EXPECT_EQ(sum(&self->reply, .region = "outer").calls, 1);
	EXPECT_WORDS(&self->reply, 0, 300, 21, 0);
}

TEST_F(module, bad_arguments_begin_nothing)
{
	char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *edge = page + 4096;

	file = open(CGPERF_REGION_FILE, O_RDONLY);
	ASSERT_EQ(munmap(edge, 4096), 0);
	memset(page, 'n', 4096);
	EXPECT_EQ(begin(NULL), -EFAULT);
	EXPECT_EQ(begin(edge - 3), -EFAULT);
	EXPECT_EQ(begin(""), -EINVAL);
	EXPECT_EQ(begin("a/b"), -EINVAL);
	edge[-1] = '\0';
	EXPECT_EQ(begin(edge - 2 - CGPERF_NAME_MAX), -EINVAL);
	EXPECT_EQ(call(CGPERF_IOC_REGION_END + 1, "a"), -ENOTTY);
	EXPECT_EQ(end(), -ENOENT);
	EXPECT_EQ(begin(edge - 1 - CGPERF_NAME_MAX), 0);
}

TEST_F(module, open_file_does_not_hold_the_module)
{
	file = open(CGPERF_REGION_FILE, O_RDONLY);
	ASSERT_EQ(begin("open"), 0);
	ASSERT_EQ(module_unload(), 0);
	EXPECT_EQ(end(), -ENOTTY);
	ASSERT_EQ(module_load(), 0);
	EXPECT_EQ(begin("stale"), -ENOTTY);
	file = open(CGPERF_REGION_FILE, O_RDONLY);
	EXPECT_EQ(end(), -ENOENT);
}

static long work_in_regions(long count)
{
	char name[24];

	file = open(CGPERF_REGION_FILE, O_RDONLY);
	for (long i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%ld", i);
		must(!begin(name) && !work(i % 5 + 1) && !end());
		/* Rows come from a pool, which the module must get to refill. */
		if (i % 64 == 63)
			usleep(5000);
	}
	return 0;
}

TEST_F(module, all_regions_of_a_user_are_folded_apart)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_REGIONS);
	const long limit = module_limit(CGPERF_A_LIMIT_REGIONS);
	const struct attribute top = U64(CGROUP_ID, cgroup_make("top"));
	long folded = 0;

	for (int i = 0; i < 4; i++) {
		struct worker *worker = worker_start(i < 2 ? "top/a" : "top/b", 1 + i % 2);

		run(worker, work_in_regions, limit);
		worker_kill(worker);
	}
	cgroup_remove("top/a");
	cgroup_remove("top/b");
	wait_for(!try_dump(&self->reply, sock, top) && self->reply.nr_owners == 1);
	ASSERT_FALSE(is_degraded(&self->reply));
	for (size_t i = 0; i < self->reply.nr_rows; i++) {
		const struct row *row = &self->reply.rows[i];
		__u64 units;

		if (!*row->region)
			continue;
		memcpy(&units, payload(row->counts), sizeof(units));
		ASSERT_TRUE(row->folded && row->calls == 2);
		ASSERT_EQ(units, 2 * (atoi(row->region) % 5 + 1));
		folded++;
	}
	EXPECT_EQ(folded, 2 * limit);
}

TEST_HARNESS_MAIN
