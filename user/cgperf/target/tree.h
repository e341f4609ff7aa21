/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup hierarchy in memory, for finding a path by its id. */
#ifndef CGPERF_TARGET_TREE_H
#define CGPERF_TARGET_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/hash.h"

/*
 * Anyone with a subtree of their own can nest cgroups without end. Those past these limits get no
 * path, and count as part of their nearest ancestor that has one.
 */
#define CGROUP_MAX_DEPTH	64
#define CGROUP_MAX_PATH		1024

struct cgroup_node {
	uint64_t id;
	struct cgroup_node *parent;	/* NULL for the top */
	char *path;
	const char *base;		/* the last part of the path */
	unsigned int depth;		/* 0 for the top */
	bool removed;			/* the last scan did not find it */
	bool has_hidden;		/* a child lies past the limits, and has no node */
	void *data;			/* the caller's */
};

/* The cgroups under one, by id. Nodes keep their address until they are pruned. */
struct cgroup_tree {
	struct cgroup_node **nodes;	/* in the order found, so parents come first */
	size_t nr_nodes;
	struct hash by_id;
	int fd;
	bool fresh;
};

struct cgroup;

/* Scans the subtree of @top, or with NULL all that can be seen. */
void cgroup_tree_init(struct cgroup_tree *tree, const struct cgroup *top);
void cgroup_tree_free(struct cgroup_tree *tree);
/* Adds the cgroups that are new and marks those that are gone, in linear time. */
void cgroup_tree_scan(struct cgroup_tree *tree);
/*
 * The first miss after cgroup_tree_expire() scans again, so call that once for each reading.
 * NULL for a cgroup that came and went between two scans, or lies outside the tree.
 */
struct cgroup_node *cgroup_tree_find(struct cgroup_tree *tree, uint64_t id);
void cgroup_tree_expire(struct cgroup_tree *tree);
/* Frees the removed nodes but the top. */
void cgroup_tree_prune(struct cgroup_tree *tree);

/* Calls @visit for each cgroup that counts as part of @node because it lies past the limits. */
void cgroup_tree_visit_hidden(const struct cgroup_tree *tree, const struct cgroup_node *node,
			      void (*visit)(uint64_t id, const char *path, void *context),
			      void *context);

/* The path of @parent's child @name, allocated; NULL if it lies past the limits. */
char *cgroup_child_path(const char *parent, const char *name);
/* Orders paths as a tree is drawn: a parent, then all that is under it. */
int cgroup_path_compare(const char *a, const char *b);

#endif
