/* SPDX-License-Identifier: GPL-2.0 */
/* The stalls that a history has kept of a range of time, a target and a region. */
#ifndef CGPERF_HISTORY_STALL_SEARCH_H
#define CGPERF_HISTORY_STALL_SEARCH_H

#include "count/stall.h"
#include "history/past.h"

struct stall_search {
	struct past *past;
	const struct target *target;
	struct stall_feed *feed;
	int64_t first, last;	/* the positions that are left */
	const struct row *row;
	int64_t watched;	/* how much of the range the rows cover */
	int64_t over;		/* the highest threshold among them */
};

void stall_search_open(struct stall_search *search, struct past *past, const struct target *target,
		       struct stall_feed *feed);
/* Visits some more. At the end it says what the history lacks, or exits, and returns false. */
bool stall_search_next(struct stall_search *search);

#endif
