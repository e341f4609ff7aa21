// SPDX-License-Identifier: GPL-2.0
/*
 * Run-queue waits. When a task gets the CPU, its wait is laid over the CPU's
 * recent turns, and each turn's cgroup is blamed for the overlap. The part that
 * a group of the task spent throttled is nobody's fault. The scheduler tells of
 * neither end of a throttle, so one is seen when a task leaves the CPU or wakes
 * below a dequeued group, and is over when a task below that group next runs.
 *
 * The usual wait is booked inline, in wait.h; this file can book any.
 */

#include <linux/mm.h>
#include <linux/sched/clock.h>
#include <trace/events/sched.h>

#include "hook.h"
#include "wait.h"

DEFINE_PER_CPU(struct cgperf_history, cgperf_history);

/* The caller holds the runqueue lock of @task's CPU, which may be another. */
void cgperf_wait_note_throttle(const struct task_struct *task, const struct sched_entity *group)
{
	struct cgperf_history *history = per_cpu_ptr(&cgperf_history, task_cpu(task));
	struct cgperf_throttle *entry = history->throttle;

	for (int i = 1; i < CGPERF_THROTTLES && entry->group != group; i++)
		if (history->throttle[i].group == group || history->throttle[i].seen < entry->seen)
			entry = &history->throttle[i];
	history->last_throttle = cpu_clock(task_cpu(task));
	*entry = (struct cgperf_throttle){ .group = group, .seen = history->last_throttle };
}

/* When the last throttle that held @task back after @since ended, or 0. */
static u64 throttle_end(struct cgperf_history *history, const struct task_struct *task, u64 since,
			u64 now)
{
	const struct sched_entity *se = &task->se;
	u64 end = 0;

	while ((se = cgperf_parent_entity(se))) {
		for (int i = 0; i < CGPERF_THROTTLES; i++) {
			struct cgperf_throttle *entry = &history->throttle[i];

			if (entry->group != se || entry->seen < since)
				continue;
			if (!entry->ended)
				entry->ended = now;
			end = max(end, entry->ended);
		}
	}
	return end;
}

/* The first wait seen of @task. Of one that ran before, only the part on this CPU is known. */
static u64 first_wait(const struct task_struct *task, u64 queued, u64 now)
{
	const u64 delay = cgperf_wait_unbooked(task, 0, queued, now);

	if (cgperf_marks_plentiful()) {
		struct cgperf_mark *mark;

		raw_spin_lock(&cgperf_marks_lock);
		mark = cgperf_mark_make(task, NULL);
		if (mark) {
			mark->waited = delay;
			mark->timed = true;
		}
		raw_spin_unlock(&cgperf_marks_lock);
	}
	return cgperf_sched_info(task, pcount) ? max_t(s64, now - queued, 0) : delay;
}

/* Once for each switch to @task, whose mark may be NULL. */
void cgperf_wait_measure(struct cgperf_wait *wait, struct cgperf_history *history,
			 const struct task_struct *task, struct cgperf_mark *mark, u64 now)
{
	const u64 queued = cgperf_sched_info(task, last_queued) ?: now;
	u64 end = 0;

	if (mark && mark->timed) {
		wait->time = cgperf_wait_unbooked(task, mark->waited, queued, now);
		mark->waited += wait->time;
	} else {
		wait->time = first_wait(task, queued, now);
	}
	if (history->last_throttle >= queued)
		end = throttle_end(history, task, queued, now);
	wait->since = max(queued, now - wait->time);
	wait->throttled = end > wait->since ? end - wait->since : 0;
	wait->since += wait->throttled;
}

/* The slot of @id, if need be the first empty one; NULL if others have them all. */
static __always_inline struct cgperf_neighbor *find_neighbor(struct cgperf_waits *waits, u64 id)
{
	struct cgperf_neighbor *slot = waits->neighbor;

	for (; slot != waits->neighbor + CGPERF_NEIGHBORS; slot++) {
		if (unlikely(!slot->id)) {
			*slot = (struct cgperf_neighbor){ .id = id };
			WRITE_ONCE(waits->dumped[slot - waits->neighbor], 0);
		}
		if (slot->id == id)
			return slot;
	}
	return NULL;
}

/* Gives @newcomer the slot of whoever has gained least since the last dump. */
static void evict(struct cgperf_waits *waits, const struct cgperf_neighbor *newcomer)
{
	s64 least = S64_MAX;
	int weakest = 0;

	for (int i = 0; i < CGPERF_NEIGHBORS; i++) {
		const s64 gain = waits->neighbor[i].time - READ_ONCE(waits->dumped[i]);

		if (gain < least) {
			least = gain;
			weakest = i;
		}
	}
	waits->neighbor[weakest] = *newcomer;
	WRITE_ONCE(waits->dumped[weakest], 0);
}

void cgperf_wait_book(struct cgperf_row *row, const struct cgperf_terms *terms,
		      const struct cgperf_wait *wait, const struct cgperf_history *history, u64 now)
{
	struct cgperf_waits *waits = cgperf_row_waits(row, terms);
	const unsigned int latest = history->latest - history->turn;
	struct cgperf_neighbor newcomer = {};

	raw_write_seqcount_begin(&row->seq);
	cgperf_wait_count(waits, wait->time);
	waits->throttled += wait->throttled;
	for (unsigned int age = 0; age < CGPERF_TURNS && now > wait->since; age++) {
		const struct cgperf_turn *turn = &history->turn[(latest + age) % CGPERF_TURNS];
		const u64 time = now - max(turn->since, wait->since);
		struct cgperf_neighbor *slot = turn->id ? find_neighbor(waits, turn->id) : NULL;

		now -= time;
		if (!slot) {
			/* Of those without a slot, only the longest turn gets one. */
			if (turn->id && time > newcomer.time)
				newcomer = (struct cgperf_neighbor){ turn->id, time };
			continue;
		}
		slot->time += time;
		if (!age) {
			/* The next wait looks at the front first. */
			swap(waits->dumped[slot - waits->neighbor], waits->dumped[0]);
			swap(*slot, waits->neighbor[0]);
		}
	}
	if (newcomer.id)
		evict(waits, &newcomer);
	raw_write_seqcount_end(&row->seq);
}

static notrace void on_wakeup(void *unused, struct task_struct *task)
{
	const struct sched_entity *group = cgperf_throttler(task);

	/* A task that wakes itself before it has slept comes here without the lock. */
	if (unlikely(group) && task != current)
		cgperf_wait_note_throttle(task, group);
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_wakeup, on_wakeup),
	CGPERF_HOOK(sched_wakeup_new, on_wakeup),
	{}
};

/* No CPU may be accounting for waits yet. */
int cgperf_waits_start(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct cgperf_history *history = per_cpu_ptr(&cgperf_history, cpu);

		memset(history, 0, sizeof(*history));
		history->latest = history->turn;
	}
	return cgperf_hooks_attach(hooks);
}

void cgperf_waits_stop(void)
{
	cgperf_hooks_detach(hooks);
}
