/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_SLICE_H
#define _CGPERF_SLICE_H

#include "tap.h"

/* Why the running task's label has changed, where rows keep that. */
enum cgperf_cause {
	CGPERF_CAUSE_OTHER,
	CGPERF_CAUSE_BEGIN,
	CGPERF_CAUSE_FIRST_ENABLE,
	CGPERF_CAUSE_READ,
};

DECLARE_STATIC_KEY_FALSE(cgperf_process_scope_wanted);
/* Whether any cgroup has had a word. */
DECLARE_STATIC_KEY_FALSE(cgperf_cgroups_labelled);

/* In any context that does not hold a runqueue lock. */
void cgperf_slice_renew(enum cgperf_cause cause);
void cgperf_slice_kick_task(const struct task_struct *task);
void cgperf_slice_kick_siblings(void);
void cgperf_slice_kick_all(void);

/* In process context. */
void cgperf_slice_flush(const struct cpumask *cpus);
int cgperf_slice_swap_counters(struct cgperf_tap *tap, struct cgperf_counters **counters);

/* The caller lets only one of these run at a time. */
int cgperf_slices_get(const struct cgperf_terms *terms);
void cgperf_slices_put(const struct cgperf_terms *terms);
void cgperf_slice_add_tap(struct cgperf_tap *tap);
void cgperf_slice_remove_tap(struct cgperf_tap *tap);

int cgperf_slices_init(void);
void cgperf_slices_exit(void);

#endif
