/* SPDX-License-Identifier: GPL-2.0 */
/* An owner's waits: how long those for a CPU were, and for each relation who is to blame. */
#ifndef CGPERF_COUNT_WAITS_H
#define CGPERF_COUNT_WAITS_H

#include <cgperf.h>

#include "count/relation.h"
#include "target/table.h"

#define WAIT_BUCKETS	CGPERF_WAIT_BUCKETS

/* A cgroup stands also for those below it that are not named: the small and the removed. */
struct culprit {
	const struct cgroup_node *cgroup;	/* or a party; unknown_cgroup has no path */
	uint64_t time;				/* or bytes, if that is what the relation divides */
	uint64_t count;				/* with relation_info.has_count */
	uint64_t first_time, idle_since;	/* of its series; 0 until waits_export() */
};

struct blame {
	struct culprit *culprits;	/* in a reading, the largest comes first */
	unsigned int nr;
};

struct waits {
	uint64_t bucket[WAIT_BUCKETS];	/* how many waits took 2^i to 2^(i+1) ns */
	struct blame blame[NR_RELATIONS];
};

/* For what lies outside the cgroup namespace, or went before its place was known. */
extern const struct cgroup_node unknown_cgroup;
#define UNKNOWN_CGROUP_NAME "[others]"

/*
 * A party is a culprit that is no cgroup, such as "10.0.0.7:5432" or the disk "8:0". It has a node
 * all the same, with that name for a path. This finds or adds it in @parties, which starts zeroed.
 */
const struct cgroup_node *party_get(struct hash *parties, const char *name);

static inline bool is_party(const struct cgroup_node *node)
{
	return node->path && *node->path != '/';
}

/* The wait that @percent of all waits do not exceed, to within a bucket; 0 if none has ended. */
uint64_t waits_percentile(const struct waits *waits, double percent);

/* A starved cgroup has a @wait but no percentiles, as those count only the waits that ended. */
static inline bool waits_have_percentiles(const struct waits *waits, double wait)
{
	return !wait || waits_percentile(waits, 100);
}

uint64_t blame_sum(const struct blame *blame);
/* What is left of an unthrottled @wait after the neighbours' shares. */
uint64_t waits_unattributed(const struct waits *waits, int64_t wait);

void blame_add(struct blame *blame, const struct cgroup_node *cgroup, uint64_t time,
	       uint64_t count);
/* @self is the id of the waiting cgroup, which is never merged into its parent. */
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
