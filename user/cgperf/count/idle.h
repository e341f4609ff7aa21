/* SPDX-License-Identifier: GPL-2.0 */
/* To stock events, the idle task runs in the root cgroup. To the module it runs in none. */
#ifndef CGPERF_COUNT_IDLE_H
#define CGPERF_COUNT_IDLE_H

#include "count/ledger.h"

#define ROOT_CGROUP_ID 1

/* Starts zeroed; free() @cpus. */
struct idle {
	struct idle_cpu {
		int cpu;
		uint64_t ticks;
	} *cpus;
	unsigned int nr_cpus;
};

/* Takes the idle time since the last call off the time of @root, to within a tick. */
void idle_take_off(struct idle *idle, struct ledger *ledger, struct account *root);

#endif
