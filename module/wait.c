// SPDX-License-Identifier: GPL-2.0
/*
 * Waits for a CPU. A wait begins when a thread is woken, or leaves its CPU while it is
 * still runnable, and ends at the next switch to it: just what a trace of the scheduler
 * shows. The scheduler's own run delay is not used. It leaves out the wake-up of an idle
 * CPU and a preemption on the way to sleep, and takes some sleeps for waits.
 *
 * Every thread has a tag while waits are counted, and a waiting thread is on the list of
 * the CPU in whose queue it stands. Its wait is booked in parts, each on that CPU:
 *
 *	   woken     read          migrated              runs
 *	CPU 0 |--------|--------------|
 *	CPU 1                         |--------------------|
 *
 * So a read finds every wait booked as far as it has come, and none twice. Most waits are
 * one part. A part is divided into spans. One that was throttled is booked exactly, on the
 * cgroup whose limit it was (throttle.c), and the others are sampled (sample.c).
 */

#include <linux/cpu.h>
#include <linux/sched/clock.h>
#include <trace/events/sched.h>

#include "assign.h"
#include "hook.h"
#include "memory.h"
#include "sleep.h"
#include "wait.h"
#include "worker.h"

#define RING_BYTES (CGPERF_SLICES * sizeof(struct cgperf_slice_record))
/* For a stall, which keeps only the last few of its spans. */
#define EXPLAIN_STEPS 24

DEFINE_STATIC_KEY_FALSE(cgperf_waits_wanted);
bool cgperf_waits_may_begin __read_mostly, cgperf_stays_wanted __read_mostly;

/* Books the wait of @thread up to @end in @buffer, which may be NULL. */
static void book_part(struct cgperf_cpu *cpu, struct cgperf_buffer *buffer,
		      struct cgperf_tag *thread, u64 end)
{
	const struct task_struct *task = thread->subject;
	const struct sched_class *class = READ_ONCE(task->sched_class);
	const struct cgroup *cgroup = cgperf_task_cgroup(task);
	struct cgperf_wait *wait = &thread->wait;
	struct cgperf_spans *spans = cpu->spans;
	const u64 start = wait->booked;
	struct cgperf_entry *entry;

	if (end <= start)
		return;
	if (cgroup == wait->cgroup && class == wait->class) {
		cgperf_throttle_split(task, wait, start, end, CGPERF_SPLIT_STEPS);
	} else {
		/* Which quotas applied before it changed its cgroup or class cannot be told. */
		cgperf_spans_reset(spans, cpu->nr);
		cgperf_spans_add(spans, start, end, CGPERF_SPAN_UNKNOWN, 0);
		wait->cgroup = cgroup;
		wait->class = class;
		wait->queued = end;
	}
	wait->throttled += spans->throttled;
	wait->booked = end;
	wait->slice = cpu->last_slice;
	if (!buffer || !buffer->layout.want_waits)
		return;

	entry = cgperf_buffer_entry(buffer, cgperf_key_of(buffer, task, thread));
	entry->waits->time += end - start;
	entry->waits->throttled += spans->throttled;
	entry->waits->longest = max_t(s64, entry->waits->longest, end - wait->start);
	buffer->misplaced += spans->incomplete;
	cgperf_sample_spans(cpu, buffer, entry->waits, spans);
}

/* Books the wait of @thread as far as it has come. */
void cgperf_wait_book(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now)
{
	lockdep_assert_held(&cpu->lock);
	book_part(cpu, cpu->closed, thread, cpu->closed_at);
	book_part(cpu, cpu->buffer, thread, now);
}

/* Offers @list the spans of the whole wait of @thread, as far as they are remembered. */
void cgperf_wait_spans(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now,
		       struct cgperf_span_list *list)
{
	struct cgperf_wait *wait = &thread->wait;
	struct cgperf_spans *spans = cpu->spans;
	unsigned int steps = CGPERF_MAX_STRETCHES;
	struct cgperf_span_cursor cursor;
	struct cgperf_span span;

	lockdep_assert_held(&cpu->lock);
	cgperf_spans_reset(spans, cpu->nr);
	if (wait->queued < now)
		cgperf_throttle_split(thread->subject, wait, wait->queued, now, EXPLAIN_STEPS);
	for (unsigned int i = 0; i < spans->nr && steps; i++, steps--)
		cgperf_span_keep(list, &spans->span[i], now);
	if (wait->queued == wait->start)
		return;
	cgperf_span_seek(&cursor, cgperf_key_of_wait(wait), wait->start);
	while (cgperf_span_next(&cursor, &span, &steps))
		cgperf_span_keep(list, &span, now);
}

