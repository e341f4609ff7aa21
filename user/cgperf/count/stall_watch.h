/* SPDX-License-Identifier: GPL-2.0 */
/* Gets stalls from the module, and names their cgroups. Failures leave cgperf_reason(). */
#ifndef CGPERF_COUNT_STALL_WATCH_H
#define CGPERF_COUNT_STALL_WATCH_H

#include <sys/types.h>

#include "count/stall.h"

#define STALL_DEFAULT_OVER_MS	10
/* Read at least this often, stalls or none, so that the module can let go of removed cgroups. */
#define STALL_WATCH_READ_MS	10000

struct target;

struct stall_watch_options {
	const struct target *target;	/* whose stalls; its gate has no say */
	pid_t command;		/* for TARGET_COMMAND: forked already, and waiting to exec */
	uint64_t over;		/* a stall is longer than so many nanoseconds */
	const char *region;	/* as for cgperf_watch_stalls() */
	bool slices;
	bool ongoing;		/* also report long waits before they end */
};

struct stall_watch;

/* NULL on failure. */
struct stall_watch *stall_watch_open(const struct stall_watch_options *options);
/* It polls readable when there is something to read. */
int stall_watch_fd(const struct stall_watch *watch);
/*
 * Adds to @dropped what was dropped since the last call, then visits the new stalls, in the order
 * of their ends. It does not wait, and leaves out this process's own. Returns 0 or -errno.
 */
int stall_watch_read(struct stall_watch *watch, stall_fn *visit, void *context,
		     struct stalls_dropped *dropped);
/* After the last read: visits each wait that was reported as ongoing and has not ended. */
void stall_watch_finish(struct stall_watch *watch, stall_fn *visit, void *context);
void stall_watch_close(struct stall_watch *watch);

#endif
