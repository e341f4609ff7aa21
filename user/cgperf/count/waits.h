/* SPDX-License-Identifier: GPL-2.0 */
/* An owner's waits for a CPU: how long they were, and which cgroups are to blame. */
#ifndef CGPERF_COUNT_WAITS_H
#define CGPERF_COUNT_WAITS_H

#include <cgperf.h>

#include "target/tree.h"

#define WAIT_BUCKETS	CGPERF_WAIT_BUCKETS
#define MAX_NEIGHBORS	8	/* with more, parents stand for the small ones */

enum cause {
	CAUSE_NEIGHBOR,		/* it held the CPU; it may be the waiting cgroup itself */
	CAUSE_QUOTA,		/* its cpu.max held the tasks back */
	NR_CAUSES
};

/* A cgroup stands also for those below it that are not named: the small and the removed. */
struct culprit {
	const struct cgroup_node *cgroup;	/* unknown_cgroup has no path */
	uint64_t time;
	uint64_t first_time, idle_since;	/* of its series; 0 until waits_export() */
};

struct blame {
	struct culprit *culprits;	/* in a reading, the largest comes first */
	unsigned int nr;
};

struct waits {
	uint64_t bucket[WAIT_BUCKETS];	/* how many waits took 2^i to 2^(i+1) ns */
	struct blame blame[NR_CAUSES];
};

/* For what lies outside the cgroup namespace, or went before its place was known. */
extern const struct cgroup_node unknown_cgroup;
#define UNKNOWN_CGROUP_NAME "[others]"

/* The wait that @percent of all waits do not exceed, to within a bucket; 0 if there were none. */
uint64_t waits_percentile(const struct waits *waits, double percent);

/* What is left of an unthrottled @wait after the neighbours' shares. */
uint64_t waits_unattributed(const struct waits *waits, int64_t wait);

void blame_add(struct blame *blame, const struct cgroup_node *cgroup, uint64_t time);
/* @self is the id of the waiting cgroup, which never gives way to its parent. */
void waits_add(struct waits *sum, const struct waits *part, uint64_t self);
/* Names parents in place of many small children, and sorts. */
void waits_rank(struct waits *waits, uint64_t self);
/* As waits_add(), for totals that are scraped and must never fall. @now is in nanoseconds. */
void waits_export(struct waits *sum, const struct waits *part, uint64_t self, uint64_t now);
/* Gives the blame of removed cgroups to their parents, so that their nodes can be freed. */
void waits_pass_on_removed(struct waits *waits);
/* Frees what it holds, and leaves it empty. */
void waits_clear(struct waits *waits);

#endif
