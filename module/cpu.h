/* SPDX-License-Identifier: GPL-2.0 */
/* What the module knows of each CPU, and the lock that lets other CPUs at it. */
#ifndef _CGPERF_CPU_H
#define _CGPERF_CPU_H

#include <linux/smp.h>
#include <linux/spinlock.h>

#include "buffer.h"

/*
 * The CPU takes its own lock at every switch. Another CPU takes it to wake or migrate a
 * thread of this one, and to read: each time for one thread, or to exchange the buffer.
 */
struct cgperf_cpu {
	raw_spinlock_t lock;		/* nests inside the runqueue's; protects all but the kick */
	unsigned int nr;
	struct cgperf_buffer *buffer;	/* NULL while nobody observes the CPU */
	/* The current one; without a buffer, one that nobody reads. */
	struct cgperf_entry *entry;
	u64 since;			/* when it became that */
	unsigned long label;		/* in force, whatever of it the entry leaves out */
	const struct task_struct *task;	/* the running one; written just before the lock is taken */

	/* While waits are counted. */
	struct list_head waiting;	/* of tags, roughly by how far their waits are booked */
	struct list_head blocked;	/* of tags, whose sleeps are booked as they go on */
	struct cgperf_slice_record *slices;
	unsigned long last_slice;
	struct cgperf_spans *spans;	/* room to divide one wait */
	u64 random;
	/* During a drain: the last buffer, which is still owed the waits before closed_at. */
	struct cgperf_buffer *closed;
	u64 closed_at;

	unsigned long kicked ____cacheline_aligned;
	call_single_data_t kick;
};

DECLARE_PER_CPU_ALIGNED(struct cgperf_cpu, cgperf_cpus);

/* With interrupts off there is no preemption count to keep, which saves a switch two calls. */
static __always_inline void cgperf_lock(raw_spinlock_t *lock)
{
	lockdep_assert_irqs_disabled();
	if (IS_ENABLED(CONFIG_DEBUG_SPINLOCK))
		raw_spin_lock(lock);
	else
		do_raw_spin_lock(lock);
}

static __always_inline void cgperf_unlock(raw_spinlock_t *lock)
{
	if (IS_ENABLED(CONFIG_DEBUG_SPINLOCK))
		raw_spin_unlock(lock);
	else
		do_raw_spin_unlock(lock);
}

static __always_inline void cgperf_cpu_lock(struct cgperf_cpu *cpu)
{
	cgperf_lock(&cpu->lock);
}

static __always_inline void cgperf_cpu_unlock(struct cgperf_cpu *cpu)
{
	cgperf_unlock(&cpu->lock);
}

#endif
