// SPDX-License-Identifier: GPL-2.0
/*
 * The table of tags. They are keyed by address, which unlike a pid survives
 * exec and names a task to its last instruction; inherit.c drops each before
 * its address can be used again.
 */

#include <linux/cgperf.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "memory.h"
#include "tag.h"

/* How far up to look for a watch. Depth has no limit, and interrupts are off. */
#define MAX_LEVELS 16

/* Probes take it with interrupts off; the switch probe never does. */
DEFINE_RAW_SPINLOCK(cgperf_tags_lock);
struct hlist_head *cgperf_tags __read_mostly;
u32 cgperf_tags_mask __read_mostly;
unsigned int __cacheline_aligned cgperf_nr_task_tags;
unsigned int cgperf_nr_watched_threads;
bool cgperf_all_threads_tagged;
atomic_long_t cgperf_tags_lost;

static struct cgperf_pool pool;
static u64 last_id = CGPERF_TASKS_ID;

/* Finds the tag of @subject, or makes it out of @stock or else out of the pool. */
struct cgperf_tag *cgperf_tag_make(const void *subject, bool is_cgroup, struct llist_head *stock)
{
	struct cgperf_tag *tag = cgperf_tag_find(subject);

	lockdep_assert_held(&cgperf_tags_lock);
	if (tag)
		return tag;
	tag = stock ? cgperf_stock_pop(stock) : cgperf_pool_take(&pool);
	if (!tag)
		return NULL;
	tag->subject = subject;
	refcount_set(&tag->refs, 1);
	tag->of_cgroup = is_cgroup;
	if (!is_cgroup)
		WRITE_ONCE(cgperf_nr_task_tags, cgperf_nr_task_tags + 1);
	hlist_add_head_rcu(&tag->hash, cgperf_tags_bucket(subject));
	return tag;
}

/* For callers that have nobody to report a failure to. */
struct cgperf_tag *cgperf_tag_need(const void *subject, bool is_cgroup)
{
	struct cgperf_tag *tag = cgperf_tag_make(subject, is_cgroup, NULL);

	if (!tag)
		atomic_long_inc(&cgperf_tags_lost);
	return tag;
}

/* @thread is the subject, or NULL if that is no thread. Needs RCU, which keeps the pids. */
void cgperf_tag_watch(struct cgperf_tag *tag, struct task_struct *thread, u64 observers)
{
	lockdep_assert_held(&cgperf_tags_lock);
	if (thread && observers && !tag->id) {
		tag->id = ++last_id;
		WRITE_ONCE(cgperf_nr_watched_threads, cgperf_nr_watched_threads + 1);
		tag->tid = get_pid(READ_ONCE(thread->thread_pid));
		tag->pid = get_pid(READ_ONCE(thread->signal->pids[PIDTYPE_TGID]));
	}
	/* Pairs with cgperf_key_of(): who sees the bit sees the id. */
	smp_store_release(&tag->watch, tag->watch | observers);
}

/* The observers who watch @cgroup or an ancestor. Where it is too deep to tell, all do. */
u64 cgperf_cgroup_watchers(struct cgroup *cgroup)
{
	u64 observers = 0;

	for (int i = 0; cgroup; i++, cgroup = cgroup_parent(cgroup)) {
		const struct cgperf_tag *tag = cgperf_tag_find(cgroup);

		if (i == MAX_LEVELS)
			return U64_MAX;
		if (tag)
			observers |= READ_ONCE(tag->watch);
	}
	return observers;
}

void cgperf_tag_comm(const struct cgperf_tag *tag, char comm[TASK_COMM_LEN])
{
	const struct task_struct *thread;

	raw_spin_lock_irq(&cgperf_tags_lock);
	thread = tag->subject;
	memcpy(comm, thread ? thread->comm : tag->comm, TASK_COMM_LEN);
	raw_spin_unlock_irq(&cgperf_tags_lock);
	comm[TASK_COMM_LEN - 1] = '\0';
}

static void free_tag(struct rcu_head *rcu)
{
	struct cgperf_tag *tag = container_of(rcu, struct cgperf_tag, rcu);

	cgperf_region_put(tag->region);
	cgperf_stopwatch_destroy(tag->stopwatch);
	put_pid(tag->tid);
	put_pid(tag->pid);
	cgperf_free(tag, sizeof(*tag));
}

