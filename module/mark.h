/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_MARK_H
#define _CGPERF_MARK_H

#include <linux/hash.h>
#include <linux/llist.h>
#include <linux/rculist.h>
#include <linux/sched.h>

#include "region.h"

/*
 * What the module remembers of a thread, a process or a cgroup. Marks are found
 * under RCU. Members change under cgperf_marks_lock, except as noted.
 */
struct cgperf_mark {
	struct hlist_node hash;
	/* Its task_struct, signal_struct or cgroup; NULL once that is gone. */
	const void *subject;
	u64 watch;		/* a bit for each observer that counts it */
	u64 watch_on_exec;
	refcount_t refs;
	u8 word;		/* if it has spoken, its own thread writes this locklessly */
	bool spoke;		/* the mark stays for as long as the subject */

	/* The rest is for threads. Only the thread itself changes its region. */
	struct cgperf_region *region;
	struct cgperf_mark *process;	/* after a prctl; lasts while any thread can make one */
	u32 failed_begins;	/* innermost regions that could not be entered */
	s16 begin_error;	/* and why */
	u8 inner_word;		/* stands in for word while it is in a region */
	bool timed;		/* waited is valid */
	u64 waited;		/* its run delay as far as it is booked; the switch probe's */
	u64 id;			/* these four are set when it is first watched */
	struct pid *tid, *pid;
	union {
		char comm[TASK_COMM_LEN];	/* once the thread is gone */
		struct rcu_head rcu;
	};
};

extern raw_spinlock_t cgperf_marks_lock;
extern struct hlist_head *cgperf_marks;
extern u32 cgperf_marks_mask;
/* Marks, plus observers that need them. While it is 0, a switch looks at none. */
extern atomic_t cgperf_marks_needed;
/* Labels and watches that were dropped for want of a mark. */
extern atomic_long_t cgperf_marks_lost;

#define CGPERF_MARKS_MAX_BITS 19

static __always_inline struct hlist_head *cgperf_marks_bucket(const void *subject)
{
	return &cgperf_marks[hash_32((unsigned long)subject, CGPERF_MARKS_MAX_BITS) &
			     cgperf_marks_mask];
}

static __always_inline struct cgperf_mark *cgperf_mark_find(const void *subject)
{
	struct cgperf_mark *mark;

	hlist_for_each_entry_rcu(mark, cgperf_marks_bucket(subject), hash)
		if (likely(READ_ONCE(mark->subject) == subject))
			break;
	return mark;
}

/* For the thread itself, or the CPU that is switching to it. */
static __always_inline unsigned long cgperf_mark_label(const struct cgperf_mark *mark)
{
	if (mark->region)
		return (unsigned long)mark->region | READ_ONCE(mark->inner_word);
	return READ_ONCE(mark->word);
}

struct cgperf_mark *cgperf_mark_make(const void *subject, struct llist_head *stock);
struct cgperf_mark *cgperf_mark_need(const void *subject);
bool cgperf_marks_plentiful(void);
void cgperf_mark_watch(struct cgperf_mark *mark, struct task_struct *thread, u64 observers);
void cgperf_mark_drop(struct cgperf_mark *mark);
void cgperf_mark_drop_if_blank(struct cgperf_mark *mark);
void cgperf_mark_put(struct cgperf_mark *mark);
void cgperf_mark_comm(const struct cgperf_mark *mark, char comm[TASK_COMM_LEN]);
void cgperf_marks_sweep(u64 observers, bool waits);
int cgperf_marks_init(void);
void cgperf_marks_exit(void);

#endif
