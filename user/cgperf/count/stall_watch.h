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
};

struct stall_watch;

/* NULL on failure; errno is EOPNOTSUPP if the module has no stalls. */
struct stall_watch *stall_watch_open(const struct stall_watch_options *options);
/* It polls readable when there is something to read. */
int stall_watch_fd(const struct stall_watch *watch);
/*
 * Sets @dropped to what was dropped since the last call, then visits the stalls that have ended, in
 * that order. It does not wait, and leaves out the stalls of this process. Returns 0 or -errno.
 */
int stall_watch_read(struct stall_watch *watch, stall_fn *visit, void *context,
		     struct stalls_dropped *dropped);
void stall_watch_close(struct stall_watch *watch);

#endif
