/* SPDX-License-Identifier: GPL-2.0 */
/* The module's rows for one owner. They hold totals, so those of the dump before are kept too. */
#ifndef CGPERF_COUNT_ROWS_H
#define CGPERF_COUNT_ROWS_H

#include <limits.h>

#include "count/totals.h"

#define KEYS_PER_REGION	(SHRT_MAX + 2)	/* every CPU, and NO_CPU */
#define MAX_REGIONS	(INT_MAX / KEYS_PER_REGION - 1)
#define key_region(key)	((key) / KEYS_PER_REGION)
#define key_cpu(key)	((key) % KEYS_PER_REGION - 1)

/* Starts zeroed. */
struct rows {
	struct row_sum {
		int key;	/* a region's number and a CPU */
		struct counts *now, *last;
	} *sums;
	unsigned int nr_sums;
	bool in_dump;
	struct histograms {
		uint64_t now[WAIT_BUCKETS], last[WAIT_BUCKETS];
	} *histograms;		/* NULL until it has waited */
	struct region_calls {
		int region;
		struct call_times *now, *last;
	} *calls;
	unsigned int nr_calls;
	struct new_blame {
		enum relation relation;
		struct cgperf_blame share;
		uint64_t count;
		const struct cgroup_node *party;	/* in place of a cgroup, or NULL */
	} *blame;		/* of this dump alone */
	unsigned int nr_blame, blame_room;
	uint64_t longest_wait;	/* likewise */
};

/* Makes this dump the last one. */
void rows_next_dump(struct rows *rows, unsigned int nr_events);
void rows_add(struct rows *rows, struct totals *totals, const struct cgperf_row *row, int region,
	      bool let_through);
/* The module has added @rows to those of @heir: what they have shown is not new there. */
void rows_fold(const struct rows *rows, struct rows *heir, unsigned int nr_events);
void rows_clear(struct rows *rows);

#endif
