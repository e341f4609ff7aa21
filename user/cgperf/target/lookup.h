/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a cgroup by the names that people know it by. */
#ifndef CGPERF_TARGET_LOOKUP_H
#define CGPERF_TARGET_LOOKUP_H

#include "target/cgroup.h"
#include "target/tree.h"

/* The caller frees @found and @suggestion. */
struct cgroup_matches {
	const struct cgroup_node **found;
	size_t nr;
	char *suggestion;	/* the nearest name, if one is near */
};

/* Looks among @nodes for a unit, a container or a pod. Paths are only suggested. */
void cgroup_search(struct cgroup_matches *matches, struct cgroup_node *const *nodes,
		   size_t nr_nodes, const char *name);
/* Takes a path, a unit, a container's name or id prefix, or namespace/pod. Exits on failure. */
void cgroup_lookup(struct cgroup *cgroup, const char *name);

#endif
