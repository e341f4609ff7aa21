// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's ring of slices: a trace of its last switches, from which stalls are
 * explained. A slice holds copies and no pointers, so it outlives its thread. The worker
 * reads a ring while its CPU goes on writing, and notices what has been overwritten.
 */

#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "memory.h"
#include "slice.h"

#define RING_BYTES	(CGPERF_SLICES * sizeof(struct cgperf_slice_record))
/* How far back a reader trusts the ring. The CPU may be writing ahead of what it has shown. */
#define REACH		(CGPERF_SLICES - 64)

DEFINE_PER_CPU(struct cgperf_slices, cgperf_slices);
DEFINE_STATIC_KEY_FALSE(cgperf_slices_wanted);
static u64 complete_since;	/* before this, a switch may have gone unnoted */

static u64 end_of(const struct cgperf_slices *slices, unsigned long position)
{
	return READ_ONCE(slices->ring[position % CGPERF_SLICES].end);
}

static void end_slice(void *unused)
{
	cgperf_slice_note(local_clock());
}

/* Starts at the slice that holds @time, which lies in the past. If that is open, ends it. */
void cgperf_slice_seek(struct cgperf_slice_cursor *cursor, unsigned int cpu, u64 time)
{
	const struct cgperf_slices *slices = per_cpu_ptr(&cgperf_slices, cpu);
	/* Both pair with cgperf_slice_note(). */
	unsigned long low, high = smp_load_acquire(&slices->latest);

	if (end_of(slices, high) < time && !smp_call_function_single(cpu, end_slice, NULL, true))
		high = smp_load_acquire(&slices->latest);	/* as above */
	low = high - min_t(unsigned long, high, REACH);
	while (low < high) {
		const unsigned long middle = low + (high - low) / 2;

		if (end_of(slices, middle) < time)
			low = middle + 1;
		else
			high = middle;
	}
	*cursor = (struct cgperf_slice_cursor){ cpu, low };
}

/* Times are by local_clock(), and ids are those of the initial pid namespace. */
bool cgperf_slice_previous(struct cgperf_slice_cursor *cursor, struct cgperf_slice *slice)
{
	const struct cgperf_slices *slices = per_cpu_ptr(&cgperf_slices, cursor->cpu);
	const unsigned long position = cursor->position;
	/* The copy is torn only if the record is found overwritten below. */
	const struct cgperf_slice_record record = data_race(slices->ring[position % CGPERF_SLICES]);

	*slice = (struct cgperf_slice){
		.start = max(end_of(slices, position - 1), complete_since),
		.end = record.end,
		.cgroup = record.cgroup,
		.cpu = cursor->cpu,
		.number = position,
		.pid = record.pid,
		.tid = record.tid,
	};
	/* What follows the NUL may be left over from an earlier name. */
	memcpy(slice->comm, record.comm, strnlen(record.comm, sizeof(slice->comm) - 1));
	/* Pairs with the releases in cgperf_slice_note() that came before an overwrite. */
	smp_rmb();
	if (!position || READ_ONCE(slices->latest) - position >= REACH ||
	    record.end < complete_since)
		return false;
	cursor->position--;
	return true;
}

static void destroy_rings(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		cgperf_free(per_cpu(cgperf_slices, cpu).ring, RING_BYTES);
		per_cpu(cgperf_slices, cpu) = (struct cgperf_slices){};
	}
}

int cgperf_slices_start(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(cgperf_slices, cpu).ring = cgperf_alloc(RING_BYTES);
		if (!per_cpu(cgperf_slices, cpu).ring) {
			destroy_rings();
			return -ENOMEM;
		}
	}
	static_branch_enable(&cgperf_slices_wanted);
	complete_since = local_clock();
	return 0;
}

void cgperf_slices_stop(void)
{
	static_branch_disable(&cgperf_slices_wanted);
	synchronize_rcu();
	destroy_rings();
}
