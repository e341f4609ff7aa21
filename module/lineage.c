// SPDX-License-Identifier: GPL-2.0
/*
 * Marks follow their subjects through fork, exec and death, and through mkdir
 * and release. These probes stay on from load to unload, so that a label holds
 * for an observer who comes later.
 */

#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "hook.h"
#include "lineage.h"
#include "observer.h"
#include "slice.h"

/* Stands in for a subject that has no mark. */
static const struct cgperf_mark blank;

static const struct cgperf_mark *find_or_blank(const void *subject)
{
	return cgperf_mark_find(subject) ?: &blank;
}

static bool current_has_marks(void)
{
	return atomic_read(&cgperf_marks_needed) &&
	       (cgperf_mark_find(current) || cgperf_mark_find(current->signal));
}

static void inherit_word(const void *parent, const void *child)
{
	const u8 word = READ_ONCE(find_or_blank(parent)->word);
	struct cgperf_mark *mark = word ? cgperf_mark_need(child) : NULL;

	if (mark)
		WRITE_ONCE(mark->word, word);
}

static void inherit(struct task_struct *child)
{
	const struct cgperf_mark *parent = find_or_blank(current);
	u64 watch = parent->watch & READ_ONCE(cgperf_inheriting_bits);
	struct cgperf_mark *mark;

	if (same_thread_group(current, child))
		watch |= find_or_blank(current->signal)->watch & READ_ONCE(cgperf_observer_bits);
	else
		inherit_word(current->signal, child->signal);
	if (!watch && !parent->word && !parent->region && !parent->failed_begins)
		return;

	mark = cgperf_mark_need(child);
	if (!mark)
		return;
	mark->word = parent->word;
	mark->inner_word = parent->inner_word;
	mark->region = cgperf_region_get(parent->region);
	mark->failed_begins = parent->failed_begins;
	mark->begin_error = parent->begin_error;
	cgperf_mark_watch(mark, child, watch);
}

/* Unlike sched_process_fork, this also fires for io_uring's threads. */
static void on_newtask(void *unused, struct task_struct *child, cgperf_clone_flags flags)
{
	unsigned long irq_flags;

	/* Pairs with assign_process(): it finds the child listed, or we see its change. */
	smp_mb();
	rcu_read_lock();
	if (current_has_marks()) {
		raw_spin_lock_irqsave(&cgperf_marks_lock, irq_flags);
		inherit(child);
		raw_spin_unlock_irqrestore(&cgperf_marks_lock, irq_flags);
	}
	rcu_read_unlock();
}

/* Begins the watches of @subject that waited for an exec, and returns them. */
static u64 begin_watches(const void *subject)
{
	struct cgperf_mark *mark = cgperf_mark_find(subject);
	u64 watch;

	if (!mark)
		return 0;
	watch = mark->watch_on_exec & READ_ONCE(cgperf_observer_bits);
	mark->watch_on_exec = 0;
	cgperf_mark_watch(mark, subject == current ? current : NULL, watch);
	return watch;
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	struct cgperf_mark *mark;
	unsigned long flags;
	u64 watch = 0;

	rcu_read_lock();
	if (current_has_marks()) {
		raw_spin_lock_irqsave(&cgperf_marks_lock, flags);
		watch = begin_watches(task->signal) | begin_watches(task);
		mark = watch ? cgperf_mark_need(task) : NULL;
		if (mark)
			cgperf_mark_watch(mark, task, watch);
		raw_spin_unlock_irqrestore(&cgperf_marks_lock, flags);
	}
	rcu_read_unlock();
	if (watch)
		cgperf_slice_renew(CGPERF_CAUSE_OTHER);
}

/* Drops the mark of @subject. A thread's last name is in @comm. */
static void forget(const void *subject, const char *comm)
{
	struct cgperf_mark *mark;
	unsigned long flags;

	raw_spin_lock_irqsave(&cgperf_marks_lock, flags);
	mark = cgperf_mark_find(subject);
	if (mark && comm)
		memcpy(mark->comm, comm, TASK_COMM_LEN);
	if (mark)
		cgperf_mark_drop(mark);
	raw_spin_unlock_irqrestore(&cgperf_marks_lock, flags);
	if (mark && mark->id)
		cgperf_observers_note_removal(CGPERF_OWNER_THREAD, mark->id);
	cgperf_mark_put(mark);
}

/* A grace period has passed since the task last ran or could be found: no mark is made now. */
static void on_free(void *unused, struct task_struct *task)
{
	rcu_read_lock();
	if (cgperf_mark_find(task))
		forget(task, task->comm);
	if (thread_group_leader(task) && cgperf_mark_find(task->signal))
		forget(task->signal, NULL);
	rcu_read_unlock();
}

static void on_mkdir(void *unused, struct cgroup *cgroup, const char *path)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&cgperf_marks_lock, flags);
	inherit_word(cgroup_parent(cgroup), cgroup);
	raw_spin_unlock_irqrestore(&cgperf_marks_lock, flags);
}

static void on_release(void *unused, struct cgroup *cgroup, const char *path)
{
	forget(cgroup, NULL);
}

/* Those that drop marks come first, and so go last. */
static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_process_free, on_free),
	CGPERF_HOOK(cgroup_release, on_release),
	CGPERF_HOOK(task_newtask, on_newtask),
	CGPERF_HOOK(sched_process_exec, on_exec),
	CGPERF_HOOK(cgroup_mkdir, on_mkdir),
	{}
};

int __init cgperf_lineage_init(void)
{
	return cgperf_hooks_attach(hooks);
}

void cgperf_lineage_exit(void)
{
	cgperf_hooks_detach(hooks);
	tracepoint_synchronize_unregister();
}
