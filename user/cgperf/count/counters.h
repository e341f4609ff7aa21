/* SPDX-License-Identifier: GPL-2.0 */
/* A set of stock perf events, one for each of the session's: on a CPU, a cgroup or a thread. */
#ifndef CGPERF_COUNT_COUNTERS_H
#define CGPERF_COUNT_COUNTERS_H

#include "count/totals.h"

struct counters {
	int pid, cpu;		/* and @flags, as perf_event_open() takes them */
	unsigned long flags;
	bool reopened;		/* not on the session's thread, so it leaves the totals alone */
	bool ended;		/* to be read once more */
	struct counter {
		int fd;
		struct cgperf_count last;
	} *counter;		/* one for each event, and one for time and switches */
};

/* How many descriptors a set takes at most. */
unsigned int counters_descriptors(const struct totals *totals);
/* -ESRCH if the thread or cgroup is gone, -ENODEV if the CPU is offline. */
int counters_open(struct counters *set, struct totals *totals);
void counters_end(struct counters *set, const struct totals *totals);
void counters_collect(struct counters *set, struct totals *totals, struct owner *owner);
void counters_close(struct counters *set, const struct totals *totals);

#endif
