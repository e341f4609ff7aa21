/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one place where a command waits: for a time, for a descriptor, or for the end of the run. A
 * run ends with a signal, with the user's command, or when the tasks that it watches have exited.
 */
#ifndef CGPERF_TARGET_RUN_H
#define CGPERF_TARGET_RUN_H

#include <poll.h>

#include "target/target.h"
#include "target/workload.h"

#define NEVER (INT64_MAX / 2)	/* as a time; a clock can be added to it */

struct run {
	const struct target *target;
	struct workload workload;
};

enum wake {
	WAKE_OVER,	/* the run has ended */
	WAKE_DUE,	/* the time has come; descriptors may be ready too */
	WAKE_READY,	/* a descriptor is ready */
};

/* Takes over the signals. If the target has a command, forks it and holds it just before exec. */
void run_prepare(struct run *run, const struct target *target);
/* Lets the command go. */
void run_start(struct run *run);
/* @deadline is in nanoseconds of CLOCK_MONOTONIC. @run may be NULL, to wait only for signals. */
enum wake run_wait(struct run *run, int64_t deadline, struct pollfd *fds, size_t nr_fds);
/* Returns the command's status if it has ended. If not, stops it and returns 0. */
int run_stop(struct run *run);

#endif
