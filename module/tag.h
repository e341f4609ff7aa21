/* SPDX-License-Identifier: GPL-2.0 */
/* Tags: what the module remembers of a thread, process or cgroup. */
#ifndef _CGPERF_TAG_H
#define _CGPERF_TAG_H

#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/llist.h>
#include <linux/rculist.h>
#include <linux/sched.h>

#include "compat.h"
#include "region.h"
#include "stopwatch.h"

/* A thread's wait for a CPU. That CPU's lock protects it. Times are by the scheduler's clock. */
struct cgperf_wait {
	struct list_head list;
	struct cgperf_cpu *cpu;		/* NULL while the thread runs or sleeps */
	const struct cgroup *cgroup;	/* this and the next are as at the last booking, */
	const struct sched_class *class;	/* and are only ever compared */
	u64 start;
	u64 queued;			/* when it came to this CPU */
	u64 booked;			/* up to when it is in an entry */
	unsigned long slice;		/* the CPU's last slice at that time */
	u64 throttled;			/* of what is booked */
	u64 throttle_end;		/* when its throttle ended; U64_MAX until then, 0 if none */
	u64 last_run;			/* when the thread's last wait ended */
};

/* A thread's sleep. Its runqueue's lock protects it, and while it is listed that CPU's lock too. */
struct cgperf_sleep {
	struct list_head list;
	struct cgperf_cpu *cpu;		/* on whose list it is, or NULL */
	/* From when on it is not booked; 0 while the thread is awake. */
	u64 since;
	u64 waker;			/* the id of another cgroup that is ending it, or 0 */
};

/*
 * Whatever is labelled or watched has a tag, and so has every thread while waits are counted.
 * Tags are found under RCU. Members change under cgperf_tags_lock, except as noted.
 */
struct cgperf_tag {
	struct hlist_node hash;
	/* Its task_struct, signal_struct or cgroup; NULL once that is gone. */
	const void *subject;
	u64 watch;		/* a bit for each observer that counts it */
	u64 watch_on_exec;
	refcount_t refs;
	u8 word;		/* if it is permanent, a prctl writes this without the lock */
	bool permanent;		/* it stays for as long as the subject, even when blank */
	bool of_cgroup;
	u8 sleep_item;		/* a part of @sleep that is here to keep a tag at 256 bytes */

	/* The rest is for threads. Only the thread itself changes region and stopwatch. */
	struct cgperf_region *region;
	struct cgperf_stopwatch *stopwatch;	/* or NULL */
	struct cgperf_wait wait;
	struct cgperf_sleep sleep;
	struct cgperf_tag *process;	/* after a prctl; lasts while any thread can make one */
	u32 failed_begins;	/* innermost regions that could not be entered */
	s16 begin_error;	/* and why */
	u8 inner_word;		/* stands in for word while it is in a region */
	u64 id;			/* these four are set when it is first watched */
	struct pid *tid, *pid;
	union {
		char comm[TASK_COMM_LEN];	/* once the thread is gone */
		struct rcu_head rcu;
	};
};

extern raw_spinlock_t cgperf_tags_lock;
extern struct hlist_head *cgperf_tags;
extern u32 cgperf_tags_mask;
/* These change under the lock. While no task has a tag, a switch looks for none. */
extern unsigned int cgperf_nr_task_tags, cgperf_nr_watched_threads;
extern bool cgperf_all_threads_tagged;
/* Labels, watches and threads that were left out for want of a tag. */
extern atomic_long_t cgperf_tags_lost;

#define CGPERF_TAGS_MAX_BITS 19

/* Under RCU. The lockdep check of for_each_thread() names a lock that is not exported. */
#define cgperf_for_each_thread(task, thread) \
	list_for_each_entry_rcu(thread, &(task)->signal->thread_head, thread_node)

static __always_inline struct hlist_head *cgperf_tags_bucket(const void *subject)
{
	return &cgperf_tags[hash_32((unsigned long)subject, CGPERF_TAGS_MAX_BITS) &
			     cgperf_tags_mask];
}

static __always_inline struct cgperf_tag *cgperf_tag_find(const void *subject)
{
	struct cgperf_tag *tag;

	hlist_for_each_entry_rcu(tag, cgperf_tags_bucket(subject), hash)
		if (likely(READ_ONCE(tag->subject) == subject))
			break;
	return tag;
}

static __always_inline u8 cgperf_tag_word(const void *subject)
{
	const struct cgperf_tag *tag = cgperf_tag_find(subject);

	return tag ? READ_ONCE(tag->word) : CGPERF_WORD_NONE;
}

/* For the thread itself, or under the lock of the CPU that it runs on or waits for. */
static __always_inline unsigned long cgperf_tag_label(const struct cgperf_tag *tag)
{
	if (tag->region)
		return (unsigned long)tag->region | READ_ONCE(tag->inner_word);
	return READ_ONCE(tag->word);
}

struct cgperf_tag *cgperf_tag_make(const void *subject, bool is_cgroup, struct llist_head *stock);
struct cgperf_tag *cgperf_tag_need(const void *subject, bool is_cgroup);
void cgperf_tag_watch(struct cgperf_tag *tag, struct task_struct *thread, u64 observers);
u64 cgperf_cgroup_watchers(struct cgroup *cgroup);
void cgperf_tag_drop(struct cgperf_tag *tag);
void cgperf_tag_drop_if_blank(struct cgperf_tag *tag);
void cgperf_tag_put(struct cgperf_tag *tag);
void cgperf_tag_comm(const struct cgperf_tag *tag, char comm[TASK_COMM_LEN]);
void cgperf_tags_keep_all(bool keep);
void cgperf_tags_unwatch(u64 observers);
int cgperf_tags_init(void);
void cgperf_tags_exit(void);

/* In inherit.c: the probes that make tags follow their subjects. */
int cgperf_inherit_init(void);
void cgperf_inherit_exit(void);

#endif
