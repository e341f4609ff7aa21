/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of two profiles, matched by their names. */
#ifndef CGPERF_REPORT_CHANGES_H
#define CGPERF_REPORT_CHANGES_H

#include "report/rows.h"

enum side { OLD, NEW, NR_SIDES };

struct change {
	const char *values[NR_KEYS]; /* in the order of the query's keys; NULL if not recorded */
	struct weight weight[NR_SIDES];
	double percent[NR_SIDES];
};

struct changes {
	const struct query *query;
	const struct profile_event *events[NR_SIDES];
	struct change **sorted; /* the largest change of share first */
	size_t count;
	struct hash table, strings;
};

static inline double change_delta(const struct change *change)
{
	return change->percent[NEW] - change->percent[OLD];
}

/* Compares one event of each. Leaves out rows that are under the query's limit in both. */
void changes_make(struct changes *changes, const struct rows rows[NR_SIDES],
		  const size_t events[NR_SIDES]);
void changes_free(struct changes *changes);

#endif
