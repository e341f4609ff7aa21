/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a cgroup by the names that people know it by. */
#ifndef CGPERF_TARGET_LOOKUP_H
#define CGPERF_TARGET_LOOKUP_H

#include "target/cgroup.h"
#include "target/table.h"

/* The caller frees @found and @suggestion. */
struct cgroup_matches {
	const struct cgroup_node **found;	/* in the order of their labels */
	size_t nr;
	char *suggestion;	/* the nearest name, if one is near */
};

typedef bool cgroup_order(const struct cgroup_node *a, const struct cgroup_node *b, void *context);

/*
 * Looks among @nodes for a unit, a container, a pod or the pods of a workload, and exits if @name
 * is ambiguous. Paths are only suggested. With @is_later, cgroups with the same label are one
 * container that was made anew, and only the latest is found.
 */
void cgroup_search(struct cgroup_matches *matches, struct cgroup_node *const *nodes,
		   size_t nr_nodes, const char *name, cgroup_order *is_later, void *context);
/* Opens what a path, or a name for cgroup_search(), stands for. Allocated; exits if none. */
struct cgroup *cgroup_lookup(const char *name, size_t *count);
/* Exits with the @problem, and a list of the cgroups at @paths to choose from. */
void cgroup_die_choosing(const char *problem, const char *const *paths, size_t count)
	__attribute__((noreturn));

#endif
