/* SPDX-License-Identifier: GPL-2.0 */
/* Wall-clock times and lengths of time as people write them. All are in nanoseconds. */
#ifndef CGPERF_CLI_DATE_H
#define CGPERF_CLI_DATE_H

#include <stdbool.h>

#include "cli/clock.h"

#define NSEC_PER_MIN	(60 * NSEC_PER_SEC)
#define NSEC_PER_HOUR	(60 * NSEC_PER_MIN)
#define NSEC_PER_DAY	(24 * NSEC_PER_HOUR)
/* In the year 2109. Two times up to this can be added. */
#define DATE_MAX	(INT64_C(4400000000) * NSEC_PER_SEC)

static inline int64_t date_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The time of day at which the monotonic clock was 0, however long this thread is preempted. */
int64_t date_of_boot(void);

/* "90s", "1h 30min" or "1.5 days". A number alone is in units of @bare, or refused if that is 0. */
bool date_parse_duration(const char *text, int64_t bare, int64_t *length);
/*
 * Takes the forms that cgperf(1) lists. What recurs, such as 03:00, monday or Dec 26, is its latest
 * occurrence up to @now or, if that is not later than @after, its first after that. @after may be
 * -1. Returns NULL, or what is wrong.
 */
const char *date_parse(const char *text, int64_t now, int64_t after, int64_t *time);

struct date_text {
	char text[48];
};

/*
 * Local time, to the nearest second: "2026-12-26 03:00:15". In the hour that the end of summer time
 * repeats, the offset follows: "2026-10-25 02:30:00+02:00".
 */
struct date_text date_plain(int64_t time);
/* The same with milliseconds. */
struct date_text date_precise(int64_t time);
/* "2026-12-26T03:00:15.000+01:00" */
struct date_text date_rfc3339(int64_t time);
/* The two largest units: "1h 30min". */
struct date_text date_length(int64_t length);

#endif
