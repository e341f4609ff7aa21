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
	/* A ring, newest first, of who took the CPU; 0 is idle. The CPU's own. */
	struct cgperf_turn {
		u64 id, since;
	} turn[CGPERF_TURNS];
	struct cgperf_turn *latest;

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
void cgperf_wait_measure(struct cgperf_wait *wait, struct cgperf_history *history,
			 const struct task_struct *task, struct cgperf_mark *mark, u64 now);
void cgperf_wait_book(struct cgperf_row *row, const struct cgperf_terms *terms,
		      const struct cgperf_wait *wait, const struct cgperf_history *history, u64 now);
int cgperf_waits_start(void);
void cgperf_waits_stop(void);

/* The group of @task in which cpu.max holds it back, or NULL. */
static __always_inline const struct sched_entity *cgperf_throttler(const struct task_struct *task)
{
	const struct sched_entity *se = &task->se;

	if (likely(!cgperf_parent_entity(se)))
		return NULL;
	if (!se->on_rq)
		return unlikely(cgperf_throttled_alone(task)) ? cgperf_parent_entity(se) : NULL;
	while ((se = cgperf_parent_entity(se)))
		if (unlikely(!se->on_rq))
			return se;
	return NULL;
}

static __always_inline void cgperf_wait_note_turn(struct cgperf_history *history, u64 id, u64 now)
{
	struct cgperf_turn *turn = history->latest;

	if (turn->id == id)
		return;
	if (unlikely(turn == history->turn))
		turn += CGPERF_TURNS;
	*--turn = (struct cgperf_turn){ id, now };
	history->latest = turn;
}

/*
 * The scheduler has yet to add the stretch since last_queued to run_delay, but
 * has added any before a migration. Booking the growth of the sum includes those,
 * and makes good at the next wait how far @now is ahead of the runqueue's clock.
 */
static __always_inline u64 cgperf_wait_unbooked(const struct task_struct *task, u64 waited,
						u64 queued, u64 now)
{
	return max_t(s64, cgperf_sched_info(task, run_delay) + (now - queued) - waited, 0);
}

static __always_inline void cgperf_wait_count(struct cgperf_waits *waits, u64 time)
{
	waits->time += time;
	waits->histogram[min_t(unsigned long, __fls(time | 1), CGPERF_WAIT_BUCKETS - 1)]++;
}

/*
 * Measures and books the usual wait: no throttle, and all of it behind the cgroup
 * that @row waited for last time. For any other it does nothing and says so.
 */
static __always_inline bool cgperf_wait_book_plain(struct cgperf_row *row,
						   const struct cgperf_terms *terms,
						   const struct cgperf_history *history,
						   const struct task_struct *task,
						   struct cgperf_mark *mark, u64 now)
{
	const struct cgperf_turn *turn = history->latest;
	struct cgperf_waits *waits = cgperf_row_waits(row, terms);
	const u64 queued = cgperf_sched_info(task, last_queued);
	u64 time;

	if (unlikely(history->last_throttle >= queued || turn->since > queued ||
		     turn->id != waits->neighbor[0].id || cgperf_throttler(current)))
		return false;
	time = cgperf_wait_unbooked(task, mark->waited, queued, now);
	mark->waited += time;

	raw_write_seqcount_begin(&row->seq);
	cgperf_wait_count(waits, time);
	/* A wait behind the idle task lands in an empty slot, which is wiped when taken. */
	waits->neighbor[0].time += min(time, now - queued);
	raw_write_seqcount_end(&row->seq);
	return true;
}

#endif
