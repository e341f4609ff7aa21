// SPDX-License-Identifier: GPL-2.0
/* Works out which moment a text means. One that could mean two is refused. */
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/date_fields.h"
#include "cli/scan.h"

#define SEC_PER_DAY	86400
/* Two 29ths of February are at most this far apart. */
#define LONGEST_SEARCH	(8 * 366)

static long offset_at(const struct date_fields *f, time_t time)
{
	struct tm tm;

	return f->has_offset ? f->offset : localtime_r(&time, &tm)->tm_gmtoff;
}

/* Days are counted from 1970, by the calendar of the text's zone. */
static time_t day_of(const struct date_fields *f, int64_t time)
{
	return (time / NSEC_PER_SEC + offset_at(f, time / NSEC_PER_SEC)) / SEC_PER_DAY;
}

static struct tm date_of(time_t day)
{
	struct tm tm;

	return *gmtime_r(&(time_t){ day * SEC_PER_DAY }, &tm);
}

/* The moments, earliest first, at which the clock shows the time on that day: 0, 1 or 2. */
static int moments_on(const struct date_fields *f, time_t day, int64_t moments[2])
{
	const time_t shown = day * SEC_PER_DAY + f->seconds;
	int count = 0;

	for (int side = -1; side <= 1; side += 2) {
		const long offset = offset_at(f, shown + side * SEC_PER_DAY);
		const int64_t moment = (shown - offset) * NSEC_PER_SEC + f->fraction;

		if (offset_at(f, shown - offset) == offset &&
		    (!count || (moment != moments[0] && f->has_time)))
			moments[count++] = moment;
	}
	/* Where summer time skips midnight, the day begins when the clock jumps. */
	if (!count && !f->seconds)
		moments[count++] = (shown - offset_at(f, shown - SEC_PER_DAY)) * NSEC_PER_SEC;
	return count;
}

/* The occurrence of a time of day that is nearest to @time: up to it, or with @later after it. */
static int64_t occurrence(const struct date_fields *f, int64_t time, bool later)
{
	int64_t best = later ? INT64_MAX : -1, moments[2];

	for (time_t day = day_of(f, time) - 2; day <= day_of(f, time) + 2; day++)
		for (int i = moments_on(f, day, moments); i--;)
			if ((moments[i] > time) == later)
				best = later ? MIN(best, moments[i]) : MAX(best, moments[i]);
	return best;
}

/* Whether the time comes on that day only after @time. */
static bool is_after(const struct date_fields *f, time_t day, int64_t time)
{
	const time_t seconds = time / NSEC_PER_SEC;

	return day * SEC_PER_DAY + f->seconds > seconds + offset_at(f, seconds);
}

/* The first day from @day on, forwards or backwards by @step, that has the date or the weekday. */
static time_t find_day(const struct date_fields *f, time_t day, int step)
{
	for (int i = 0; i < LONGEST_SEARCH; i++, day += step) {
		const struct tm date = date_of(day);

		if (f->day == NOT_GIVEN ? date.tm_wday == f->weekday :
		    date.tm_mon + 1 == f->month && date.tm_mday == f->day)
			break;
	}
	return day;
}

static time_t choose_day(const struct date_fields *f, int64_t now, int64_t after)
{
	time_t day = day_of(f, now);

	if (f->is_relative)
		return day + f->days_ahead;
	if (f->year != NOT_GIVEN)
		return timegm(&(struct tm){ .tm_year = f->year - 1900, .tm_mon = f->month - 1,
					    .tm_mday = f->day }) / SEC_PER_DAY;
	/* Today's weekday with a time that is still to come means last week's. */
	if (f->day == NOT_GIVEN && (f->last || is_after(f, day, now)))
		day--;
	day = find_day(f, day, -1);
	if (after < 0 || f->last || is_after(f, day, after))
		return day;
	day = day_of(f, after);
	return find_day(f, day + !is_after(f, day, after), 1);
}

static const char *resolve(const struct date_fields *f, int64_t now, int64_t after, int64_t *time)
{
	static char problem[192];
	int64_t moments[2];
	struct tm date;
	time_t day;

	if (!f->is_relative && f->day == NOT_GIVEN && f->weekday == NOT_GIVEN) {
		*time = occurrence(f, now, false);
		if (*time <= after)
			*time = occurrence(f, after, true);
		return NULL;
	}
	day = choose_day(f, now, after);
	date = date_of(day);
	if (f->day != NOT_GIVEN && (date.tm_mon + 1 != f->month || date.tm_mday != f->day))
		return "the calendar has no such day; write YEAR-MONTH-DAY";
	if (f->weekday != NOT_GIVEN && f->weekday != date.tm_wday)
		return "that date is another day of the week";
	*time = -1;
	if (day < -1 || day > DATE_MAX / NSEC_PER_DAY)
		return NULL;
	switch (moments_on(f, day, moments)) {
	case 0:
		return "the clocks skipped that time when they went forward";
	case 2:
		snprintf(problem, sizeof(problem),
			 "it came twice, as the clocks went back; write %s or %s",
			 date_rfc3339(moments[0]).text, date_rfc3339(moments[1]).text);
		return problem;
	}
	*time = moments[0];
	return NULL;
}

