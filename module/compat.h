/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_COMPAT_H
#define _CGPERF_COMPAT_H

/* All that differs between kernels. The compiler finds out; no version is tested. */

#include <linux/cgroup.h>
#include <linux/perf_event.h>
#include <trace/events/task.h>

#if !defined(CONFIG_64BIT) || !defined(CONFIG_SMP) || !defined(CONFIG_CGROUPS) || \
	!defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_TRACEPOINTS)
#error "cgperf needs CONFIG_64BIT, SMP, CGROUPS, PERF_EVENTS and TRACEPOINTS"
#endif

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

#ifdef CONFIG_SCHED_INFO
#define cgperf_sched_info(task, member) ((task)->sched_info.member)
#else
#define cgperf_sched_info(task, ...) ((void)(task), 0ULL)
#endif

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

/* It and its ancestors go with the entities above the task's. Under the runqueue lock. */
static inline const struct cgroup_subsys_state *cgperf_cpu_css(const struct task_struct *task)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return task_css_check(task, cpu_cgrp_id, true);
#else
	return NULL;
#endif
}

/*
 * The group above a runnable task that cpu.max has taken off the queue, or NULL. From
 * Linux 6.18 on the task's own entity is taken off instead, and its nearest group is named.
 */
static inline const struct sched_entity *cgperf_dequeued_group(const struct task_struct *task)
{
	const struct sched_entity *se = &task->se;

#ifdef CONFIG_SCHED_CLASS_EXT
	if (task->scx.flags & SCX_TASK_QUEUED)
		return NULL;
#endif
	if (!READ_ONCE(task->on_rq) || task->prio < MAX_RT_PRIO)
		return NULL;
	if (!se->on_rq)
		return cgperf_parent_entity(se);
	while ((se = cgperf_parent_entity(se)) && se->on_rq)
		;
	return se;
}

static inline unsigned long cgperf_first_argument(struct pt_regs *regs)
{
#ifdef CONFIG_HAVE_FUNCTION_ARG_ACCESS_API
	return regs_get_kernel_argument(regs, 0);
#else
	return 0;
#endif
}

#endif
