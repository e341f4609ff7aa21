/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as a table: one row for each event and combination of the sort keys. */
#ifndef CGPERF_REPORT_ROWS_H
#define CGPERF_REPORT_ROWS_H

#include "report/calls.h"

struct row {
	const struct context *context;
	const struct symbol *symbol; /* the first that was seen, unless symbol is a key */
	struct weight self, children;

	const struct stack *last_stack;
	struct path *inner, *outer; /* where it first and last occurs in each of its stacks */
	size_t nr_inner, nr_outer;
};

struct rows {
	const struct profile *profile;
	struct row **sorted; /* by event, heaviest first */
	size_t count;
	struct hash table;
};

void rows_make(struct rows *rows, const struct profile *profile);
void rows_free(struct rows *rows);
/* Can be asked once for each direction that the query has. Free it with calls_free(). */
struct call row_tree(const struct profile *profile, const struct row *row,
		     enum direction direction);
/* NULL if it was not recorded. */
const char *row_value(const struct row *row, enum key key);

#endif
