/* SPDX-License-Identifier: GPL-2.0 */
/* The stock trace of the scheduler, as a witness of how long tasks have waited, and behind whom. */
#ifndef TRACE_H
#define TRACE_H

#include <linux/cgperf.h>

#include "worker.h"

/* What the trace shows of a worker. That must be asleep when the trace starts and when it stops. */
struct traced {
	const struct worker *worker;
	__u64 wait, nr_waits;
	__u64 histogram[CGPERF_WAIT_BUCKETS];
	__u64 held_up;		/* how long it had the CPU for which the first of the list waited */
	__u64 behind_idle;	/* of its own wait */
	/* While the trace is read. */
	__u64 since;
	int cpu;
};

void trace_start(void);
/* Stops the trace, and adds what it shows to the @nr @workers. */
void trace_read(struct traced *workers, size_t nr);

#endif
