/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of cgroups. A cgroup is known by its path: if its directory is removed and made again,
 * as when a service restarts, it gets a new id from the kernel but keeps its node here. The
 * module's dumps, scans of cgroupfs and the history all fill this kind of table.
 */
#ifndef CGPERF_TARGET_TABLE_H
#define CGPERF_TARGET_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "cli/hash.h"
#include "target/runtime.h"

/*
 * Anyone with a subtree of their own can nest cgroups without end. Those past these limits get no
 * node, and count as part of their nearest ancestor that has one.
 */
#define CGROUP_MAX_DEPTH	64
#define CGROUP_MAX_PATH		1024

struct cgroup_node {
	/* Of the first directory with this path; it never changes. */
	uint64_t id;
	uint64_t inode;			/* the id of the latest one */
	struct cgroup_node *parent;	/* NULL if the table lacks it */
	char *path;
	const char *base;		/* the last part of the path */
	unsigned int depth;		/* 0 for "/" */
	bool removed;			/* the latest directory is gone */
	bool has_children;
	bool has_hidden;		/* the last scan found a child past the limits */
	struct container container;	/* empty until somebody fills it in */
	char *settings;			/* see target/settings.h; or NULL */
	char *first_settings;		/* what they were before they last changed; or NULL */
	/* By CLOCK_MONOTONIC: when these were first seen, or were read. */
	int64_t directory_ms, settings_changed_ms, settings_read_ms;
	void *data;			/* the caller's */

	unsigned int holds;		/* its ids, its children and its users keep it from pruning */
	unsigned int reported;		/* the module's dumps have it, and will tell of its removal */
	unsigned int last_scan;
};

struct cgroup_table {
	struct cgroup_node **nodes;	/* in the order added; they keep their address */
	size_t nr_nodes;
	struct hash by_path, by_id;
	uint64_t nr_added, nr_ended, nr_forgotten;	/* of ids, ever */
	unsigned int nr_scans;
	bool splits_paths;		/* each directory gets a node, and none is found by path */
	bool limits_long_paths;		/* long paths share a budget */
	size_t long_bytes;
};

/* Each node has @node_size bytes, so that it can be the first member of a larger struct. */
void cgroup_table_init(struct cgroup_table *table, size_t node_size);
void cgroup_table_free(struct cgroup_table *table);

/* Notes that the directory @id has this @path. A higher id ends the path's earlier one. */
struct cgroup_node *cgroup_table_add(struct cgroup_table *table, uint64_t id, const char *path);
/* The same by its parent and its name. NULL if it lies past the limits. */
struct cgroup_node *cgroup_table_add_child(struct cgroup_table *table, struct cgroup_node *parent,
					   uint64_t id, const char *name);
/* Notes that the directory @id is gone. */
void cgroup_table_end(struct cgroup_table *table, uint64_t id);
/* Forgets all but the last @keep of the ids that have ended, and the nodes that nothing holds. */
void cgroup_table_prune(struct cgroup_table *table, uint64_t keep);

/* These give NULL if there is none. */
struct cgroup_node *cgroup_table_find(const struct cgroup_table *table, uint64_t id);
struct cgroup_node *cgroup_table_find_path(const struct cgroup_table *table, const char *path);

/* Whether @node is @top or lies below it. */
bool cgroup_node_is_in(const struct cgroup_node *node, const struct cgroup_node *top);
/* Orders paths as a tree is drawn: a parent, then all that is under it. */
int cgroup_path_compare(const char *a, const char *b);

#endif
