// SPDX-License-Identifier: GPL-2.0
/* Parses and prints wall-clock times. One that could mean two moments is refused. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/date.h"

#define SEC_PER_DAY	86400
#define DIGITS		"0123456789"
#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FORMS		"write 03:00, 2026-12-26 03:00:15, yesterday, -10min, @1798254000 or RFC 3339"

/* What was written, before it is known which moment that is. */
struct written {
	enum { DAY_NONE, DAY_RELATIVE, DAY_DATE } day;
	int days_ahead;
	struct tm date;
	int weekday;		/* or -1 */
	bool has_time, has_offset;
	int seconds, offset;	/* since midnight; east of UTC */
	int64_t fraction;
};

static const struct unit {
	const char *names;	/* each between spaces; the first is for printing */
	int64_t length;
} units[] = {
	{ " y year years ", 31557600 * NSEC_PER_SEC },
	{ " M month months ", 2629800 * NSEC_PER_SEC },
	{ " w week weeks ", 7 * NSEC_PER_DAY },
	{ " d day days ", NSEC_PER_DAY },
	{ " h hr hrs hour hours ", NSEC_PER_HOUR },
	{ " min m mins minute minutes ", NSEC_PER_MIN },
	{ " s sec secs second seconds ", NSEC_PER_SEC },
	{ " ms msec ", NSEC_PER_MSEC },
};

#define FIRST_PRINTED_UNIT 3

static void skip_spaces(const char **at)
{
	*at += strspn(*at, " \t\r\n");
}

static bool take_word(const char **at, const char *word)
{
	const size_t length = strlen(word);

	if (strspn(*at, LETTERS) != length || strncasecmp(*at, word, length))
		return false;
	*at += length;
	skip_spaces(at);
	return true;
}

static bool take_char(const char **at, const char *choice)
{
	if (!**at || !strchr(choice, **at))
		return false;
	++*at;
	return true;
}

static bool take_digits(const char **at, size_t least, size_t most, int *value)
{
	const size_t length = MIN(strspn(*at, DIGITS), most);

	*value = 0;
	for (size_t i = 0; i < length; i++)
		*value = *value * 10 + *(*at)++ - '0';
	return length >= least;
}

/* In billionths; 0 if no point follows. */
static int64_t take_fraction(const char **at)
{
	int64_t fraction = 0, digit = NSEC_PER_SEC;

	if (take_char(at, ".,"))
		while (isdigit((unsigned char)**at))
			fraction += (digit /= 10) * (*(*at)++ - '0');
	return fraction;
}

