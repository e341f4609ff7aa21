/* SPDX-License-Identifier: GPL-2.0 */
/* What each context switch does for waits. wait.c has the model, and the rarer steps. */
#ifndef _CGPERF_WAIT_H
#define _CGPERF_WAIT_H

#include "buffer.h"
#include "compat.h"
#include "throttle.h"
#include "turn.h"

/*
 * The run delay of each task, as far as it has been booked, is in a table without a lock.
 * The low bits of the pid choose a slot, which holds the delay above the pid's other bits.
 */
#define CGPERF_DELAY_SLOT_BITS	15
#define CGPERF_DELAY_PID_BITS	8

struct cgperf_wait {
	u64 length;
	s64 earlier;	/* the part of it before the task was last queued, if above 0 */
};

DECLARE_STATIC_KEY_FALSE(cgperf_waits_wanted);
extern u64 *cgperf_booked_delays;

static __always_inline u64 *cgperf_delay_slot(const struct task_struct *task)
{
	/* An odd factor keeps slots apart, and parts the cache lines of neighbouring pids. */
	return &cgperf_booked_delays[task->pid * 9U % BIT(CGPERF_DELAY_SLOT_BITS)];
}

/* Never 0, which is an empty slot. */
static __always_inline u8 cgperf_delay_owner(const struct task_struct *task)
{
	BUILD_BUG_ON((PID_MAX_LIMIT - 1) >> CGPERF_DELAY_SLOT_BITS >= U8_MAX);
	return (task->pid >> CGPERF_DELAY_SLOT_BITS) + 1;
}

/* Notes that all of the task's run delay is booked, and @more. */
static __always_inline void cgperf_delay_book(const struct task_struct *task, s64 more)
{
	WRITE_ONCE(*cgperf_delay_slot(task),
		   (cgperf_sched_info(task, run_delay) + more) << CGPERF_DELAY_PID_BITS |
		   cgperf_delay_owner(task));
}

/* Negative if we are ahead of the scheduler; 0 if another task has taken the slot. */
static __always_inline s64 cgperf_delay_unbooked(const struct task_struct *task)
{
	const u64 slot = READ_ONCE(*cgperf_delay_slot(task));

	if (unlikely((u8)slot != cgperf_delay_owner(task)))
		return 0;
	return (s64)((cgperf_sched_info(task, run_delay) << CGPERF_DELAY_PID_BITS) -
		     (slot - (u8)slot)) >> CGPERF_DELAY_PID_BITS;
}

/* An exec can give a task the pid, and so the slot, of a leader that had waited less. */
static __always_inline bool cgperf_delay_is_impossible(const struct task_struct *task, s64 unbooked,
						       u64 now)
{
	return unbooked > 0 && unbooked > (s64)(now - cgperf_sched_info(task, last_arrival));
}

void cgperf_wait_sample(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			u64 start, u64 end, int cpu);
void cgperf_wait_split(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
		       const struct task_struct *task, struct cgperf_wait wait, u64 now);
void cgperf_wait_visit(const struct task_struct *task, struct cgperf_wait wait, u64 now,
		       cgperf_span_fn *visit, void *context);

/* Whether it is the turn of an unthrottled stretch of @length to be sampled. */
static __always_inline bool cgperf_wait_sample_due(struct cgperf_entry_waits *waits, u64 length)
{
	return length >= waits->quantum || (waits->until_sample -= length) < 0;
}

/* At every switch. Returns false if @next is the idle task, and else measures its @wait. */
static __always_inline bool cgperf_wait_end(struct task_struct *next, u64 now,
					    struct cgperf_wait *wait)
{
	if (static_branch_unlikely(&cgperf_throttles_guessed))
		cgperf_throttle_guess(current, next, now);
	if (unlikely(!next->pid)) {
		cgperf_turn_note(0, now);
		return false;
	}
	cgperf_turn_note(cgroup_id(task_dfl_cgroup(next)), now);

	wait->earlier = cgperf_delay_unbooked(next);
	if (unlikely(cgperf_delay_is_impossible(next, wait->earlier, now)))
		wait->earlier = 0;
	wait->length = max_t(s64, now - (cgperf_sched_info(next, last_queued) ?: now) +
			     wait->earlier, 0);
	cgperf_delay_book(next, wait->length - wait->earlier);
	return true;
}

/* Books a wait that has just ended in the @waits of its entry. */
static __always_inline void cgperf_wait_book(struct cgperf_buffer *buffer,
					     struct cgperf_entry_waits *waits,
					     const struct task_struct *task,
					     struct cgperf_wait wait, u64 now)
{
	const u64 start = now - wait.length;

	waits->time += wait.length;
	waits->histogram[min_t(unsigned long, __fls(wait.length | 1), CGPERF_WAIT_BUCKETS - 1)]++;
	if (unlikely(wait.earlier > 0 || (s64)(READ_ONCE(cgperf_last_unthrottle) - start) > 0))
		cgperf_wait_split(buffer, waits, task, wait, now);
	else if (unlikely(cgperf_wait_sample_due(waits, wait.length)))
		cgperf_wait_sample(buffer, waits, start, now, smp_processor_id());
}

void cgperf_wait_renew(void);
int cgperf_waits_start(void);
void cgperf_waits_stop(void);

#endif
