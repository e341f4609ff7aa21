/* SPDX-License-Identifier: GPL-2.0 */
/* The ratios and rates that perf derives from counts, under perf's names. */
#ifndef CGPERF_OUTPUT_METRIC_H
#define CGPERF_OUTPUT_METRIC_H

#include "count/reading.h"

struct metric {
	enum { METRIC_NONE, METRIC_RATIO, METRIC_PERCENT, METRIC_RATE } kind;
	double value;
	int decimals;
	const char *unit;
	const char *heading;	/* the unit, short enough for a column */
};

/* For the event @index, given the count of each event or NAN. @elapsed is in seconds. */
struct metric metric_derive(const struct reading *reading, const double *counts, unsigned int index,
			    double elapsed);
bool event_is_clock(const struct cgperf_event *event);

#endif
