/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that are asleep when a recording begins. No switch tells of them, but /proc does. */
#ifndef CGPERF_SAMPLE_SLEEPERS_H
#define CGPERF_SAMPLE_SLEEPERS_H

#include "target/target.h"

struct sleeper {
	pid_t pid, tid;
	int cpu;		/* on which it last ran */
	uint64_t cgroup;	/* an id, or 0 */
	uint64_t ip;		/* in user space; 0 without the right to trace it */
};

/* Those of the target, but for kernel threads and our own. Allocated. */
struct sleeper *sleepers_find(const struct target *target, size_t *count);

#endif
