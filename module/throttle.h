/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the time behind cpu.max from the time behind other tasks. */
#ifndef _CGPERF_THROTTLE_H
#define _CGPERF_THROTTLE_H

#include "tag.h"

/* When a throttle last ended, on any CPU. A wait that began later and is over has had none. */
extern u64 cgperf_last_unthrottle;
extern bool cgperf_sees_throttles;

/* Where tasks are throttled one by one, only a task that was stopped for it waits for a quota. */
static __always_inline void cgperf_throttle_note_wait(const struct task_struct *task,
						      struct cgperf_wait *wait)
{
	if (CGPERF_THROTTLES_TASKS)
		wait->throttle_end = cgperf_task_is_throttled(task) ? U64_MAX : 0;
}

void cgperf_throttle_split(const struct task_struct *task, struct cgperf_wait *wait,
			   u64 start, u64 end, unsigned int steps);

unsigned long cgperf_throttles_missed(void);
int cgperf_throttles_start(void);
void cgperf_throttles_stop(void);
void cgperf_throttles_init(bool use_kprobes);
void cgperf_throttles_exit(void);

#endif
