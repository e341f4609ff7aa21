/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the processes of a cgroup that top has opened. */
#ifndef CGPERF_TOP_PROCESSES_H
#define CGPERF_TOP_PROCESSES_H

#include "count/count.h"
#include "target/target.h"
#include "top/job.h"

struct processes {
	struct job opening;	/* the rest is not to be used while this runs */
	char *path;
	const struct cgperf_events *events;
	struct cgroup cgroup;
	struct target target;
	struct counting *counting;	/* NULL if it failed */
	char *failure;
	int64_t opened_ms;
};

/* Begins to open them, which takes seconds on a busy host. @cpu_list is that of -C, or NULL. */
struct processes *processes_open(const char *path, const char *cpu_list,
				 const struct cgperf_events *events);
void processes_close(struct processes *processes);

#endif
