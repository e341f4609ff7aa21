/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread sleeps for, and who wakes it. */
#ifndef _CGPERF_SLEEP_H
#define _CGPERF_SLEEP_H

#include "cpu.h"

/* Switches begin sleeps, and wake-ups end them. */
DECLARE_STATIC_KEY_FALSE(cgperf_sleeps_wanted);

/* Under the lock of @cpu, which @task has left. @thread is its tag, or NULL. */
void cgperf_sleep_begin(struct cgperf_cpu *cpu, struct task_struct *task, struct cgperf_tag *thread,
			u64 now);

/* Holding no CPU's lock. */
void cgperf_sleep_book_end(struct cgperf_tag *thread, u64 now);
void cgperf_sleep_forget(struct cgperf_tag *thread);

/* Such sleeps are many, and say little about their wakers. Only a timed call keeps them. */
static __always_inline bool cgperf_sleep_is_brief(const struct cgperf_tag *thread, u64 now)
{
	return thread->sleep_item == CGPERF_ITEM_WOKEN && now < thread->sleep.since + NSEC_PER_MSEC;
}

/* At the wake-up, under the runqueue's lock. Most sleeps are no item of the account. */
static __always_inline void cgperf_sleep_end(struct cgperf_tag *thread, u64 now)
{
	if (READ_ONCE(thread->sleep.cpu) ||
	    (READ_ONCE(thread->sleep.waker) &&
	     (thread->region || !cgperf_sleep_is_brief(thread, now))))
		cgperf_sleep_book_end(thread, now);
	thread->sleep.since = 0;
}

/* For the worker. */
void cgperf_sleeps_settle(unsigned int nr);

/* Outside the worker. The caller lets only one run at a time, and keeps waits on meanwhile. */
int cgperf_sleeps_start(void);
void cgperf_sleeps_stop(void);
/* Likewise, and it keeps sleeps and interrupts on. */
int cgperf_wakers_start(void);
void cgperf_wakers_stop(void);

#endif
