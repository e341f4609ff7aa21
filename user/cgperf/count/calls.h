/* SPDX-License-Identifier: GPL-2.0 */
/* The calls of a region that have ended: how long they took, and in what. Times are in ns. */
#ifndef CGPERF_COUNT_CALLS_H
#define CGPERF_COUNT_CALLS_H

#include <cgperf.h>

#define CALL_BUCKETS CGPERF_CALL_BUCKETS

/* A call includes the regions inside it. wall = run + wait + call_times_sleep() */
struct call_times {
	uint64_t wall, run, wait;
	uint64_t throttled;	/* a part of @wait */
	uint64_t longest;
	uint64_t bucket[CALL_BUCKETS];	/* how many took from call_bucket_start() to the next */
};

/* There are four buckets to each power of two. The first and the last are open-ended. */
static inline uint64_t call_bucket_start(unsigned int bucket)
{
	return (uint64_t)(4 + bucket % 4) << (6 + bucket / 4);
}

void call_times_add(struct call_times *sum, const struct call_times *part);
void call_times_add_row(struct call_times *sum, const struct cgperf_row *row);
/* What is new in the total @now, whose longest is new in any case. False if nothing is. */
bool call_times_since(struct call_times *step, const struct call_times *now,
		      const struct call_times *last);

uint64_t call_times_count(const struct call_times *calls);
uint64_t call_times_sleep(const struct call_times *calls);
/* The length that @percent of the calls do not exceed, to within an eighth; 0 without calls. */
uint64_t call_times_percentile(const struct call_times *calls, unsigned int percent);

#endif
