// SPDX-License-Identifier: GPL-2.0
/*
 * Tags follow their subjects through fork, exec and death, and through mkdir
 * and release. These probes stay on from load to unload, so that a label holds
 * for an observer who comes later. They also tell the worker when the number of
 * cgroups or watched threads has changed.
 */

#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "drain.h"
#include "hook.h"
#include "inherit.h"
#include "observer.h"
#include "switch.h"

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

static void inherit(struct task_struct *child)
{
	const struct cgperf_tag *parent = find_or_blank(current);
	u64 watch = parent->watch & READ_ONCE(cgperf_inheriting_bits);
	struct cgperf_tag *tag;

	if (same_thread_group(current, child))
		watch |= find_or_blank(current->signal)->watch & READ_ONCE(cgperf_observer_bits);
	else
		inherit_word(current->signal, child->signal, false);
	if (!watch && !parent->word && !parent->region && !parent->failed_begins)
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

	/* Pairs with assign_process(): it finds the child listed, or we see its change. */
	smp_mb();
	rcu_read_lock();
	if (current_has_tags()) {
		raw_spin_lock_irqsave(&cgperf_tags_lock, irq_flags);
		inherit(child);
		raw_spin_unlock_irqrestore(&cgperf_tags_lock, irq_flags);
		cgperf_drain_note_growth();
	}
	rcu_read_unlock();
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
	rcu_read_lock();
	if (cgperf_tag_find(task))
		forget(task, task->comm);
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
	cgperf_drain_note_growth();
}

static void on_rmdir(void *unused, struct cgroup *cgroup, const char *path)
{
	/* Either we see a new observer, or its CPUs see that the cgroup is removed. */
	smp_mb();
	if (cgroup->root == &cgrp_dfl_root && READ_ONCE(cgperf_observer_bits))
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
