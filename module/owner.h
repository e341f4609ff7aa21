/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups or threads that one observer has figures for. Only the worker touches them. */
#ifndef _CGPERF_OWNER_H
#define _CGPERF_OWNER_H

#include <linux/cgroup.h>
#include <linux/rbtree.h>

#include "tag.h"

struct cgperf_owner {
	struct rb_node node;		/* by id, which puts parents before their children */
	u64 id;
	struct cgperf_owner *parent;	/* holds a reference */
	struct rb_root rows;
	struct cgroup *cgroup;		/* held until it is known to be removed */
	struct cgperf_tag *thread;	/* held */
	unsigned int refs;		/* the tree's, its children's, and those of blame */
	unsigned int nr_children;	/* in the tree */
	bool retired;			/* it is removed, and no CPU has an entry for it */
	bool watched;
	bool shown;			/* a dump has said that it is removed */
	bool chosen, removed_in_reply;	/* while a reply is being made */
	char name[];			/* of the cgroup */
};

#define cgperf_owner_entry(rb) rb_entry_safe(rb, struct cgperf_owner, node)

#define cgperf_for_each_owner(owner, tree)				\
	for (owner = cgperf_owner_entry(rb_first(tree)); owner;		\
	     owner = cgperf_owner_entry(rb_next(&(owner)->node)))

struct cgperf_owner *cgperf_owner_add_root(struct rb_root *tree, u64 id);
struct cgperf_owner *cgperf_owner_find(const struct rb_root *tree, u64 id);
struct cgperf_owner *cgperf_owner_of_cgroup(struct rb_root *tree, struct cgroup *cgroup,
					    bool requested);
struct cgperf_owner *cgperf_owner_of_thread(struct rb_root *tree, struct cgperf_tag *thread);
bool cgperf_owner_removed(const struct cgperf_owner *owner);
void cgperf_owner_retire(struct cgperf_owner *owner);
void cgperf_owner_erase(struct rb_root *tree, struct cgperf_owner *owner);
void cgperf_owner_put(struct cgperf_owner *owner);

#endif
