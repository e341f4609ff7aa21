// SPDX-License-Identifier: GPL-2.0
/*
 * Tags follow their subjects through fork, exec and death, and through mkdir
 * and release; and a thread gets one if it is born while waits are counted, or is
 * born in a followed cgroup or moved there. These probes stay on from load to unload,
 * so that a label holds for an observer who comes later. They also tell when the
 * number of cgroups or watched threads has changed.
 */

#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "drain.h"
#include "hook.h"
#include "observer.h"
#include "sleep.h"
#include "switch.h"
#include "wait.h"

/* Stands in for a subject that has no tag. */
static const struct cgperf_tag blank;

static const struct cgperf_tag *find_or_blank(const void *subject)
{
	return cgperf_tag_find(subject) ?: &blank;
}

static bool current_has_tags(void)
{
	return READ_ONCE(cgperf_nr_task_tags) &&
	       (cgperf_tag_find(current) || cgperf_tag_find(current->signal));
}

static void inherit_word(const void *parent, const void *child, bool are_cgroups)
{
	const u8 word = cgperf_tag_word(parent);
	struct cgperf_tag *tag = word ? cgperf_tag_need(child, are_cgroups) : NULL;

	if (tag)
		WRITE_ONCE(tag->word, word);
}

/* The observers of tasks who follow @cgroup. They may be more, as the drain checks again. */
static u64 followers_of(struct cgroup *cgroup)
{
	const u64 following = atomic64_read(&cgperf_following_bits);

	return following ? following & cgperf_cgroup_watchers(cgroup) : 0;
}

static void inherit(struct task_struct *child, u64 watch)
{
	const struct cgperf_tag *parent = find_or_blank(current);
	struct cgperf_tag *tag;

	watch |= parent->watch & READ_ONCE(cgperf_inheriting_bits);
	if (same_thread_group(current, child))
		watch |= find_or_blank(current->signal)->watch & READ_ONCE(cgperf_observer_bits);
	else
		inherit_word(current->signal, child->signal, false);
	if (!watch && !parent->word && !parent->region && !parent->failed_begins &&
	    !cgperf_all_threads_tagged)
		return;

	tag = cgperf_tag_need(child, false);
	if (!tag)
		return;
	tag->word = parent->word;
	tag->inner_word = parent->inner_word;
	tag->region = cgperf_region_get(parent->region);
	tag->failed_begins = parent->failed_begins;
	tag->begin_error = parent->begin_error;
	cgperf_tag_watch(tag, child, watch);
}

/* Unlike sched_process_fork, this also fires for io_uring's threads. */
static void on_newtask(void *unused, struct task_struct *child, cgperf_clone_flags flags)
{
	unsigned long irq_flags;
	u64 followers;

	/* Pairs with those in assign.c: a pass finds the child listed, or we see its change. */
	smp_mb();
	rcu_read_lock();
	followers = followers_of(task_dfl_cgroup(child));
	if (followers || READ_ONCE(cgperf_all_threads_tagged) || current_has_tags()) {
		raw_spin_lock_irqsave(&cgperf_tags_lock, irq_flags);
		inherit(child, followers);
		raw_spin_unlock_irqrestore(&cgperf_tags_lock, irq_flags);
		cgperf_buffers_note_growth();
	}
	rcu_read_unlock();
}

static void follow(struct task_struct *thread, u64 followers)
{
	struct cgperf_tag *tag;
	unsigned long flags;

	/* The mover holds it, but it may have been reaped, and on_free() be over. */
	if (!pid_alive(thread))
		return;
	raw_spin_lock_irqsave(&cgperf_tags_lock, flags);
	tag = cgperf_tag_need(thread, false);
	if (tag)
		cgperf_tag_watch(tag, thread, followers);
	raw_spin_unlock_irqrestore(&cgperf_tags_lock, flags);
}

/* The probe in switch.c was attached later, so it runs next, and has the CPUs look again. */
static void on_attach(void *unused, struct cgroup *cgroup, const char *path,
		      struct task_struct *task, bool threadgroup)
{
	struct task_struct *thread;
	u64 followers;

