// SPDX-License-Identifier: GPL-2.0
/* Parses --time. Seconds are read as integers, since a double would round their nanoseconds. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "report/times.h"

/* Leaves @time as it is if there is no number. */
static bool take_seconds(const char **text, uint64_t *time)
{
	uint64_t digit = NSEC_PER_SEC;
	char *end;

	if (!isdigit((unsigned char)**text))
		return true;
	*time = strtoull(*text, &end, 10);
	if (*time >= UINT64_MAX / NSEC_PER_SEC)
		return false;
	*time *= NSEC_PER_SEC;
	if (*end == '.')
		for (end++; isdigit((unsigned char)*end) && (digit /= 10); end++)
			*time += digit * (*end - '0');
	*text = end;
	return true;
}

static bool take_times(const char **text, struct stretch *stretch)
{
	stretch->to = UINT64_MAX;
	if (!take_seconds(text, &stretch->from))
		return false;
	if (**text == ',') {
		++*text;
		if (!take_seconds(text, &stretch->to))
			return false;
	}
	stretch->to = stretch->to ?: UINT64_MAX;
	return stretch->from <= stretch->to && (!**text || **text == ' ');
}

static bool take_share(const char **text, double *share)
{
	char *end;

	*share = strtod(*text, &end) / 100;
	if (!isdigit((unsigned char)**text) || *end != '%')
		return false;
	*text = end + 1;
	return true;
}

static bool take_shares(const char **text, struct stretch *stretch)
{
	unsigned long slice;
	char *end;

	if (!take_share(text, &stretch->to_share))
		return false;
	if (**text == '-') {
		++*text;
		stretch->from_share = stretch->to_share;
		if (!take_share(text, &stretch->to_share))
			return false;
	} else if (**text == '/') {
		slice = strtoul(*text + 1, &end, 10);
		*text = end;
		stretch->from_share = stretch->to_share * (slice - 1);
		stretch->to_share *= slice;
	}
	return stretch->from_share < stretch->to_share && stretch->to_share < 1 + 1e-9 &&
	       strchr(", ", **text);
}

bool times_parse(struct times *times, const char *text)
{
	times->count = 0;
	times->shares = strchr(text, '%');
	text += strspn(text, " ");
	while (*text) {
		struct stretch *stretch = array_push(times->stretches, times->count);

		if (!(times->shares ? take_shares : take_times)(&text, stretch))
			return false;
		text += strspn(text, times->shares ? ", " : " ");
	}
	return times->count;
}

void times_set_span(struct times *times, uint64_t first, uint64_t last)
{
	const long double length = last - first;

	/* A sample on the border of two slices belongs to the later. */
	for (struct stretch *at = times->stretches; at < times->stretches + times->count; at++) {
		at->from = first + length * at->from_share + 0.5;
		at->to = at->to_share > 1 - 1e-9 ? last : first + length * at->to_share - 0.5;
	}
}

bool times_hold(const struct times *times, uint64_t time)
{
	for (size_t i = 0; i < times->count; i++)
		if (time >= times->stretches[i].from && time <= times->stretches[i].to)
			return true;
	return !times->count;
}
