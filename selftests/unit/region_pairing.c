// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <kselftest_harness.h>

#include <cgperf.h>

TEST(a_refused_begin_is_ended_like_any_other)
{
	ASSERT_EQ(0, cgperf_region_begin("outer"));
	ASSERT_EQ(-EINVAL, cgperf_region_begin("a/b"));
	ASSERT_EQ(-EINVAL, cgperf_region_begin("inner"));
	ASSERT_EQ(0, cgperf_region_end());
	ASSERT_EQ(0, cgperf_region_end());
	ASSERT_EQ(0, cgperf_region_begin("inner"));
	ASSERT_EQ(0, cgperf_region_end());
	ASSERT_EQ(0, cgperf_region_end());
	ASSERT_EQ(-ENOENT, cgperf_region_end());
}

TEST_HARNESS_MAIN
