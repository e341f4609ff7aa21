/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_COMPAT_H
#define _CGPERF_COMPAT_H

/*
 * All that differs between kernels. Distributions backport, so no version is tested: the
 * compiler finds out, here or in kernel_has.c.
 */

#include <linux/cgroup.h>
#include <linux/eventfd.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <trace/events/task.h>

#include "kernel_has.h"

#if !defined(CONFIG_64BIT) || !defined(CONFIG_SMP) || !defined(CONFIG_CGROUPS) || \
	!defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_INET)
#error "cgperf needs CONFIG_64BIT, SMP, CGROUPS, PERF_EVENTS, TRACEPOINTS and INET"
#endif

/* First, stand-ins for what older kernels lack, under the names that later ones use. */

/* Its number is ABI. An older kernel opens no such event. */
#define PERF_COUNT_SW_CGROUP_SWITCHES 11

#ifndef INIT_CSD
#define INIT_CSD(csd, function, data) \
	(*(csd) = (call_single_data_t){ .func = (function), .info = (data) })
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

#ifndef TASK_RTLOCK_WAIT
#define TASK_RTLOCK_WAIT 0
#endif

#ifndef task_is_running
#define task_is_running(task) (READ_ONCE((task)->state) == TASK_RUNNING)
#define cgperf_task_state(task) ((unsigned int)READ_ONCE((task)->state))
#else
#define cgperf_task_state(task) READ_ONCE((task)->__state)
#endif

#ifndef try_cmpxchg64
static inline bool try_cmpxchg64(u64 *place, u64 *old, u64 new)
{
	const u64 expected = *old;

	*old = cmpxchg64(place, expected, new);
	return *old == expected;
}
#endif

#ifndef CGPERF_HAS_CGROUP_GET_FROM_ID
/* The kernel's index is not exported, so this searches the caller's cgroup namespace. */
static inline struct cgroup *cgroup_get_from_id(u64 id)
{
	struct cgroup_subsys_state *css;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &current->nsproxy->cgroup_ns->root_cset->dfl_cgrp->self)
		if (cgroup_id(css->cgroup) == id && css_tryget_online(css))
			break;
	rcu_read_unlock();
	return css ? css->cgroup : ERR_PTR(-ENOENT);
}
#endif

#ifndef CGPERF_HAS_KMALLOC_SIZE_ROUNDUP
static inline size_t kmalloc_size_roundup(size_t size)
{
	if (!size || size > KMALLOC_MAX_SIZE)
		return size;
	if (size > 64 && size <= 96)
		return 96;
	if (size > 128 && size <= 192)
		return 192;
	return max_t(size_t, roundup_pow_of_two(size), KMALLOC_MIN_SIZE);
}
#endif

#ifndef CGPERF_HAS_LLIST_ADD_UNLOCKED
#define __llist_add llist_add
#endif

#ifndef CGPERF_HAS_RB_ADD
static inline void rb_add(struct rb_node *node, struct rb_root *tree,
			  bool (*is_less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **place = &tree->rb_node, *above = NULL;

	while (*place) {
		above = *place;
		place = is_less(node, above) ? &above->rb_left : &above->rb_right;
	}
	rb_link_node(node, above, place);
	rb_insert_color(node, tree);
}

static inline struct rb_node *rb_find(const void *key, const struct rb_root *tree,
				      int (*compare)(const void *key, const struct rb_node *))
{
	struct rb_node *node = tree->rb_node;
	int order;

	while (node && (order = compare(key, node)))
		node = order < 0 ? node->rb_left : node->rb_right;
	return node;
}
#endif

/* The rest has names of our own. */

/*
 * The last parameters of a probe on sched_switch, and whether the task that leaves has asked to
 * sleep. Older kernels do not pass its state. There, a sleep that a pending signal has called
 * off looks like a preemption.
 */
#ifdef CGPERF_HAS_SWITCH_STATE
#define CGPERF_NEXT_AND_STATE(next, state) struct task_struct *next, unsigned int state
#define cgperf_switch_sleeps(prev, state) ((void)(prev), (state) != TASK_RUNNING)
#else
#define CGPERF_NEXT_AND_STATE(next, ...) struct task_struct *next
#define cgperf_switch_sleeps(prev, ...) (!task_is_running(prev))
#endif

static inline void cgperf_eventfd_signal(struct eventfd_ctx *eventfd)
{
#ifdef CGPERF_HAS_EVENTFD_SIGNAL_COUNT
	eventfd_signal(eventfd, 1);
#else
	eventfd_signal(eventfd);
#endif
}

/* The last argument of task_newtask is unsigned long at first, and u64 later. */
#define cgperf_clone_flags								\
	typeof(__builtin_choose_expr(__same_type(check_trace_callback_type_task_newtask,\
		void (void (*)(void *, struct task_struct *, u64))), 0ULL, 0UL))

/* The name is __rcu in later kernels, but a v2 cgroup is never renamed. */
static inline const char *cgperf_cgroup_name(const struct cgroup *cgroup)
{
	return rcu_dereference_raw(cgroup->kn->name);
}

/* Later kernels take the PMU away from open events when its device goes. */
static inline bool cgperf_event_is_revoked(const struct perf_event *event)
{
	return READ_ONCE(event->state) < PERF_EVENT_STATE_EXIT;
}

/* Later kernels give the two clocks PMU types of their own, and rewrite attr.type. */
static inline bool cgperf_event_is_software(const struct perf_event *event)
{
	const char *pmu = event->pmu->name ?: "";

	return event->attr.type == PERF_TYPE_SOFTWARE || !strcmp(pmu, "cpu_clock") ||
	       !strcmp(pmu, "task_clock");
}

static inline bool cgperf_event_has_cgroup(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	return event->cgrp;
#else
	return false;
#endif
}

/* Intel's slots and metrics: event 0 with a unit mask of 4, or of 0x80 and above. */
static inline bool cgperf_event_is_topdown(const struct perf_event *event)
{
#ifdef CONFIG_X86
	const u16 code = event->attr.config;

	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
	       (code == 0x0400 || (code & 0x80ff) == 0x8000);
#else
	return false;
#endif
}

/* task_dfl_cgroup(), for a caller who has interrupts off or is an RCU reader. */
static __always_inline struct cgroup *cgperf_task_cgroup(const struct task_struct *task)
{
	return task_css_set_check(task, irqs_disabled())->dfl_cgrp;
}

static inline bool cgperf_task_in_memstall(const struct task_struct *task)
{
#ifdef CONFIG_PSI
	return task->in_memstall;
#else
	return false;
#endif
}

/* It is in a runqueue, and not marked as migrating. The scheduler's name for 1 is private. */
static inline bool cgperf_task_is_queued(const struct task_struct *task)
{
	/* Pairs with the end of a migration, which sets the task's CPU first. */
	return smp_load_acquire(&task->on_rq) == 1;
}

/* From Linux 6.12 on, a task that has gone to sleep may stay in its queue for a while. */
static inline bool cgperf_task_dequeue_is_delayed(const struct task_struct *task)
{
#ifdef CGPERF_HAS_SCHED_DELAYED
	return READ_ONCE(task->se.sched_delayed);
#else
	return false;
#endif
}

static inline const struct sched_entity *cgperf_parent_entity(const struct sched_entity *se)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return se->parent;
#else
	return NULL;
#endif
}

