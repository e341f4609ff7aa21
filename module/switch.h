/* SPDX-License-Identifier: GPL-2.0 */
/* The probe on context switches, and the other ways in which a CPU changes its entry. */
#ifndef _CGPERF_SWITCH_H
#define _CGPERF_SWITCH_H

#include "buffer.h"

/* Why the running task's label has changed, where entries keep that. */
enum cgperf_cause {
	CGPERF_CAUSE_OTHER,
	CGPERF_CAUSE_BEGIN,
	CGPERF_CAUSE_FIRST_ENABLE,
};

/* An observed CPU has two buffers. It fills one, and the other is empty outside a drain. */
struct cgperf_cpu_buffers {
	struct cgperf_buffer *filling, *spare;
	/* While the CPU gets its first buffers or larger ones: the second of those. */
	struct cgperf_buffer *replacement;
};

DECLARE_STATIC_KEY_FALSE(cgperf_process_scope_wanted);

/* In any context but NMI, and not under a runqueue lock. */
void cgperf_switch_renew(enum cgperf_cause cause);
void cgperf_switch_book_call(const struct cgperf_region *region, const struct cgperf_elapsed *call);
void cgperf_switch_kick_task(const struct task_struct *task);
void cgperf_switch_kick_siblings(void);
void cgperf_switch_kick_all(void);

/* For the worker. */
void cgperf_switch_exchange(const struct cpumask *cpus, struct cgperf_cpu_buffers __percpu *buffers,
			    bool announce);

/* The caller lets only one of these run at a time. */
int cgperf_switch_get(const struct cgperf_config *config);
void cgperf_switch_put(const struct cgperf_config *config);

int cgperf_switch_init(void);
void cgperf_switch_exit(void);

#endif
