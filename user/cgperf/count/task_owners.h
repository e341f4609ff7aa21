/* SPDX-License-Identifier: GPL-2.0 */
/* The owners of --per-thread and --per-process. The module knows only threads that have run. */
#ifndef CGPERF_COUNT_TASK_OWNERS_H
#define CGPERF_COUNT_TASK_OWNERS_H

#include "count/totals.h"

struct cgroup;

struct task_owners {
	struct totals *totals;
	struct owner *top;	/* of all of them together */
	struct hash by_id;	/* the latest owner with each thread or process id */
};

void task_owners_init(struct task_owners *tasks, struct totals *totals, struct owner *top);
/* These give owners to the tasks that exist now, so that those that sleep are shown with 0. */
void task_owners_list_target(struct task_owners *tasks);
void task_owners_list_cgroup(struct task_owners *tasks, const struct cgroup *cgroup);
/* The owner for a thread that the module has not shown before. */
struct owner *task_owners_join(struct task_owners *tasks, const struct cgperf_owner *thread);
/* One of the threads of @owner is gone. If that was its last, it is marked as removed. */
void task_owners_leave(struct task_owners *tasks, struct owner *owner);

#endif
