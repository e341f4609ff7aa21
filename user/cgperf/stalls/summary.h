/* SPDX-License-Identifier: GPL-2.0 */
/* Adds stalls up, and ranks their culprits, in bounded memory. */
#ifndef CGPERF_STALLS_SUMMARY_H
#define CGPERF_STALLS_SUMMARY_H

#include <stdio.h>

#include "cli/hash.h"
#include "count/stall.h"

#define SUMMARY_MAX_CULPRITS 2048

struct summary {
	bool calls;		/* the stalls are calls, not waits */
	uint64_t over;
	uint64_t count, longest;
	uint64_t unfinished, unfinished_length;	/* of those that had not ended */
	uint64_t length, run, sleep, others, idle, unexplained;	/* sums */
	struct stalls_dropped dropped;
	const char *why_dropped;
	struct hash culprits;
};

void summary_init(struct summary *summary, bool calls, uint64_t over);
void summary_add(struct summary *summary, const struct stall *stall);
/* Merges all but the largest culprits to do so. */
void summary_print(struct summary *summary, FILE *out);
void summary_free(struct summary *summary);

#endif
