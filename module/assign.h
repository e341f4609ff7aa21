/* SPDX-License-Identifier: GPL-2.0 */
/* Labels and watches that a request gives to threads, processes and cgroups. */
#ifndef _CGPERF_ASSIGN_H
#define _CGPERF_ASSIGN_H

#include <linux/cgperf.h>

#include "tag.h"

/* A word or a watch that is given from outside. */
struct cgperf_assignment {
	u64 watch;		/* the observer's bit, or 0 to set the word */
	bool on_exec;
	enum cgperf_word word;
	bool only_own_process;	/* the caller has no privilege */
};

typedef void cgperf_tagged_fn(struct task_struct *thread, struct cgperf_tag *tag);

/* @nr is in the caller's pid namespace; 0 is the calling thread. */
int cgperf_assign_thread(pid_t nr, const struct cgperf_assignment *what);
int cgperf_assign_process(pid_t nr, const struct cgperf_assignment *what);
int cgperf_assign_all_threads(cgperf_tagged_fn *tagged);
int cgperf_assign_cgroup(struct cgroup *cgroup, const struct cgperf_assignment *what);
int cgperf_assign_cgroup_watch(struct cgroup *cgroup, u64 observer);
int cgperf_assign_members_watch(struct cgroup *cgroup, u64 observer);

#endif
