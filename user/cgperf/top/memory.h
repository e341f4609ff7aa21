/* SPDX-License-Identifier: GPL-2.0 */
/* A reading has the memory only of cgroups whose controllers it read. This adds that of the others. */
#ifndef CGPERF_TOP_MEMORY_H
#define CGPERF_TOP_MEMORY_H

#include "count/reading.h"

/* Starts zeroed. */
struct memories {
	struct hash by_id;
};

/* It leaves alone a reading of the past, and the cgroups whose files are skipped. */
void memories_fill(struct memories *memories, const struct reading *reading);
void memories_free(struct memories *memories);

#endif
