/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a date and time as it was written, before it is known which moment they mean. */
#ifndef CGPERF_CLI_DATE_FIELDS_H
#define CGPERF_CLI_DATE_FIELDS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define DATE_FORMS "write 03:00, 2026-12-26 03:00:15, yesterday, -10min, @1798254000 or RFC 3339"
#define NOT_GIVEN  (-1)

struct date_fields {
	int year, month, day;	/* as written: January is 1. Each may be NOT_GIVEN */
	int weekday;		/* Sunday is 0; or NOT_GIVEN */
	bool last;		/* "last monday", which is never today */
	bool is_relative;	/* "yesterday", "today" or "tomorrow" */
	int days_ahead;
	bool has_time, has_offset;
	int seconds, offset;	/* since midnight; east of UTC */
	int64_t fraction;	/* of a second, in nanoseconds */
	char zone[64];		/* such as "Europe/Berlin", or empty */
};

/* Takes the parts in any order. Returns NULL, or what is wrong. */
const char *date_fields_read(struct date_fields *fields, const char *text, time_t now);

#endif
