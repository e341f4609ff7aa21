// SPDX-License-Identifier: GPL-2.0
/*
 * Throttles. When a cgroup has spent its cpu.max, the scheduler throttles its queue on a
 * CPU. It has no tracepoint for this, so two kprobes log when each throttle began and
 * ended. The queue's type is private, but its address is a key that a task can find: the
 * my_q of each scheduling entity above it. Without kprobes, throttles are not counted.
 *
 * Up to Linux 6.17 a throttle stops all tasks below the queue at once. Later kernels let
 * each run once more, and stop it on its way back to user space. Until then it competes
 * for the CPU like any other, so there only the beginning of a wait can be throttled.
 */

#include <linux/kprobes.h>
#include <linux/sched/clock.h>

#include "cpu.h"
#include "throttle.h"

/* So many groups above a task can have been throttled during one part of a wait. */
#define MAX_GROUPS	4
/* The last record of a queue is near the head of its chain, unless another queue shares that. */
#define LAST_STEPS	16
/* An unthrottle that is followed by another throttle so soon has not queued all tasks again. */
#define MAX_GAP		(200 * NSEC_PER_USEC)

/* A group of the waiting task, and its latest throttle that has not been dealt with. */
struct group {
	struct cgperf_span_cursor cursor;
	struct cgperf_span throttle;
	u64 cgroup;
};

/* Goes up through the scheduling groups of a task. */
struct level {
	const struct sched_entity *se;
	const struct cgroup_subsys_state *css;
};

#define for_each_level(level, task)								\
	for (struct level level = { cgperf_parent_entity(&(task)->se), cgperf_cpu_css(task) };	\
	     level.se; level.se = cgperf_parent_entity(level.se),				\
		       level.css = level.css ? level.css->parent : NULL)

u64 cgperf_last_unthrottle __cacheline_aligned;
bool cgperf_sees_throttles __ro_after_init;

static u64 cgroup_of(struct level level)
{
	struct cgroup *cgroup = level.css ? level.css->cgroup : NULL;

	return cgroup && cgroup->root == &cgrp_dfl_root ? cgroup_id(cgroup) : 0;
}

/* The last span of @queue. If there is none, a throttle of it is older than the log. */
static struct cgperf_span last_span(u64 queue)
{
	struct cgperf_span_cursor cursor;
	unsigned int steps = LAST_STEPS;
	struct cgperf_span span;

	cgperf_span_seek(&cursor, queue, 0);
	if (!cgperf_span_next(&cursor, &span, &steps) || span.kind == CGPERF_SPAN_UNKNOWN)
		span = (struct cgperf_span){ .kind = CGPERF_SPAN_UNKNOWN };
	return span;
}

/*
 * Finds the throttle that holds @task now; if there is none, its start is U64_MAX. The task's
 * state says whether there is one, and the log since when. The log alone is trusted only for a
 * start after the task's @last_run: a queue can be freed while it is throttled, and its address
 * be used again.
 */
static struct cgperf_span open_throttle(const struct task_struct *task, u64 last_run)
{
	struct cgperf_span open = { .start = U64_MAX, .end = U64_MAX, .kind = CGPERF_SPAN_THROTTLED };

	for_each_level(level, task) {
		const bool holds = cgperf_group_may_hold(level.se, task);
		const struct cgperf_span last = last_span(cgperf_entity_queue(level.se));

		if (last.kind == CGPERF_SPAN_BEGUN && (holds || (last_run && last.start > last_run)))
			return (struct cgperf_span){ last.start, U64_MAX, cgroup_of(level), open.kind };
		if (!holds)
			continue;
		/* The lowest such group is throttled, perhaps since before the log began. */
		if (!CGPERF_THROTTLES_TASKS) {
			if (last.kind == CGPERF_SPAN_UNKNOWN)
				open = (struct cgperf_span){ 0, U64_MAX, cgroup_of(level), open.kind };
			break;
		}
		/*
		 * It can be any group. unthrottle_cfs_rq() may have returned early, so take the one
		 * with the latest unthrottle. Among several without any, none can be named.
		 */
		if (open.start == U64_MAX || last.end > open.start)
			open = (struct cgperf_span){ last.end, U64_MAX, cgroup_of(level),
						     open.kind };
		else if (!open.start)
			open.cgroup = 0;
	}
	return open;
}

