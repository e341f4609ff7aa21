/* SPDX-License-Identifier: GPL-2.0 */
/* Adds to a source's counts the user and system time of a command, -p or -t. */
#ifndef CGPERF_COUNT_TASK_TIMES_H
#define CGPERF_COUNT_TASK_TIMES_H

#include "count/totals.h"

struct task_times;

/* NULL if they are not asked for. Call it once the source is open. */
struct task_times *task_times_open(struct totals *totals);
/* After each collect of the source's. */
void task_times_collect(struct task_times *times);
void task_times_close(struct task_times *times);

#endif
