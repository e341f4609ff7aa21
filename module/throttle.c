// SPDX-License-Identifier: GPL-2.0
/*
 * Throttles. While a cgroup has spent its cpu.max, the scheduler throttles its queue
 * on a CPU, and counts that as run delay of the tasks below. It has no tracepoint for
 * this, so two kprobes log when each throttle began and ended. The queue's type is
 * private, but its address is a key that a task can find: the my_q of each scheduling
 * entity above it.
 *
 * Without kprobes, a throttle is taken to begin when a runnable task leaves the CPU or
 * wakes below a dequeued group, and to end when a task below that group next runs.
 */

#include <linux/kprobes.h>
#include <linux/sched/clock.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "hook.h"
#include "throttle.h"

/* So many groups above a task can have been throttled during one wait of it. */
#define MAX_GROUPS 4
/* Interrupts are off. What lies before so many spans of one wait is left unattributed. */
#define MAX_SPANS 256

/* A group of the waiting task, and its latest throttle that has not been dealt with. */
struct group {
	struct cgperf_span_cursor cursor;
	struct cgperf_span throttle;
	u64 cgroup;
};

u64 cgperf_last_unthrottle __cacheline_aligned;
DEFINE_STATIC_KEY_FALSE(cgperf_throttles_guessed);

/* Moves on to the group's latest throttle that began before @end. */
static bool previous_throttle(struct group *group, u64 end)
{
	while (group->throttle.kind == CGPERF_SPAN_BEGUN || group->throttle.start >= end)
		if (!cgperf_span_next(&group->cursor, &group->throttle))
			return false;
	group->throttle.cgroup = group->cgroup;
	return true;
}

static unsigned int find_groups(const struct task_struct *task, u64 start, u64 end,
				struct group *groups)
{
	const struct cgroup_subsys_state *css = cgperf_cpu_css(task);
	const struct sched_entity *se = &task->se;
	unsigned int nr = 0;

	/* The scheduler has just made the same walk. */
	while (nr < MAX_GROUPS && (se = cgperf_parent_entity(se))) {
		struct group *group = &groups[nr];

		cgperf_span_seek(&group->cursor, cgperf_entity_queue(se), start);
		group->throttle.kind = CGPERF_SPAN_BEGUN;
		group->cgroup = css && css->cgroup->root == &cgrp_dfl_root ? cgroup_id(css->cgroup) : 0;
		nr += previous_throttle(group, end);
		css = css ? css->parent : NULL;
	}
	return nr;
}

/*
 * Cuts the time from @start to @end, which @task spent in its CPU's queue, into spans
 * that do not overlap, and visits them from the last to the first.
 */
void cgperf_throttle_split(const struct task_struct *task, u64 start, u64 end,
			   cgperf_span_fn *visit, void *context)
{
	struct group groups[MAX_GROUPS];
	unsigned int nr = 0;

	if (READ_ONCE(cgperf_last_unthrottle) > start)
		nr = find_groups(task, start, end, groups);
	for (int spans = 1; end > start; spans++) {
		struct cgperf_span span = { start, end, .cpu = task_cpu(task) };
		const struct cgperf_span *latest = NULL;

		for (unsigned int i = 0; i < nr; i++)
			if (previous_throttle(&groups[i], end) &&
			    (!latest || groups[i].throttle.end > latest->end))
				latest = &groups[i].throttle;
		if (spans == MAX_SPANS) {
			span.kind = CGPERF_SPAN_FORGOTTEN;
		} else if (latest && latest->end >= end) {
			span.start = max(start, latest->start);
			span.kind = latest->kind;
			span.cgroup = latest->cgroup;
		} else if (latest) {
			span.start = max(start, latest->end);
		}
		visit(&span, context);
		end = span.start;
	}
}

/* The last span of @queue. If there is none, a throttle of it is older than the log. */
static struct cgperf_span last_span(u64 queue)
{
	struct cgperf_span_cursor cursor;
	struct cgperf_span span;

