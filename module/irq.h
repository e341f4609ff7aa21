/* SPDX-License-Identifier: GPL-2.0 */
/* The time that interrupts take from the running task. */
#ifndef _CGPERF_IRQ_H
#define _CGPERF_IRQ_H

#include <linux/types.h>

/* With preemption off. */
u64 cgperf_context_cgroup(void);

/* Outside the worker. The caller lets only one run at a time. */
int cgperf_irqs_start(void);
void cgperf_irqs_stop(void);

#endif
