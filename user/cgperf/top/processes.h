/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the processes of a cgroup that top has opened. */
#ifndef CGPERF_TOP_PROCESSES_H
#define CGPERF_TOP_PROCESSES_H

#include "count/session.h"
#include "target/target.h"

struct processes {
	struct cgroup cgroup;
	struct target target;
	struct count_session *session;
};

/* @cpu_list is that of -C, or NULL. NULL on failure, with cgperf_reason(). */
struct processes *processes_open(const char *path, const char *cpu_list,
				 const struct cgperf_events *events);
void processes_close(struct processes *processes);

#endif
