/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the module's dumps. It keeps the module's tree as the last dump showed it, applies the
 * gate, works out what is new in the next dump, and adds that to each owner that includes it.
 */
#ifndef CGPERF_COUNT_DUMP_H
#define CGPERF_COUNT_DUMP_H

#include "cli/hash.h"
#include "count/task_owners.h"
#include "target/tree.h"

struct dump_reader {
	struct totals *totals;
	struct node **nodes, *current;	/* whose rows are coming */
	size_t nr_nodes;
	struct hash nodes_by_id;
	struct owner *machine;		/* for the root of the hierarchy, or NULL */
	struct owner *overflow;		/* for threads that were folded unseen */
	struct task_owners tasks;
	struct cgroup_tree tree;	/* a dump of tasks names none of those that it blames */
	struct region *regions;
	size_t nr_regions;
	struct hash region_numbers;	/* by path; from 1 */
};

void dump_init(struct dump_reader *reader, struct totals *totals);
void dump_free(struct dump_reader *reader);
/* For a cgroup whose path is known from the start. It stays even if no dump has it. */
void dump_pin(struct dump_reader *reader, uint64_t id, const char *path);
/* In its place, for an observer of tasks or threads: @owner stands for all of them. */
void dump_pin_tasks(struct dump_reader *reader, struct owner *owner);

/* A dump is one begin, a visit for each of its records, and one end. */
void dump_begin(struct dump_reader *reader);
cgperf_visit_fn dump_visit;
void dump_end(struct dump_reader *reader);

#endif
