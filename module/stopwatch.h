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

struct cgperf_timed_sleep {
	u64 start;		/* of the first that it sums up */
	struct cgperf_call_sleep sleep;
};

/* Only its thread touches it, or the CPU that is waking it or switching to or from it. */
struct cgperf_stopwatch {
	u64 left;			/* when the thread last left a CPU */
	u64 off_cpu, wait, throttled;	/* these only grow */
	struct cgperf_span_list waits;	/* in the outermost region */
	struct cgperf_mark *marks;	/* the readings at each begin, by the region's depth */
	unsigned int nr_marks, nr_sleeps;
	struct cgperf_timed_sleep sleeps[CGPERF_MAX_SLEEPS];	/* in the outermost region */
};

DECLARE_STATIC_KEY_FALSE(cgperf_calls_timed);
/* Calls that were not timed for want of memory. */
extern atomic_long_t cgperf_calls_missed;

/* At the switch to the thread, which has waited for @wait, of that for @throttled behind a quota. */
static inline void cgperf_stopwatch_arrive(struct cgperf_stopwatch *stopwatch, u64 wait,
					   u64 throttled, u64 now)
{
	const u64 away = max_t(s64, now - stopwatch->left, 0);

	stopwatch->off_cpu += away;
	stopwatch->wait += min(wait, away);
	stopwatch->throttled += min3(throttled, wait, away);
}

void cgperf_stopwatch_begin(struct cgperf_stopwatch **stopwatch, unsigned int depth);
bool cgperf_stopwatch_end(struct cgperf_stopwatch *stopwatch, unsigned int depth,
			  struct cgperf_elapsed *call);
void cgperf_stopwatch_note_sleep(struct cgperf_stopwatch *stopwatch, unsigned int depth,
				 enum cgperf_item item, u64 cgroup, u64 now);
void cgperf_stopwatch_destroy(struct cgperf_stopwatch *stopwatch);

/* The caller lets only one of these run at a time, and keeps waits on between them. */
int cgperf_stopwatches_start(void);
void cgperf_stopwatches_stop(void);

#endif
