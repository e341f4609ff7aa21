/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a history within its limits: adds up coarser rows, drops finer ones, and expires the old. */
#ifndef CGPERF_HISTORY_UPKEEP_H
#define CGPERF_HISTORY_UPKEEP_H

#include "history/rows.h"

#define MIN_HISTORY_SIZE (1 << 20)

struct history_limits {
	int64_t keep;		/* in nanoseconds */
	int64_t max_size;	/* of the file with its WAL */
};

struct upkeep {
	struct store *store;
	struct history_limits limits;
	int64_t wal_room;		/* the WAL's part of the size */
	int64_t wal_used;
	int64_t most_bytes;		/* that one transaction may add */
	int64_t most_rows;		/* or change */
	int64_t bytes[STALL_LEVEL + 1];
	int64_t committed[STALL_LEVEL + 1];	/* @bytes at the last commit */
	int64_t incident_bytes;		/* no fewer than they take */
	struct row newest;
	bool to_add_up;			/* some rows may lack a parent that is due */
};

void upkeep_init(struct upkeep *upkeep, struct store *store, const struct history_limits *limits);
/* Takes up the work after a failure, and finishes a checkpoint that was left undone. */
void upkeep_retry(struct upkeep *upkeep);
/*
 * False after a failure, and while a stuck reader keeps the WAL from being emptied. In the second
 * case one more commit still fits.
 */
bool upkeep_can_write(const struct upkeep *upkeep);
/* False if the commit failed. It also tries to move the commit from the WAL into the file. */
bool upkeep_commit(struct upkeep *upkeep);
void upkeep_insert(struct upkeep *upkeep, const struct row *row, const void *data, size_t size);
/*
 * Does all that is due at @position; false if it had to stop early. The file is valid after each
 * of its small transactions, so a crash here loses nothing.
 */
bool upkeep_run(struct upkeep *upkeep, int64_t position);

#endif
