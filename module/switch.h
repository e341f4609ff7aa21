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

/* An observed CPU has two buffers. It fills one, and the other is the worker's. */
struct cgperf_cpu_buffers {
	struct cgperf_buffer *filling, *spare;
	/* While the CPU gets its first buffers or larger ones: the second of those. */
	struct cgperf_buffer *replacement;
	u64 steal;	/* the CPU's steal time at its last drain */
};

/* What an exchange of buffers must do on the CPUs themselves. Without any, none is interrupted. */
struct cgperf_exchange {
	u64 counts_for;		/* bring the lent counts of these observers up to date */
	bool renew;		/* the entries are made anew, as for another layout */
	bool announce;		/* the tracepoint, if it is on, tells which label is in force */
};

/* In any context but NMI, and not under a runqueue lock. */
void cgperf_switch_renew(enum cgperf_cause cause);
void cgperf_switch_book_call(const struct cgperf_region *region, const struct cgperf_elapsed *call);
void cgperf_switch_kick_task(const struct task_struct *task);
void cgperf_switch_kick_process(const struct task_struct *task);

/* For the worker. */
u64 cgperf_switch_exchange(const struct cpumask *cpus, struct cgperf_cpu_buffers __percpu *buffers,
			   struct cgperf_exchange how);
const struct cgperf_entry *cgperf_switch_entries(unsigned int nr);

/* Outside the worker. The caller lets only one run at a time. @flags are CGPERF_F_*. */
int cgperf_switch_get(u32 flags);
void cgperf_switch_put(u32 flags);

int cgperf_switch_init(void);
void cgperf_switch_exit(void);

#endif
