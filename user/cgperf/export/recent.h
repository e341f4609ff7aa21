/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each region's recent calls, for percentiles and the maximum. "Since the last scrape" would not
 * do, as a second scraper would take half of the calls away.
 */
#ifndef CGPERF_EXPORT_RECENT_H
#define CGPERF_EXPORT_RECENT_H

#include "cli/hash.h"
#include "count/reading.h"

/* A call stays recent for one or two of these periods, from the reading that brought it. */
#define RECENT_MS 60000

/* Starts zeroed. */
struct recent_calls {
	struct hash regions;
	int64_t period;		/* the number of the present one */
};

/* Once for each reading. */
void recent_calls_add(struct recent_calls *recent, const struct reading *reading, int64_t now_ms);
/* False if the region has had none. */
bool recent_calls_get(const struct recent_calls *recent, const struct owner *region,
		      struct call_times *calls);
void recent_calls_free(struct recent_calls *recent);

#endif
