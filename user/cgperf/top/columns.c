// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "top/columns.h"

enum { EVENT_TIME, EVENT_SWITCHES, NR_BASE_EVENTS };

static const struct listing_column fixed[] = {
	[COLUMN_NAME] = { COLUMN_NAME, "name", "", 0, 0, 0 },
	[COLUMN_CPU] = { COLUMN_CPU, "cpu", "CPU%", 7, EVENT_TIME, 0 },
	[COLUMN_WAIT] = { COLUMN_WAIT, "wait", "WAIT%", 7, 0, 0 },
	[COLUMN_P99] = { COLUMN_P99, "p99", "P99", 7, 0, 0 },
	[COLUMN_THROTTLED] = { COLUMN_THROTTLED, "throttled", "THROT%", 7, 0, 0 },
	[COLUMN_SWITCHES] = { COLUMN_SWITCHES, "switches", "SWITCH/s", 9, EVENT_SWITCHES, 0 },
	[COLUMN_IPC] = { COLUMN_IPC, "ipc", "IPC", 6, 0, 0 },
};

/* The index of a supported event, whatever its modifiers, or 0. */
static unsigned int find_event(const struct reading *reading, const char *name)
{
	for (unsigned int i = NR_BASE_EVENTS; i < reading->nr_events; i++) {
		const char *found = reading->events[i]->name;

		if (!reading->unsupported[i] && strcspn(found, ":") == strlen(name) &&
		    !strncmp(found, name, strlen(name)))
			return i;
	}
	return 0;
}

static struct listing_column rate_column(const char *name, unsigned int event)
{
	struct listing_column column = { .kind = COLUMN_RATE, .key = name, .event = event };
	size_t length = 0;

	for (; name[length] && length < sizeof(column.heading) - sizeof("/s"); length++)
		column.heading[length] = isgraph(name[length] & 0xff) ? toupper(name[length]) : '?';
	strcpy(column.heading + length, "/s");
	column.width = MAX(length + sizeof("/s"), 8);
	return column;
}

struct listing_column *columns_of(const struct reading *reading, bool all_events, size_t *count)
{
	const bool waits = reading->has_waits;
	struct listing_column *columns = NULL, ipc = fixed[COLUMN_IPC];

	*count = 0;
	for (enum column_kind kind = COLUMN_NAME; kind <= COLUMN_SWITCHES; kind++)
		if (waits || kind < COLUMN_WAIT || kind > COLUMN_THROTTLED)
			*array_push(columns, *count) = fixed[kind];
	ipc.event = find_event(reading, "instructions");
	ipc.divisor = find_event(reading, "cycles");
	if (ipc.event && ipc.divisor)
		*array_push(columns, *count) = ipc;
	for (unsigned int i = NR_BASE_EVENTS; i < reading->nr_events; i++)
		if (all_events || !reading->unsupported[i])
			*array_push(columns, *count) = rate_column(reading->events[i]->name, i);
	return columns;
}

/* What never ran caused no events: that is known, though no counter ran for it. */
static double count_of(const struct reading *reading, const struct tally *tally, unsigned int event)
{
	const enum count_state state = count_state(reading, tally, event);

	if (state == COUNT_COUNTED)
		return tally->count[event].value;
	return state == COUNT_NOT_COUNTED && !tally->count[event].enabled && !tally->time ? 0 : NAN;
}

double column_value(const struct listing_column *column, const struct reading *reading,
		    const struct owner *owner)
{
	const struct tally *tally = owner->total[SPAN_INTERVAL].sum;
	const struct waits *waits = owner->waits[SPAN_INTERVAL];
	const double elapsed = reading->elapsed[SPAN_INTERVAL];

	switch (column->kind) {
	case COLUMN_CPU:
		return 100 * count_of(reading, tally, column->event) / elapsed;
	case COLUMN_WAIT:
		return 100.0 * tally->wait / elapsed;
	case COLUMN_P99:
		return waits && tally->wait ? (double)waits_percentile(waits, 99) : NAN;
	case COLUMN_THROTTLED:
		return waits ? 100.0 * waits->throttled / elapsed : NAN;
	case COLUMN_IPC:
		return count_of(reading, tally, column->event) /
		       count_of(reading, tally, column->divisor);
	case COLUMN_SWITCHES:
	case COLUMN_RATE:
		return 1e9 * count_of(reading, tally, column->event) *
		       reading->events[column->event]->scale / elapsed;
	default:
		return 0;
	}
}

static void put_scaled(char *text, double value, const char *const *units)
{
	const char *const *unit = units;

	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1000;
	snprintf(text, CELL_SIZE, "%.*f%s", unit > units && value < 99.95, value, *unit);
}

const char *column_text(const struct listing_column *column, double value, char text[CELL_SIZE])
{
	static const char *const counts[] = { "", "k", "M", "G", "T", NULL };
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };

	if (!isfinite(value))
		return "-";
	if (column->kind == COLUMN_P99)
		put_scaled(text, value, times);
	else if (column->kind == COLUMN_SWITCHES || column->kind == COLUMN_RATE)
		put_scaled(text, value, counts);
	else
		snprintf(text, CELL_SIZE, "%.*f", column->kind == COLUMN_IPC ? 2 : value < 9999.95,
			 value);
	return text;
}
