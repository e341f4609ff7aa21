/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_OUTPUT_PLACE_H
#define CGPERF_OUTPUT_PLACE_H

#include <stddef.h>

struct cgperf_cpus;

enum place_kind { PLACE_NONE, PLACE_CPU, PLACE_CORE, PLACE_SOCKET, PLACE_NODE };

extern const char *const place_kind_names[];

/* CPUs that are added up together. */
struct place {
	char label[40];		/* perf's: "CPU3", "S0-D0-C1", "S0", "N0" */
	unsigned int nr_cpus;
};

struct places {
	struct place *place;	/* in the order of their first CPUs */
	size_t count;
	int *of_cpu;		/* an index, or -1 */
	size_t limit;		/* no CPU number and no index reaches it */
};

/* Gives each of @cpus a place, unless it has one. @places starts zeroed. */
void places_add(struct places *places, enum place_kind kind, const struct cgperf_cpus *cpus);
void places_free(struct places *places);

#endif
