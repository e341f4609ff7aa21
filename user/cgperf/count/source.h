/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_COUNT_SOURCE_H
#define CGPERF_COUNT_SOURCE_H

#include "count/ledger.h"

/* Where raw figures come from. Each kind has this as its first member. */
struct source {
	/* Posts to the ledger all that has happened so far. */
	int (*collect)(struct source *source);
	void (*close)(struct source *source);
	/* The figures of the last collect were taken between these two times. */
	uint64_t asked, answered;
};

/* @cpus are those to watch, online or not. Both must outlive the source. */
struct source *stock_open(struct ledger *ledger, const struct cgperf_cpus *cpus);
struct source *module_open(struct ledger *ledger, const struct cgperf_cpus *cpus,
			   uint32_t *features);

#endif
