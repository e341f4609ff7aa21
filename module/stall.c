// SPDX-License-Identifier: GPL-2.0
/*
 * The way of a stall. The CPU on which it ends notes it in the batch of each watch that
 * wants it. The worker takes the batch, explains each stall while the slices are fresh,
 * keeps the result, and signals the reader. Where the batch or the kept ones are full, the
 * shortest gives way.
 *
 * The load decides how many stalls there are, and how many slices each covers. So the
 * worker has a budget of both. It explains a batch from the longest stall down for as long
 * as that lasts, counts the others as dropped, and rests until it has paid for its work.
 */

#include <linux/irq_work.h>
#include <linux/sched/clock.h>

#include "compat.h"
#include "observer.h"
#include "stall.h"
#include "wait.h"
#include "worker.h"

#define BATCH_SIZE	64
#define REST(nr)	DIV_ROUND_UP((nr) * HZ, CGPERF_STALL_RATE)
/* While the budget is spent, a batch holds only the few that have a chance. */
#define FLOOD_BATCH_SIZE 3
/* Slices that may be read in a second, for each CPU. A second's worth can be saved up. */
#define SLICE_RATE	20000
/* A wait that goes on is reported when it is this long, and each time that it has doubled. */
#define ONGOING_TIME	NSEC_PER_SEC

struct batch {
	unsigned int nr, room;
	struct noted {
		struct cgperf_stall stall;
		struct cgperf_span_list waits;
	} noted[BATCH_SIZE];
};

struct dropped {
	u64 count, time;
};

struct cgperf_stall_watch {
	struct list_head list;
	struct cgperf_stall_filter filter;
	struct dropped __percpu *dropped;
	struct irq_work wake;		/* a CPU may hold its runqueue's lock */
	struct delayed_work work;

	raw_spinlock_t lock;		/* for the next three, and the batch that is filling */
	struct batch *filling;
	u64 least;			/* of a full batch, else 0; also read without the lock */
	unsigned long rest_until;	/* in jiffies; likewise */

	/* The rest is the worker's. */
	struct delayed_work ongoing_work;
	/* For ongoing waits; this and the next are CLOCK_MONOTONIC. */
	u64 last_look;
	u64 paid_until;			/* the budget is spent until then */
	u64 last_length;		/* of the stall that was explained last */
	struct eventfd_ctx *event;
	struct cgperf_explainer *explainer;
	struct list_head kept;		/* of explanations, in the order of their ends */
	unsigned int nr_kept;
	struct batch batches[2];
};

u64 cgperf_stall_threshold __read_mostly = U64_MAX;
static LIST_HEAD(watches);		/* read under RCU */
/* Too large for the stack of a task that is inside the scheduler. */
static DEFINE_PER_CPU(struct cgperf_span_list, spans_of_wait);

/* An ongoing one is not counted, as it will come again when it ends. */
static void drop(const struct cgperf_stall_watch *watch, u64 length, bool is_ongoing)
{
	if (is_ongoing)
		return;
	this_cpu_inc(watch->dropped->count);
	this_cpu_add(watch->dropped->time, length);
}

static void drop_stall(const struct cgperf_stall_watch *watch, const struct cgperf_stall *stall)
{
	drop(watch, stall->elapsed.wall, stall->is_ongoing);
}

static bool covers(const struct cgperf_stall_filter *filter, const struct cgperf_tag *thread,
		   unsigned int cpu)
{
	struct cgroup *cgroup = cgperf_task_cgroup(thread->subject);

	if (cgroup->level < filter->level ||
	    cgperf_ancestor_id(cgroup, filter->level) != filter->cgroup ||
	    !cpumask_test_cpu(cpu, filter->cpus))
		return false;
	if (!filter->watcher)
		return true;
	/* A thread stays watched when it leaves a followed cgroup. */
	if (atomic64_read(&cgperf_following_bits) & filter->watcher)
		return cgperf_cgroup_watchers(cgroup) & filter->watcher;
	return READ_ONCE(thread->watch) & filter->watcher;
}