	/* Pairs with assign_members(): it finds the task moved, or we see its watch. */
	smp_mb();
	rcu_read_lock();
	followers = cgroup->root == &cgrp_dfl_root ? followers_of(cgroup) : 0;
	if (followers && threadgroup) {
		/* The move has just made the same walk. */
		cgperf_for_each_thread(task, thread)
			follow(thread, followers);
	} else if (followers) {
		follow(task, followers);
	}
	rcu_read_unlock();
	if (followers)
		cgperf_buffers_note_growth();
}

/* Begins the watches of @subject that waited for an exec, and returns them. */
static u64 begin_watches(const void *subject)
{
	struct cgperf_tag *tag = cgperf_tag_find(subject);
	u64 watch;

	if (!tag)
		return 0;
	watch = tag->watch_on_exec & READ_ONCE(cgperf_observer_bits);
	tag->watch_on_exec = 0;
	cgperf_tag_watch(tag, subject == current ? current : NULL, watch);
	return watch;
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct cgperf_tag *tag;
	unsigned long flags;
	u64 watch = 0;

	rcu_read_lock();
	if (current_has_tags()) {
		raw_spin_lock_irqsave(&cgperf_tags_lock, flags);
		watch = begin_watches(task->signal) | begin_watches(task);
		tag = watch ? cgperf_tag_need(task, false) : NULL;
		if (tag)
			cgperf_tag_watch(tag, task, watch);
		raw_spin_unlock_irqrestore(&cgperf_tags_lock, flags);
	}
	rcu_read_unlock();
	if (watch)
		cgperf_switch_renew(CGPERF_CAUSE_OTHER);
}

/* Drops the tag of @subject. A thread's last name is in @comm. */
static void forget(const void *subject, const char *comm)
{
	struct cgperf_tag *tag;
	unsigned long flags;

	raw_spin_lock_irqsave(&cgperf_tags_lock, flags);
	tag = cgperf_tag_find(subject);
	if (tag && comm)
		memcpy(tag->comm, comm, TASK_COMM_LEN);
	if (tag)
		cgperf_tag_drop(tag);
	raw_spin_unlock_irqrestore(&cgperf_tags_lock, flags);
	if (tag && tag->id)
		cgperf_drain_note_removal();
	cgperf_tag_put(tag);
}

/* A grace period has passed since the task last ran or could be found: no tag is made now. */
static void on_free(void *unused, struct task_struct *task)
{
	struct cgperf_tag *thread;

	rcu_read_lock();
	thread = cgperf_tag_find(task);
	if (thread) {
		cgperf_wait_forget(thread);
		cgperf_sleep_forget(thread);
		forget(task, task->comm);
	}
	if (thread_group_leader(task) && cgperf_tag_find(task->signal))
		forget(task->signal, NULL);
	rcu_read_unlock();
}

static void on_mkdir(void *unused, struct cgroup *cgroup, const char *path)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&cgperf_tags_lock, flags);
	inherit_word(cgroup_parent(cgroup), cgroup, true);
	raw_spin_unlock_irqrestore(&cgperf_tags_lock, flags);
	cgperf_buffers_note_growth();
}

static void on_rmdir(void *unused, struct cgroup *cgroup, const char *path)
{
	if (cgroup->root != &cgrp_dfl_root)
		return;
	cgperf_blame_note_rmdir(cgroup);
	/* Either we see a new observer, or its CPUs see that the cgroup is removed. */
	smp_mb();
	if (READ_ONCE(cgperf_observer_bits))
		cgperf_drain_note_removal();
}

static void on_release(void *unused, struct cgroup *cgroup, const char *path)
{
	forget(cgroup, NULL);
}

/* Those that drop tags come first, and so go last. */
static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_process_free, on_free),
	CGPERF_HOOK(cgroup_release, on_release),
	CGPERF_HOOK(task_newtask, on_newtask),
	CGPERF_HOOK(sched_process_exec, on_exec),
	CGPERF_HOOK(cgroup_attach_task, on_attach),
	CGPERF_HOOK(cgroup_mkdir, on_mkdir),
	CGPERF_HOOK(cgroup_rmdir, on_rmdir),
	{}
};

int __init cgperf_inherit_init(void)
{
	return cgperf_hooks_attach(hooks);
}

void cgperf_inherit_exit(void)
{
	cgperf_hooks_detach(hooks);
	tracepoint_synchronize_unregister();
}
