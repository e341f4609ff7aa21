// SPDX-License-Identifier: GPL-2.0
/*
 * Run-queue waits, and the samples that tell who caused them.
 *
 * How long. When a task gets the CPU, the scheduler has yet to add the stretch since
 * last_queued to its run_delay, but has added any earlier ones of the same wait, as
 * before a migration. So the wait is
 *
 *	(now - last_queued) + (run_delay - the run delay booked so far).
 *
 * The second term is usually a little below 0: we read the clock later in a switch
 * than the scheduler does, and this takes the last wait's excess off the next.
 *
 * Who. The wait is cut into spans. A throttled span is booked exactly, on the cgroup
 * whose limit it was. Any other was spent behind the turns of one CPU. Walking all of
 * those would cost more the more crowded the CPU is, so points are picked instead, and
 * each is looked up in that CPU's ring of turns:
 *
 *	turns	| batch    | db  | batch      | web
 *	wait	    |-----o-------o-------o---|		batch 2 samples, db 1
 *
 * A sample stands for a quantum of wait. A span of several quanta gets as many evenly
 * spaced points, and shorter spans get one each time that they add up to a quantum,
 * with some jitter lest the points fall in step with the load. The quantum follows how
 * much the entry has waited lately, so that a cgroup gets about one sample in each
 * SAMPLE_PERIOD whether it waits much or little. The drain scales an entry's samples
 * to its exact unthrottled wait.
 */

#include <linux/sched/clock.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "hook.h"
#include "memory.h"
#include "wait.h"

#define DELAYS_BYTES	(sizeof(u64) << CGPERF_DELAY_SLOT_BITS)

#define SAMPLE_PERIOD	(5 * NSEC_PER_MSEC)
/* With many entries the period is longer, so that a CPU takes one sample in this time. */
#define CPU_PERIOD	(400 * NSEC_PER_USEC)
#define MIN_QUANTUM	(100 * NSEC_PER_USEC)
#define MAX_QUANTUM	NSEC_PER_SEC
#define MAX_POINTS	16
/* A histogram's 32-bit buckets cannot overflow in this time. */
#define MAX_BUFFER_AGE	(600ULL * NSEC_PER_SEC)

struct booking {
	struct cgperf_buffer *buffer;
	struct cgperf_entry_waits *waits;
};

DEFINE_STATIC_KEY_FALSE(cgperf_waits_wanted);
u64 *cgperf_booked_delays __read_mostly;
static DEFINE_PER_CPU(u64, random_state);

/* A linear congruential generator, as the kernel's own takes locks. */
static u64 random_below(u64 limit)
{
	const u64 state = __this_cpu_read(random_state) * 6364136223846793005ULL + 1;

	__this_cpu_write(random_state, state);
	return mul_u64_u32_shr(limit, state >> 32, 32);
}

static void add_sample(struct cgperf_buffer *buffer, struct cgperf_sample **list, u64 id, u64 time)
{
	struct cgperf_sample *sample = *list;

	if (sample && sample->id == id) {
		sample->time += time;
		return;
	}
	sample = cgperf_buffer_alloc(buffer, sizeof(*sample));
	if (sample) {
		*sample = (struct cgperf_sample){ *list, id, time };
		*list = sample;
	}
}

/* Chooses the quantum anew, now that @weight more of the wait, from @start on, is sampled. */
static void update_quantum(const struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			   u64 start, u64 weight)
{
	const u64 period = max_t(u64, SAMPLE_PERIOD, buffer->nr_entries * CPU_PERIOD);
	const u64 old = waits->quantum, now = local_clock();
	s64 elapsed;

	/* The spans of one wait come in no order, and may be older than the buffer. */
	waits->recent_since = min(old ? waits->recent_since : buffer->start, start);
	waits->recent += weight;
	elapsed = now - waits->recent_since;
	/* "Lately" is between a half and a whole second. */
	if (elapsed > NSEC_PER_SEC) {
		waits->recent = mul_u64_u64_div_u64(waits->recent, NSEC_PER_SEC / 2, elapsed);
		elapsed = NSEC_PER_SEC / 2;
		waits->recent_since = now - elapsed;
	}
	/* Too short a time says little about the rate. */
	elapsed = max_t(s64, elapsed, period / 8);
	waits->quantum = clamp_t(u64, mul_u64_u64_div_u64(waits->recent, period, elapsed),
				 MIN_QUANTUM, MAX_QUANTUM);
	/* The next sample stays the same fraction of a quantum away. */
	waits->until_sample = old ? div64_s64(waits->until_sample * waits->quantum, old) :
				    random_below(waits->quantum);
}

/*
 * Samples an unthrottled span, once cgperf_wait_sample_due() has returned true for it. The
 * span was spent in the queue of @cpu, which is -1 if that is not known.
 */
void cgperf_wait_sample(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			u64 start, u64 end, int cpu)
{
	const u64 length = end - start, weight = max(length, waits->quantum);
	u64 points, step, time;

	if (length < waits->quantum)
		waits->until_sample += waits->quantum / 2 + random_below(waits->quantum);
	update_quantum(buffer, waits, start, weight);

	points = clamp_t(u64, length / waits->quantum, 1, MAX_POINTS);
	step = length / points;
	time = start + random_below(step);
	for (unsigned int i = 0; i < points; i++, time += step)
		add_sample(buffer, &waits->blame, cpu < 0 ? 0 : cgperf_turn_at(cpu, time),
			   weight / points);

	if ((s64)(end - buffer->start) > (s64)MAX_BUFFER_AGE)
		cgperf_buffer_ask_for_drain(buffer);
}

