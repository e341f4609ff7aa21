/* SPDX-License-Identifier: GPL-2.0 */
/* The stock trace of the scheduler, as a witness of whom a task has waited behind. */
#ifndef TRACE_H
#define TRACE_H

#include <linux/types.h>
#include <stddef.h>
#include <sys/types.h>

void trace_start(void);
/*
 * Stops the trace, and adds to @times how long @victim was runnable while each of @tids had
 * its CPU. Returns its whole wait. The victim must have slept when the trace started.
 */
__u64 trace_waits(pid_t victim, const pid_t *tids, __u64 *times, size_t nr);

#endif
