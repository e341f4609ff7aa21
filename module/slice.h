/* SPDX-License-Identifier: GPL-2.0 */
/* Who has had each CPU lately. It is kept while waits are counted. */
#ifndef _CGPERF_SLICE_H
#define _CGPERF_SLICE_H

#include "cpu.h"

#define CGPERF_SLICES 8192

/* A thread's stay on a CPU in one cgroup. It ends when the next one starts. */
struct cgperf_slice_record {
	u64 start;
	u64 cgroup;
	pid_t tid, pid;			/* 0 for the idle task */
	char comm[TASK_COMM_LEN];	/* written at its end, to catch the name from an exec */
};

/* Goes back through the slices of one CPU. */
struct cgperf_slice_cursor {
	const struct cgperf_cpu *cpu;
	unsigned long position;
};

static __always_inline struct cgperf_slice_record *cgperf_slice(const struct cgperf_cpu *cpu,
								unsigned long position)
{
	return &cpu->slices[position % CGPERF_SLICES];
}

/* Ends the slice of @prev, and starts that of @next. */
static __always_inline void cgperf_slice_switch(struct cgperf_cpu *cpu,
						const struct task_struct *prev,
						const struct task_struct *next, u64 now)
{
	const unsigned long position = cpu->last_slice + 1;
	struct cgperf_slice_record *record = cgperf_slice(cpu, position);

	lockdep_assert_held(&cpu->lock);
	memcpy(cgperf_slice(cpu, position - 1)->comm, prev->comm, TASK_COMM_LEN);
	record->start = now;
	record->cgroup = cgroup_id(cgperf_task_cgroup(next));
	record->tid = next->pid;
	record->pid = next->tgid;
	/* Pairs with cgperf_slice_previous(). */
	smp_store_release(&cpu->last_slice, position);
}

u64 cgperf_slice_cgroup_at(const struct cgperf_cpu *cpu, u64 time);

/* In process context. */
void cgperf_slice_seek(struct cgperf_slice_cursor *cursor, unsigned int nr, u64 time);
bool cgperf_slice_previous(struct cgperf_slice_cursor *cursor, struct cgperf_slice *slice);

#endif
