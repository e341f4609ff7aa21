// SPDX-License-Identifier: GPL-2.0
/*
 * Coarsens and expires a history. All is decided from what the file holds, so work that a crash cut
 * short is simply found again.
 *
 * The size limit is shared out as follows. The WAL has room for three transactions: writing
 * pauses once a reader keeps more than one there. As much again is kept free in the file, so that
 * there is always room for an interval, and for the parent that lets its children be dropped.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/date.h"
#include "history/incidents.h"
#include "history/upkeep.h"

#define PAGE_BYTES	4096
#define SHM_BYTES	32768	/* SQLite's index of the WAL */
#define TREE_BYTES	(10 * PAGE_BYTES)	/* what a transaction changes beside its data */
#define ROW_BYTES	80	/* the same for a row */
#define RECORD_BYTES	160	/* a generous guess for a cgroup in a coarse row */
#define READER_WAIT_MS	1000
#define INCIDENTS_SHARE	16	/* they get so small a part of the size */

static const struct {
	int64_t length;		/* a row lies within one multiple of this */
	int64_t kept;		/* for so long after its parent ended */
} levels[NR_LEVELS] = {
	{ 0, NSEC_PER_DAY },
	{ NSEC_PER_MIN, 14 * NSEC_PER_DAY },
	{ 10 * NSEC_PER_MIN, 90 * NSEC_PER_DAY },
	{ NSEC_PER_HOUR, 0 },
};

void upkeep_init(struct upkeep *upkeep, struct store *store, const struct history_limits *limits)
{
	const int64_t size = limits->max_size, room = MAX(size / 32, MIN(size / 4, 4 << 20));

	*upkeep = (struct upkeep){
		.store = store, .limits = *limits, .to_add_up = true,
		.wal_room = room, .most_bytes = room / 3 - TREE_BYTES,
		.most_rows = MIN((room / 3 - TREE_BYTES) / (2 * PAGE_BYTES), 256),
	};
	store_set(store, "journal_size_limit", room);
	for (int level = 0; level <= STALL_LEVEL; level++)
		upkeep->bytes[level] = store_number(store, 0,
			"SELECT sum(length(data) + ?) FROM intervals WHERE level = ?", ROW_BYTES,
			level);
	memcpy(upkeep->committed, upkeep->bytes, sizeof(upkeep->bytes));
	upkeep->incident_bytes = incidents_bytes(store);
}

void upkeep_retry(struct upkeep *upkeep)
{
	if (upkeep->store->failure) {
		store_retry(upkeep->store);
		memcpy(upkeep->bytes, upkeep->committed, sizeof(upkeep->bytes));
		upkeep->to_add_up = true;
	}
	if (!upkeep->store->whole)
		upkeep->wal_used = store_checkpoint(upkeep->store, 0);
}

bool upkeep_can_write(const struct upkeep *upkeep)
{
	return !upkeep->store->failure && upkeep->wal_used <= upkeep->wal_room / 3;
}

bool upkeep_commit(struct upkeep *upkeep)
{
	store_commit(upkeep->store);
	if (upkeep->store->failure)
		return false;
	memcpy(upkeep->committed, upkeep->bytes, sizeof(upkeep->bytes));
	upkeep->wal_used = store_checkpoint(upkeep->store, 0);
	if (upkeep->wal_used > upkeep->wal_room / 3)
		upkeep->wal_used = store_checkpoint(upkeep->store, READER_WAIT_MS);
	return true;
}

/* A parent never spans a gap or a step of the clock, which would be hidden in it. */
static bool share_parent(const struct row *row, const struct row *next)
{
	const int64_t length = levels[row->level + 1].length;

	return row->last == next->first && row->until == next->since &&
	       row_middle(row) / length == row_middle(next) / length;
}

void upkeep_insert(struct upkeep *upkeep, const struct row *row, const void *data, size_t size)
{
	row_insert(upkeep->store, row, data, size);
	upkeep->bytes[row->level] += size + ROW_BYTES;
	if (row->level)
		return;
	upkeep->to_add_up |= !share_parent(&upkeep->newest, row);
	upkeep->newest = *row;
}

/* The oldest row of @level that ends after @position. Its id is 0 if there is none. */
static struct row first_after(const struct upkeep *upkeep, int level, int64_t position)
{
	struct row_list list = {};
	struct row row;

	rows_list(upkeep->store, &list, level, position, INT64_MAX, 1);
	row = rows_bounds(&list);
	free(list.row);
	return row;
}

/* Up to where the rows of @level have been added up. */
static int64_t added_up_to(const struct upkeep *upkeep, int level)
{
	int64_t last = 0;

	while (++level < NR_LEVELS) {
		const int64_t found = store_number(upkeep->store, 0,
			"SELECT max(last) FROM intervals WHERE level = ?", level);

		last = MAX(last, found);
	}
	return last;
}

