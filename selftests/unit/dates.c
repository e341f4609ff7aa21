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
		{ "2026-03-30", 1774821600 }, { "2026-09-06 America/Santiago", 1788667200 },
		{ "noon", 1798282800 }, { "midnight", 1798239600 }, { "yesterday noon", 1798196400 },
		{ "3pm yesterday", 1798207200 }, { "Yesterday at 3 p.m.", 1798207200 },
		{ "monday", 1797807600 }, { "mon 3pm", 1797861600 }, { "15:00 on Monday", 1797861600 },
		{ "saturday", 1798239600 }, { "last saturday", 1797634800 },
		{ "saturday 3pm", 1797688800 }, { "an hour ago", NOW - 3600 }, { "now-1h", NOW - 3600 },
		{ "Dec 26", 1798239600 }, { "27 dec", 1766790000 }, { "Feb 29", 1709161200 },
		{ "Dec 26 03:00:00", 1798250400 }, { "December 26th, 2026, 3am", 1798250400 },
		{ "26/Dec/2026:03:00:00 +0000", 1798254000 }, { "20261226T030000Z", 1798254000 },
		{ "Sat Dec 26 03:00:00 UTC 2026", 1798254000 }, { "03:00 EST", 1798272000 },
		{ "Sat 26 Dec 2026 03:00:00 AM PST", 1798282800 }, { "03:00 UTC+2", 1798246800 },
		{ "Sat Dec 26 2026 03:00:00 GMT+0100 (Central European Standard Time)", 1798250400 },
		{ "2026-12-26 03:00:00 +0100 CET", 1798250400 }, { "2026-12-26T03+00:00", 1798254000 },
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
		{ "25:00", "write 03:00" }, { "03:00 CST", "several" }, { "1798254000", "write 03:00" },
		{ "10min", "put - before it" }, { "@1798254000000", "milliseconds" },
		{ "2026-02-30", "no such day" }, { "Mon 2026-12-26", "another day" },
		{ "2026-03-29 02:30", "skipped" }, { "2026-10-25 02:30", "came twice" },
		{ "1969-01-01", "1970" }, { "9999-01-01", "1970" }, { "-99y", "1970" },
		{ "-999999999y", "write 03:00" }, { "1798254000", "put @" }, { "Feb 30", "no such day" },
		{ "yesterdy 3pm", "'yesterdy' is no" }, { "last night", "'last' is no" },
		{ "03:00 Europe/Bern", "zone is not known" }, { "03:00 Europe/", "zone is not known" },
		{ "monday tuesday", "day twice" }, { "monday yesterday", "day twice" },
		{ "noon 3pm", "two times" }, { "03:00 +0100 UTC", "two zones" }, { "13pm", "1 to 12" },
		{ "yesterday 3", "needs its minutes" }, { "december", "not complete" },
		{ "26.12.2026", "order of day and month" }, { "UTC", "write 03:00" },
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
	ASSERT_EQ(NULL, parse("sunday", NOW, NOW - 600, &time));
	EXPECT_EQ(1798326000 * NSEC_PER_SEC, time);
	ASSERT_EQ(NULL, parse("Dec 27", NOW, NOW - 600, &time));
	EXPECT_EQ(1798326000 * NSEC_PER_SEC, time);
}

TEST(a_duration_has_a_unit_or_is_in_the_bare_one)
{
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = {
		{ "500", 500e6 }, { "0.5", 500e3 }, { ".5s", 500e6 }, { "2147483647", 2147483647e6 },
		{ "500ms", 500e6 }, { "500us", 500e3 }, { "500µs", 500e3 }, { "7ns", 7 },
		{ "5s", 5e9 }, { " 5 S ", 5e9 }, { "1min", 60e9 }, { "1m", 60e9 }, { "1m30s", 90e9 },
		{ "2h", 7200e9 }, { "1.5 hours", 5400e9 }, { "7d", 604800e9 }, { "0", 0 },
		{ "", -1 }, { "s", -1 }, { ".", -1 }, { "-1", -1 }, { "5x", -1 }, { "1h 30", -1 },
		{ "1 2", -1 }, { "1,000", -1 }, { "1,5s", -1 }, { "nan", -1 }, { "0x10", -1 },
		{ "1..2", -1 }, { "999y", -1 }, { "99999999999999999999", -1 },
	};
	int64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!date_parse_duration(cases[i].text, NSEC_PER_MSEC, &ns))
			ns = -1;
		EXPECT_EQ(cases[i].ns, ns)
			TH_LOG("'%s'", cases[i].text);
	}
	EXPECT_FALSE(date_parse_duration("7", 0, &ns));
}

TEST(what_is_printed_can_be_typed)
{
	for (int64_t second = 1774000000; second < 1794000000; second += 1777) {
		int64_t time;

		setenv("TZ", "Europe/Berlin", 1);
		tzset();
		ASSERT_EQ(NULL, parse(date_rfc3339(second * NSEC_PER_SEC).text, NOW, -1, &time));
		ASSERT_EQ(second * NSEC_PER_SEC, time);
		ASSERT_EQ(NULL, parse(date_plain(second * NSEC_PER_SEC).text, NOW, -1, &time));
		ASSERT_EQ(second * NSEC_PER_SEC, time);
	}
	EXPECT_STREQ("1h 30min", date_length(5400 * NSEC_PER_SEC).text);
}

TEST(only_a_time_that_came_twice_is_printed_with_its_offset)
{
	static const struct {
		int64_t seconds;
		const char *text;
	} cases[] = {
		{ 1792886399, "2026-10-25 01:59:59" }, { 1792886400, "2026-10-25 02:00:00+02:00" },
		{ 1792893599, "2026-10-25 02:59:59+01:00" }, { 1792893600, "2026-10-25 03:00:00" },
		{ 1774745999, "2026-03-29 01:59:59" }, { 1774746000, "2026-03-29 03:00:00" },
	};

	setenv("TZ", "Europe/Berlin", 1);
	tzset();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct date_text date = date_plain(cases[i].seconds * NSEC_PER_SEC);

		EXPECT_STREQ(cases[i].text, date.text);
	}
}

TEST_HARNESS_MAIN
