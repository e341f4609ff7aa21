/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_WAIT_H
#define _CGPERF_WAIT_H

#include <linux/percpu.h>

#include "compat.h"
#include "mark.h"
#include "row.h"

#define CGPERF_TURNS		32
#define CGPERF_THROTTLES	16

/* What has lately happened on one CPU. */
struct cgperf_history {
	/* Who took the CPU and when; 0 is idle. The CPU's own, with interrupts off. */
	struct cgperf_turn {
		u64 id, since;
	} turn[CGPERF_TURNS];
	unsigned long latest;

	/* Groups that were seen throttled. Under the CPU's runqueue lock. */
	u64 last_throttle;
	struct cgperf_throttle {
		const struct sched_entity *group;	/* only ever compared */
		u64 seen, ended;
	} throttle[CGPERF_THROTTLES];
};

DECLARE_PER_CPU(struct cgperf_history, cgperf_history);

/* A wait that has just ended. */
struct cgperf_wait {
	u64 time, throttled;
	u64 since;	/* from then on, whoever held this CPU is to blame */
};

void cgperf_wait_note_throttle(const struct task_struct *task, const struct sched_entity *group);
u64 cgperf_wait_throttle_end(const struct task_struct *task, u64 since, u64 now);
u64 cgperf_wait_first(const struct task_struct *task, u64 delay, u64 here);
struct cgperf_neighbor *cgperf_wait_neighbor(struct cgperf_waits *waits, u64 id);
int cgperf_waits_start(void);
void cgperf_waits_stop(void);

/* A queued task below a group that is not queued is held back by that group's cpu.max. */
static __always_inline void cgperf_wait_check_throttle(const struct task_struct *task)
{
	const struct sched_entity *se = &task->se;

	while ((se = cgperf_parent_entity(se)) && likely(se->on_rq))
		;
	if (unlikely(se) && task->se.on_rq)
		cgperf_wait_note_throttle(task, se);
}

static __always_inline void cgperf_wait_note_turn(struct cgperf_history *history, u64 id, u64 now)
{
	if (history->turn[history->latest].id == id)
		return;
	history->latest = (history->latest + 1) % CGPERF_TURNS;
	history->turn[history->latest] = (struct cgperf_turn){ id, now };
}

/*
 * The scheduler has yet to add the stretch since last_queued to run_delay, but
 * has added any before a migration. Booking the growth of the sum includes those,
 * and makes good at the next wait how far @now is ahead of the runqueue's clock.
 */
static __always_inline void cgperf_wait_measure(struct cgperf_wait *wait,
						const struct cgperf_history *history,
						const struct task_struct *task,
						struct cgperf_mark *mark, u64 now)
{
	const u64 queued = cgperf_sched_info(task, last_queued) ?: now;
	const u64 delay = cgperf_sched_info(task, run_delay) + now - queued;

	if (likely(mark && mark->timed)) {
		wait->time = max_t(s64, delay - mark->waited, 0);
		mark->waited += wait->time;
	} else {
		wait->time = cgperf_wait_first(task, delay, max_t(s64, now - queued, 0));
	}
	wait->since = max(queued, now - wait->time);
	wait->throttled = 0;
	if (unlikely(history->last_throttle >= queued)) {
		wait->throttled = max_t(s64, cgperf_wait_throttle_end(task, queued, now) -
					     wait->since, 0);
		wait->since += wait->throttled;
	}
}

static __always_inline void cgperf_wait_book(struct cgperf_waits *waits,
					     const struct cgperf_wait *wait,
					     const struct cgperf_history *history, u64 now)
{
	unsigned long i = history->latest;

	waits->time += wait->time;
	waits->throttled += wait->throttled;
	waits->histogram[min_t(unsigned long, __fls(wait->time | 1), CGPERF_WAIT_BUCKETS - 1)]++;

	while (now > wait->since) {
		const struct cgperf_turn *turn = &history->turn[i];
		const u64 from = max(turn->since, wait->since);
		struct cgperf_neighbor *neighbor = waits->neighbor;

		if (likely(turn->id)) {
			if (neighbor->id != turn->id)
				neighbor = cgperf_wait_neighbor(waits, turn->id);
			neighbor->time += now - from;
		}
		now = from;
		i = (i - 1) % CGPERF_TURNS;
		if (i == history->latest)
			break;
	}
}

#endif