/* Moves on to the group's latest throttle that began before @end. */
static bool previous_throttle(struct group *group, u64 end, unsigned int *steps)
{
	while (group->throttle.kind == CGPERF_SPAN_BEGUN || group->throttle.start >= end) {
		if (!cgperf_span_next(&group->cursor, &group->throttle, steps))
			return false;
		group->throttle.cgroup = group->cgroup;
	}
	return true;
}

/* Returns how many @groups of @task had a throttle between @start and @end. */
static unsigned int find_groups(const struct task_struct *task, const struct cgperf_wait *wait,
				u64 start, u64 end, struct group *groups, unsigned int *steps)
{
	unsigned int nr = 0;

	if (!cgperf_sees_throttles || !cgperf_task_has_quotas(task))
		return 0;
	if (task != READ_ONCE(wait->cpu->task)) {
		groups[0] = (struct group){ .throttle = open_throttle(task, wait->last_run) };
		nr += groups[0].throttle.start < end;
	}
	if (READ_ONCE(cgperf_last_unthrottle) <= start)
		return nr;
	/* The scheduler makes the same walk whenever it queues the task. */
	for_each_level(level, task) {
		struct group *group = &groups[nr];

		cgperf_span_seek(&group->cursor, cgperf_entity_queue(level.se), start);
		group->throttle.kind = CGPERF_SPAN_BEGUN;
		group->cgroup = cgroup_of(level);
		nr += previous_throttle(group, end, steps);
		if (nr == MAX_GROUPS)
			break;
	}
	return nr;
}

static void split(const struct task_struct *task, const struct cgperf_wait *wait, u64 start,
		  u64 end, unsigned int steps, struct cgperf_spans *spans)
{
	struct group groups[MAX_GROUPS];
	const unsigned int nr = find_groups(task, wait, start, end, groups, &steps);

	while (end > start) {
		struct cgperf_span span = { .start = start, .kind = CGPERF_SPAN_QUEUED };
		const struct cgperf_span *latest = NULL;

		for (unsigned int i = 0; i < nr; i++)
			if (previous_throttle(&groups[i], end, &steps) &&
			    (!latest || groups[i].throttle.end > latest->end))
				latest = &groups[i].throttle;
		if (spans->nr == ARRAY_SIZE(spans->span) - 1)
			span.kind = CGPERF_SPAN_UNKNOWN;
		else if (latest && latest->end >= end)
			span = *latest;
		else if (latest)
			span.start = latest->end;
		span.start = max(span.start, start);
		spans->incomplete |= span.kind == CGPERF_SPAN_UNKNOWN;
		cgperf_spans_add(spans, span.start, end, span.kind, span.cgroup);
		end = span.start;
	}
}

/*
 * Where tasks are throttled one by one: a task stays stopped until it is first queued again, and
 * later throttles do not hold it. So all before that is throttled, and nothing after it.
 */
static void keep_first_throttle(const struct task_struct *task, struct cgperf_wait *wait,
				struct cgperf_spans *spans)
{
	const bool is_stopped = cgperf_task_is_throttled(task);
	struct cgperf_span *span = spans->span;
	const unsigned int nr = spans->nr;
	unsigned int first;

	for (first = nr; first; first--) {
		struct cgperf_span *gap = &span[first - 1];

		if (gap->kind != CGPERF_SPAN_QUEUED)
			continue;
		if (!is_stopped && (gap == span || gap->end - gap->start > MAX_GAP))
			break;
		gap->kind = CGPERF_SPAN_THROTTLED;
		gap->cgroup = gap == span ? 0 : gap[-1].cgroup;
	}
	spans->nr = 0;
	spans->throttled = 0;
	if (first) {
		wait->throttle_end = span[first - 1].start;
		cgperf_spans_add(spans, wait->throttle_end, span[0].end, CGPERF_SPAN_QUEUED, 0);
	}
	for (unsigned int i = first; i < nr; i++)
		cgperf_spans_add(spans, span[i].start, span[i].end, span[i].kind, span[i].cgroup);
}