/* In a flood most stalls end here, so that the CPUs do not meet at the lock. */
static bool admits(const struct cgperf_stall_watch *watch, u64 length, bool is_ongoing)
{
	if (length > READ_ONCE(watch->least))
		return true;
	drop(watch, length, is_ongoing);
	return false;
}

static struct noted *shortest_of(struct batch *batch)
{
	struct noted *shortest = batch->noted;

	for (unsigned int i = 1; i < batch->nr; i++)
		if (batch->noted[i].stall.elapsed.wall < shortest->stall.elapsed.wall)
			shortest = &batch->noted[i];
	return shortest;
}

/* What all watches note of a stall of @thread. It holds no reference yet. */
static struct cgperf_stall stall_of(const struct cgperf_tag *thread, unsigned int cpu,
				    struct cgperf_elapsed elapsed)
{
	const struct task_struct *task = thread->subject;
	struct cgperf_stall stall = {
		.elapsed = elapsed,
		.cgroup = cgroup_id(cgperf_task_cgroup(task)),
		.region = thread->region,
		.cpu = cpu,
		.pid = task->tgid,
		.tid = task->pid,
	};

	memcpy(stall.comm, task->comm, TASK_COMM_LEN - 1);
	return stall;
}

static void fill(struct noted *noted, const struct cgperf_stall *stall,
		 const struct cgperf_span_list *waits)
{
	noted->stall = *stall;
	cgperf_region_get(stall->region);
	/* An inner region's call leaves out the earlier waits of the outer one. */
	noted->waits.nr = 0;
	for (unsigned int i = 0; i < waits->nr; i++)
		if (waits->span[i].end > stall->elapsed.end - stall->elapsed.wall)
			noted->waits.span[noted->waits.nr++] = waits->span[i];
}

static void note(struct cgperf_stall_watch *watch, const struct cgperf_stall *stall,
		 const struct cgperf_span_list *waits)
{
	struct batch *batch;
	bool is_first;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&watch->lock);
	batch = watch->filling;
	is_first = !batch->nr;
	if (batch->nr < batch->room) {
		fill(&batch->noted[batch->nr++], stall, waits);
	} else if (admits(watch, stall->elapsed.wall, stall->is_ongoing)) {
		struct noted *shortest = shortest_of(batch);

		drop_stall(watch, &shortest->stall);
		cgperf_region_put(shortest->stall.region);
		fill(shortest, stall, waits);
	}
	if (batch->nr >= batch->room)
		WRITE_ONCE(watch->least, shortest_of(batch)->stall.elapsed.wall);
	raw_spin_unlock(&watch->lock);
	if (is_first)
		irq_work_queue(&watch->wake);
}

/* The wait of @thread, which is booked up to @now. Its spans are left in spans_of_wait. */
static struct cgperf_stall describe_wait(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now)
{
	struct cgperf_span_list *waits = this_cpu_ptr(&spans_of_wait);
	const u64 length = now - thread->wait.start;

	waits->nr = 0;
	cgperf_wait_spans(cpu, thread, now, waits);
	return stall_of(thread, cpu->nr, (struct cgperf_elapsed){
		.end = now,
		.wall = length,
		.wait = length,
		.throttled = min(thread->wait.throttled, length),
	});
}

/* At the switch to @thread, under the lock of @cpu. */
void cgperf_stalls_note_wait(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now)
{
	const u64 length = now - thread->wait.start;
	struct cgperf_stall_watch *watch;
	bool is_described = false;
	struct cgperf_stall stall;

	list_for_each_entry_rcu(watch, &watches, list) {
		if (watch->filter.of_calls || length <= watch->filter.over ||
		    !covers(&watch->filter, thread, cpu->nr) || !admits(watch, length, false))
			continue;
		if (!is_described)
			stall = describe_wait(cpu, thread, now);
		is_described = true;
		note(watch, &stall, this_cpu_ptr(&spans_of_wait));
	}
}

