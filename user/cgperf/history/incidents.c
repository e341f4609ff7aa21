// SPDX-License-Identifier: GPL-2.0
/* Reads and writes the table of incidents. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "history/incidents.h"
#include "history/rows.h"

#define ROW_BYTES 200	/* beside the evidence, with the index */

void incidents_free(struct stored_incident *incidents, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(incidents[i].cgroup);
		free(incidents[i].evidence);
	}
	free(incidents);
}

struct stored_incident *incidents_list(struct store *store, int64_t since, int64_t until,
				       size_t *count)
{
	struct stored_incident *list = NULL;
	sqlite3_stmt *row;

	*count = 0;
	/* Version 1 lacks the table. */
	if (!store_number(store, 0, "SELECT 1 FROM sqlite_master WHERE name = 'incidents'"))
		return NULL;
	row = store_query(store,
		"SELECT since, until, lost, minor, cgroup FROM incidents\n"
		"WHERE until > ? AND since < ? AND since BETWEEN 0 AND until AND until <= ?\n"
		"ORDER BY minor, lost DESC, since", since / NSEC_PER_USEC, until / NSEC_PER_USEC,
		DATE_MAX / NSEC_PER_USEC);
	while (store_step(store, row))
		*array_push(list, *count) = (struct stored_incident){
			.since = sqlite3_column_int64(row, 0) * NSEC_PER_USEC,
			.until = sqlite3_column_int64(row, 1) * NSEC_PER_USEC,
			.lost = (uint64_t)sqlite3_column_int64(row, 2) * NSEC_PER_USEC,
			.is_minor = sqlite3_column_int(row, 3),
			.cgroup = xstrdup((const char *)sqlite3_column_text(row, 4) ?: ""),
		};
	return list;
}

char *incident_read(struct store *store, const struct stored_incident *incident)
{
	sqlite3_stmt *row =
		store_query(store, "SELECT data FROM incidents WHERE since = ? AND cgroup = ?",
			    incident->since / NSEC_PER_USEC);
	const void *data;
	char *text = NULL;
	size_t size;

	sqlite3_bind_text(row, 2, incident->cgroup, -1, SQLITE_TRANSIENT);
	data = store_step(store, row) ? sqlite3_column_blob(row, 0) : NULL;
	if (data)
		text = row_decompress(data, sqlite3_column_bytes(row, 0), &size);
	if (data && !text)
		store_damaged(store, "an incident cannot be read");
	sqlite3_reset(row);
	return text;
}

void incident_pack(struct stored_incident *incident)
{
	if (!incident->evidence)
		return;
	incident->packed_size = strlen(incident->evidence);
	incident->evidence = row_compress(incident->evidence, &incident->packed_size);
}

int64_t incident_write(struct store *store, const struct stored_incident *incident,
		       int64_t position, size_t room)
{
	const size_t size = incident->packed_size <= room ? incident->packed_size : 0;
	sqlite3_stmt *insert = store_query(store,
		"INSERT INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (since, cgroup) DO UPDATE\n"
		"SET until = ?2, last = ?3, lost = ?4, minor = ?5, data = coalesce(?7, data)",
		incident->since / NSEC_PER_USEC, incident->until / NSEC_PER_USEC, position,
		incident->lost / NSEC_PER_USEC, incident->is_minor);

	sqlite3_bind_text(insert, 6, incident->cgroup, -1, SQLITE_STATIC);
	sqlite3_bind_blob64(insert, 7, size ? incident->evidence : NULL, size, SQLITE_STATIC);
	store_finish(store, insert, 0);
	return incident->evidence ? size + ROW_BYTES : 0;
}

int64_t incidents_bytes(struct store *store)
{
	return store_number(store, 0, "SELECT sum(coalesce(length(data), 0) + ?) FROM incidents",
			    ROW_BYTES);
}
