// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the day, the time and the zone from a text, in any order. strptime() cannot do that job: it
 * needs one format for each order, and it skips the name of a zone without applying it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date_fields.h"
#include "cli/file.h"
#include "cli/scan.h"

struct reader {
	const char *at;
	struct date_fields *fields;
	time_t now;
	const char *problem;
};

/* Minutes east of UTC. The American names are those of RFC 5322. */
static const struct {
	const char *names;	/* each between spaces */
	int minutes;
} zone_names[] = {
	{ " HST ", -600 }, { " AKST HDT ", -540 }, { " PST AKDT ", -480 }, { " MST PDT ", -420 },
	{ " MDT ", -360 }, { " EST CDT ", -300 }, { " AST EDT ", -240 }, { " NST ", -210 },
	{ " ADT ", -180 }, { " NDT ", -150 }, { " Z UT UTC GMT WET ", 0 },
	{ " CET BST WEST WAT ", 60 }, { " EET CEST CAT SAST ", 120 }, { " EEST MSK EAT IDT ", 180 },
	{ " PKT ", 300 }, { " WIB ", 420 }, { " HKT SGT AWST WITA ", 480 }, { " JST KST WIT ", 540 },
	{ " ACST ", 570 }, { " AEST ", 600 }, { " ACDT ", 630 }, { " AEDT ", 660 },
	{ " NZST ", 720 }, { " NZDT ", 780 },
};

