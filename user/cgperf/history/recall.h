/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The history as a source of readings. In one, both spans are the whole range, and its @since
 * and @until say what that was: stored intervals are not split, and each counts where its middle
 * lies. The reading of a gap has an elapsed time of 0, and so nothing in it is counted.
 */
#ifndef CGPERF_HISTORY_RECALL_H
#define CGPERF_HISTORY_RECALL_H

#include "count/totals.h"
#include "history/past.h"

struct recall {
	struct past *past;
	struct count_options options;
	struct totals totals;
	struct interval sum;
	int peak_columns[NR_PEAKS];
	struct row asked;	/* last; in a gap it keeps the positions from before */
	bool is_kept;		/* the reading is that of recall_read() for @asked */
};

void recall_open(struct recall *recall, struct past *past, const struct count_options *options);
void recall_close(struct recall *recall);

/* Each reading is good until the next. A range within one stored interval gives all of that. */
const struct reading *recall_read(struct recall *recall, int64_t since, int64_t until);
/* The finest stored interval, or the whole gap, in which @time lies. */
const struct reading *recall_at(struct recall *recall, int64_t time);
/*
 * Steps from @at towards @end, and moves @at on. Steps within one stored interval are one, and so
 * are those within one gap. NULL at the end.
 */
const struct reading *recall_step(struct recall *recall, int64_t *at, int64_t step, int64_t end);

/* After recall_read(): how much of the range the logger did not count, however little. */
int64_t recall_missing(struct recall *recall);
/* What the last reading lacks of the range that was asked for, allocated; or NULL. */
char *recall_caveat(const struct recall *recall);

#endif
