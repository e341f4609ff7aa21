// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's ring of turns, in which a sample of a wait finds its culprit. A turn holds
 * only the id of its cgroup, which may be removed before the wait ends. So the parents
 * of the last cgroups to be removed are remembered too.
 */

#include "memory.h"
#include "turn.h"

#define RING_BYTES	(CGPERF_TURNS * sizeof(struct cgperf_turn))
/* Another CPU may be writing the ring, and a search stays this far ahead of it. */
#define MARGIN		64
#define REMOVALS	4095	/* with the count, 64 KiB */

struct removals {
	unsigned long count;
	struct {
		u64 id, parent;
	} ring[REMOVALS];
};

DEFINE_PER_CPU(struct cgperf_turns, cgperf_turns);
static struct removals *removals;

/* The cgroup that had @cpu at @time; 0 if it was idle, or the ring does not reach back. */
u64 cgperf_turn_at(unsigned int cpu, u64 time)
{
	const struct cgperf_turns *turns = per_cpu_ptr(&cgperf_turns, cpu);
	/* Pairs with cgperf_turn_note(). */
	const unsigned long latest = smp_load_acquire(&turns->latest);
	unsigned long span = CGPERF_TURNS - MARGIN, first = latest - span + 1;

	if (READ_ONCE(turns->ring[first % CGPERF_TURNS].since) > time)
		return 0;
	while (span > 1) {
		const unsigned long half = span / 2;

		if (READ_ONCE(turns->ring[(first + half) % CGPERF_TURNS].since) <= time)
			first += half;
		span -= half;
	}
	return READ_ONCE(turns->ring[first % CGPERF_TURNS].id);
}

/* From the rmdir probe, which cgroup_mutex lets only one task into. */
void cgperf_turns_note_rmdir(u64 id, u64 parent)
{
	const unsigned long count = removals->count;

	WRITE_ONCE(removals->ring[count % REMOVALS].id, id);
	WRITE_ONCE(removals->ring[count % REMOVALS].parent, parent);
	/* Pairs with cgperf_parent_of_removed(). */
	smp_store_release(&removals->count, count + 1);
}

/* 0 if the cgroup was not removed, or too long ago. */
u64 cgperf_parent_of_removed(u64 id)
{
	/* Pairs with cgperf_turns_note_rmdir(). */
	const unsigned long count = smp_load_acquire(&removals->count);

	for (unsigned long i = count; i && count - i < REMOVALS - MARGIN; i--)
		if (READ_ONCE(removals->ring[(i - 1) % REMOVALS].id) == id)
			return READ_ONCE(removals->ring[(i - 1) % REMOVALS].parent);
	return 0;
}

/* The caller destroys the rings even if this fails. */
int cgperf_turns_create(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(cgperf_turns, cpu).ring = cgperf_alloc(RING_BYTES);
		if (!per_cpu(cgperf_turns, cpu).ring)
			return -ENOMEM;
	}
	removals = cgperf_alloc(sizeof(*removals));
	return removals ? 0 : -ENOMEM;
}

void cgperf_turns_destroy(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		cgperf_free(per_cpu(cgperf_turns, cpu).ring, RING_BYTES);
		per_cpu(cgperf_turns, cpu) = (struct cgperf_turns){};
	}
	cgperf_free(removals, sizeof(*removals));
	removals = NULL;
}