static void book_span(const struct cgperf_span *span, void *context)
{
	const u64 length = span->end - span->start;
	const struct booking *to = context;

	if (span->kind == CGPERF_SPAN_THROTTLED) {
		to->waits->throttled += length;
		add_sample(to->buffer, &to->waits->quotas, span->cgroup, length);
	} else if (cgperf_wait_sample_due(to->waits, length)) {
		cgperf_wait_sample(to->buffer, to->waits, span->start, span->end,
				   span->kind == CGPERF_SPAN_QUEUED ? span->cpu : -1);
	}
}

/* Names the wait that @task is in. It cannot be mistaken for a queue's address. */
static u64 wait_key(const struct task_struct *task)
{
	return (u64)(u32)cgperf_sched_info(task, pcount) << 24 | task->pid;
}

/*
 * Visits the spans that the wait of @task, which began at @start, has left on other CPUs,
 * up to @limit in all. Returns their sum. @visit may be NULL.
 */
static u64 visit_migrations(const struct task_struct *task, u64 start, u64 limit,
			    cgperf_span_fn *visit, void *context)
{
	struct cgperf_span_cursor cursor;
	struct cgperf_span span;
	u64 sum = 0;

	cgperf_span_seek(&cursor, wait_key(task), start);
	while (sum < limit && cgperf_span_next(&cursor, &span)) {
		span.start = span.end - min(span.end - span.start, limit - sum);
		sum += span.end - span.start;
		if (visit)
			visit(&span, context);
	}
	return sum;
}

/* At the switch to @task: visits the spans of the wait that ends with it. */
void cgperf_wait_visit(const struct task_struct *task, struct cgperf_wait wait, u64 now,
		       cgperf_span_fn *visit, void *context)
{
	u64 length = min(wait.length, now);

	if (wait.earlier > 0)
		length -= visit_migrations(task, now - length, min_t(u64, wait.earlier, length),
					   visit, context);
	cgperf_throttle_split(task, now - length, now, visit, context);
}

/* Books the spans of a wait that may have been throttled, or have an earlier part. */
void cgperf_wait_split(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
		       const struct task_struct *task, struct cgperf_wait wait, u64 now)
{
	cgperf_wait_visit(task, wait, now, book_span, &(struct booking){ buffer, waits });
}

static void log_span(const struct cgperf_span *span, void *task)
{
	cgperf_span_log(wait_key(task), span, local_clock());
}

/* The task still has its old CPU and groups, and the scheduler has added its wait there. */
static notrace void on_migrate(void *unused, struct task_struct *task, int to_cpu)
{
	const s64 unbooked = cgperf_delay_unbooked(task);
	u64 now, wait;

	if (likely(unbooked <= 0))
		return;
	now = local_clock();
	if (cgperf_delay_is_impossible(task, unbooked, now))
		return;
	wait = unbooked - visit_migrations(task, now - unbooked, unbooked, NULL, NULL);
	cgperf_throttle_split(task, now - wait, now, log_span, task);
}

/* A pid changes hands at a fork, and when a thread other than the leader calls exec. */
static void on_newtask(void *unused, struct task_struct *child, cgperf_clone_flags flags)
{
	cgperf_delay_book(child, 0);
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	if (task->pid != old_pid)
		cgperf_delay_book(task, 0);
}

static void on_rmdir(void *unused, struct cgroup *cgroup, const char *path)
{
	if (cgroup->root == &cgrp_dfl_root)
		cgperf_turns_note_rmdir(cgroup_id(cgroup), cgroup_id(cgroup_parent(cgroup)));
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_migrate_task, on_migrate),
	CGPERF_HOOK(task_newtask, on_newtask),
	CGPERF_HOOK(sched_process_exec, on_exec),
	CGPERF_HOOK(cgroup_rmdir, on_rmdir),
	{}
};

/* Begins a turn if the running task has changed its cgroup. Interrupts are off. */
void cgperf_wait_renew(void)
{
	if (static_branch_unlikely(&cgperf_waits_wanted))
		cgperf_turn_note(current->pid ? cgroup_id(task_dfl_cgroup(current)) : 0,
				 local_clock());
}

static void destroy_tables(void)
{
	tracepoint_synchronize_unregister();
	/* Where probes run under SRCU, that has not covered kprobes and interrupts. */
	synchronize_rcu();
	cgperf_spans_destroy();
	cgperf_turns_destroy();
	cgperf_free(cgperf_booked_delays, DELAYS_BYTES);
}

int cgperf_waits_start(void)
{
	int err;

	cgperf_booked_delays = cgperf_alloc(DELAYS_BYTES);
	if (!cgperf_booked_delays)
		return -ENOMEM;
	err = cgperf_turns_create() ?: cgperf_spans_create() ?: cgperf_hooks_attach(hooks);
	if (err)
		goto destroy;
	err = cgperf_throttles_start();
	if (err)
		goto detach;
	static_branch_enable(&cgperf_waits_wanted);
	return 0;

detach:
	cgperf_hooks_detach(hooks);
destroy:
	destroy_tables();
	return err;
}

void cgperf_waits_stop(void)
{
	static_branch_disable(&cgperf_waits_wanted);
	cgperf_throttles_stop();
	cgperf_hooks_detach(hooks);
	destroy_tables();
}
