// SPDX-License-Identifier: GPL-2.0
/* Finds, reads and writes rows of intervals. */
#include <stdlib.h>
#include <sys/param.h>
#include <zstd.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/message.h"
#include "history/rows.h"

#define MAX_ROW_SIZE	(256 << 20)	/* two million active cgroups */
#define MAX_POSITION	(INT64_MAX / 2)

struct search {
	struct store *store;
	struct row_list *found;
	int64_t since, until, longest;
	int64_t first[NR_LEVELS], last[NR_LEVELS];	/* what each level holds */
};

void rows_list(struct store *store, struct row_list *list, int level, int64_t first, int64_t last,
	       int64_t most)
{
	sqlite3_stmt *found = store_query(store,
		"SELECT id, first, last, since, until FROM intervals\n"
		"WHERE level = ? AND last > ? AND last <= ? ORDER BY last LIMIT ?",
		level, first, last, most);

	while (store_step(store, found)) {
		const int64_t since = sqlite3_column_int64(found, 3);
		const int64_t until = sqlite3_column_int64(found, 4);
		struct row *row = array_push(list->row, list->nr);

		*row = (struct row){
			.id = sqlite3_column_int64(found, 0), .level = level,
			.first = sqlite3_column_int64(found, 1),
			.last = sqlite3_column_int64(found, 2),
		};
		if (row->first < 0 || row->first >= row->last || row->last > MAX_POSITION ||
		    since < 0 || since >= until || until > DATE_MAX / NSEC_PER_USEC)
			store_damaged(store, "the times of an interval make no sense");
		row->since = since * NSEC_PER_USEC;
		row->until = until * NSEC_PER_USEC;
	}
}

static void search_level(const struct search *search, int level, int64_t first, int64_t last)
{
	struct row_list list = {};

	rows_list(search->store, &list, level, first, last, -1);
	for (size_t i = 0; i < list.nr; i++) {
		const struct row *row = &list.row[i];
		const bool fits = row->since >= search->since && row->until <= search->until &&
				  row->until - row->since <= search->longest;

		if (row->until <= search->since || row->since >= search->until)
			continue;
		if (!fits && level && search->first[level - 1] <= row->first)
			search_level(search, level - 1, row->first, row->last);
		else
			*array_push(search->found->row, search->found->nr) = *row;
	}
	free(list.row);
}

void rows_find(struct store *store, struct row_list *list, int64_t since, int64_t until,
	       int64_t longest)
{
	struct search search = { store, list, since, until, longest, {}, {} };
	int64_t first = INT64_MAX, last = 0;	/* what the levels above hold */

	for (int level = 0; level < NR_LEVELS; level++) {
		search.first[level] = store_number(store, INT64_MAX,
			"SELECT first FROM intervals WHERE level = ? ORDER BY last LIMIT 1", level);
		search.last[level] = store_number(store, 0,
			"SELECT max(last) FROM intervals WHERE level = ?", level);
	}
	/* The newest rows have no parent yet, and the parent of the oldest may have expired. */
	for (int level = NR_LEVELS - 1; level >= 0; level--) {
		search_level(&search, level, 0, first);
		if (last)
			search_level(&search, level, last, INT64_MAX);
		first = MIN(first, search.first[level]);
		last = MAX(last, search.last[level]);
	}
}

struct row rows_bounds(const struct row_list *list)
{
	struct row all = list->nr ? list->row[0] : (struct row){};

	for (size_t i = 1; i < list->nr; i++) {
		all.first = MIN(all.first, list->row[i].first);
		all.last = MAX(all.last, list->row[i].last);
		all.since = MIN(all.since, list->row[i].since);
		all.until = MAX(all.until, list->row[i].until);
	}
	return all;
}

struct row rows_between(struct store *store, int64_t since, int64_t until)
{
	struct row_list rows = {};
	struct row bounds;

	rows_find(store, &rows, since, until, INT64_MAX);
	bounds = rows_bounds(&rows);
	free(rows.row);
	return bounds;
}

int64_t rows_end(struct store *store, int64_t since, int64_t now)
{
	struct row_list newest = {};
	const struct row all = rows_between(store, 0, INT64_MAX);
	int64_t limit;

	for (int level = 0; level < NR_LEVELS; level++)
		rows_list(store, &newest, level, all.last - 1, all.last, 1);
	limit = MAX(now, rows_bounds(&newest).until);
	free(newest.row);
	if (all.until <= limit || since >= limit)
		return all.until;
	return rows_between(store, since, limit).until ?: limit;
}

void row_damaged(const struct store *store, const struct row *row)
{
	char what[128];

	snprintf(what, sizeof(what), "the interval from %s cannot be read",
		 date_plain(row->since).text);
	store_damaged(store, what);
}

void *row_decompress(const void *data, size_t packed, size_t *size)
{
	char *plain;

	if (ZSTD_getFrameContentSize(data, packed) > MAX_ROW_SIZE)
		return NULL;
	*size = ZSTD_getFrameContentSize(data, packed);
	plain = xreallocarray(NULL, *size + 1, 1);
	plain[*size] = '\0';
	if (ZSTD_decompress(plain, *size, data, packed) == *size)
		return plain;
	free(plain);
	return NULL;
}

void *row_read(struct store *store, const struct row *row, size_t *size)
{
	sqlite3_stmt *found =
		store_query(store, "SELECT data FROM intervals WHERE id = ?", row->id);
	const void *data = store_step(store, found) ? sqlite3_column_blob(found, 0) : NULL;
	const size_t packed = data ? sqlite3_column_bytes(found, 0) : 0;
	void *plain;

	if (store->failure)
		return NULL;
	plain = data ? row_decompress(data, packed, size) : NULL;
	if (!plain)
		row_damaged(store, row);
	sqlite3_reset(found);
	return plain;
}

void row_add_to(struct store *store, const struct row *row, struct interval *interval)
{
	const int64_t since = interval->until ? MIN(interval->since, row->since) : row->since;
	const int64_t until = MAX(interval->until, row->until);
	size_t size;
	void *plain = row_read(store, row, &size);

	if (!plain)
		return;
	/* The data has a checksum, and its own copy of the times. */
	interval->until = 0;
	if (!interval_decode(interval, plain, size) || interval->since != row->since ||
	    interval->until != row->until)
		row_damaged(store, row);
	free(plain);
	interval->since = since;
	interval->until = until;
}

void *row_compress(void *plain, size_t *size)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	const size_t room = ZSTD_compressBound(*size);
	void *data = xreallocarray(NULL, room, 1);

	if (!context)
		die("out of memory");
	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	*size = ZSTD_compress2(context, data, room, plain, *size);
	if (ZSTD_isError(*size))
		die("cannot compress an interval: %s", ZSTD_getErrorName(*size));
	ZSTD_freeCCtx(context);
	free(plain);
	return xreallocarray(data, *size, 1);
}

void row_insert(struct store *store, const struct row *row, const void *data, size_t size)
{
	sqlite3_stmt *insert = store_query(store,
		"INSERT INTO intervals (level, first, last, since, until, data)\n"
		"VALUES (?, ?, ?, ?, ?, ?)", row->level, row->first, row->last,
		row->since / NSEC_PER_USEC, row->until / NSEC_PER_USEC);

	sqlite3_bind_blob64(insert, 6, data, size, SQLITE_STATIC);
	store_finish(store, insert, 0);
}
