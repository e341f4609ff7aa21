/* SPDX-License-Identifier: GPL-2.0 */
/* The figures that a reading gives for each owner. */
#ifndef CGPERF_TOP_COLUMNS_H
#define CGPERF_TOP_COLUMNS_H

#include "count/reading.h"

/* A session's events start with these; the others get a column each. */
#define BASE_EVENTS "task-clock,context-switches"
#define CELL_SIZE 32

enum column_kind {
	COLUMN_NAME,
	COLUMN_CPU,
	COLUMN_WAIT,
	COLUMN_P99,
	COLUMN_THROTTLED,
	COLUMN_SWITCHES,
	COLUMN_IPC,
	COLUMN_RATE,
};

struct listing_column {
	enum column_kind kind;
	const char *key;	/* for --sort */
	char heading[CELL_SIZE];
	int width;
	unsigned int event, divisor;
};

/* The name comes first. An event that the machine lacks gets a column only with @all_events. */
struct listing_column *columns_of(const struct reading *reading, bool all_events, size_t *count);
/* NAN if it was not counted. */
double column_value(const struct listing_column *column, const struct reading *reading,
		    const struct owner *owner);
const char *column_text(const struct listing_column *column, double value, char text[CELL_SIZE]);

#endif
