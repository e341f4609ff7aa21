/* SPDX-License-Identifier: GPL-2.0 */
/* What each context switch does for waits. wait.c has the model, and the rarer steps. */
#ifndef _CGPERF_WAIT_H
#define _CGPERF_WAIT_H

#include "sample.h"
#include "slice.h"
#include "throttle.h"

/* A longer wait is booked in parts, while the slices and throttles of each are remembered. */
#define CGPERF_PART_TIME	(100 * NSEC_PER_MSEC)
#define CGPERF_PART_SLICES	(CGPERF_SLICES / 4)

/* Switches write slices, and end waits. */
DECLARE_STATIC_KEY_FALSE(cgperf_waits_wanted);
/* Set only while all CPUs see that key, so that no wait begins whose end could be missed. */
extern bool cgperf_waits_may_begin;
/* Whether a migration logs where the thread has waited. */
extern bool cgperf_stays_wanted;

typedef void cgperf_wait_fn(struct cgperf_cpu *cpu, struct cgperf_tag *thread, void *context);

/* Under the lock of @cpu, in whose queue @thread waits. */
void cgperf_wait_book(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now);
void cgperf_wait_spans(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now,
		       struct cgperf_span_list *list);

/* Holding no CPU's lock. */
void cgperf_wait_forget(struct cgperf_tag *thread);

/* For the worker. */
void cgperf_waits_visit(unsigned int nr, cgperf_wait_fn *visit, void *context);
void cgperf_waits_settle(unsigned int nr);
void cgperf_waits_adopt_lost(void);

/* Outside the worker. The caller lets only one run at a time. */
int cgperf_waits_start(void);
void cgperf_waits_stop(void);

static __always_inline void cgperf_wait_enqueue(struct cgperf_cpu *cpu, struct cgperf_wait *wait,
						u64 now)
{
	lockdep_assert_held(&cpu->lock);
	wait->queued = now;
	wait->booked = now;
	wait->slice = cpu->last_slice;
	list_add_tail(&wait->list, &cpu->waiting);
	WRITE_ONCE(wait->cpu, cpu);
}

static __always_inline void cgperf_wait_dequeue(struct cgperf_wait *wait)
{
	lockdep_assert_held(&wait->cpu->lock);
	__list_del_entry(&wait->list);
	WRITE_ONCE(wait->cpu, NULL);
}

/* @task is runnable on @cpu, and not running. @thread is its tag, or NULL. */
static __always_inline void cgperf_wait_begin(struct cgperf_cpu *cpu,
					      const struct task_struct *task,
					      struct cgperf_tag *thread, u64 now)
{
	if (unlikely(!thread || READ_ONCE(thread->wait.cpu) || !READ_ONCE(cgperf_waits_may_begin)))
		return;
	thread->wait.start = now;
	thread->wait.throttled = 0;
	thread->wait.cgroup = cgperf_task_cgroup(task);
	thread->wait.class = task->sched_class;
	cgperf_throttle_note_wait(task, &thread->wait);
	cgperf_wait_enqueue(cpu, &thread->wait, now);
}

/* At the switch to @task, whose entry is the current one: books its wait, and returns that. */
static __always_inline u64 cgperf_wait_end(struct cgperf_cpu *cpu, const struct task_struct *task,
					   struct cgperf_tag *thread, u64 now)
{
	struct cgperf_entry_waits *waits = cpu->entry->waits;
	struct cgperf_wait *wait = &thread->wait;
	/* The wait may have begun by the clock of another CPU. */
	const u64 length = max_t(s64, now - wait->start, 0);

	if (unlikely(wait->booked < cpu->closed_at || wait->booked >= now ||
		     wait->booked < READ_ONCE(cgperf_last_unthrottle) ||
		     wait->cgroup != cgperf_task_cgroup(task) ||
		     wait->class != task->sched_class)) {
		cgperf_wait_book(cpu, thread, now);
	} else if (likely(waits)) {
		waits->time += now - wait->booked;
		if (unlikely(cgperf_sample_is_due(waits, now - wait->booked)))
			cgperf_sample_queued(cpu, waits, wait->booked, now);
	}
	if (likely(waits)) {
		waits->histogram[min_t(unsigned long, __fls(length | 1),
				       CGPERF_WAIT_BUCKETS - 1)]++;
		if (unlikely(length > waits->longest))
			waits->longest = length;
	}
	wait->last_run = now;
	return length;
}

/* At each switch: books a part of at most one wait that is getting long. */
static __always_inline void cgperf_waits_keep_up(struct cgperf_cpu *cpu, u64 now)
{
	struct cgperf_tag *first =
		list_first_entry_or_null(&cpu->waiting, typeof(*first), wait.list);

	if (first && unlikely(cpu->last_slice - first->wait.slice > CGPERF_PART_SLICES ||
			      now > first->wait.booked + CGPERF_PART_TIME)) {
		cgperf_wait_book(cpu, first, now);
		list_move_tail(&first->wait.list, &cpu->waiting);
	}
}

#endif
