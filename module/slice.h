/* SPDX-License-Identifier: GPL-2.0 */
/* Which thread has had each CPU lately. It is kept only while stalls are watched. */
#ifndef _CGPERF_SLICE_H
#define _CGPERF_SLICE_H

#include <linux/cgperf.h>
#include <linux/cgroup.h>
#include <linux/percpu.h>

#define CGPERF_SLICES 8192

/* It began when the one before it ended. */
struct cgperf_slice_record {
	u64 end;
	u64 cgroup;
	pid_t tid, pid;		/* 0 for the idle task */
	char comm[TASK_COMM_LEN];
};

/* A CPU's ring. Only that CPU writes it, with interrupts off. */
struct cgperf_slices {
	unsigned long latest;
	struct cgperf_slice_record *ring;
};

/* Goes back through the slices of one CPU. */
struct cgperf_slice_cursor {
	unsigned int cpu;
	unsigned long position;
};

DECLARE_PER_CPU(struct cgperf_slices, cgperf_slices);
DECLARE_STATIC_KEY_FALSE(cgperf_slices_wanted);

/* Ends the running task's slice. Noting it last catches the name that an exec has given it. */
static __always_inline void cgperf_slice_note(u64 now)
{
	struct cgperf_slices *slices = this_cpu_ptr(&cgperf_slices);
	const unsigned long next = slices->latest + 1;
	struct cgperf_slice_record *record = &slices->ring[next % CGPERF_SLICES];

	record->end = now;
	record->cgroup = cgroup_id(task_dfl_cgroup(current));
	record->tid = current->pid;
	record->pid = current->tgid;
	memcpy(record->comm, current->comm, TASK_COMM_LEN);
	/* Pairs with cgperf_slice_seek(). */
	smp_store_release(&slices->latest, next);
}

/* In process context. */
void cgperf_slice_seek(struct cgperf_slice_cursor *cursor, unsigned int cpu, u64 time);
bool cgperf_slice_previous(struct cgperf_slice_cursor *cursor, struct cgperf_slice *slice);

/* The caller lets only one of these run at a time, and keeps waits on between them. */
int cgperf_slices_start(void);
void cgperf_slices_stop(void);

#endif
