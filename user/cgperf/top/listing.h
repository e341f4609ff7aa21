/* SPDX-License-Identifier: GPL-2.0 */
/* top's table: columns for figures and events, and rows that are sorted, filtered and folded. */
#ifndef CGPERF_TOP_LISTING_H
#define CGPERF_TOP_LISTING_H

#include "count/reading.h"

#define COLUMN_TEXT_SIZE 32

enum { NAME_COLUMN, CPU_COLUMN };	/* the first two */

struct listing_column {
	enum {
		COLUMN_NAME, COLUMN_FIGURE, COLUMN_P99, COLUMN_IPC, COLUMN_EVENT, COLUMN_MEMORY,
		COLUMN_VERDICT,
	} kind;
	const char *key;	/* for --sort; NULL if it cannot sort */
	char heading[COLUMN_TEXT_SIZE];
	int width;
	unsigned int index, divisor;	/* of a figure or an event */
};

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
	uint64_t seen;		/* FIGURE_BIT()s of the columns that have shown more than 0 */
	char filter[128];
	uint64_t *folded;
	size_t nr_folded;
	struct listing_row *rows;
	size_t nr_rows;
};

/* An event that the machine lacks gets a column only with @all_events. */
struct listing_column *columns_of(const struct reading *reading, bool all_events, size_t *count);
/* Adds the two columns that only cgroups have. */
void columns_add_cgroups(struct listing_column **columns, size_t *count);
/* For a terminal, where what holds a cgroup back must not fall off the right edge. */
void columns_put_times_first(struct listing_column *columns, size_t count);
/* NAN if it was not counted. */
double column_value(const struct listing_column *column, const struct reading *reading,
		    const struct owner *owner);
const char *column_text(const struct listing_column *column, double value,
			char text[COLUMN_TEXT_SIZE]);

/* Notes which columns of the reading show more than 0. */
void listing_note_seen(struct listing *list);
/* Whether a terminal is better off without a column: there are many that stay 0 on most hosts. */
bool listing_is_blank(const struct listing *list, const struct listing_column *column);
/* After a new reading, or a change of the sort column, the filter or a fold. */
void listing_arrange(struct listing *list);
void listing_fold(struct listing *list, uint64_t id, bool folded);
void listing_free(struct listing *list);

/* A container's or pod's name, or else the last part of @path, or with @whole all. Allocated. */
char *cgroup_title(const char *path, bool whole);

#endif
