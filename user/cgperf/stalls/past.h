/* SPDX-License-Identifier: GPL-2.0 */
/* The stalls that a history has kept. */
#ifndef CGPERF_STALLS_PAST_H
#define CGPERF_STALLS_PAST_H

#include "count/stall.h"
#include "stalls/options.h"

/*
 * Visits the stalls that the options ask for, and adds those that have no record to @dropped.
 * Says what the history lacks, and exits if that is everything. Returns the threshold that held.
 */
uint64_t stalls_recall(const struct stalls_options *options, struct stalls_dropped *dropped,
		       stall_fn visit, void *context);

#endif
