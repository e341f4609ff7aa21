// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"
#include "output/duration.h"

TEST(no_time_but_0_is_shown_as_0)
{
	static const struct {
		double ns;
		const char *text;
	} cases[] = {
		{ 0, "0" }, { 850, "850 ns" }, { 999.7, "1.00 us" }, { 4096, "4.10 us" },
		{ 16384, "16.4 us" }, { 999.4e6, "999 ms" }, { 7200e9, "7200 s" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct duration_text duration = duration_text(cases[i].ns);

		EXPECT_STREQ(duration.text, cases[i].text);
	}
}

TEST_HARNESS_MAIN
