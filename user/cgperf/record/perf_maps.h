/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the /tmp/perf-PID.map of processes that may have a JIT. A container takes its /tmp with
 * it, and some runtimes write the file only as they exit, so the folder is held open meanwhile.
 */
#ifndef CGPERF_RECORD_PERF_MAPS_H
#define CGPERF_RECORD_PERF_MAPS_H

#include <sys/types.h>

#include "cli/hash.h"
#include "perfdata/build_id.h"

/* Starts zeroed. */
struct perf_maps {
	struct hash processes;	/* by pid */
};

/* Returns the id under which its map will be kept, or NULL if it is followed already or gone. */
const struct build_id *perf_maps_follow(struct perf_maps *maps, pid_t pid);
bool perf_maps_follows(const struct perf_maps *maps, pid_t pid);
/* Opens the maps that have appeared, and lets go of processes that have ended without one. */
void perf_maps_poll(struct perf_maps *maps);
/* Stores those of the processes that are @wanted, and frees the memory. */
void perf_maps_finish(struct perf_maps *maps, bool (*wanted)(const void *context, pid_t pid),
		      const void *context);

#endif
