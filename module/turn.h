/* SPDX-License-Identifier: GPL-2.0 */
/* Which cgroup has had each CPU lately. */
#ifndef _CGPERF_TURN_H
#define _CGPERF_TURN_H

#include <linux/percpu.h>

#define CGPERF_TURNS 4096

struct cgperf_turn {
	u64 id;		/* of the cgroup; 0 for the idle task */
	u64 since;
};

/* A CPU's ring. Only that CPU writes it, with interrupts off. */
struct cgperf_turns {
	u64 current_id;
	unsigned long latest;
	struct cgperf_turn *ring;
};

DECLARE_PER_CPU(struct cgperf_turns, cgperf_turns);

static __always_inline void cgperf_turn_note(u64 id, u64 now)
{
	struct cgperf_turns *turns = this_cpu_ptr(&cgperf_turns);
	const unsigned long next = turns->latest + 1;

	if (id == turns->current_id)
		return;
	turns->current_id = id;
	turns->ring[next % CGPERF_TURNS] = (struct cgperf_turn){ id, now };
	/* Pairs with cgperf_turn_at(). */
	smp_store_release(&turns->latest, next);
}

u64 cgperf_turn_at(unsigned int cpu, u64 time);
u64 cgperf_parent_of_removed(u64 id);
int cgperf_turns_create(void);
void cgperf_turns_destroy(void);
void cgperf_turns_note_rmdir(u64 id, u64 parent);

#endif
