/* SPDX-License-Identifier: GPL-2.0 */
/* What one cgroup should have. Amounts of CPU are in thousandths of one. */
#ifndef CGPERF_SIZE_SIZING_H
#define CGPERF_SIZE_SIZING_H

#include "answer/manager.h"
#include "cli/date.h"
#include "size/usage.h"

/* A shorter history has not seen the busiest hour of a day. */
#define ENOUGH_HISTORY NSEC_PER_DAY

/* In the order in which they are listed. */
enum limit_advice {
	LIMIT_RAISE,
	LIMIT_LOWER,
	LIMIT_KEEP,		/* or have none, as before */
	LIMIT_UNKNOWN,		/* no burst was measured, so it is kept too */
};

struct sizing {
	const struct usage *usage;
	char *name;
	enum manager manager;
	uint64_t elapsed;		/* in which it existed, in whole steps */
	double mean, p95, peak;		/* used */
	double wanted;			/* the 95th percentile */

	uint64_t request, old_request;	/* the second only in a pod, or else 0 */
	uint64_t weight;
	uint64_t limit;			/* 0 if it is not known */
	bool at_least;			/* throttling hid how much more it wanted */
	enum limit_advice advice;
	char *command;			/* NULL if nothing is to change, or no command can do it */
};

void sizing_find(struct sizing *sizing, const struct usage *usage);
void sizing_free(struct sizing *sizing);
/* A quota for @limit, in the period that the cgroup has. */
struct change sizing_quota(const struct sizing *sizing, uint64_t limit);

#endif