/*
 * Divides the time from @start to a later @end, which @task spent in the queue of wait->cpu,
 * into that CPU's spans. It reads up to @steps records of the log.
 */
void cgperf_throttle_split(const struct task_struct *task, struct cgperf_wait *wait,
			   u64 start, u64 end, unsigned int steps)
{
	struct cgperf_spans *spans = wait->cpu->spans;

	lockdep_assert_held(&wait->cpu->lock);
	cgperf_spans_reset(spans, wait->cpu->nr);
	if (CGPERF_THROTTLES_TASKS && wait->throttle_end < end) {
		const u64 queued = max(start, wait->throttle_end);

		cgperf_spans_add(spans, queued, end, CGPERF_SPAN_QUEUED, 0);
		end = queued;
	}
	if (end > start)
		split(task, wait, start, end, steps, spans);
	if (CGPERF_THROTTLES_TASKS && wait->throttle_end == U64_MAX)
		keep_first_throttle(task, wait, spans);
}

static int before_throttle(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*(u64 *)call->data = cgperf_first_argument(regs);
	return 0;
}

/* throttle_cfs_rq() first asks for more quota, and returns false if it gets some. */
static int after_throttle(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const u64 now = local_clock();

	if ((u8)regs_return_value(regs))
		cgperf_span_log(*(u64 *)call->data,
				&(struct cgperf_span){ now, now, .kind = CGPERF_SPAN_BEGUN }, now);
	return 0;
}

static int on_unthrottle(struct kprobe *probe, struct pt_regs *regs)
{
	const u64 queue = cgperf_first_argument(regs), now = local_clock();
	const u64 start = last_span(queue).end;
	u64 last = READ_ONCE(cgperf_last_unthrottle);

	/* First, so that whoever finds the throttle ended in the log goes on to look for its span. */
	while (last < now && !try_cmpxchg64(&cgperf_last_unthrottle, &last, now))
		;
	cgperf_span_log(queue, &(struct cgperf_span){ start, now, .kind = CGPERF_SPAN_THROTTLED },
			now);
	return 0;
}

static struct kretprobe throttle_probe = {
	.kp.symbol_name = "throttle_cfs_rq",
	.kp.flags = KPROBE_FLAG_DISABLED,
	.entry_handler = before_throttle,
	.handler = after_throttle,
	.data_size = sizeof(u64),
};

static struct kprobe unthrottle_probe = {
	.symbol_name = "unthrottle_cfs_rq",
	.pre_handler = on_unthrottle,
	.flags = KPROBE_FLAG_DISABLED,
};

/* A kprobe is skipped if it interrupts another, and a throttle is then mistaken. */
unsigned long cgperf_throttles_missed(void)
{
	return READ_ONCE(throttle_probe.kp.nmissed) + READ_ONCE(throttle_probe.nmissed) +
	       READ_ONCE(unthrottle_probe.nmissed);
}

/* The log must exist from now until a grace period after the stop, which follows a failure too. */
int cgperf_throttles_start(void)
{
	if (!cgperf_sees_throttles)
		return 0;
	return enable_kprobe(&unthrottle_probe) ?: enable_kretprobe(&throttle_probe);
}

void cgperf_throttles_stop(void)
{
	if (!cgperf_sees_throttles)
		return;
	disable_kretprobe(&throttle_probe);
	disable_kprobe(&unthrottle_probe);
}

void __init cgperf_throttles_init(bool use_kprobes)
{
	if (!use_kprobes || !IS_ENABLED(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API) ||
	    register_kretprobe(&throttle_probe))
		return;
	cgperf_sees_throttles = !register_kprobe(&unthrottle_probe);
	if (!cgperf_sees_throttles)
		unregister_kretprobe(&throttle_probe);
}

void cgperf_throttles_exit(void)
{
	if (!cgperf_sees_throttles)
		return;
	unregister_kprobe(&unthrottle_probe);
	unregister_kretprobe(&throttle_probe);
}