/* The first problem is kept. Returns true, as the reader that calls it has recognised its part. */
static bool refuse(struct reader *r, const char *problem)
{
	r->problem = r->problem ?: problem;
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

/* The index of the name of which three letters or more are written, or NOT_GIVEN. */
static int take_name(const char **at, const char *const *names, int count)
{
	const size_t length = strspn(*at, LETTERS);

	for (int i = 0; length >= 3 && i < count; i++) {
		if (!strncasecmp(*at, names[i], length)) {
			*at += length;
			take_char(at, ".");
			return i;
		}
	}
	return NOT_GIVEN;
}

static bool take_month(const char **at, int *month)
{
	static const char *const names[] = { "january", "february", "march", "april", "may", "june",
					     "july", "august", "september", "october", "november",
					     "december" };
	const int index = take_name(at, names, ARRAY_SIZE(names));

	*month = index + 1;
	return index != NOT_GIVEN;
}

static bool set_field(struct reader *r, int *field, int value)
{
	if (*field != NOT_GIVEN || r->fields->is_relative)
		return refuse(r, "it names the day twice; " DATE_FORMS);
	*field = value;
	return true;
}

static bool set_date(struct reader *r, int year, int month, int day)
{
	set_field(r, &r->fields->year, year);
	set_field(r, &r->fields->month, month);
	return set_field(r, &r->fields->day, day);
}

static bool set_time(struct reader *r, int hour, int minute, int second)
{
	struct date_fields *f = r->fields;

	if (f->has_time)
		return refuse(r, "it has two times of day; " DATE_FORMS);
	f->has_time = true;
	f->seconds = hour * 3600 + minute * 60 + second;
	if (minute > 59 || second > 60 || f->seconds > 24 * 3600)
		return refuse(r, "a day has no such time; " DATE_FORMS);
	return true;
}

/* A zone may be given twice if it is the same, as in Go's "+0100 CET". */
static bool set_offset(struct reader *r, int offset)
{
	struct date_fields *f = r->fields;

	if (*f->zone || (f->has_offset && f->offset != offset))
		return refuse(r, "it names two zones");
	f->has_offset = true;
	f->offset = offset;
	return true;
}

/* Each read_ function returns false if the text at hand is not its kind of part. */
static bool read_day_word(struct reader *r)
{
	static const char *const days[] = { "yesterday", "today", "tomorrow" };
	static const char *const weekdays[] = { "sunday", "monday", "tuesday", "wednesday",
						"thursday", "friday", "saturday" };
	struct date_fields *f = r->fields;
	int value;
	bool last;

	for (int i = 0; i < (int)ARRAY_SIZE(days); i++) {
		if (!take_word(&r->at, days[i]))
			continue;
		if (f->is_relative || MAX(MAX(f->year, f->month), MAX(f->day, f->weekday)) >= 0)
			return refuse(r, "it names the day twice; " DATE_FORMS);
		f->is_relative = true;
		f->days_ahead = i - 1;
		return true;
	}
	if (take_month(&r->at, &value))
		return set_field(r, &f->month, value);
	last = take_word(&r->at, "last");
	value = take_name(&r->at, weekdays, ARRAY_SIZE(weekdays));
	if (value == NOT_GIVEN)
		return false;
	f->last = last;
	return set_field(r, &f->weekday, value);
}

/* 2026-12-26 or 2026/12/26, up to a time that is joined to it. */
static bool read_iso_date(struct reader *r)
{
	int year, month, day;

	if (!take_digits(&r->at, 4, 4, &year) || !take_char(&r->at, "-/.") ||
	    !take_digits(&r->at, 1, 2, &month) || !take_char(&r->at, "-/.") ||
	    !take_digits(&r->at, 1, 2, &day) || strspn(r->at, DIGITS))
		return false;
	if (*r->at && isdigit((unsigned char)r->at[1]))
		take_char(&r->at, "Tt_");
	return set_date(r, year, month, day);
}

/* 20261226T030000 */
static bool read_compact(struct reader *r)
{
	int date, time;

	if (!take_digits(&r->at, 8, 8, &date) || !take_char(&r->at, "Tt") ||
	    !take_digits(&r->at, 6, 6, &time))
		return false;
	set_date(r, date / 10000, date / 100 % 100, date % 100);
	return set_time(r, time / 10000, time / 100 % 100, time % 100);
}

/* 26-Dec-2026, or 26/Dec/2026: as web servers log it before the time. */
static bool read_joined_date(struct reader *r)
{
	int year, month, day;

	if (!take_digits(&r->at, 1, 2, &day) || !take_char(&r->at, "-/") ||
	    !take_month(&r->at, &month) || !take_char(&r->at, "-/") ||
	    !take_digits(&r->at, 4, 4, &year))
		return false;
	take_char(&r->at, ":");
	return set_date(r, year, month, day);
}

static bool read_time(struct reader *r)
{
	/* After the T of a date, an hour may stand alone: date -Ihours prints that. */
	const bool joined = r->fields->day != NOT_GIVEN && r->at[-1] == 'T';
	int hour, minute = 0, second = 0;
	bool has_minute, pm;

	if (take_word(&r->at, "noon") || take_word(&r->at, "midday"))
		return set_time(r, 12, 0, 0);
	if (take_word(&r->at, "midnight"))
		return set_time(r, 0, 0, 0);
	if (!take_digits(&r->at, 1, 2, &hour))
		return false;
	has_minute = take_char(&r->at, ":");
	if (has_minute && !take_digits(&r->at, 2, 2, &minute))
		return false;
	if (has_minute && take_char(&r->at, ":")) {
		if (!take_digits(&r->at, 2, 2, &second))
			return false;
		r->fields->fraction = take_fraction(&r->at);
	}
	if (strspn(r->at, DIGITS))
		return false;
	skip_spaces(&r->at);
	pm = take_word(&r->at, "pm") || take_word(&r->at, "p.m.");
	if (!pm && !take_word(&r->at, "am") && !take_word(&r->at, "a.m."))
		return (has_minute || joined) && set_time(r, hour, minute, second);
	if (hour < 1 || hour > 12)
		return refuse(r, "am and pm need an hour from 1 to 12");
	return set_time(r, hour % 12 + 12 * pm, minute, second);
}

/* A number that stands alone is the year, or the day of a month that is named. */
static bool read_number(struct reader *r)
{
	const size_t digits = strspn(r->at, DIGITS);
	int value;

	if (digits == 10)
		return refuse(r, "for seconds since 1970, put @ before it; or " DATE_FORMS);
	if (!take_digits(&r->at, 1, 4, &value) || digits == 3 || digits > 4)
		return false;
	if (digits == 4)
		return set_field(r, &r->fields->year, value);
	if (strspn(r->at, "/.-") == 1 && isdigit((unsigned char)r->at[1]))
		return refuse(r, "the order of day and month is ambiguous; " DATE_FORMS);
	if (!take_char(&r->at, ".") && !take_word(&r->at, "st") && !take_word(&r->at, "nd") &&
	    !take_word(&r->at, "rd"))
		take_word(&r->at, "th");
	if (r->fields->day != NOT_GIVEN || r->fields->is_relative)
		return refuse(r, "an hour needs its minutes, or am or pm; " DATE_FORMS);
	return set_field(r, &r->fields->day, value);
}

/* +01:00, -0530, +03 or GMT+1 */
static bool read_offset(struct reader *r)
{
	const bool named = take_word(&r->at, "UTC") || take_word(&r->at, "GMT");
	const int sign = *r->at == '-' ? -1 : 1;
	int hours, minutes = 0;

	if ((!r->fields->has_time && !named) || !take_char(&r->at, "+-") ||
	    !take_digits(&r->at, named ? 1 : 2, 2, &hours))
		return false;
	if ((take_char(&r->at, ":") || isdigit((unsigned char)*r->at)) &&
	    !take_digits(&r->at, 2, 2, &minutes))
		return false;
	return hours < 24 && minutes < 60 && !strspn(r->at, DIGITS) &&
	       set_offset(r, sign * (hours * 3600 + minutes * 60));
}

/* The local zone's own names come first, so that the output of date always means what it did. */
static bool read_zone_name(struct reader *r)
{
	const int length = strspn(r->at, LETTERS);
	char word[16];

	for (int months = 0; months < 12; months += 3) {
		const time_t time = r->now - months * 30 * 86400;
		struct tm tm;

		if (localtime_r(&time, &tm) && isalpha((unsigned char)*tm.tm_zone) &&
		    take_word(&r->at, tm.tm_zone))
			return set_offset(r, tm.tm_gmtoff);
	}
	snprintf(word, sizeof(word), " %.*s ", length, r->at);
	r->at += length;
	if (strcasestr(" CST IST SST ", word))
		return refuse(r, "several zones have that name; write an offset such as -06:00");
	for (size_t i = 0; i < ARRAY_SIZE(zone_names); i++)
		if (strcasestr(zone_names[i].names, word))
			return set_offset(r, zone_names[i].minutes * 60);
	return false;
}

/* Europe/Berlin */
static bool read_zone_file(struct reader *r)
{
	const int length = strspn(r->at, LETTERS DIGITS "/_+-");
	struct date_fields *f = r->fields;
	char *path, magic[sizeof("TZif")];

	if (!strspn(r->at, LETTERS) || !memchr(r->at, '/', length))
		return false;
	if (f->has_offset || *f->zone)
		return refuse(r, "it names two zones");
	snprintf(f->zone, sizeof(f->zone), "%.*s", length, r->at);
	r->at += length;
	path = xasprintf("%s/%s", getenv("TZDIR") ?: "/usr/share/zoneinfo", f->zone);
	file_read_text(path, magic, sizeof(magic));
	free(path);
	if (strcmp(magic, "TZif"))
		refuse(r, "the zone is not known; write UTC, an offset such as +01:00, or Europe/Berlin");
	return true;
}

/* What adds nothing: "monday at noon", "3rd of May", or a comment as in "+0100 (CET)". */
static bool read_filler(struct reader *r)
{
	if (r->fields->has_offset && *r->at == '(' && strchr(r->at, ')')) {
		r->at = strchr(r->at, ')') + 1;
		return true;
	}
	return take_char(&r->at, SPACES ",") || take_word(&r->at, "at") ||
	       take_word(&r->at, "on") || take_word(&r->at, "of");
}

static bool read_part(struct reader *r)
{
	static bool (*const readers[])(struct reader *) = {
		read_filler, read_zone_file, read_day_word, read_iso_date, read_compact,
		read_joined_date, read_time, read_number, read_offset, read_zone_name,
	};
	const char *const start = r->at;

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (readers[i](r))
			return true;
		r->at = start;
	}
	return false;
}

const char *date_fields_read(struct date_fields *f, const char *text, time_t now)
{
	static char problem[192];
	struct reader r = { text, f, now, NULL };

	*f = (struct date_fields){ .year = NOT_GIVEN, .month = NOT_GIVEN, .day = NOT_GIVEN,
				   .weekday = NOT_GIVEN };
	while (*r.at && !r.problem) {
		if (read_part(&r))
			continue;
		snprintf(problem, sizeof(problem), "'%.*s' is no day, time or zone; " DATE_FORMS,
			 (int)MIN(strcspn(r.at, SPACES), 40), r.at);
		return problem;
	}
	if (r.problem)
		return r.problem;
	if (f->day != NOT_GIVEN && f->month == NOT_GIVEN)
		return "an hour needs its minutes, and a day its month; " DATE_FORMS;
	if (f->day == NOT_GIVEN && (f->month != NOT_GIVEN || f->year != NOT_GIVEN))
		return "the date is not complete; " DATE_FORMS;
	if (!f->has_time && !f->is_relative && f->day == NOT_GIVEN && f->weekday == NOT_GIVEN)
		return DATE_FORMS;
	return NULL;
}
