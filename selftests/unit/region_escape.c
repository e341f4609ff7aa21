// SPDX-License-Identifier: GPL-2.0
/* Any text gives a name that a region can have, and different texts give different names. */
#include <cgperf.h>
#include <errno.h>

#include <kselftest_harness.h>

#define TEN "0123456789"
#define FIFTY "01234567890123456789012345678901234567890123456789"

static char name[CGPERF_NAME_MAX + 1], other[CGPERF_NAME_MAX + 1];

TEST(slash_and_percent)
{
	EXPECT_STREQ(cgperf_region_escape(name, "parse"), "parse");
	EXPECT_STREQ(cgperf_region_escape(name, "GET /orders"), "GET %2Forders");
	EXPECT_STREQ(cgperf_region_escape(name, "GET %2Forders"), "GET %252Forders");
}

TEST(begin_takes_only_the_escaped_name)
{
	EXPECT_EQ(cgperf_region_begin("GET /orders"), -EINVAL);
	EXPECT_EQ(cgperf_region_end(), 0);
	EXPECT_EQ(cgperf_region_begin(cgperf_region_escape(name, "GET /orders")), 0);
	EXPECT_EQ(cgperf_region_end(), 0);
}

TEST(long_texts_stay_apart)
{
	EXPECT_STREQ(cgperf_region_escape(name, FIFTY TEN "abc"), FIFTY TEN "abc");
	cgperf_region_escape(name, FIFTY TEN "abcd");
	cgperf_region_escape(other, FIFTY TEN "abce");
	EXPECT_EQ(strlen(name), CGPERF_NAME_MAX);
	EXPECT_EQ(strncmp(name, FIFTY "0123~", 55), 0);
	EXPECT_STRNE(name, other);
}

TEST(no_character_or_escape_is_cut_in_two)
{
	EXPECT_EQ(strncmp(cgperf_region_escape(name, FIFTY "012\u00e9" FIFTY), FIFTY "012~", 54), 0);
	EXPECT_EQ(strncmp(cgperf_region_escape(name, FIFTY "01/" FIFTY), FIFTY "01~", 53), 0);
}

TEST_HARNESS_MAIN