struct look {
	struct cgperf_stall_watch *watch;
	u64 since_last;		/* how long ago the watch last looked */
};

static void note_if_ongoing(struct cgperf_cpu *cpu, struct cgperf_tag *thread, void *context)
{
	const struct look *look = context;
	struct cgperf_stall_watch *watch = look->watch;
	const u64 now = cpu_clock(cpu->nr), least = max_t(u64, watch->filter.over, ONGOING_TIME);
	const u64 length = max_t(s64, now - thread->wait.start, 0);
	const u64 last_length = length - min(length, look->since_last);
	struct cgperf_stall stall;

	if (length <= least || fls64(length / least) == fls64(last_length / least) ||
	    !covers(&watch->filter, thread, cpu->nr) || !admits(watch, length, true))
		return;
	cgperf_wait_book(cpu, thread, now);
	stall = describe_wait(cpu, thread, now);
	stall.is_ongoing = true;
	note(watch, &stall, this_cpu_ptr(&spans_of_wait));
}

static bool is_called(const struct cgperf_region *region, const char *name)
{
	return !*name || !strcmp(region->path, name) || !strcmp(region->name, name);
}

/* An inner region's call leaves out the earlier sleeps of the outer one. */
static void copy_sleeps(struct cgperf_stall *stall, const struct cgperf_stopwatch *stopwatch)
{
	for (unsigned int i = 0; i < stopwatch->nr_sleeps; i++)
		if (stopwatch->sleeps[i].start >= stall->elapsed.end - stall->elapsed.wall)
			stall->sleeps[stall->nr_sleeps++] = stopwatch->sleeps[i].sleep;
}

/* Before the running @thread leaves its region. */
void cgperf_stalls_note_call(const struct cgperf_tag *thread, const struct cgperf_elapsed *call)
{
	const struct cgperf_region *region = thread->region;
	const unsigned int cpu = smp_processor_id();
	struct cgperf_stall_watch *watch;
	struct cgperf_stall stall;

	list_for_each_entry_rcu(watch, &watches, list) {
		const struct cgperf_stall_filter *filter = &watch->filter;

		if (!filter->of_calls || call->wall <= filter->over || !covers(filter, thread, cpu) ||
		    !(is_called(region, filter->regions[0]) || is_called(region, filter->regions[1])) ||
		    !admits(watch, call->wall, false))
			continue;
		stall = stall_of(thread, cpu, *call);
		copy_sleeps(&stall, thread->stopwatch);
		note(watch, &stall, &thread->stopwatch->waits);
	}
}

static void forget(struct cgperf_stall_watch *watch, struct cgperf_explanation *explanation)
{
	list_del(&explanation->list);
	watch->nr_kept--;
	cgperf_explanation_free(explanation);
}

/* Returns whether a stall of @length can be kept. */
static bool make_room(struct cgperf_stall_watch *watch, u64 length)
{
	struct cgperf_explanation *kept, *shortest = NULL;

	if (watch->nr_kept < CGPERF_MAX_STALLS)
		return true;
	list_for_each_entry(kept, &watch->kept, list) {
		if (kept->stall.elapsed.wall < length) {
			length = kept->stall.elapsed.wall;
			shortest = kept;
		}
	}
	if (shortest) {
		drop_stall(watch, &shortest->stall);
		forget(watch, shortest);
	}
	return shortest;
}

static void keep(struct cgperf_stall_watch *watch, const struct noted *noted)
{
	const u64 length = noted->stall.elapsed.wall;
	struct cgperf_explanation *new = NULL;
	struct list_head *before;

	if (make_room(watch, length))
		new = cgperf_explain(watch->explainer, &noted->stall, &noted->waits);
	if (!new)
		return drop_stall(watch, &noted->stall);
	watch->last_length = length;
	watch->paid_until += new->steps * NSEC_PER_SEC / SLICE_RATE / num_online_cpus();
	list_for_each_prev(before, &watch->kept)
		if (list_entry(before, typeof(*new), list)->stall.elapsed.end <=
		    new->stall.elapsed.end)
			break;
	list_add(&new->list, before);
	watch->nr_kept++;
}

