/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the module's dumps. It keeps the module's tree as the last dump showed it, applies the
 * gate, works out what is new in the next dump, and adds that to each owner that includes it.
 */
#ifndef CGPERF_COUNT_DUMP_H
#define CGPERF_COUNT_DUMP_H

#include "cli/hash.h"
#include "count/task_owners.h"

struct dump_reader {
	struct totals *totals;
	struct node **nodes, *current;	/* whose rows are coming */
	size_t nr_nodes;
	struct hash nodes_by_id;
	size_t long_bytes;		/* what the nodes' paths have beyond the usual length */
	struct owner *machine;		/* for the root of the hierarchy, or NULL */
	struct owner *overflow;		/* for threads that were folded unseen */
	struct task_owners tasks;
	struct cgroup_tree cgroups;	/* a dump of tasks names none of those that it blames */
	struct region *regions;
	size_t nr_regions;
	struct hash region_numbers;	/* by path; from 1 */
	struct hash neighbor_totals;	/* only from a module without CGPERF_F_BLAME */
};

void dump_init(struct dump_reader *reader, struct totals *totals);
void dump_free(struct dump_reader *reader);
/* For what is known from the start, and stays. Its @path and its @owner may be NULL. */
void dump_pin(struct dump_reader *reader, uint64_t id, const char *path, struct owner *owner);
/* In its place, for an observer of tasks or threads: @owner stands for all of them. */
void dump_pin_tasks(struct dump_reader *reader, struct owner *owner);

/* A dump is one begin, a visit for each of its records, and one end. */
void dump_begin(struct dump_reader *reader);
cgperf_visit_fn dump_visit;
void dump_end(struct dump_reader *reader);
/* For reading.find_blame; @context is the reader. */
void dump_find_blame(void *context, uint64_t id, struct waits *waits);

#endif
