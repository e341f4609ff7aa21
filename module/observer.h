/* SPDX-License-Identifier: GPL-2.0 */
/* Sockets that observe, and their requests other than reads. */
#ifndef _CGPERF_OBSERVER_H
#define _CGPERF_OBSERVER_H

#include <linux/skbuff.h>

#include "stall.h"
#include "totals.h"

/* Sets of observers: all, those with CGPERF_F_INHERIT, those who follow a cgroup. Under RCU. */
extern u64 cgperf_observer_bits, cgperf_inheriting_bits;
extern atomic64_t cgperf_following_bits;

int cgperf_observer_create(const struct sk_buff *request, const struct cgperf_config *config,
			   const struct cpumask *cpus);
struct cgperf_totals *cgperf_observer_totals(const struct sk_buff *request);
int cgperf_observer_watch(struct cgperf_totals *totals, struct cgroup *cgroup);
int cgperf_observer_watch_stalls(struct cgperf_totals *totals,
				 const struct cgperf_stall_filter *filter,
				 struct eventfd_ctx *event);
int cgperf_observer_lend(struct cgperf_totals *totals, unsigned int cpu,
			 struct cgperf_counters *counters);
void cgperf_observers_flush(void);
int cgperf_observers_init(void);
void cgperf_observers_exit(void);

#endif
