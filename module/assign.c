// SPDX-License-Identifier: GPL-2.0
/*
 * Words and watches for a thread, for all threads of a process, or for a subtree
 * of cgroups. These can only be listed under RCU, where tags cannot be allocated.
 * So a pass counts the tags that it lacks, and is repeated with that many in
 * stock. Those that are born meanwhile inherit, in inherit.c.
 */

#include <linux/sched/signal.h>

#include "assign.h"
#include "compat.h"
#include "drain.h"
#include "memory.h"
#include "switch.h"

struct pass {
	const struct cgperf_assignment *what;
	pid_t nr;
	struct cgroup *cgroup;
	cgperf_tagged_fn *tagged;
	struct llist_head stock;
	unsigned long lacking;
};

/* @thread is the subject, if that is a thread, and likewise @cgroup. */
static void assign(struct pass *pass, const void *subject, struct task_struct *thread,
		   const struct cgroup *cgroup)
{
	const struct cgperf_assignment *what = pass->what;
	const bool erase = !what->watch && !what->word;
	struct cgperf_tag *tag = NULL;

	raw_spin_lock_irq(&cgperf_tags_lock);
	/* A released cgroup may have had its last call to drop a tag. */
	if (cgroup && READ_ONCE(cgroup->self.flags) & CSS_RELEASED)
		goto unlock;
	tag = erase ? cgperf_tag_find(subject) : cgperf_tag_make(subject, cgroup, &pass->stock);
	if (!tag) {
		pass->lacking += !erase;
	} else if (what->on_exec) {
		tag->watch_on_exec |= what->watch;
	} else if (what->watch) {
		cgperf_tag_watch(tag, thread, what->watch);
	} else {
		WRITE_ONCE(tag->word, what->word);
		WRITE_ONCE(tag->inner_word, what->word ?: CGPERF_WORD_ENABLED);
	}
unlock:
	raw_spin_unlock_irq(&cgperf_tags_lock);

	if (thread)
		cgperf_switch_kick_task(thread);
	if (tag && erase)
		cgperf_tag_drop_if_blank(tag);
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
	cgperf_for_each_thread(task, thread) {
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
	return 0;
}

static int assign_one_cgroup(struct pass *pass)
{
	assign(pass, pass->cgroup, NULL, pass->cgroup);
	return 0;
}

static int tag_all_threads(struct pass *pass)
{
	struct task_struct *process, *thread;
	struct cgperf_tag *tag;

	/* Pairs with on_newtask(). */
	smp_mb();
	for_each_process(process) {
		cgperf_for_each_thread(process, thread) {
			raw_spin_lock_irq(&cgperf_tags_lock);
			tag = cgperf_tag_make(thread, false, &pass->stock);
			raw_spin_unlock_irq(&cgperf_tags_lock);
			if (tag)
				pass->tagged(thread, tag);
			else
				pass->lacking++;
		}
	}
	return 0;
}

/* The kernel does not export its list of a cgroup's threads. */
static int assign_members(struct pass *pass)
{
	struct task_struct *process, *thread;

	/* Pairs with on_newtask() and on_attach(). */
	smp_mb();
	for_each_process(process)
		cgperf_for_each_thread(process, thread)
			if (cgroup_is_descendant(task_dfl_cgroup(thread), pass->cgroup))
				assign(pass, thread, thread, NULL);
	return 0;
}

static int restock(struct pass *pass)
{
	/* A few more, for those that are born before the next pass. */
	for (unsigned long n = pass->lacking + pass->lacking / 8; n; n--) {
		struct llist_node *tag = cgperf_alloc(sizeof(struct cgperf_tag));

		if (!tag)
			return -ENOMEM;
		__llist_add(tag, &pass->stock);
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
		cgperf_free(cgperf_stock_pop(&pass->stock), sizeof(struct cgperf_tag));
	cgperf_buffers_note_growth();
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

/* Gives every thread a tag, and calls @tagged for each at least once, under RCU. */
int cgperf_assign_all_threads(cgperf_tagged_fn *tagged)
{
	return run(&(struct pass){ .tagged = tagged }, tag_all_threads);
}

int cgperf_assign_cgroup(struct cgroup *cgroup, const struct cgperf_assignment *what)
{
	const int err = run(&(struct pass){ .what = what, .cgroup = cgroup }, assign_subtree);

	/* Entries look their cgroup's word up only when they are made. */
	cgperf_drain_all();
	return err;
}

/* Only @cgroup itself gets the tag: a new entry looks for one among its ancestors. */
int cgperf_assign_cgroup_watch(struct cgroup *cgroup, u64 observer)
{
	const struct cgperf_assignment what = { .watch = observer };

	return run(&(struct pass){ .what = &what, .cgroup = cgroup }, assign_one_cgroup);
}

/* For the threads that are in a subtree now. Later ones need the watch on @cgroup itself. */
int cgperf_assign_members_watch(struct cgroup *cgroup, u64 observer)
{
	const struct cgperf_assignment what = { .watch = observer };

	return run(&(struct pass){ .what = &what, .cgroup = cgroup }, assign_members);
}
