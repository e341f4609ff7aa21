/* SPDX-License-Identifier: GPL-2.0 */
/* Where raw counts come from: the module, or stock perf events. */
#ifndef CGPERF_COUNT_SOURCE_H
#define CGPERF_COUNT_SOURCE_H

#include "count/totals.h"

/* Each kind has this as its first member. */
struct source {
	/* Adds to the totals all that has happened since the last call. */
	int (*collect)(struct source *source);
	void (*close)(struct source *source);
	bool tells_who_ran;	/* it adds the cgroups that ran to the table, and marks them */
	/* The figures of the last collect were taken between these two times. */
	uint64_t asked, answered;
};

/*
 * @cpus are those to watch, online or not. Both must outlive the source. Without @cpus, the stock
 * source opens no events, and leaves all figures to the files.
 */
struct source *stock_open(struct totals *totals, const struct cgperf_cpus *cpus);
struct source *module_open(struct totals *totals, const struct cgperf_cpus *cpus,
			   uint32_t *features);

#endif
