// SPDX-License-Identifier: GPL-2.0
/*
 * Words and watches for a thread, for all threads of a process, or for a subtree
 * of cgroups. These can only be listed under RCU, where marks cannot be allocated.
 * So a pass counts the marks that it lacks, and is repeated with that many in
 * stock. Those that are born meanwhile inherit, in lineage.c.
 */

#include <linux/sched/signal.h>

#include "assign.h"
#include "memory.h"
#include "slice.h"

struct pass {
	const struct cgperf_assignment *what;
	pid_t nr;
	struct cgroup *cgroup;
	struct llist_head stock;
	unsigned long lacking;
};

/* @thread is the subject, if that is a thread, and likewise @cgroup. */
static void assign(struct pass *pass, const void *subject, struct task_struct *thread,
		   const struct cgroup *cgroup)
{
	const struct cgperf_assignment *what = pass->what;
	const bool erase = !what->watch && !what->word;
	struct cgperf_mark *mark = NULL;

	raw_spin_lock_irq(&cgperf_marks_lock);
	/* A released cgroup may have had its last call to drop a mark. */
	if (cgroup && READ_ONCE(cgroup->self.flags) & CSS_RELEASED)
		goto unlock;
	mark = erase ? cgperf_mark_find(subject) : cgperf_mark_make(subject, &pass->stock);
	if (!mark) {
		pass->lacking += !erase;
	} else if (what->on_exec) {
		mark->watch_on_exec |= what->watch;
	} else if (what->watch) {
		cgperf_mark_watch(mark, thread, what->watch);
	} else {
		WRITE_ONCE(mark->word, what->word);
		WRITE_ONCE(mark->inner_word, what->word ?: CGPERF_WORD_ENABLED);
	}
unlock:
	raw_spin_unlock_irq(&cgperf_marks_lock);

	/* The kick comes first: once the last mark is gone, switches do not look for labels. */
	if (thread)
		cgperf_slice_kick_task(thread);
	if (mark && erase)
		cgperf_mark_drop_if_blank(mark);
}

/* Without privilege, a number that is nobody's gets the same answer as a stranger's. */
static struct task_struct *find_task(const struct pass *pass, enum pid_type type)
{
	struct task_struct *task = pass->nr ? pid_task(find_vpid(pass->nr), type) : current;

	if (pass->what->only_own_process && !(task && same_thread_group(task, current)))
		return ERR_PTR(-EPERM);
	return task ?: ERR_PTR(-ESRCH);
}

static int assign_thread(struct pass *pass)
{
	struct task_struct *task = find_task(pass, PIDTYPE_PID);

	if (IS_ERR(task))
		return PTR_ERR(task);
	assign(pass, task, task, NULL);
	return 0;
}

static int assign_process(struct pass *pass)
{
	struct task_struct *thread, *task = find_task(pass, PIDTYPE_TGID);

	if (IS_ERR(task))
		return PTR_ERR(task);
	assign(pass, task->signal, NULL, NULL);
	if (pass->what->on_exec)
		return 0;
	/* Pairs with on_newtask(). */
	smp_mb();
	/* Not for_each_thread(), whose lockdep check names a lock that is not exported. */
	list_for_each_entry_rcu(thread, &task->signal->thread_head, thread_node) {
		assign(pass, thread, thread, NULL);
		/* Likewise, for a word that its next child is to inherit. */
		smp_mb();
	}
	return 0;
}

static int assign_subtree(struct pass *pass)
{
	struct cgroup_subsys_state *css;

	css_for_each_descendant_pre(css, &pass->cgroup->self)
		assign(pass, css->cgroup, NULL, css->cgroup);
	cgperf_slice_kick_all();
	return 0;
}

static int restock(struct pass *pass)
{
	/* A few more, for those that are born before the next pass. */
	for (unsigned long n = pass->lacking + pass->lacking / 8; n; n--) {
		struct llist_node *mark = cgperf_alloc(sizeof(struct cgperf_mark));

		if (!mark)
			return -ENOMEM;
		__llist_add(mark, &pass->stock);
		cond_resched();
	}
	return fatal_signal_pending(current) ? -EINTR : 0;
}

static int run(struct pass *pass, int (*walk)(struct pass *pass))
{
	int err;

	do {
		pass->lacking = 0;
		rcu_read_lock();
		err = walk(pass);
		rcu_read_unlock();
	} while (!err && pass->lacking && !(err = restock(pass)));

	while (!llist_empty(&pass->stock))
		cgperf_free(cgperf_stock_pop(&pass->stock), sizeof(struct cgperf_mark));
	return err;
}

int cgperf_assign_thread(pid_t nr, const struct cgperf_assignment *what)
{
	return run(&(struct pass){ .what = what, .nr = nr }, assign_thread);
}

int cgperf_assign_process(pid_t nr, const struct cgperf_assignment *what)
{
	return run(&(struct pass){ .what = what, .nr = nr }, assign_process);
}

int cgperf_assign_cgroup(struct cgroup *cgroup, const struct cgperf_assignment *what)
{
	static_branch_enable(&cgperf_cgroups_labelled);
	return run(&(struct pass){ .what = what, .cgroup = cgroup }, assign_subtree);
}
