// SPDX-License-Identifier: GPL-2.0
/* Parses lengths of time, and prints those and wall-clock times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/scan.h"

static const struct unit {
	const char *names;	/* each between spaces; the first is for printing */
	int64_t length;
} units[] = {
	{ " y yr yrs year years ", 31557600 * NSEC_PER_SEC },
	{ " M mo month months ", 2629800 * NSEC_PER_SEC },
	{ " w wk wks week weeks ", 7 * NSEC_PER_DAY },
	{ " d day days ", NSEC_PER_DAY },
	{ " h hr hrs hour hours ", NSEC_PER_HOUR },
	{ " min m mins minute minutes ", NSEC_PER_MIN },
	{ " s sec secs second seconds ", NSEC_PER_SEC },
	{ " ms msec msecs millisecond milliseconds ", NSEC_PER_MSEC },
	{ " us µs μs usec usecs microsecond microseconds ", 1000 },
	{ " ns nsec nsecs nanosecond nanoseconds ", 1 },
};

#define FIRST_PRINTED_UNIT	3	/* days */
#define LAST_PRINTED_UNIT	7	/* milliseconds */

/* Only "M" and "m" differ by their case. */
static const struct unit *take_unit(const char **at)
{
	const int length = strspn(*at, LETTERS "µμ");
	char word[32];

	snprintf(word, sizeof(word), " %.*s ", length, *at);
	for (const struct unit *unit = units; length && unit < units + ARRAY_SIZE(units); unit++) {
		if (strcasecmp(word, " m ") ? strcasestr(unit->names, word) :
					      strstr(unit->names, word)) {
			*at += length;
			return unit;
		}
	}
	return NULL;
}

/* A number such as 10, 1.5 or .5. A comma is refused, since 1,000 could mean two things. */
static bool take_amount(const char **at, int64_t *whole, int64_t *fraction)
{
	const size_t digits = strspn(*at, DIGITS);

	if (digits > 18 || !isdigit((unsigned char)(*at)[**at == '.']))
		return false;
	*whole = atoll(*at);
	*at += digits;
	*fraction = **at == '.' ? take_fraction(at) : 0;
	skip_spaces(at);
	return true;
}

bool date_parse_duration(const char *text, int64_t bare, int64_t *length)
{
	*length = 0;
	skip_spaces(&text);
	do {
		int64_t whole, fraction, scale;
		const struct unit *unit;

		if (!take_amount(&text, &whole, &fraction))
			return false;
		unit = take_unit(&text);
		scale = unit ? unit->length : *text ? 0 : bare;
		if (!scale || whole >= (DATE_MAX - *length) / scale)
			return false;
		*length += whole * scale + (__int128)fraction * scale / NSEC_PER_SEC;
		bare = 0;
		skip_spaces(&text);
	} while (*text);
	return true;
}

static long utc_offset(time_t time)
{
	struct tm tm;

	return localtime_r(&time, &tm) ? tm.tm_gmtoff : 0;
}

/* Whether the clock shows this time twice, because it is set back at the end of summer time. */
static bool is_repeated(time_t time)
{
	const long offset = utc_offset(time);

	for (int days = -1; days <= 1; days += 2) {
		const long other = utc_offset(time + days * NSEC_PER_DAY / NSEC_PER_SEC);

		if (other != offset && utc_offset(time + offset - other) == other)
			return true;
	}
	return false;
}

static struct date_text format_time(int64_t time, const char *format, bool msec, bool offset)
{
	const time_t seconds = time / NSEC_PER_SEC;
	struct date_text date;
	struct tm tm = {};
	size_t used;

	localtime_r(&seconds, &tm);
	used = strftime(date.text, sizeof(date.text), format, &tm);
	if (msec)
		used += sprintf(date.text + used, ".%03d",
				(int)(time % NSEC_PER_SEC / NSEC_PER_MSEC));
	if (offset || is_repeated(seconds))
		sprintf(date.text + used, "%c%02d:%02d", tm.tm_gmtoff < 0 ? '-' : '+',
			abs((int)tm.tm_gmtoff) / 3600, abs((int)tm.tm_gmtoff) / 60 % 60);
	return date;
}

struct date_text date_plain(int64_t time)
{
	return format_time(time + NSEC_PER_SEC / 2, "%F %T", false, false);
}

struct date_text date_precise(int64_t time)
{
	return format_time(time, "%F %T", true, false);
}

struct date_text date_rfc3339(int64_t time)
{
	return format_time(time, "%FT%T", true, true);
}

struct date_text date_length(int64_t length)
{
	const struct unit *unit = units + FIRST_PRINTED_UNIT, *last = units + LAST_PRINTED_UNIT;
	struct date_text text;
	int used;

	/* Milliseconds are shown only by themselves. */
	if (length >= NSEC_PER_SEC - NSEC_PER_MSEC)
		length = (length + NSEC_PER_SEC / 2) / NSEC_PER_SEC * NSEC_PER_SEC;
	while (unit < last && length < unit->length)
		unit++;
	used = sprintf(text.text, "%d%.*s", (int)(length / unit->length),
		       (int)strcspn(unit->names + 1, " "), unit->names + 1);
	length %= unit->length;
	if (unit++ < last && length >= unit->length)
		sprintf(text.text + used, " %d%.*s", (int)(length / unit->length),
			(int)strcspn(unit->names + 1, " "), unit->names + 1);
	return text;
}

/* The coarse clocks step together at each tick, so their difference is exact. */
int64_t date_of_boot(void)
{
	struct timespec before, day, after;

	do {
		clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
		clock_gettime(CLOCK_REALTIME_COARSE, &day);
		clock_gettime(CLOCK_MONOTONIC_COARSE, &after);
	} while (memcmp(&before, &after, sizeof(after)));
	return (day.tv_sec - after.tv_sec) * NSEC_PER_SEC + day.tv_nsec - after.tv_nsec;
}
