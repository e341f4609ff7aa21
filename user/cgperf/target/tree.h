/* SPDX-License-Identifier: GPL-2.0 */
/* Fills a table of cgroups from a subtree of cgroupfs, and keeps it up to date. */
#ifndef CGPERF_TARGET_TREE_H
#define CGPERF_TARGET_TREE_H

#include "target/table.h"

struct cgroup_tree {
	struct cgroup_table *table;
	struct cgroup_node *top;
	int fd;
	bool fresh;
	int64_t unlisted;	/* how many more cgroups the kernel counts than the table has */
	int64_t scanned_ms;
};

struct cgroup;

/* Scans the subtree of @top, or with NULL all that can be seen. @table must outlive the tree. */
void cgroup_tree_open(struct cgroup_tree *tree, struct cgroup_table *table,
		      const struct cgroup *top);
void cgroup_tree_close(struct cgroup_tree *tree);
/*
 * Adds the cgroups that are new and ends those that are gone. If the table @has_all_that_ran, as
 * from the module, this mostly reads one file, however many cgroups there are.
 */
void cgroup_tree_refresh(struct cgroup_tree *tree, bool has_all_that_ran);
/*
 * The first miss after cgroup_tree_expire() scans again, so call that once for each reading.
 * NULL for a cgroup that came and went between two scans, or lies outside the tree.
 */
struct cgroup_node *cgroup_tree_find(struct cgroup_tree *tree, uint64_t id);
void cgroup_tree_expire(struct cgroup_tree *tree);

/* Calls @visit for each cgroup that counts as part of @node because it lies past the limits. */
void cgroup_tree_visit_hidden(const struct cgroup_tree *tree, const struct cgroup_node *node,
			      void (*visit)(uint64_t id, const char *path, void *context),
			      void *context);

#endif