static void on_wakeup(void *unused, struct task_struct *task)
{
	struct cgperf_tag *thread;
	struct cgperf_cpu *cpu;
	u64 now;

	/* It has not gone to sleep yet. In all other cases the caller holds its runqueue's lock. */
	if (READ_ONCE(task->on_cpu))
		return;
	cpu = per_cpu_ptr(&cgperf_cpus, task_cpu(task));
	now = cpu->nr == smp_processor_id() ? local_clock() : cpu_clock(cpu->nr);
	thread = cgperf_tag_find(task);
	if (static_branch_unlikely(&cgperf_sleeps_wanted) && thread)
		cgperf_sleep_end(thread, now);
	cgperf_cpu_lock(cpu);
	cgperf_wait_begin(cpu, task, thread, now);
	cgperf_cpu_unlock(cpu);
}

/* Only the explanation of a stall or a call needs to know where a thread waited before. */
static void log_stay(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now)
{
	const struct cgperf_spans *spans = cpu->spans;

	if (!READ_ONCE(cgperf_stays_wanted) || thread->wait.queued >= now)
		return;
	cgperf_throttle_split(thread->subject, &thread->wait, thread->wait.queued, now,
			      EXPLAIN_STEPS);
	for (unsigned int i = min(spans->nr, CGPERF_MAX_STRETCHES / 2U); i--;)
		cgperf_span_log(cgperf_key_of_wait(&thread->wait), &spans->span[i], now);
}

/* The task still has its old CPU and its groups there. */
static void on_migrate(void *unused, struct task_struct *task, int to_cpu)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, task_cpu(task));
	struct cgperf_tag *thread;
	bool waits;

	if (!READ_ONCE(task->on_rq))
		return;
	cgperf_cpu_lock(cpu);
	thread = cgperf_tag_find(task);
	waits = thread && READ_ONCE(thread->wait.cpu) == cpu;
	if (waits) {
		const u64 now = cpu_clock(cpu->nr);

		cgperf_wait_book(cpu, thread, now);
		log_stay(cpu, thread, now);
		cgperf_wait_dequeue(&thread->wait);
	}
	cgperf_cpu_unlock(cpu);
	if (!waits || !READ_ONCE(cgperf_waits_may_begin))
		return;

	cpu = per_cpu_ptr(&cgperf_cpus, to_cpu);
	cgperf_cpu_lock(cpu);
	cgperf_wait_enqueue(cpu, &thread->wait, thread->wait.booked);
	cgperf_cpu_unlock(cpu);
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_migrate_task, on_migrate),
	CGPERF_HOOK(sched_wakeup, on_wakeup),
	CGPERF_HOOK(sched_wakeup_new, on_wakeup),
	{}
};

/* Drops a wait whose end was missed: tracepoints are silent on a CPU that goes offline. */
void cgperf_wait_forget(struct cgperf_tag *thread)
{
	struct cgperf_cpu *cpu = READ_ONCE(thread->wait.cpu);
	unsigned long flags;

	if (!cpu)
		return;
	raw_spin_lock_irqsave(&cpu->lock, flags);
	if (thread->wait.cpu == cpu)
		cgperf_wait_dequeue(&thread->wait);
	raw_spin_unlock_irqrestore(&cpu->lock, flags);
}

/* Calls @visit for each thread that waits for CPU @nr. The CPU gets its lock back between two. */
void cgperf_waits_visit(unsigned int nr, cgperf_wait_fn *visit, void *context)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);
	struct cgperf_tag *thread;
	LIST_HEAD(unvisited);

	raw_spin_lock_irq(&cpu->lock);
	list_splice_init(&cpu->waiting, &unvisited);
	while ((thread = list_first_entry_or_null(&unvisited, typeof(*thread), wait.list))) {
		list_move_tail(&thread->wait.list, &cpu->waiting);
		visit(cpu, thread, context);
		raw_spin_unlock_irq(&cpu->lock);
		cond_resched();
		raw_spin_lock_irq(&cpu->lock);
	}
	raw_spin_unlock_irq(&cpu->lock);
}

static void book_closed(struct cgperf_cpu *cpu, struct cgperf_tag *thread, void *unused)
{
	book_part(cpu, cpu->closed, thread, cpu->closed_at);
}