/* It takes fewer of the children if ever new cgroups would make it too large. */
static void write_parent(struct upkeep *upkeep, struct row_list *children)
{
	struct row parent = rows_bounds(children);
	struct interval sum;
	struct catalog catalog;
	size_t size, taken = 0;
	void *data;

	catalog_init(&catalog);
	store_begin(upkeep->store);
	catalog_load(&catalog, upkeep->store, parent.first, parent.last);
	interval_init(&sum, &catalog);
	do
		row_add_to(upkeep->store, &children->row[taken++], &sum);
	while (taken < children->nr &&
	       (int64_t)sum.records.count * RECORD_BYTES < upkeep->most_bytes / 2);
	children->nr = taken;
	parent = rows_bounds(children);
	parent.level++;
	data = row_compress(interval_encode(&sum, &size), &size);
	upkeep_insert(upkeep, &parent, data, size);
	upkeep_commit(upkeep);
	free(data);
	interval_free(&sum);
	catalog_free(&catalog);
	/* The sum had every cgroup of up to an hour, and malloc would keep that much for good. */
	malloc_trim(0);
}

/*
 * Sums the oldest rows of @level that have no parent yet. It waits until the parent's time is over,
 * unless @early. False if there was nothing to do.
 */
static bool add_up(struct upkeep *upkeep, int level, bool early)
{
	struct row_list list = {};
	size_t count = 1;
	bool due;

	rows_list(upkeep->store, &list, level, added_up_to(upkeep, level), INT64_MAX, -1);
	while (count < list.nr && share_parent(&list.row[count - 1], &list.row[count]))
		count++;
	due = count < list.nr || (early && list.nr);
	list.nr = count;
	if (due)
		write_parent(upkeep, &list);
	free(list.row);
	return due;
}

/* A level whose rows would expire almost as they are made is left out. */
static bool add_up_any(struct upkeep *upkeep)
{
	for (int level = 0; upkeep->to_add_up && level + 1 < NR_LEVELS; level++)
		if (levels[level + 1].length <= upkeep->limits.keep / 4 &&
		    add_up(upkeep, level, false))
			return true;
	upkeep->to_add_up = false;
	return false;
}

/* Deletes the oldest rows of @level, of those that begin before @position. False if none do. */
static bool delete_before(struct upkeep *upkeep, int level, int64_t position)
{
	const struct row oldest = first_after(upkeep, level, 0);
	struct row_list list = {};

	if (!oldest.id || oldest.first >= position)
		return false;
	store_begin(upkeep->store);
	rows_list(upkeep->store, &list, level, 0, INT64_MAX, upkeep->most_rows);
	for (size_t i = 0; i < list.nr && list.row[i].first < position; i++) {
		upkeep->bytes[level] -= ROW_BYTES + store_number(upkeep->store, 0,
			"SELECT length(data) FROM intervals WHERE id = ?", list.row[i].id);
		store_run(upkeep->store, "DELETE FROM intervals WHERE id = ?", list.row[i].id);
	}
	upkeep_commit(upkeep);
	free(list.row);
	return true;
}

/* The same up to @level, from the finest on, so that no rows are left with a hole above them. */
static bool drop_before(struct upkeep *upkeep, int level, int64_t position)
{
	for (int finer = 0; finer <= level; finer++)
		if (delete_before(upkeep, finer, position))
			return true;
	return false;
}

/*
 * Deletes the coarsest rows first, since their children can still be read without them. A sum is
 * deleted once its start is too old. A single interval stays until its end is, as it may be long.
 */
static bool expire(struct upkeep *upkeep, int64_t position)
{
	const int64_t limit = position - upkeep->limits.keep / NSEC_PER_USEC;
	struct row kept;

	for (int level = NR_LEVELS - 1; level; level--)
		if (delete_before(upkeep, level, limit))
			return true;
	kept = first_after(upkeep, 0, limit);
	return delete_before(upkeep, 0, kept.id ? kept.first : limit);
}

static bool coarsen(struct upkeep *upkeep, int64_t position)
{
	for (int level = 0; level + 1 < NR_LEVELS; level++) {
		const int64_t last = store_number(upkeep->store, 0,
			"SELECT max(last) FROM intervals WHERE level = ? AND last <= ?", level + 1,
			position - levels[level].kept / NSEC_PER_USEC);

		if (drop_before(upkeep, level, last))
			return true;
	}
	return false;
}

