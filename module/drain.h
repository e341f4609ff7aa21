/* SPDX-License-Identifier: GPL-2.0 */
/* Moving figures from the CPUs' buffers into the observers' totals. */
#ifndef _CGPERF_DRAIN_H
#define _CGPERF_DRAIN_H

#include "totals.h"

/* For the worker. */
void cgperf_drain_read(struct cgperf_totals *totals);
int cgperf_drain_add(struct cgperf_totals *totals);
void cgperf_drain_remove(struct cgperf_totals *totals);
int cgperf_drain_lend(struct cgperf_totals *totals, unsigned int cpu,
		      struct cgperf_counters **counters);

/* In process context, outside the worker. */
void cgperf_drain_all(void);

/* In any context that may wake a task. */
void cgperf_drain_note_removal(void);
void cgperf_drain_fold_soon(void);

int cgperf_drain_init(void);
void cgperf_drain_exit(void);

#endif