static void set_zone(const char *name)
{
	if (name)
		setenv("TZ", name, 1);
	else
		unsetenv("TZ");
	tzset();
}

static const char *parse_calendar(const char *text, int64_t now, int64_t after, int64_t *time)
{
	struct date_fields fields;
	const char *problem = date_fields_read(&fields, text, now / NSEC_PER_SEC);
	char *local;

	if (problem || !*fields.zone)
		return problem ?: resolve(&fields, now, after, time);
	local = getenv("TZ") ? xstrdup(getenv("TZ")) : NULL;
	set_zone(fields.zone);
	problem = resolve(&fields, now, after, time);
	set_zone(local);
	free(local);
	return problem;
}

/*
 * What date(1) prints in the user's language. strptime() ignores the name of the zone, so a
 * result counts only if printing it gives the same text again.
 */
static bool parse_in_locale(const char *text, int64_t *time)
{
	const locale_t locale = newlocale(LC_TIME_MASK, "", NULL);
	const char *format = locale ? nl_langinfo_l(_DATE_FMT, locale) : NULL;
	struct tm parsed = {};
	bool found = false;

	if (!locale)
		return false;
	for (int summer = 0; summer <= 1 && !found && strptime_l(text, format, &parsed, locale);
	     summer++) {
		struct tm tm = parsed;
		char printed[256];
		time_t seconds;

		tm.tm_isdst = summer;
		seconds = mktime(&tm);
		found = seconds >= 0 && seconds <= DATE_MAX / NSEC_PER_SEC &&
			strftime_l(printed, sizeof(printed), format, &tm, locale) &&
			!strcmp(printed, text);
		*time = found ? seconds * NSEC_PER_SEC : 0;
	}
	freelocale(locale);
	return found;
}

static const char *parse_epoch(const char *at, int64_t *time)
{
	const size_t digits = strspn(at, DIGITS);

	if (digits > 10)
		return "@ takes seconds since 1970, and that is too many; is it milliseconds?";
	*time = digits ? MIN(atoll(at), DATE_MAX / NSEC_PER_SEC + 1) * NSEC_PER_SEC : 0;
	at += digits;
	*time += take_fraction(&at);
	skip_spaces(&at);
	return *at || !digits ? DATE_FORMS : NULL;
}

/* "-10min", "now-1h", "2 hours ago" or "an hour ago". @sign is 0 for a length without direction. */
static bool parse_distance(const char *at, int *sign, int64_t *length)
{
	char *amount, *ago;
	bool one, good;

	take_word(&at, "now");
	*sign = take_char(&at, "-") ? -1 : take_char(&at, "+");
	one = take_word(&at, "a") || take_word(&at, "an");
	amount = xasprintf("%s%s", one ? "1 " : "", at);
	ago = strcasestr(amount, " ago");
	if (!*sign && ago && !ago[4 + strspn(ago + 4, SPACES)]) {
		*ago = '\0';
		*sign = -1;
	}
	good = date_parse_duration(amount, 0, length);
	free(amount);
	return good;
}

static const char *parse_any(const char *text, int64_t now, int64_t after, int64_t *time)
{
	const char *at = text;
	int64_t length;
	int sign;

	if (take_char(&at, "@"))
		return parse_epoch(at, time);
	*time = now;
	if (take_word(&at, "now") && !*at)
		return NULL;
	if (parse_distance(text, &sign, &length)) {
		*time += sign * length;
		return sign ? NULL : "that is a length; for so long ago, put - before it";
	}
	return parse_in_locale(text, time) ? NULL : parse_calendar(text, now, after, time);
}

const char *date_parse(const char *text, int64_t now, int64_t after, int64_t *time)
{
	const char *problem;

	tzset();
	skip_spaces(&text);
	problem = parse_any(text, now, after, time);
	if (!problem && (*time < 0 || *time > DATE_MAX))
		return "it lies outside the years 1970 to 2108";
	return problem;
}
