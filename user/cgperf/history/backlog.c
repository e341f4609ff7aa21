// SPDX-License-Identifier: GPL-2.0
/* Writes changes to a history. A part is forgotten only once its transaction is committed. */
#include <stdlib.h>

#include "cli/alloc.h"
#include "history/backlog.h"
#include "target/container.h"

void backlog_init(struct backlog *backlog, struct upkeep *upkeep, const struct catalog *catalog)
{
	*backlog = (struct backlog){
		.upkeep = upkeep, .catalog = catalog, .nr_stored_columns = catalog->nr_columns,
	};
	STAILQ_INIT(&backlog->changes);
}

void backlog_add(struct backlog *backlog, struct change *change)
{
	change->bytes += sizeof(*change) + change->figures.size + change->stalls.size +
			 change->nr_named * sizeof(*change->named) +
			 change->nr_ended * sizeof(*change->ended);
	for (size_t i = 0; i < change->nr_incidents; i++)
		change->bytes += sizeof(*change->incidents) + change->incidents[i].packed_size;
	backlog->bytes += change->bytes;
	backlog->nr_intervals += !!change->figures.data;
	STAILQ_INSERT_TAIL(&backlog->changes, change, link);
}

static void drop_first(struct backlog *backlog)
{
	struct change *change = STAILQ_FIRST(&backlog->changes);

	STAILQ_REMOVE_HEAD(&backlog->changes, link);
	backlog->bytes -= change->bytes;
	backlog->nr_intervals -= !!change->figures.data;
	for (size_t i = 0; i < change->nr_named; i++) {
		free(change->named[i].path);
		container_free(&change->named[i].instance.container);
		free(change->named[i].instance.settings);
	}
	incidents_free(change->incidents, change->nr_incidents);
	free(change->named);
	free(change->ended);
	free(change->figures.data);
	free(change->stalls.data);
	free(change);
}

static void insert_column(struct store *store, unsigned int id, const struct stored_column *column)
{
	sqlite3_stmt *insert = store_query(store,
		"INSERT INTO columns (id, kind, name, unit, scale) VALUES (?, ?, ?, ?, ?)",
		id, column->kind);

	sqlite3_bind_text(insert, 3, column->name, -1, SQLITE_STATIC);
	sqlite3_bind_text(insert, 4, column->unit, -1, SQLITE_STATIC);
	sqlite3_bind_double(insert, 5, column->scale);
	store_finish(store, insert, 0);
}

static void insert_instance(struct store *store, const struct named_instance *named)
{
	const struct container *c = &named->instance.container;
	const char *const texts[] = {
		named->path, c->id, c->is_sandbox ? SANDBOX_RESERVED_NAME : c->name, c->pod,
		c->namespace, c->label, named->instance.settings
	};
	sqlite3_stmt *insert = store_query(store,
		"INSERT OR REPLACE INTO cgroups VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		named->instance.id, named->instance.first, STILL_THERE);

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		sqlite3_bind_text(insert, 4 + i, texts[i], -1, SQLITE_STATIC);
	store_finish(store, insert, 0);
}

static void write_interval(struct backlog *backlog, struct change *change)
{
	const struct catalog *catalog = backlog->catalog;
	struct upkeep *upkeep = backlog->upkeep;
	struct row row = change->row;

	store_begin(upkeep->store);
	for (unsigned int id = backlog->nr_stored_columns; id < catalog->nr_columns; id++)
		insert_column(upkeep->store, id, &catalog->columns[id]);
	for (size_t i = 0; i < change->nr_named; i++)
		insert_instance(upkeep->store, &change->named[i]);
	upkeep_insert(upkeep, &row, change->figures.data, change->figures.size);
	row.level = STALL_LEVEL;
	if (change->stalls.data)
		upkeep_insert(upkeep, &row, change->stalls.data, change->stalls.size);
	if (!upkeep_commit(upkeep))
		return;
	backlog->nr_stored_columns = catalog->nr_columns;
	backlog->nr_intervals--;
	free(change->figures.data);
	change->figures.data = NULL;
}

/* As many as one transaction may change. */
static void end_some_instances(struct upkeep *upkeep, struct change *change)
{
	const size_t left = change->nr_ended - MIN(change->nr_ended, (size_t)upkeep->most_rows);

	store_begin(upkeep->store);
	for (size_t i = left; i < change->nr_ended; i++)
		store_run(upkeep->store, "UPDATE cgroups SET last = ? WHERE id = ?",
			  change->ended[i].last, change->ended[i].id);
	if (upkeep_commit(upkeep))
		change->nr_ended = left;
}

/* Likewise. A row is in the table and in its index. */
static void write_some_incidents(struct upkeep *upkeep, struct change *change)
{
	size_t next = change->nr_written_incidents;
	int64_t bytes = 0, rows = 0;

	store_begin(upkeep->store);
	do
		bytes += incident_write(upkeep->store, &change->incidents[next++], change->row.last,
					upkeep->most_bytes / 4);
	while (next < change->nr_incidents && ++rows < upkeep->most_rows / 2 &&
	       bytes < upkeep->most_bytes / 4);
	upkeep->incident_bytes += bytes;
	if (upkeep_commit(upkeep))
		change->nr_written_incidents = next;
}

void backlog_write(struct backlog *backlog)
{
	struct upkeep *upkeep = backlog->upkeep;
	struct change *change;

	upkeep_retry(upkeep);
	while ((change = STAILQ_FIRST(&backlog->changes)) && upkeep_can_write(upkeep)) {
		if (change->figures.data)
			write_interval(backlog, change);
		else if (change->nr_ended)
			end_some_instances(upkeep, change);
		else if (change->nr_written_incidents < change->nr_incidents)
			write_some_incidents(upkeep, change);
		else if (upkeep_run(upkeep, change->row.last))
			drop_first(backlog);
	}
}

void backlog_write_last(struct backlog *backlog)
{
	struct change *change = STAILQ_FIRST(&backlog->changes);

	while (change && !change->figures.data)
		change = STAILQ_NEXT(change, link);
	if (change)
		write_interval(backlog, change);
}

void backlog_free(struct backlog *backlog)
{
	while (!STAILQ_EMPTY(&backlog->changes))
		drop_first(backlog);
}
