/* SPDX-License-Identifier: GPL-2.0 */
/* Whom a cgroup waited for, for people. */
#ifndef CGPERF_OUTPUT_NEIGHBORS_H
#define CGPERF_OUTPUT_NEIGHBORS_H

#include "output/results.h"

struct wait_part {
	char *name;	/* allocated: "batch", "itself", "cpu.max of pod", "unattributed" */
	double time;
	uint64_t count;	/* of replies or locks; 0 if it is not known */
};

/* One figure of one cgroup, to be divided by the relations that are a part of it. */
struct divided_figure {
	enum figure figure;
	double time;
	double throttled;	/* is known to be a part of a wait, even if no quota is named */
	const struct waits *waits;
	uint64_t self;		/* the cgroup's id */
};

/*
 * The @most largest culprits, the others as one, and what is unattributed. Parts under 1% are left
 * out. @brief drops directories from the names.
 */
struct wait_part *wait_parts(const struct divided_figure *whole, size_t most, bool brief,
			     size_t *count);

#endif
