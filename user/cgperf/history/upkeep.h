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
	struct row newest;
	bool to_add_up;			/* some rows may lack a parent that is due */
};

void upkeep_init(struct upkeep *upkeep, struct store *store, const struct history_limits *limits);
/* False while a stuck reader keeps the WAL from being emptied. One more commit still fits then. */
bool upkeep_can_write(struct upkeep *upkeep);
/* Commits, and moves that into the file itself, so that a copy of the file is whole. */
void upkeep_commit(struct upkeep *upkeep);
void upkeep_insert(struct upkeep *upkeep, const struct row *row, const void *data, size_t size);
/* Does all that is due at @position, in small transactions. Any may be the last. */
void upkeep_run(struct upkeep *upkeep, int64_t position);

#endif