/* call_rcu() may wake a thread, so this is not for holders of the lock. Takes NULL. */
void cgperf_tag_put(struct cgperf_tag *tag)
{
	if (tag && refcount_dec_and_test(&tag->refs))
		call_rcu(&tag->rcu, free_tag);
}

/* Takes the tag out of the table, whose reference passes to the caller. */
void cgperf_tag_drop(struct cgperf_tag *tag)
{
	lockdep_assert_held(&cgperf_tags_lock);
	hlist_del_rcu(&tag->hash);
	WRITE_ONCE(tag->subject, NULL);
	if (!tag->of_cgroup)
		WRITE_ONCE(cgperf_nr_task_tags, cgperf_nr_task_tags - 1);
	if (tag->id)
		WRITE_ONCE(cgperf_nr_watched_threads, cgperf_nr_watched_threads - 1);
}

/* Needs RCU and takes the lock. With the last tag gone, switches are cheaper again. */
void cgperf_tag_drop_if_blank(struct cgperf_tag *tag)
{
	bool blank;

	raw_spin_lock_irq(&cgperf_tags_lock);
	blank = tag->subject && !tag->permanent && !tag->word && !tag->region &&
		!tag->failed_begins && !tag->watch && !tag->watch_on_exec &&
		(tag->of_cgroup || !cgperf_all_threads_tagged);
	if (blank)
		cgperf_tag_drop(tag);
	raw_spin_unlock_irq(&cgperf_tags_lock);
	if (blank)
		cgperf_tag_put(tag);
}

/* With @keep, each new thread gets a tag, and no thread loses its own while it lives. */
void cgperf_tags_keep_all(bool keep)
{
	raw_spin_lock_irq(&cgperf_tags_lock);
	WRITE_ONCE(cgperf_all_threads_tagged, keep);
	raw_spin_unlock_irq(&cgperf_tags_lock);
}

/* Forgets the watches of @observers, and drops all tags that are blank then. */
void cgperf_tags_unwatch(u64 observers)
{
	struct cgperf_tag *tag;

	for (size_t i = 0; i <= cgperf_tags_mask; i++) {
		if (hlist_empty(&cgperf_tags[i]))
			continue;
		rcu_read_lock();
		hlist_for_each_entry_rcu(tag, &cgperf_tags[i], hash) {
			raw_spin_lock_irq(&cgperf_tags_lock);
			WRITE_ONCE(tag->watch, tag->watch & ~observers);
			tag->watch_on_exec &= ~observers;
			raw_spin_unlock_irq(&cgperf_tags_lock);
			cgperf_tag_drop_if_blank(tag);
		}
		rcu_read_unlock();
		cond_resched();
	}
}

static unsigned int pool_target(const struct cgperf_pool *unused)
{
	return 512 + 32 * num_present_cpus();
}

int __init cgperf_tags_init(void)
{
	/* The kernel allows a thread for every 128 KiB, so no chain grows long. */
	cgperf_tags_mask = BIT(clamp(ilog2(totalram_pages() * PAGE_SIZE / SZ_512K + 1), 10,
				      CGPERF_TAGS_MAX_BITS)) - 1;
	cgperf_tags = cgperf_alloc(sizeof(*cgperf_tags) * (cgperf_tags_mask + 1));
	if (!cgperf_tags)
		return -ENOMEM;

	pool = (struct cgperf_pool){ sizeof(struct cgperf_tag), NUMA_NO_NODE, pool_target };
	cgperf_pool_add(&pool);
	if (cgperf_pool_fill(&pool)) {
		cgperf_tags_exit();
		return -ENOMEM;
	}
	return 0;
}

/* No probe and no observer is left. */
void cgperf_tags_exit(void)
{
	struct cgperf_tag *tag;
	struct hlist_node *next;

	rcu_barrier();
	for (size_t i = 0; i <= cgperf_tags_mask; i++)
		hlist_for_each_entry_safe(tag, next, &cgperf_tags[i], hash)
			free_tag(&tag->rcu);
	cgperf_free(cgperf_tags, sizeof(*cgperf_tags) * (cgperf_tags_mask + 1));
}
