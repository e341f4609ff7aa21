/* SPDX-License-Identifier: GPL-2.0 */
/* Collects the whole machine's long waits and slow calls between two readings. */
#ifndef CGPERF_LOG_WATCHES_H
#define CGPERF_LOG_WATCHES_H

#include "count/stall_watch.h"
#include "history/stalls.h"

enum { WATCH_WAITS, WATCH_CALLS, NR_WATCHES };

/* Starts zeroed, which is closed. A failure closes it, and is said unless it repeats the last. */
struct watches {
	struct stall_watch *watch[NR_WATCHES];
	struct stall_batch batch;
	int64_t read_at;	/* by CLOCK_MONOTONIC */
	bool failing;		/* no whole interval was watched since the last failure */
};

/* Does nothing if it is open. Here and below, times are in nanoseconds. */
void watches_open(struct watches *watches, uint64_t over, int64_t interval);
void watches_close(struct watches *watches);
/* Reads stalls until @deadline, by CLOCK_MONOTONIC. False if a signal asks to stop. */
bool watches_wait(struct watches *watches, int64_t deadline);
/* All since the batch was last cleared, or NULL if it is closed. */
struct stall_batch *watches_read(struct watches *watches);

#endif
