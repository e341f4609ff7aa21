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

/* "90s", "1h 30min" or "1.5 days". A number needs its unit. */
bool date_parse_length(const char *text, int64_t *length);
/*
 * Takes the forms of journalctl and RFC 3339. A bare time of day is its latest occurrence up to
 * @now or, if that is not later than @after, its first after that. Returns NULL, or what is wrong.
 */
const char *date_parse(const char *text, int64_t now, int64_t after, int64_t *time);

struct date_text {
	char text[48];
};

/* Local time, to the nearest second: "2026-12-26 03:00:15". */
struct date_text date_plain(int64_t time);
/* "2026-12-26T03:00:15.000+01:00" */
struct date_text date_rfc3339(int64_t time);
/* The two largest units: "1h 30min". */
struct date_text date_length(int64_t length);

#endif
