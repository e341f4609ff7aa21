// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's ring of slices: a trace of its last switches. Samples of waits look their
 * culprits up in it, and stalls are explained from it. A slice holds copies and no
 * pointers, so it outlives its thread and its cgroup.
 */

#include <linux/sched/clock.h>

#include "slice.h"

/* How far back the ring is read. The worker reads without the lock, while the CPU writes on. */
#define REACH (CGPERF_SLICES - 64)

/* The position of the last slice that started before @time, or 0 if it is gone. */
static unsigned long position_at(const struct cgperf_cpu *cpu, u64 time)
{
	unsigned long count = min_t(unsigned long, cpu->last_slice, REACH);
	unsigned long first = cpu->last_slice - count + 1;

	lockdep_assert_held(&cpu->lock);
	if (!count || cgperf_slice(cpu, first)->start >= time)
		return 0;
	while (count > 1) {
		const unsigned long half = count / 2;

		if (cgperf_slice(cpu, first + half)->start < time)
			first += half;
		count -= half;
	}
	return first;
}

/* For a thread of the root cgroup: tells the kernel's own apart, if it is still there. */
static u64 id_in_root(const struct cgperf_slice_record *record)
{
	const struct task_struct *task;
	u64 id = record->cgroup;

	rcu_read_lock();
	task = pid_task(find_pid_ns(record->tid, &init_pid_ns), PIDTYPE_PID);
	if (task && task->flags & PF_KTHREAD)
		id = !memcmp(task->comm, "ksoftirq", 8) || !memcmp(task->comm, "irq/", 4) ||
		     !memcmp(task->comm, "napi", 4) ? CGPERF_ID_IRQ_THREAD : CGPERF_ID_KERNEL_THREAD;
	rcu_read_unlock();
	return id;
}

/* The id for a sample at @time; 0 if @cpu was idle, or the ring does not reach back. */
u64 cgperf_slice_cgroup_at(const struct cgperf_cpu *cpu, u64 time)
{
	const unsigned long position = position_at(cpu, time);
	const struct cgperf_slice_record *record = cgperf_slice(cpu, position);

	if (!position || !record->tid)
		return 0;
	return record->cgroup == cgroup_id(&cgrp_dfl_root.cgrp) ? id_in_root(record) : record->cgroup;
}

/* Starts at the slice of CPU @nr that holds @time. If that is still open, it is cut in two. */
void cgperf_slice_seek(struct cgperf_slice_cursor *cursor, unsigned int nr, u64 time)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);
	const struct task_struct *task;

	raw_spin_lock_irq(&cpu->lock);
	*cursor = (struct cgperf_slice_cursor){ cpu, position_at(cpu, time) };
	task = READ_ONCE(cpu->task);
	if (cursor->position == cpu->last_slice) {
		/* If the tasks differ, the CPU is waiting for the lock to end the slice itself. */
		if (task->pid == cgperf_slice(cpu, cpu->last_slice)->tid)
			cgperf_slice_switch(cpu, task, task, max(cpu_clock(nr), time));
		else
			cursor->position = 0;
	}
	raw_spin_unlock_irq(&cpu->lock);
}

/* Times are by the CPU's clock, and ids are those of the initial pid namespace. */
bool cgperf_slice_previous(struct cgperf_slice_cursor *cursor, struct cgperf_slice *slice)
{
	const struct cgperf_cpu *cpu = cursor->cpu;
	const unsigned long position = cursor->position;
	/* The copy is torn only if the record is found overwritten below. */
	const struct cgperf_slice_record record = data_race(*cgperf_slice(cpu, position));

	*slice = (struct cgperf_slice){
		.start = record.start,
		.end = READ_ONCE(cgperf_slice(cpu, position + 1)->start),
		.cgroup = record.cgroup,
		.cpu = cpu->nr,
		.number = position,
		.pid = record.pid,
		.tid = record.tid,
	};
	/* What follows the NUL may be left over from an earlier name. */
	memcpy(slice->comm, record.comm, strnlen(record.comm, sizeof(slice->comm) - 1));
	/* Pairs with the releases in cgperf_slice_switch() that came before an overwrite. */
	smp_rmb();
	if (!position || READ_ONCE(cpu->last_slice) - position > REACH)
		return false;
	cursor->position--;
	return true;
}