/* The address of a group's queue on one CPU. */
static inline u64 cgperf_entity_queue(const struct sched_entity *group)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return (unsigned long)group->my_q;
#else
	return 0;
#endif
}

/* It and its ancestors go with the entities above the task's. Interrupts are off. */
static inline const struct cgroup_subsys_state *cgperf_cpu_css(const struct task_struct *task)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return task_css_check(task, cpu_cgrp_id, true);
#else
	return NULL;
#endif
}

/* Whether cpu.max applies to it. It does not to real-time tasks, or under sched_ext. */
static inline bool cgperf_task_has_quotas(const struct task_struct *task)
{
#ifdef CONFIG_SCHED_CLASS_EXT
	if (task->scx.flags & SCX_TASK_QUEUED)
		return false;
#endif
	return READ_ONCE(task->prio) >= MAX_RT_PRIO;
}

/* From Linux 6.18 on a throttle takes each task off the queue, and before that the group. */
#ifdef CGPERF_HAS_TASK_THROTTLED
#define CGPERF_THROTTLES_TASKS true
#define cgperf_task_is_throttled(task) READ_ONCE((task)->throttled)
#else
#define CGPERF_THROTTLES_TASKS false
#define cgperf_task_is_throttled(task) ((void)(task), false)
#endif

/* Whether a throttle of @group, which is above the waiting @task, can be what holds that now. */
static inline bool cgperf_group_may_hold(const struct sched_entity *group,
					 const struct task_struct *task)
{
	if (CGPERF_THROTTLES_TASKS)
		return cgperf_task_is_throttled(task);
	/* A group is also off its queue while it is empty, as when its only task is being moved. */
	return cgperf_task_is_queued(task) && !READ_ONCE(group->on_rq) && READ_ONCE(task->se.on_rq);
}

static inline unsigned long cgperf_first_argument(struct pt_regs *regs)
{
#ifdef CONFIG_HAVE_FUNCTION_ARG_ACCESS_API
	return regs_get_kernel_argument(regs, 0);
#else
	return 0;
#endif
}

/* The cgroup in which a struct sock was made. */
#ifdef CONFIG_SOCK_CGROUP_DATA
#define cgperf_sock_cgroup(sk) sock_cgroup_ptr(&(sk)->sk_cgrp_data)
#else
#define cgperf_sock_cgroup(sk) ((void)(sk), &cgrp_dfl_root.cgrp)
#endif

/* The last argument of tcp_probe is const in later kernels. */
#define cgperf_probed_skb								\
	typeof(__builtin_choose_expr(__same_type(check_trace_callback_type_tcp_probe,	\
		void (void (*)(void *, struct sock *, struct sk_buff *))),		\
		(struct sk_buff *)NULL, (const struct sk_buff *)NULL))

/* @level is at most that of @cgroup. Where there are ids, cgroup_ancestor() climbs the tree. */
static inline u64 cgperf_ancestor_id(struct cgroup *cgroup, int level)
{
#ifdef CGPERF_HAS_CGROUP_ANCESTOR_IDS
	return cgroup->ancestor_ids[level];
#else
	return cgroup_id(cgroup_ancestor(cgroup, level));
#endif
}

#endif
