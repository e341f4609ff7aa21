/* SPDX-License-Identifier: GPL-2.0 */
/* What a cgroup waited behind, for people. */
#ifndef CGPERF_OUTPUT_NEIGHBORS_H
#define CGPERF_OUTPUT_NEIGHBORS_H

#include "output/results.h"

struct wait_part {
	char *name;	/* allocated: "batch", "itself", "cpu.max of pod", "unattributed" */
	double time;
};

/*
 * Divides the wait of the cgroup @self into the @most largest culprits, the others as one, and
 * what is unattributed. Parts under 1% of the @wait are left out. @brief drops directories.
 */
struct wait_part *wait_parts(const struct waits *waits, uint64_t self, double wait,
			     double throttled, size_t most, bool brief, size_t *count);

#endif
