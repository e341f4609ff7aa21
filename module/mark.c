// SPDX-License-Identifier: GPL-2.0
/*
 * The table of marks. They are keyed by address, which unlike a pid survives
 * exec and names a task to its last instruction; lineage.c drops each before
 * its address can be used again.
 */

#include <linux/cgperf.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "mark.h"
#include "memory.h"
#include "pool.h"

/* Nests inside the runqueue lock, so nothing may be woken under it. */
DEFINE_RAW_SPINLOCK(cgperf_marks_lock);
struct hlist_head *cgperf_marks __read_mostly;
u32 cgperf_marks_mask __read_mostly;
atomic_t cgperf_marks_needed __cacheline_aligned;
atomic_long_t cgperf_marks_lost;

static struct cgperf_pool pool;
static u64 last_id = CGPERF_TASKS_ID;

/* Finds the mark of @subject, or makes it out of @stock or else out of the pool. */
struct cgperf_mark *cgperf_mark_make(const void *subject, struct llist_head *stock)
{
	struct cgperf_mark *mark = cgperf_mark_find(subject);

	lockdep_assert_held(&cgperf_marks_lock);
	if (mark)
		return mark;
	mark = stock ? cgperf_stock_pop(stock) : cgperf_pool_take(&pool);
	if (!mark)
		return NULL;
	mark->subject = subject;
	refcount_set(&mark->refs, 1);
	atomic_inc(&cgperf_marks_needed);
	hlist_add_head_rcu(&mark->hash, cgperf_marks_bucket(subject));
	return mark;
}

/* For callers that have nobody to report a failure to. */
struct cgperf_mark *cgperf_mark_need(const void *subject)
{
	struct cgperf_mark *mark = cgperf_mark_make(subject, NULL);

	if (!mark)
		atomic_long_inc(&cgperf_marks_lost);
	return mark;
}

/* Whether one who can do without a mark may take one. */
bool cgperf_marks_plentiful(void)
{
	return READ_ONCE(pool.count) > pool.level / 2;
}

/* @thread is the subject, or NULL if that is a process. Needs RCU, which keeps the pids. */
void cgperf_mark_watch(struct cgperf_mark *mark, struct task_struct *thread, u64 observers)
{
	lockdep_assert_held(&cgperf_marks_lock);
	if (thread && observers && !mark->id) {
		mark->id = ++last_id;
		mark->tid = get_pid(READ_ONCE(thread->thread_pid));
		mark->pid = get_pid(READ_ONCE(thread->signal->pids[PIDTYPE_TGID]));
	}
	/* Pairs with identify(): who sees the bit sees the id. */
	smp_store_release(&mark->watch, mark->watch | observers);
}

void cgperf_mark_comm(const struct cgperf_mark *mark, char comm[TASK_COMM_LEN])
{
	const struct task_struct *thread;

	raw_spin_lock_irq(&cgperf_marks_lock);
	thread = mark->subject;
	memcpy(comm, thread ? thread->comm : mark->comm, TASK_COMM_LEN);
	raw_spin_unlock_irq(&cgperf_marks_lock);
	comm[TASK_COMM_LEN - 1] = '\0';
}

static void free_mark(struct rcu_head *rcu)
{
	struct cgperf_mark *mark = container_of(rcu, struct cgperf_mark, rcu);

	cgperf_region_put(mark->region);
	put_pid(mark->tid);
	put_pid(mark->pid);
	cgperf_free(mark, sizeof(*mark));
}

/* call_rcu() may wake a thread, so this is not for holders of the lock. Takes NULL. */
void cgperf_mark_put(struct cgperf_mark *mark)
{
	if (mark && refcount_dec_and_test(&mark->refs))
		call_rcu(&mark->rcu, free_mark);
}

/* Takes the mark out of the table, whose reference passes to the caller. */
void cgperf_mark_drop(struct cgperf_mark *mark)
{
	lockdep_assert_held(&cgperf_marks_lock);
	hlist_del_rcu(&mark->hash);
	WRITE_ONCE(mark->subject, NULL);
	atomic_dec(&cgperf_marks_needed);
}

/* Needs RCU and takes the lock. Dropping what says nothing lets switches be fast again. */
void cgperf_mark_drop_if_blank(struct cgperf_mark *mark)
{
	bool blank;

	raw_spin_lock_irq(&cgperf_marks_lock);
	blank = mark->subject && !mark->spoke && !mark->word && !mark->region &&
		!mark->failed_begins && !mark->watch && !mark->watch_on_exec && !mark->timed;
	if (blank)
		cgperf_mark_drop(mark);
	raw_spin_unlock_irq(&cgperf_marks_lock);
	if (blank)
		cgperf_mark_put(mark);
}

/* Forgets the watches of @observers and, with @waits, what was kept to measure those. */
void cgperf_marks_sweep(u64 observers, bool waits)
{
	struct cgperf_mark *mark;

	for (size_t i = 0; i <= cgperf_marks_mask; i++) {
		if (hlist_empty(&cgperf_marks[i]))
			continue;
		rcu_read_lock();
		hlist_for_each_entry_rcu(mark, &cgperf_marks[i], hash) {
			raw_spin_lock_irq(&cgperf_marks_lock);
			WRITE_ONCE(mark->watch, mark->watch & ~observers);
			mark->watch_on_exec &= ~observers;
			if (waits)
				mark->timed = false;
			raw_spin_unlock_irq(&cgperf_marks_lock);
			cgperf_mark_drop_if_blank(mark);
		}
		rcu_read_unlock();
		cond_resched();
	}
}

int __init cgperf_marks_init(void)
{
	/* The kernel allows a thread for every 128 KiB, so no chain grows long. */
	cgperf_marks_mask = BIT(clamp(ilog2(totalram_pages() * PAGE_SIZE / SZ_512K + 1), 10,
				      CGPERF_MARKS_MAX_BITS)) - 1;
	cgperf_marks = cgperf_alloc(sizeof(*cgperf_marks) * (cgperf_marks_mask + 1));
	if (!cgperf_marks)
		return -ENOMEM;

	pool.size = sizeof(struct cgperf_mark);
	pool.level = 512 + 32 * num_present_cpus();
	pool.low = pool.level * 7 / 8;
	if (cgperf_pool_init(&pool)) {
		cgperf_marks_exit();
		return -ENOMEM;
	}
	return 0;
}

/* No probe and no observer is left. */
void cgperf_marks_exit(void)
{
	struct cgperf_mark *mark;
	struct hlist_node *next;

	cgperf_pool_destroy(&pool);
	rcu_barrier();
	for (size_t i = 0; i <= cgperf_marks_mask; i++)
		hlist_for_each_entry_safe(mark, next, &cgperf_marks[i], hash)
			free_mark(&mark->rcu);
	cgperf_free(cgperf_marks, sizeof(*cgperf_marks) * (cgperf_marks_mask + 1));
}
