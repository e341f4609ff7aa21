/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths of cgroups by id, as the module's dumps tell them. Unlike cgroupfs, those also show a
 * cgroup that came and went since the last look.
 */
#ifndef CGPERF_COUNT_CGROUP_PATHS_H
#define CGPERF_COUNT_CGROUP_PATHS_H

#include <cgperf.h>

#include "cli/hash.h"

/* So many of the cgroups that have left the dumps keep their paths; the oldest are forgotten. */
#define MAX_PAST_CGROUPS 8192

struct cgroup_paths {
	struct hash by_id;
	uint64_t past[MAX_PAST_CGROUPS];	/* a ring of ids */
	uint64_t nr_past, nr_dumps;
};

/* @top is the topmost cgroup that can be seen. */
void cgroup_paths_init(struct cgroup_paths *paths, uint64_t top, const char *top_path);
void cgroup_paths_free(struct cgroup_paths *paths);

/* A dump is a visit for each of its records, and one end. @context is the paths. */
cgperf_visit_fn cgroup_paths_visit;
void cgroup_paths_end_dump(struct cgroup_paths *paths);

/* Notes that @id will be asked for. True if it is new, so that it takes a dump to learn it. */
bool cgroup_paths_want(struct cgroup_paths *paths, uint64_t id);
/* NULL if it is unknown or cannot be seen. Good until the end of the next dump. */
const char *cgroup_paths_find(const struct cgroup_paths *paths, uint64_t id);

#endif
