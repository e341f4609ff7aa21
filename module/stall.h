/* SPDX-License-Identifier: GPL-2.0 */
/* Watches for stalls: noticing them on any CPU, and keeping the longest for a reader. */
#ifndef _CGPERF_STALL_H
#define _CGPERF_STALL_H

#include <linux/eventfd.h>

#include "cpu.h"
#include "explain.h"

/* What a watch asks for. It never changes. */
struct cgperf_stall_filter {
	u64 over;
	const struct cpumask *cpus;	/* the observer's */
	u64 watcher;			/* the observer's bit, if it counts watched threads; or 0 */
	u64 cgroup;			/* the id of the subtree's top, and its level */
	int level;
	bool of_calls, with_slices, with_ongoing;
	/* For calls: a region's path or last name must be one of these, unless it is empty. */
	char regions[2][CGPERF_PATH_MAX + 1];
};

struct cgperf_stall_watch;

/* No wait up to this long is anybody's stall. */
extern u64 cgperf_stall_threshold;

/* With interrupts off. */
void cgperf_stalls_note_wait(struct cgperf_cpu *cpu, struct cgperf_tag *thread, u64 now);
void cgperf_stalls_note_call(const struct cgperf_tag *thread, const struct cgperf_elapsed *call);

/* For the worker. */
bool cgperf_stalls_collect(struct cgperf_stall_watch *watch);
const struct list_head *cgperf_stalls_kept(const struct cgperf_stall_watch *watch);
void cgperf_stalls_forget(struct cgperf_stall_watch *watch);
void cgperf_stalls_dropped(const struct cgperf_stall_watch *watch, u64 *count, u64 *time);

/* Outside the worker. The caller lets only one run at a time, and keeps waits on between them. */
struct cgperf_stall_watch *cgperf_stalls_start(const struct cgperf_stall_filter *filter,
					       struct eventfd_ctx *event,
					       struct pid_namespace *pid_ns);
const struct cgperf_stall_filter *cgperf_stalls_filter(const struct cgperf_stall_watch *watch);
void cgperf_stalls_stop(struct cgperf_stall_watch *watch);

#endif