static void empty(struct batch *batch)
{
	while (batch->nr)
		cgperf_region_put(batch->noted[--batch->nr].stall.region);
}

static struct noted *take_longest(struct batch *batch, unsigned long *taken)
{
	struct noted *longest = NULL;
	unsigned int i;

	for_each_clear_bit(i, taken, batch->nr)
		if (!longest || batch->noted[i].stall.elapsed.wall > longest->stall.elapsed.wall)
			longest = &batch->noted[i];
	if (longest)
		__set_bit(longest - batch->noted, taken);
	return longest;
}

/* After a batch of @nr. A read does not wait for the rest to end, so that is capped. */
static void rest(struct cgperf_stall_watch *watch, unsigned int nr, u64 now)
{
	const long left = clamp_t(long, watch->rest_until - jiffies, 0, REST(BATCH_SIZE));
	const u64 debt = max_t(s64, watch->paid_until - now, 0);

	raw_spin_lock_irq(&watch->lock);
	WRITE_ONCE(watch->rest_until,
		   jiffies + max_t(long, left + REST(nr), nsecs_to_jiffies(debt) + !!debt));
	watch->filling->room = debt ? FLOOD_BATCH_SIZE : BATCH_SIZE;
	if (watch->filling->nr >= watch->filling->room)
		WRITE_ONCE(watch->least, shortest_of(watch->filling)->stall.elapsed.wall);
	raw_spin_unlock_irq(&watch->lock);
}

/* Explains the stalls that have been noted, and returns whether there were any. */
bool cgperf_stalls_collect(struct cgperf_stall_watch *watch)
{
	DECLARE_BITMAP(taken, BATCH_SIZE) = {};
	const u64 now = ktime_get_ns();
	const struct noted *noted;
	struct batch *batch;
	bool any;

	raw_spin_lock_irq(&watch->lock);
	batch = watch->filling;
	watch->filling = &watch->batches[batch == watch->batches];
	watch->filling->room = batch->room;
	WRITE_ONCE(watch->least, 0);
	raw_spin_unlock_irq(&watch->lock);

	watch->paid_until = max_t(s64, watch->paid_until, now - NSEC_PER_SEC);
	while ((noted = take_longest(batch, taken))) {
		/* Beyond the budget, a stall is still not dropped in favour of a shorter one. */
		if (watch->paid_until <= now || noted->stall.elapsed.wall > watch->last_length)
			keep(watch, noted);
		else
			drop_stall(watch, &noted->stall);
		cond_resched();
	}
	rest(watch, batch->nr, now);
	any = batch->nr;
	empty(batch);
	return any;
}

static void collect_and_signal(struct cgperf_stall_watch *watch)
{
	if (cgperf_stalls_collect(watch))
		cgperf_eventfd_signal(watch->event);
}

static void take_batch(struct work_struct *work)
{
	struct cgperf_stall_watch *watch = container_of(work, typeof(*watch), work.work);
	const long left = watch->rest_until - jiffies;

	/* The work may have been queued before the last batch set the rest. */
	if (left > 0)
		queue_delayed_work(cgperf_worker, &watch->work, left);
	else
		collect_and_signal(watch);
}

/* Ongoing waits get a batch of their own, or they would crowd out the shorter ones that ended. */
static void look_for_ongoing(struct work_struct *work)
{
	struct cgperf_stall_watch *watch = container_of(work, typeof(*watch), ongoing_work.work);
	const u64 now = ktime_get_ns();
	struct look look = { watch, now - watch->last_look };
	unsigned int cpu;

	watch->last_look = now;
	collect_and_signal(watch);
	for_each_cpu(cpu, watch->filter.cpus)
		cgperf_waits_visit(cpu, note_if_ongoing, &look);
	collect_and_signal(watch);
	queue_delayed_work(cgperf_worker, &watch->ongoing_work, HZ / 2);
}