/* Incidents are numbered as they begin, so it is enough to look at the oldest. */
static bool forget_incidents(struct upkeep *upkeep, int64_t position)
{
	if (store_number(upkeep->store, INT64_MAX,
			 "SELECT last FROM incidents ORDER BY rowid LIMIT 1") > position)
		return false;
	store_begin(upkeep->store);
	store_run(upkeep->store,
		  "DELETE FROM incidents WHERE last <= ? AND\n"
		  "rowid IN (SELECT rowid FROM incidents ORDER BY rowid LIMIT ?)",
		  position, upkeep->most_rows / 2);
	upkeep_commit(upkeep);
	return true;
}

/* If the incidents take more than their share, the mildest go. */
static bool thin_incidents(struct upkeep *upkeep)
{
	const int64_t most = upkeep->limits.max_size / INCIDENTS_SHARE;

	if (upkeep->incident_bytes <= most)
		return false;
	upkeep->incident_bytes = incidents_bytes(upkeep->store);
	if (upkeep->incident_bytes <= most - most / 64)
		return false;
	store_begin(upkeep->store);
	store_run(upkeep->store,
		  "DELETE FROM incidents WHERE rowid IN\n"
		  "(SELECT rowid FROM incidents ORDER BY minor DESC, lost LIMIT ?)",
		  upkeep->most_rows / 2);
	upkeep_commit(upkeep);
	return true;
}

/* Stalls, incidents and cgroups stay as long as an interval of their time does. */
static bool forget(struct upkeep *upkeep)
{
	int64_t first = STILL_THERE - 1;

	for (int level = 0; level < NR_LEVELS; level++) {
		const struct row oldest = first_after(upkeep, level, 0);

		first = oldest.id ? MIN(first, oldest.first) : first;
	}
	if (delete_before(upkeep, STALL_LEVEL, first) || forget_incidents(upkeep, first))
		return true;
	if (!store_number(upkeep->store, 0, "SELECT 1 FROM cgroups WHERE last <= ? LIMIT 1", first))
		return false;
	store_begin(upkeep->store);
	store_run(upkeep->store,
		  "DELETE FROM cgroups WHERE id IN (SELECT id FROM cgroups WHERE last <= ? LIMIT ?)",
		  first, upkeep->most_rows);
	upkeep_commit(upkeep);
	return true;
}

/*
 * Deletes from the level that takes the most bytes. If the names of cgroups take most of the file,
 * it deletes from the coarsest level, as only that lets names be forgotten.
 */
static bool free_space(struct upkeep *upkeep, int64_t used)
{
	int level = -1, coarsest = -1;
	struct row oldest, parent;
	int64_t rows = upkeep->bytes[STALL_LEVEL];

	for (int i = 0; i < NR_LEVELS; i++) {
		rows += upkeep->bytes[i];
		coarsest = upkeep->bytes[i] ? i : coarsest;
		if (upkeep->bytes[i] && (level < 0 || upkeep->bytes[i] > upkeep->bytes[level]))
			level = i;
	}
	if (level < 0)
		return false;
	if (used - rows > used / 2)
		level = coarsest;
	else if (upkeep->bytes[STALL_LEVEL] > upkeep->bytes[level])
		return delete_before(upkeep, STALL_LEVEL, first_after(upkeep, STALL_LEVEL, 0).last);
	oldest = first_after(upkeep, level, 0);
	if (level + 1 == NR_LEVELS)
		return drop_before(upkeep, level, oldest.last);
	if (oldest.last > added_up_to(upkeep, level))
		return add_up(upkeep, level, true);
	parent = first_after(upkeep, level + 1, oldest.first);
	return drop_before(upkeep, level,
			   parent.id && parent.first < oldest.last ? parent.last : oldest.last);
}

static bool fit_size(struct upkeep *upkeep)
{
	struct store *store = upkeep->store;
	const int64_t most = upkeep->limits.max_size - upkeep->wal_room - SHM_BYTES;
	const int64_t size = store_number(store, 0, "PRAGMA page_count") * PAGE_BYTES;
	const int64_t used = size - store_number(store, 0, "PRAGMA freelist_count") * PAGE_BYTES;

	if (used > most - upkeep->wal_room && free_space(upkeep, used))
		return true;
	if (size <= most || size == used)
		return false;
	/* The limit was higher before. */
	store_begin(store);
	store_set(store, "incremental_vacuum", upkeep->most_rows);
	upkeep_commit(upkeep);
	return store_number(store, 0, "PRAGMA page_count") * PAGE_BYTES < size;
}

bool upkeep_run(struct upkeep *upkeep, int64_t position)
{
	while (upkeep_can_write(upkeep) &&
	       (expire(upkeep, position) || forget(upkeep) || thin_incidents(upkeep) ||
		fit_size(upkeep) || add_up_any(upkeep) || coarsen(upkeep, position)))
		;
	return upkeep_can_write(upkeep);
}
