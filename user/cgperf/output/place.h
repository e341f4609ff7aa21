/* SPDX-License-Identifier: GPL-2.0 */
/* Places are what -A and --per-core add up by: CPUs, cores, caches, sockets and so on. */
#ifndef CGPERF_OUTPUT_PLACE_H
#define CGPERF_OUTPUT_PLACE_H

#include <cgperf.h>

enum place_kind {
	PLACE_NONE, PLACE_CPU, PLACE_CORE, PLACE_SOCKET, PLACE_NODE, PLACE_DIE, PLACE_CLUSTER,
	PLACE_CACHE,
};

extern const char *const place_kind_names[];

/* Starts zeroed. Keep it for a whole run: sysfs forgets where a CPU is while that is offline. */
struct places {
	struct place {
		char label[64];		/* perf's: "CPU3", "S0-D0-C1", "S0", "N0" */
		unsigned int nr_cpus;
	} *place;			/* in the order in which they were found */
	struct cpu_place {
		int cpu;
		unsigned int place;
	} *cpus;
	unsigned int count, nr_cpus;
	int cache_level;		/* for PLACE_CACHE; 0 for each CPU's last */
};

/* The lowest CPU that shares that cache with @cpu, or -1. A @level of 0 is set to the last. */
int place_cache_id(int cpu, int *level);
/* The index of the place of @cpu, which is added if it is new. */
int place_of(struct places *places, enum place_kind kind, int cpu);
void places_free(struct places *places);

#endif
