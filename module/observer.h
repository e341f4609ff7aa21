/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_OBSERVER_H
#define _CGPERF_OBSERVER_H

#include <linux/skbuff.h>

#include "ledger.h"

#define CGPERF_MAX_OBSERVERS 64	/* the bits of a mark's watch */

/* The bits of all observers, and of those with CGPERF_F_INHERIT. Read them under RCU. */
extern u64 cgperf_observer_bits, cgperf_inheriting_bits;

int cgperf_observer_create(const struct sk_buff *request, struct cgperf_terms *terms,
			   const struct cpumask *cpus, struct netlink_ext_ack *extack);
struct cgperf_ledger *cgperf_observer_ledger(const struct sk_buff *request);
void cgperf_observers_note_removal(enum cgperf_owner_kind kind, u64 id);
int cgperf_observers_init(void);
void cgperf_observers_exit(void);

#endif
