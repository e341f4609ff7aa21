/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out what ran during a stall. Only the worker does this. */
#ifndef _CGPERF_EXPLAIN_H
#define _CGPERF_EXPLAIN_H

#include <linux/pid_namespace.h>

#include "region.h"
#include "stopwatch.h"

/* What a CPU notes of a stall. */
struct cgperf_stall {
	struct cgperf_elapsed elapsed;
	u64 cgroup;
	struct cgperf_region *region;	/* held, or NULL */
	unsigned int cpu;
	pid_t pid, tid;
	bool is_ongoing;		/* the wait goes on, and this is how far it has come */
	char comm[TASK_COMM_LEN];
	unsigned int nr_sleeps;		/* of a call */
	struct cgperf_call_sleep sleeps[CGPERF_MAX_SLEEPS];
};

/* A stall as its reader gets it: by CLOCK_MONOTONIC, and with the ids of its pid namespace. */
struct cgperf_explanation {
	struct list_head list;
	struct cgperf_stall stall;
	u64 others, idle, unexplained;
	u64 steps;		/* what it cost, in slices read */
	unsigned int nr_stretches, nr_culprits, nr_slices;
	struct cgperf_stretch stretches[CGPERF_MAX_STRETCHES];
	struct cgperf_culprit culprits[CGPERF_MAX_CULPRITS];
	struct cgperf_slice slices[];
};

struct cgperf_explainer;

struct cgperf_explanation *cgperf_explain(struct cgperf_explainer *explainer,
					  const struct cgperf_stall *stall,
					  const struct cgperf_span_list *waits);
void cgperf_explanation_free(struct cgperf_explanation *explanation);

struct cgperf_explainer *cgperf_explainer_create(struct pid_namespace *pid_ns,
						 const struct cpumask *slice_cpus);
void cgperf_explainer_destroy(struct cgperf_explainer *explainer);

#endif
