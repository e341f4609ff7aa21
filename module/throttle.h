/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the time behind cpu.max from the time behind other tasks. */
#ifndef _CGPERF_THROTTLE_H
#define _CGPERF_THROTTLE_H

#include <linux/jump_label.h>
#include <linux/sched.h>

#include "span.h"

/* When a throttle last ended, on any CPU. A wait that began later was not throttled. */
extern u64 cgperf_last_unthrottle;
/* Set unless kprobes show when throttles begin and end. */
DECLARE_STATIC_KEY_FALSE(cgperf_throttles_guessed);

typedef void cgperf_span_fn(const struct cgperf_span *span, void *context);

/* Under the runqueue lock of @task. */
void cgperf_throttle_split(const struct task_struct *task, u64 start, u64 end,
			   cgperf_span_fn *visit, void *context);
void cgperf_throttle_guess(const struct task_struct *prev, const struct task_struct *next, u64 now);

unsigned long cgperf_throttles_missed(void);
int cgperf_throttles_start(void);
void cgperf_throttles_stop(void);
void cgperf_throttles_init(bool use_kprobes);
void cgperf_throttles_exit(void);

#endif