static void on_wake(struct irq_work *wake)
{
	struct cgperf_stall_watch *watch = container_of(wake, typeof(*watch), wake);
	const long left = READ_ONCE(watch->rest_until) - jiffies;

	queue_delayed_work(cgperf_worker, &watch->work, max(left, 0L));
}

/* A list of struct cgperf_explanation. */
const struct list_head *cgperf_stalls_kept(const struct cgperf_stall_watch *watch)
{
	return &watch->kept;
}

void cgperf_stalls_forget(struct cgperf_stall_watch *watch)
{
	while (watch->nr_kept)
		forget(watch, list_first_entry(&watch->kept, struct cgperf_explanation, list));
}

void cgperf_stalls_dropped(const struct cgperf_stall_watch *watch, u64 *count, u64 *time)
{
	unsigned int cpu;

	*count = 0;
	*time = 0;
	for_each_possible_cpu(cpu) {
		*count += READ_ONCE(per_cpu_ptr(watch->dropped, cpu)->count);
		*time += READ_ONCE(per_cpu_ptr(watch->dropped, cpu)->time);
	}
}

static void update_threshold(void)
{
	const struct cgperf_stall_watch *watch;
	u64 threshold = U64_MAX;

	list_for_each_entry(watch, &watches, list)
		if (!watch->filter.of_calls)
			threshold = min(threshold, watch->filter.over);
	WRITE_ONCE(cgperf_stall_threshold, threshold);
	WRITE_ONCE(cgperf_stays_wanted, !list_empty(&watches));
}

static void destroy(struct cgperf_stall_watch *watch)
{
	cgperf_explainer_destroy(watch->explainer);
	free_percpu(watch->dropped);
	cgperf_free(watch, sizeof(*watch));
}

/* Takes over @event, unless memory has run out and it returns NULL. */
struct cgperf_stall_watch *cgperf_stalls_start(const struct cgperf_stall_filter *filter,
					       struct eventfd_ctx *event,
					       struct pid_namespace *pid_ns)
{
	struct cgperf_stall_watch *watch = cgperf_alloc(sizeof(*watch));

	if (!watch)
		return NULL;
	watch->dropped = alloc_percpu_gfp(struct dropped, GFP_KERNEL | __GFP_NOWARN);
	watch->explainer = cgperf_explainer_create(pid_ns, filter->with_slices ? filter->cpus : NULL);
	if (!watch->dropped || !watch->explainer) {
		destroy(watch);
		return NULL;
	}
	watch->filter = *filter;
	watch->wake = IRQ_WORK_INIT_HARD(on_wake);
	INIT_DELAYED_WORK(&watch->work, take_batch);
	INIT_DELAYED_WORK(&watch->ongoing_work, look_for_ongoing);
	raw_spin_lock_init(&watch->lock);
	watch->filling = watch->batches;
	watch->filling->room = BATCH_SIZE;
	watch->rest_until = jiffies;
	watch->event = event;
	INIT_LIST_HEAD(&watch->kept);
	list_add_rcu(&watch->list, &watches);
	update_threshold();
	if (filter->with_ongoing)
		queue_delayed_work(cgperf_worker, &watch->ongoing_work, 0);
	return watch;
}

const struct cgperf_stall_filter *cgperf_stalls_filter(const struct cgperf_stall_watch *watch)
{
	return &watch->filter;
}

void cgperf_stalls_stop(struct cgperf_stall_watch *watch)
{
	cancel_delayed_work_sync(&watch->ongoing_work);
	list_del_rcu(&watch->list);
	update_threshold();
	synchronize_rcu();
	irq_work_sync(&watch->wake);
	/* on_wake() can run on two CPUs at once, and irq_work_sync() waits only for one of them. */
	synchronize_rcu();
	cancel_delayed_work_sync(&watch->work);
	empty(watch->filling);
	cgperf_stalls_forget(watch);
	eventfd_ctx_put(watch->event);
	destroy(watch);
}
