/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An observer that checks, at each read, what must hold whatever else goes on:
 *
 *  - no owner's total falls;
 *  - a parent is never less than its children;
 *  - no more is blamed than was waited;
 *  - no CPU is charged more than the wall time;
 *  - nothing is lost: CPU 0, which the caller keeps busy, is charged all of the wall time and
 *    all that a stock counter saw there.
 */
#ifndef AUDIT_H
#define AUDIT_H

#include "observer.h"

struct audit {
	int sock, units;
	bool of_cgroups;
	__u32 cpus;
	__u64 start, started, units_before, units_after;
	struct reply last;
};

/* @cpus must hold CPU 0. Fails while the module is away. */
bool audit_start(struct audit *audit, enum cgperf_owner_kind kind, __u32 flags, __u32 cpus);
/* Lends new counters, if the CPU is online and observed. */
void audit_lend(struct audit *audit, int cpu);
void audit_check(struct audit *audit);
void audit_end(struct audit *audit);

#endif
