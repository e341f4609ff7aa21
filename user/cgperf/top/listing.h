/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a reading that are shown: sorted among siblings, filtered and folded. */
#ifndef CGPERF_TOP_LISTING_H
#define CGPERF_TOP_LISTING_H

#include "top/columns.h"

struct listing_row {
	const struct owner *owner;
	unsigned int depth;
	bool has_children;
	bool folded;
};

struct listing {
	const struct reading *reading;
	struct listing_column *columns;
	size_t nr_columns;
	size_t sort;		/* a column */
	char filter[128];
	uint64_t *folded;
	size_t nr_folded;
	struct listing_row *rows;
	size_t nr_rows;
};

/* After a new reading, or a change of the sort column, the filter or a fold. */
void listing_arrange(struct listing *list);
void listing_fold(struct listing *list, uint64_t id, bool folded);
void listing_free(struct listing *list);

/* A container's or pod's name, or else the last part of @path, or with @whole all. Allocated. */
char *cgroup_title(const char *path, bool whole);

#endif