	cgperf_span_seek(&cursor, queue, 0);
	if (!cgperf_span_next(&cursor, &span) || span.kind == CGPERF_SPAN_FORGOTTEN)
		span = (struct cgperf_span){ .kind = CGPERF_SPAN_FORGOTTEN };
	return span;
}

static void log_begin(u64 queue, u64 now)
{
	cgperf_span_log(queue, &(struct cgperf_span){ now, now, .kind = CGPERF_SPAN_BEGUN }, now);
}

static void log_end(u64 queue, u64 start, u64 now)
{
	cgperf_span_log(queue, &(struct cgperf_span){ start, now, .kind = CGPERF_SPAN_THROTTLED },
			now);
	WRITE_ONCE(cgperf_last_unthrottle, now);
}

/* The call throttles only if it finds no quota. That is the last call before an unthrottle. */
static int on_throttle(struct kprobe *probe, struct pt_regs *regs)
{
	log_begin(cgperf_first_argument(regs), local_clock());
	return 0;
}

static int on_unthrottle(struct kprobe *probe, struct pt_regs *regs)
{
	const u64 queue = cgperf_first_argument(regs);

	log_end(queue, last_span(queue).end, local_clock());
	return 0;
}

static struct kprobe throttle_probe = {
	.symbol_name = "throttle_cfs_rq",
	.pre_handler = on_throttle,
	.flags = KPROBE_FLAG_DISABLED,
};

static struct kprobe unthrottle_probe = {
	.symbol_name = "unthrottle_cfs_rq",
	.pre_handler = on_unthrottle,
	.flags = KPROBE_FLAG_DISABLED,
};

static struct kprobe *probes[] = { &throttle_probe, &unthrottle_probe };

/* A kprobe is skipped if it interrupts another, and a throttle is then mistaken. */
unsigned long cgperf_throttles_missed(void)
{
	return READ_ONCE(throttle_probe.nmissed) + READ_ONCE(unthrottle_probe.nmissed);
}

static void guess_begin(const struct task_struct *task, u64 now)
{
	const struct sched_entity *group = cgperf_dequeued_group(task);

	if (group && last_span(cgperf_entity_queue(group)).kind != CGPERF_SPAN_BEGUN)
		log_begin(cgperf_entity_queue(group), now);
}

/* At each switch, without kprobes. */
void cgperf_throttle_guess(const struct task_struct *prev, const struct task_struct *next, u64 now)
{
	const struct sched_entity *se = &next->se;

	guess_begin(prev, now);
	while ((se = cgperf_parent_entity(se))) {
		const struct cgperf_span last = last_span(cgperf_entity_queue(se));

		if (last.kind == CGPERF_SPAN_BEGUN)
			log_end(cgperf_entity_queue(se), last.start, now);
	}
}

static notrace void on_wakeup(void *unused, struct task_struct *task)
{
	/* A task that wakes itself before it has slept comes here without the lock. */
	if (task != current)
		guess_begin(task, local_clock());
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_wakeup, on_wakeup),
	CGPERF_HOOK(sched_wakeup_new, on_wakeup),
	{}
};

/* The log must exist from now until a grace period after the stop, or after a failure. */
int cgperf_throttles_start(void)
{
	int err;

	if (static_key_enabled(&cgperf_throttles_guessed))
		return cgperf_hooks_attach(hooks);
	err = enable_kprobe(&throttle_probe) ?: enable_kprobe(&unthrottle_probe);
	if (err)
		disable_kprobe(&throttle_probe);
	return err;
}

void cgperf_throttles_stop(void)
{
	if (static_key_enabled(&cgperf_throttles_guessed)) {
		cgperf_hooks_detach(hooks);
	} else {
		disable_kprobe(&unthrottle_probe);
		disable_kprobe(&throttle_probe);
	}
}

void __init cgperf_throttles_init(bool use_kprobes)
{
	if (!use_kprobes || !IS_ENABLED(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API) ||
	    register_kprobes(probes, ARRAY_SIZE(probes)))
		static_branch_enable(&cgperf_throttles_guessed);
}

void cgperf_throttles_exit(void)
{
	if (!static_key_enabled(&cgperf_throttles_guessed))
		unregister_kprobes(probes, ARRAY_SIZE(probes));
}
