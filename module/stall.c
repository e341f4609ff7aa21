// SPDX-License-Identifier: GPL-2.0
/*
 * The way of a stall. The CPU on which it ends notes it in the batch of each watch that
 * wants it. The worker takes the batch, explains each stall while the slices are fresh,
 * keeps the result, and signals the reader. It then rests in proportion to the batch,
 * which bounds its work. Where the batch or the kept ones are full, the shortest gives way.
 */

#include <linux/irq_work.h>

#include "compat.h"
#include "observer.h"
#include "slice.h"
#include "stall.h"
#include "worker.h"

#define BATCH_SIZE	64
#define REST(nr)	DIV_ROUND_UP((nr) * HZ, CGPERF_STALL_RATE)

struct batch {
	unsigned int nr;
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

static void drop(const struct cgperf_stall_watch *watch, u64 length)
{
	this_cpu_inc(watch->dropped->count);
	this_cpu_add(watch->dropped->time, length);
}

static bool covers(const struct cgperf_stall_filter *filter, struct task_struct *task)
{
	struct cgroup *cgroup = task_dfl_cgroup(task);
	const struct cgperf_tag *tag;

	if (cgroup->level < filter->level ||
	    cgperf_ancestor_id(cgroup, filter->level) != filter->cgroup ||
	    !cpumask_test_cpu(smp_processor_id(), filter->cpus))
		return false;
	if (!filter->watcher)
		return true;
	/* A thread stays watched when it leaves a followed cgroup. */
	if (atomic64_read(&cgperf_following_bits) & filter->watcher)
		return cgperf_cgroup_watchers(cgroup) & filter->watcher;
	tag = cgperf_tag_find(task);
	return tag && READ_ONCE(tag->watch) & filter->watcher;
}

/* In a flood most stalls end here, so that the CPUs do not meet at the lock. */
static bool admits(const struct cgperf_stall_watch *watch, u64 length)
{
	if (length > READ_ONCE(watch->least))
		return true;
	drop(watch, length);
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

static void fill(struct noted *noted, struct task_struct *task,
		 const struct cgperf_elapsed *elapsed, const struct cgperf_span_list *waits)
{
	const struct cgperf_tag *tag = cgperf_tag_find(task);

	noted->stall = (struct cgperf_stall){
		.elapsed = *elapsed,
		.cgroup = cgroup_id(task_dfl_cgroup(task)),
		.region = tag ? cgperf_region_get(tag->region) : NULL,
		.cpu = smp_processor_id(),
		.pid = task->tgid,
		.tid = task->pid,
	};
	memcpy(noted->stall.comm, task->comm, TASK_COMM_LEN - 1);
	/* An inner region's call leaves out the earlier waits of the outer one. */
	noted->waits.nr = 0;
	for (unsigned int i = 0; i < waits->nr; i++)
		if (waits->span[i].end > elapsed->end - elapsed->wall)
			noted->waits.span[noted->waits.nr++] = waits->span[i];
}

static void note(struct cgperf_stall_watch *watch, struct task_struct *task,
		 const struct cgperf_elapsed *elapsed, const struct cgperf_span_list *waits)
{
	struct batch *batch;
	bool is_first;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&watch->lock);
	batch = watch->filling;
	is_first = !batch->nr;
	if (batch->nr < BATCH_SIZE) {
		fill(&batch->noted[batch->nr++], task, elapsed, waits);
	} else if (admits(watch, elapsed->wall)) {
		struct noted *shortest = shortest_of(batch);

		drop(watch, shortest->stall.elapsed.wall);
		cgperf_region_put(shortest->stall.region);
		fill(shortest, task, elapsed, waits);
	}
	if (batch->nr == BATCH_SIZE)
		WRITE_ONCE(watch->least, shortest_of(batch)->stall.elapsed.wall);
	raw_spin_unlock(&watch->lock);
	if (is_first)
		irq_work_queue(&watch->wake);
}

/* At the switch to @task. */
void cgperf_stalls_note_wait(struct task_struct *task, struct cgperf_wait wait, u64 now)
{
	struct cgperf_elapsed elapsed = { .end = now, .wall = wait.length, .wait = wait.length };
	struct cgperf_span_list *waits = this_cpu_ptr(&spans_of_wait);
	struct cgperf_stall_watch *watch;
	bool is_split = false;

	list_for_each_entry_rcu(watch, &watches, list) {
		if (watch->filter.of_calls || wait.length <= watch->filter.over ||
		    !covers(&watch->filter, task) || !admits(watch, wait.length))
			continue;
		if (!is_split) {
			waits->nr = 0;
			waits->throttled = 0;
			cgperf_wait_visit(task, wait, now, cgperf_span_keep, waits);
			elapsed.throttled = waits->throttled;
			is_split = true;
		}
		note(watch, task, &elapsed, waits);
	}
}

static bool is_called(const struct cgperf_region *region, const char *name)
{
	return !*name || !strcmp(region->path, name) || !strcmp(region->name, name);
}

/* Before the running task leaves @region. */
void cgperf_stalls_note_call(const struct cgperf_elapsed *call,
			     const struct cgperf_span_list *waits, const struct cgperf_region *region)
{
	struct cgperf_stall_watch *watch;

	list_for_each_entry_rcu(watch, &watches, list) {
		const struct cgperf_stall_filter *filter = &watch->filter;

		if (filter->of_calls && call->wall > filter->over && covers(filter, current) &&
		    (is_called(region, filter->regions[0]) || is_called(region, filter->regions[1])) &&
		    admits(watch, call->wall))
			note(watch, current, call, waits);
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
		drop(watch, length);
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
		return drop(watch, length);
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

/* Adds to the rest for a batch of @nr. A read does not wait for the rest to end, so cap it. */
static void rest_longer(struct cgperf_stall_watch *watch, unsigned int nr)
{
	const long left = clamp_t(long, watch->rest_until - jiffies, 0, REST(BATCH_SIZE));

	WRITE_ONCE(watch->rest_until, jiffies + left + REST(nr));
}

/* Explains the stalls that have been noted, and returns whether there were any. */
bool cgperf_stalls_collect(struct cgperf_stall_watch *watch)
{
	struct batch *batch;
	bool any;

	raw_spin_lock_irq(&watch->lock);
	batch = watch->filling;
	watch->filling = &watch->batches[batch == watch->batches];
	WRITE_ONCE(watch->least, 0);
	rest_longer(watch, batch->nr);
	raw_spin_unlock_irq(&watch->lock);

	for (unsigned int i = 0; i < batch->nr; i++) {
		keep(watch, &batch->noted[i]);
		cond_resched();
	}
	any = batch->nr;
	empty(batch);
	return any;
}

static void take_batch(struct work_struct *work)
{
	struct cgperf_stall_watch *watch = container_of(work, typeof(*watch), work.work);

	if (cgperf_stalls_collect(watch))
		cgperf_eventfd_signal(watch->event);
}

static void on_wake(struct irq_work *wake)
{
	struct cgperf_stall_watch *watch = container_of(wake, typeof(*watch), wake);
	const long rest = READ_ONCE(watch->rest_until) - jiffies;

	queue_delayed_work(cgperf_worker, &watch->work, max(rest, 0L));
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
	if (!watch->dropped || !watch->explainer ||
	    (list_empty(&watches) && cgperf_slices_start())) {
		destroy(watch);
		return NULL;
	}
	watch->filter = *filter;
	watch->wake = IRQ_WORK_INIT_HARD(on_wake);
	INIT_DELAYED_WORK(&watch->work, take_batch);
	raw_spin_lock_init(&watch->lock);
	watch->filling = watch->batches;
	watch->rest_until = jiffies;
	watch->event = event;
	INIT_LIST_HEAD(&watch->kept);
	list_add_rcu(&watch->list, &watches);
	update_threshold();
	return watch;
}

const struct cgperf_stall_filter *cgperf_stalls_filter(const struct cgperf_stall_watch *watch)
{
	return &watch->filter;
}

void cgperf_stalls_stop(struct cgperf_stall_watch *watch)
{
	list_del_rcu(&watch->list);
	update_threshold();
	synchronize_rcu();
	irq_work_sync(&watch->wake);
	/* Two CPUs can run the work at once, and that waited only for the first to finish. */
	synchronize_rcu();
	cancel_delayed_work_sync(&watch->work);
	if (list_empty(&watches))
		cgperf_slices_stop();
	empty(watch->filling);
	cgperf_stalls_forget(watch);
	eventfd_ctx_put(watch->event);
	destroy(watch);
}
