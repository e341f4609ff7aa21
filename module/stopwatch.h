/* SPDX-License-Identifier: GPL-2.0 */
/* Timing the single calls of a thread's regions. */
#ifndef _CGPERF_STOPWATCH_H
#define _CGPERF_STOPWATCH_H

#include <linux/jump_label.h>

#include "span.h"

/* How a call or a wait was spent, by local_clock(). What is neither run nor wait was asleep. */
struct cgperf_elapsed {
	u64 end, wall;
	u64 run, wait;
	u64 throttled;		/* a part of the wait */
};

/* Only its thread touches it, or the CPU that is switching to or from that thread. */
struct cgperf_stopwatch {
	u64 left;			/* when the thread last left a CPU */
	u64 off_cpu, wait;		/* these two and waits.throttled only grow */
	struct cgperf_span_list waits;	/* in the outermost region */
	struct cgperf_mark *marks;	/* the readings at each begin, by the region's depth */
	unsigned int nr_marks;
};

DECLARE_STATIC_KEY_FALSE(cgperf_calls_timed);
/* Calls that were not timed for want of memory. */
extern atomic_long_t cgperf_calls_missed;

/* At the switch to the thread. Returns as much of its @wait as there was time for. */
static inline u64 cgperf_stopwatch_arrive(struct cgperf_stopwatch *stopwatch, u64 wait, u64 now)
{
	const u64 away = max_t(s64, now - stopwatch->left, 0);

	wait = min(wait, away);
	stopwatch->off_cpu += away;
	stopwatch->wait += wait;
	return wait;
}

void cgperf_stopwatch_begin(struct cgperf_stopwatch **stopwatch, unsigned int depth);
bool cgperf_stopwatch_end(struct cgperf_stopwatch *stopwatch, unsigned int depth,
			  struct cgperf_elapsed *call);
void cgperf_stopwatch_destroy(struct cgperf_stopwatch *stopwatch);

/* The caller lets only one of these run at a time, and keeps waits on between them. */
void cgperf_stopwatches_get(void);
void cgperf_stopwatches_put(void);

#endif
