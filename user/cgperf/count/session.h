/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counting session. It uses the module where it can and stock perf events where it cannot;
 * both give the same reading. Failures leave their text in cgperf_reason().
 */
#ifndef CGPERF_COUNT_SESSION_H
#define CGPERF_COUNT_SESSION_H

#include <sys/types.h>

#include "count/reading.h"

struct target;

/* The target and the events must outlive the session. */
struct count_options {
	const struct target *target;
	pid_t command;		/* for TARGET_COMMAND: forked already, and waiting to exec */
	const struct cgperf_events *events;	/* may be empty */
	bool per_cpu;
	bool per_thread;
	bool per_region;
	bool tree;		/* also the cgroups below the target's, those to come included */
	bool waits;		/* wait, histogram, throttling, neighbours; wait-time implies it */
	bool disabled;		/* count nothing until count_enable() */
	bool need_module;	/* fail instead of falling back */
	bool forget_removed;	/* show a removed cgroup or thread once more, then drop it */
	/*
	 * For a watcher that runs for good, with @forget_removed: leave out cgroups that have not
	 * run, give the last figures of a removed one to its parent, and name recent neighbours.
	 */
	bool live_only;
	/*
	 * With @tree: which cgroups to show, @depth levels below the target's. The share of one
	 * that is left out goes to the nearest shown above it. NULL shows all.
	 */
	bool (*shows)(const char *path, unsigned int depth, void *context);
	void *context;
};

struct count_session;

/* Counting has begun on return; for a command that is itself the target, it begins at its exec. */
struct count_session *count_open(const struct count_options *options);
/* One line to be said once, on a terminal: what a fallback lacks and the cure. Or NULL. */
const char *count_notice(const struct count_session *session);
/* Stops or resumes counting, for --control and -D. */
int count_enable(struct count_session *session, bool enable);
/* Ends an interval. The reading is the session's, and good until the next call. */
const struct reading *count_read(struct count_session *session);
void count_close(struct count_session *session);

#endif
