/* SPDX-License-Identifier: GPL-2.0 */
/* The hottest functions of a cgroup, of processes or of threads, live. */
#ifndef CGPERF_TOP_FUNCTIONS_H
#define CGPERF_TOP_FUNCTIONS_H

#include "count/reading.h"
#include "symbol/symbol.h"
#include "target/target.h"

struct function {
	const struct symbol *symbol;
	double weight;		/* its events; those of each earlier interval count half as much */
	uint64_t samples;	/* in the last interval */
	uint64_t new_events, new_samples;
};

struct ranking {
	struct function **functions;	/* hottest first */
	size_t nr;
	double weight;
	uint64_t samples, lost;
	const char *event;
};

struct functions;

/*
 * Samples @owner, one of @target's reading. NULL on failure, with cgperf_reason(). Reading symbols
 * can take seconds, so @in_background the ranking stays as it is for that long, and no call waits.
 */
struct functions *functions_open(const struct target *target, const struct owner *owner,
				 uint64_t frequency, bool in_background);
/* Call it several times a second. */
void functions_collect(struct functions *functions);
void functions_end_interval(struct functions *functions);
const struct ranking *functions_ranking(const struct functions *functions);
void functions_close(struct functions *functions);

#endif
