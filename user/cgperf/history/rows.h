/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rows of a history's intervals. Level 0 holds them as they were counted. A row of a higher
 * level is the exact sum of some that follow each other in the level below, its children, so a long
 * range is answered from few rows. Once the first child is dropped, only the parent is read.
 */
#ifndef CGPERF_HISTORY_ROWS_H
#define CGPERF_HISTORY_ROWS_H

#include "history/interval.h"

#define NR_LEVELS	4
#define STALL_LEVEL	NR_LEVELS	/* its rows hold the stalls of those of level 0 */

struct row {
	int64_t id;
	int level;
	int64_t first, last;	/* positions */
	int64_t since, until;	/* by the wall clock, in nanoseconds */
};

/* Starts zeroed; free() its array. */
struct row_list {
	struct row *row;
	size_t nr;
};

static inline int64_t row_middle(const struct row *row)
{
	return row->since + (row->until - row->since) / 2;
}

/* Appends up to @most of those that end after @first and not after @last, in order. -1 is all. */
void rows_list(struct store *store, struct row_list *list, int level, int64_t first, int64_t last,
	       int64_t most);
/*
 * Appends the rows that have anything between @since and @until, no moment twice. They are the
 * coarsest that lie within that and are at most @longest, or else the finest that are left.
 */
void rows_find(struct store *store, struct row_list *list, int64_t since, int64_t until,
	       int64_t longest);
/* All the positions and times that the rows have, as one row. Zero if there are none. */
struct row rows_bounds(const struct row_list *list);
/* The same for all that rows_find() finds. */
struct row rows_between(struct store *store, int64_t since, int64_t until);
/*
 * Where the history ends, for a question from @since on. Rows that lie after both @now and the row
 * that was written last come from a clock that was ahead, and count only if @since is as late.
 */
int64_t rows_end(struct store *store, int64_t since, int64_t now);

/* The row's bytes, uncompressed and allocated. NULL after a writer's failure. */
void *row_read(struct store *store, const struct row *row, size_t *size);
void row_damaged(const struct store *store, const struct row *row) __attribute__((noreturn));
/* The interval's catalog must have been loaded for the row. */
void row_add_to(struct store *store, const struct row *row, struct interval *interval);
/* The data of a row, allocated. It frees @plain; @size goes from its size to that of the data. */
void *row_compress(void *plain, size_t *size);
/* The other way, with a NUL after it. NULL if @data is damaged. */
void *row_decompress(const void *data, size_t packed, size_t *size);
void row_insert(struct store *store, const struct row *row, const void *data, size_t size);

#endif