/* Gives the last buffer of CPU @nr the waits that it is owed. Then it is the worker's alone. */
void cgperf_waits_settle(unsigned int nr)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);

	cgperf_waits_visit(nr, book_closed, NULL);
	raw_spin_lock_irq(&cpu->lock);
	cpu->closed = NULL;
	cpu->closed_at = 0;
	raw_spin_unlock_irq(&cpu->lock);
}

/*
 * Begins the wait of a thread that was waiting before it had a tag. The runqueue's lock is
 * not to be had, but ours holds the thread up too: it cannot run or migrate without it.
 */
static void adopt(struct task_struct *task, struct cgperf_tag *thread)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, task_cpu(task));

	/* Deadline tasks leave a CPU that is going offline without being marked as migrating. */
	if (!task_is_running(task) || !cpu_active(cpu->nr))
		return;
	/* Its wake-up was missed. The switch drops such a sleep only if the thread has no wait. */
	if (READ_ONCE(thread->sleep.cpu))
		return;
	raw_spin_lock_irq(&cpu->lock);
	/* Once a migration shows as over, task_cpu() is the new CPU. */
	if (cgperf_task_is_queued(task) && task_cpu(task) == cpu->nr && task_is_running(task) &&
	    !READ_ONCE(task->on_cpu) && task != READ_ONCE(cpu->task))
		cgperf_wait_begin(cpu, task, thread, cpu_clock(cpu->nr));
	raw_spin_unlock_irq(&cpu->lock);
}

/* No CPU may go offline meanwhile, as its migrations could pass unseen. */
static int adopt_all(void *unused)
{
	int err;

	cpus_read_lock();
	err = cgperf_assign_all_threads(adopt);
	cpus_read_unlock();
	return err;
}

/* Gives tags to threads that were born without. A failure counts as another loss, for a retry. */
void cgperf_waits_adopt_lost(void)
{
	static long handled;
	const long lost = atomic_long_read(&cgperf_tags_lost);

	if (lost == handled || !READ_ONCE(cgperf_waits_may_begin))
		return;
	if (adopt_all(NULL))
		atomic_long_inc(&cgperf_tags_lost);
	handled = lost;
}

static void first_slice(void *unused)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(&cgperf_cpus);

	cgperf_cpu_lock(cpu);
	WRITE_ONCE(cpu->task, current);
	cgperf_slice_switch(cpu, current, current, local_clock());
	cgperf_cpu_unlock(cpu);
}

static void free_tables(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);

		cgperf_free(cpu->slices, RING_BYTES);
		cgperf_free(cpu->spans, sizeof(*cpu->spans));
		cpu->slices = NULL;
		cpu->spans = NULL;
		cpu->last_slice = 0;
	}
	cgperf_span_log_destroy();
}

static int make_tables(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);

		cpu->slices = cgperf_alloc_node(RING_BYTES, cpu_to_node(nr));
		cpu->spans = cgperf_alloc_node(sizeof(*cpu->spans), cpu_to_node(nr));
		if (!cpu->slices || !cpu->spans)
			return -ENOMEM;
	}
	return cgperf_span_log_create();
}

/* The probe on switches is attached already. */
int cgperf_waits_start(void)
{
	int err = make_tables() ?: cgperf_hooks_attach(hooks);

	if (err) {
		free_tables();
		return err;
	}
	cgperf_tags_keep_all(true);
	static_branch_enable(&cgperf_waits_wanted);
	on_each_cpu(first_slice, NULL, true);
	err = cgperf_throttles_start();
	synchronize_rcu();
	WRITE_ONCE(cgperf_waits_may_begin, true);
	err = err ?: cgperf_call(cgperf_worker, adopt_all, NULL);
	if (err)
		cgperf_waits_stop();
	return err;
}

static void drop(struct cgperf_cpu *cpu, struct cgperf_tag *thread, void *unused)
{
	cgperf_wait_dequeue(&thread->wait);
}

static int drop_all(void *unused)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		cgperf_waits_visit(nr, drop, NULL);
	return 0;
}

void cgperf_waits_stop(void)
{
	WRITE_ONCE(cgperf_waits_may_begin, false);
	synchronize_rcu();
	cgperf_call(cgperf_worker, drop_all, NULL);
	cgperf_throttles_stop();
	cgperf_hooks_detach(hooks);
	static_branch_disable(&cgperf_waits_wanted);
	cgperf_tags_keep_all(false);
	cgperf_hooks_synchronize();
	free_tables();
	cgperf_tags_unwatch(0);
}
