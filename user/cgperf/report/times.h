/* SPDX-License-Identifier: GPL-2.0 */
/* perf's --time: stretches of a recording, in seconds or as shares of its length. */
#ifndef CGPERF_REPORT_TIMES_H
#define CGPERF_REPORT_TIMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed, and then holds all times. */
struct times {
	struct stretch {
		uint64_t from, to;		/* both belong to it */
		double from_share, to_share;	/* 0 to 1 */
	} *stretches;
	size_t count;
	bool shares;
};

/* "START,STOP START,STOP..." or "10%/2,30%-40%...". False if it is neither. */
bool times_parse(struct times *times, const char *text);
/* Turns shares into times, given those of the first and the last sample. */
void times_set_span(struct times *times, uint64_t first, uint64_t last);
bool times_hold(const struct times *times, uint64_t time);

#endif
