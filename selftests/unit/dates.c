// SPDX-License-Identifier: GPL-2.0
/* Times as people write them. The expected seconds are those that date(1) gives. */
#include <kselftest_harness.h>

#include "cli/date.h"

#define NOW 1798286400	/* 2026-12-26 13:00 in Berlin */

static const char *parse(const char *text, int64_t now, int64_t after, int64_t *time)
{
	setenv("TZ", "Europe/Berlin", 1);
	return date_parse(text, now * NSEC_PER_SEC, after < 0 ? -1 : after * NSEC_PER_SEC, time);
}

TEST(each_form_means_its_time)
{
	static const struct {
		const char *text;
		int64_t seconds;
	} cases[] = {
		{ "03:00", 1798250400 }, { "3:00:15", 1798250415 }, { "3am", 1798250400 },
		{ "3 PM", 1798207200 }, { "12am", 1798239600 }, { "13:00", NOW },
		{ "13:01", NOW + 60 - 86400 }, { "03:00 UTC", 1798254000 }, { " now\n", NOW },
		{ "today", 1798239600 }, { "Yesterday", 1798153200 },
		{ "yesterday 03:00", 1798164000 }, { "2026-12-26", 1798239600 },
		{ "2026-12-26 03:00", 1798250400 }, { "2026/12/26 03:00", 1798250400 },
		{ "Sat 2026-12-26 03:00:00 CET", 1798250400 },
		{ "2026-12-26T03:00:00Z", 1798254000 }, { "2026-12-26t03:00:00.000z", 1798254000 },
		{ "2026-12-26T03:00:00-05:30", 1798273800 }, { "2026-12-26 03:00 +0100", 1798250400 },
		{ "2026-12-26 03:00 Asia/Tokyo", 1798221600 }, { "@1798254000", 1798254000 },
		{ "-10min", NOW - 600 }, { "-10m", NOW - 600 }, { "10 min ago", NOW - 600 },
		{ "1h 30min ago", NOW - 5400 }, { "-1.5 hours", NOW - 5400 }, { "+2d", NOW + 172800 },
		{ "2026-10-25 02:30 CEST", 1792888200 }, { "2026-10-25 02:30 CET", 1792891800 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int64_t time = 0;
		const char *problem = parse(cases[i].text, NOW, -1, &time);

		EXPECT_TRUE(!problem && time == cases[i].seconds * NSEC_PER_SEC)
			TH_LOG("'%s': %s", cases[i].text, problem ?: date_rfc3339(time).text);
	}
}

TEST(what_is_unclear_is_refused_with_its_cause)
{
	static const char *const cases[][2] = {
		{ "01/02/2026", "write 03:00" }, { "", "write 03:00" }, { "3", "write 03:00" },
		{ "25:00", "write 03:00" }, { "03:00 EST", "" }, { "1798254000", "write 03:00" },
		{ "10min", "put - before it" }, { "@1798254000000", "milliseconds" },
		{ "2026-02-30", "no such day" }, { "Mon 2026-12-26", "another day" },
		{ "2026-03-29 02:30", "skipped" }, { "2026-10-25 02:30", "came twice" },
		{ "1969-01-01", "1970" }, { "9999-01-01", "1970" }, { "-99y", "1970" },
		{ "-999999999y", "write 03:00" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int64_t time;
		const char *problem = parse(cases[i][0], NOW, -1, &time);

		EXPECT_TRUE(problem && strstr(problem, cases[i][1]))
			TH_LOG("'%s': %s", cases[i][0], problem ?: "taken");
	}
}

TEST(a_bare_time_is_its_latest_or_the_next_after_since)
{
	int64_t time;

	/* At 04:00, after the hour from 02:00 came twice. */
	ASSERT_EQ(NULL, parse("02:30", 1792897200, -1, &time));
	EXPECT_EQ(1792891800 * NSEC_PER_SEC, time);
	ASSERT_EQ(NULL, parse("13:30", NOW, NOW - 600, &time));
	EXPECT_EQ((NOW + 1800) * NSEC_PER_SEC, time);
}

TEST(what_is_printed_can_be_typed)
{
	for (int64_t second = 1774000000; second < 1794000000; second += 1777) {
		int64_t time;

		setenv("TZ", "Europe/Berlin", 1);
		tzset();
		ASSERT_EQ(NULL, parse(date_rfc3339(second * NSEC_PER_SEC).text, NOW, -1, &time));
		ASSERT_EQ(second * NSEC_PER_SEC, time);
	}
	EXPECT_STREQ("1h 30min", date_length(5400 * NSEC_PER_SEC).text);
}

TEST_HARNESS_MAIN
