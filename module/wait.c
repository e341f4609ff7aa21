// SPDX-License-Identifier: GPL-2.0
/*
 * Run-queue waits. When a task gets the CPU, its wait is laid over the CPU's
 * recent turns, and each turn's cgroup is blamed for the overlap. The part that
 * a group of the task spent throttled is nobody's fault. The scheduler tells of
 * neither end of a throttle, so one is seen when a task leaves the CPU or wakes
 * below a dequeued group, and is over when a task below that group next runs.
 *
 * What every switch pays for is inline in wait.h; this is the rest.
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
	history->last_throttle = sched_clock_cpu(task_cpu(task));
	*entry = (struct cgperf_throttle){ .group = group, .seen = history->last_throttle };
}

/* When the last throttle that held @task back after @since ended, or 0. */
u64 cgperf_wait_throttle_end(const struct task_struct *task, u64 since, u64 now)
{
	struct cgperf_history *history = this_cpu_ptr(&cgperf_history);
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

/* The first wait seen of @task. Of one that ran before, only the part @here is known. */
u64 cgperf_wait_first(const struct task_struct *task, u64 delay, u64 here)
{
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
	return cgperf_sched_info(task, pcount) ? here : cgperf_sched_info(task, run_delay) + here;
}

/* The slot of @id, if need be taken from whoever has gained least since the last dump. */
struct cgperf_neighbor *cgperf_wait_neighbor(struct cgperf_waits *waits, u64 id)
{
	s64 least = S64_MAX;
	int victim = 0;

	for (int i = 0; i < CGPERF_NEIGHBORS; i++)
		if (waits->neighbor[i].id == id)
			return &waits->neighbor[i];

	for (int i = 0; i < CGPERF_NEIGHBORS && least >= 0; i++) {
		const s64 gain = waits->neighbor[i].id ?
				 waits->neighbor[i].time - READ_ONCE(waits->dumped[i]) : -1;

		if (gain < least) {
			least = gain;
			victim = i;
		}
	}
	waits->neighbor[victim] = (struct cgperf_neighbor){ .id = id };
	WRITE_ONCE(waits->dumped[victim], 0);
	return &waits->neighbor[victim];
}

static void on_wakeup(void *unused, struct task_struct *task)
{
	/* A task that wakes itself before it has slept comes here without the lock. */
	if (likely(task != current))
		cgperf_wait_check_throttle(task);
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

	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(&cgperf_history, cpu), 0, sizeof(struct cgperf_history));
	return cgperf_hooks_attach(hooks);
}

void cgperf_waits_stop(void)
{
	cgperf_hooks_detach(hooks);
}