/* Only "M" and "m" differ by their case. */
static const struct unit *take_unit(const char **at)
{
	const int length = strspn(*at, LETTERS);
	char word[16];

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

static bool take_duration(const char **at, int64_t *length)
{
	*length = 0;
	skip_spaces(at);
	do {
		const struct unit *unit;
		int64_t fraction;
		int whole;

		if (!take_digits(at, 1, 9, &whole))
			return false;
		fraction = take_fraction(at);
		skip_spaces(at);
		unit = take_unit(at);
		if (!unit || whole >= (DATE_MAX - *length) / unit->length)
			return false;
		*length += whole * unit->length + (__int128)fraction * unit->length / NSEC_PER_SEC;
		skip_spaces(at);
	} while (isdigit((unsigned char)**at));
	return true;
}

bool date_parse_length(const char *text, int64_t *length)
{
	return take_duration(&text, length) && !*text;
}

static void take_weekday(const char **at, struct written *w)
{
	static const char *const names[] = { "sunday", "monday", "tuesday", "wednesday", "thursday",
					     "friday", "saturday" };
	const size_t length = strspn(*at, LETTERS);

	w->weekday = -1;
	for (size_t i = 0; length >= 3 && i < ARRAY_SIZE(names); i++)
		if (!strncasecmp(*at, names[i], length))
			w->weekday = i;
	if (w->weekday >= 0)
		*at += length + strspn(*at + length, ", ");
}

static bool take_day(const char **at, struct written *w)
{
	static const char *const words[] = { "yesterday", "today", "tomorrow" };
	struct tm *date = &w->date;

	for (int i = 0; i < (int)ARRAY_SIZE(words); i++) {
		if (take_word(at, words[i])) {
			w->day = DAY_RELATIVE;
			w->days_ahead = i - 1;
			return true;
		}
	}
	take_weekday(at, w);
	if (strspn(*at, DIGITS) != 4)
		return w->weekday < 0;
	if (!take_digits(at, 4, 4, &date->tm_year) || !take_char(at, "-/") ||
	    !take_digits(at, 1, 2, &date->tm_mon) || !take_char(at, "-/") ||
	    !take_digits(at, 1, 2, &date->tm_mday))
		return false;
	w->day = DAY_DATE;
	date->tm_year -= 1900;
	date->tm_mon--;
	if (**at && isdigit((unsigned char)(*at)[1]))
		take_char(at, "Tt_");
	skip_spaces(at);
	return true;
}

static bool take_time(const char **at, struct written *w)
{
	int hour, minute = 0, second = 0;
	bool has_minute, pm;

	if (!take_digits(at, 1, 2, &hour))
		return w->day;
	has_minute = take_char(at, ":");
	if (has_minute && !take_digits(at, 2, 2, &minute))
		return false;
	if (has_minute && take_char(at, ":")) {
		if (!take_digits(at, 2, 2, &second))
			return false;
		w->fraction = take_fraction(at);
	}
	skip_spaces(at);
	pm = take_word(at, "pm");
	if (pm || take_word(at, "am")) {
		if (hour < 1 || hour > 12)
			return false;
		hour = hour % 12 + 12 * pm;
	} else if (!has_minute) {
		return false;
	}
	w->has_time = true;
	w->seconds = hour * 3600 + minute * 60 + second;
	return minute < 60 && second <= 60 && w->seconds <= SEC_PER_DAY;
}

/* The local zone's short names, such as CET and CEST, are known; others are not unique. */
static bool take_local_name(const char **at, struct written *w, time_t now)
{
	for (int months = 0; months < 12; months += 3) {
		struct tm tm;

		localtime_r(&(time_t){ now - months * 30 * SEC_PER_DAY }, &tm);
		w->offset = tm.tm_gmtoff;
		if (*tm.tm_zone && take_word(at, tm.tm_zone))
			return true;
	}
	return false;
}

static bool take_offset(const char **at, struct written *w, time_t now)
{
	const int sign = **at == '-' ? -1 : 1;
	int hours, minutes = 0;

	w->has_offset = true;
	if (take_word(at, "Z") || take_word(at, "UTC") || take_word(at, "GMT"))
		return true;
	if (!take_char(at, "+-")) {
		w->has_offset = take_local_name(at, w, now);
		return true;
	}
	if (!take_digits(at, 2, 2, &hours) ||
	    ((take_char(at, ":") || isdigit((unsigned char)**at)) &&
	     !take_digits(at, 2, 2, &minutes)))
		return false;
	w->offset = sign * (hours * 3600 + minutes * 60);
	skip_spaces(at);
	return hours < 24 && minutes < 60;
}

static long offset_at(const struct written *w, time_t time)
{
	struct tm tm;

	return w->has_offset ? w->offset : localtime_r(&time, &tm)->tm_gmtoff;
}

/* The moments, earliest first, at which the clock shows the time on that day: 0, 1 or 2. */
static int moments_on(const struct written *w, time_t day, int64_t moments[2])
{
	const time_t shown = day * SEC_PER_DAY + w->seconds;
	int count = 0;

	for (int side = -1; side <= 1; side += 2) {
		const long offset = offset_at(w, shown + side * SEC_PER_DAY);
		const int64_t moment = (shown - offset) * NSEC_PER_SEC + w->fraction;

		/* Where summer time skips midnight, the day begins when it does. */
		if ((offset_at(w, shown - offset) == offset || (!w->has_time && side < 0)) &&
		    (!count || (moment != moments[0] && w->has_time)))
			moments[count++] = moment;
	}
	return count;
}

static time_t day_of(const struct written *w, int64_t time)
{
	return (time / NSEC_PER_SEC + offset_at(w, time / NSEC_PER_SEC)) / SEC_PER_DAY;
}

/* The occurrence of a time of day that is nearest to @time: up to it, or with @later after it. */
static int64_t occurrence(const struct written *w, int64_t time, bool later)
{
	int64_t best = later ? INT64_MAX : -1, moments[2];

	for (time_t day = day_of(w, time) - 2; day <= day_of(w, time) + 2; day++)
		for (int i = moments_on(w, day, moments); i--;)
			if ((moments[i] > time) == later)
				best = later ? MIN(best, moments[i]) : MAX(best, moments[i]);
	return best;
}

static const char *resolve(const struct written *w, int64_t now, int64_t after, int64_t *time)
{
	static char problem[192];
	time_t day = day_of(w, now) + w->days_ahead;
	struct tm date = w->date;
	int64_t moments[2];

	if (w->day == DAY_NONE) {
		*time = occurrence(w, now, false);
		if (*time <= after)
			*time = occurrence(w, after, true);
		return NULL;
	}
	if (w->day == DAY_DATE) {
		day = timegm(&date) / SEC_PER_DAY;
		if (date.tm_mon != w->date.tm_mon || date.tm_mday != w->date.tm_mday)
			return "the calendar has no such day; write YEAR-MONTH-DAY";
		if (w->weekday >= 0 && w->weekday != date.tm_wday)
			return "that date is another day of the week";
	}
	*time = -1;
	if (day < -1 || day > DATE_MAX / NSEC_PER_DAY)
		return NULL;
	switch (moments_on(w, day, moments)) {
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

static bool is_zone(const char *name)
{
	char *path = xasprintf("%s/%s", getenv("TZDIR") ?: "/usr/share/zoneinfo", name);
	const bool found = strchr(name, '/') && !name[strspn(name, LETTERS "/_-")] &&
			   !access(path, R_OK);

	free(path);
	return found;
}

static void set_zone(const char *name)
{
	if (name)
		setenv("TZ", name, 1);
	else
		unsetenv("TZ");
	tzset();
}

static const char *parse_calendar(const char *at, int64_t now, int64_t after, int64_t *time)
{
	const size_t digits = strspn(at, DIGITS);
	struct written w = {};
	const char *problem;
	char *local;

	if (digits && digits <= 2 && at[digits] && strchr("/.-", at[digits]))
		return "the order of day and month is ambiguous; " FORMS;
	if (!take_day(&at, &w) || !take_time(&at, &w) || !take_offset(&at, &w, now / NSEC_PER_SEC))
		return FORMS;
	if (!*at)
		return resolve(&w, now, after, time);
	if (!isalpha((unsigned char)*at) || w.has_offset)
		return FORMS;
	if (!is_zone(at))
		return "the zone is not known; write UTC, an offset such as +01:00, or Europe/Berlin";
	local = getenv("TZ") ? xstrdup(getenv("TZ")) : NULL;
	set_zone(at);
	problem = resolve(&w, now, after, time);
	set_zone(local);
	free(local);
	return problem;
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
	return *at || !digits ? FORMS : NULL;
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
	sign = take_char(&at, "-") ? -1 : take_char(&at, "+");
	if (!take_duration(&at, &length))
		return parse_calendar(text, now, after, time);
	if (!sign && take_word(&at, "ago"))
		sign = -1;
	*time += sign * length;
	return *at ? FORMS : sign ? NULL : "that is a length; for so long ago, put - before it";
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

struct date_text date_plain(int64_t time)
{
	const time_t seconds = (time + NSEC_PER_SEC / 2) / NSEC_PER_SEC;
	struct date_text date;
	struct tm tm;

	strftime(date.text, sizeof(date.text), "%F %T", localtime_r(&seconds, &tm));
	return date;
}

struct date_text date_rfc3339(int64_t time)
{
	const time_t seconds = time / NSEC_PER_SEC;
	struct date_text date;
	unsigned int minutes;
	struct tm tm;
	size_t used;

	used = strftime(date.text, sizeof(date.text), "%FT%T", localtime_r(&seconds, &tm));
	minutes = labs(tm.tm_gmtoff) / 60;
	snprintf(date.text + used, sizeof(date.text) - used, ".%03d%c%02u:%02u",
		 (int)(time % NSEC_PER_SEC / NSEC_PER_MSEC), tm.tm_gmtoff < 0 ? '-' : '+',
		 minutes / 60, minutes % 60);
	return date;
}

struct date_text date_length(int64_t length)
{
	const struct unit *unit = units + FIRST_PRINTED_UNIT, *last = &units[ARRAY_SIZE(units) - 1];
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
