// SPDX-License-Identifier: GPL-2.0
/* Loads the columns and the cgroups of a history, and puts the cgroups into a tree. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "history/catalog.h"
#include "target/container.h"

void catalog_init(struct catalog *catalog)
{
	*catalog = (struct catalog){ .parties = xcalloc(1, sizeof(*catalog->parties)) };
	cgroup_table_init(&catalog->cgroups, sizeof(struct stored_cgroup));
}

void catalog_free(struct catalog *catalog)
{
	for (unsigned int i = 0; i < catalog->nr_columns; i++) {
		free(catalog->columns[i].name);
		free(catalog->columns[i].unit);
	}
	for (size_t i = 0; i < catalog->cgroups.nr_nodes; i++) {
		struct stored_cgroup *cgroup = (struct stored_cgroup *)catalog->cgroups.nodes[i];

		for (size_t n = 0; n < cgroup->nr_instances; n++) {
			container_free(&cgroup->instances[n].container);
			free(cgroup->instances[n].settings);
		}
		free(cgroup->instances);
	}
	free(catalog->columns);
	hash_free(catalog->parties);
	free(catalog->parties);
	cgroup_table_free(&catalog->cgroups);
}

int catalog_find_column(const struct catalog *catalog, const char *name, enum column_kind kind)
{
	for (unsigned int i = 0; i < catalog->nr_columns; i++)
		if (catalog->columns[i].kind == kind && !strcmp(catalog->columns[i].name, name))
			return i;
	return -1;
}

void catalog_add_column(struct catalog *catalog, const struct stored_column *column)
{
	*array_push(catalog->columns, catalog->nr_columns) = (struct stored_column){
		xstrdup(column->name), xstrdup(column->unit), column->kind, column->scale
	};
}

struct stored_cgroup *catalog_find_id(const struct catalog *catalog, uint64_t id)
{
	return (struct stored_cgroup *)cgroup_table_find(&catalog->cgroups, id);
}

struct stored_cgroup *catalog_find_path(const struct catalog *catalog, const char *path)
{
	return (struct stored_cgroup *)cgroup_table_find_path(&catalog->cgroups, path);
}

struct stored_cgroup *catalog_add_instance(struct catalog *catalog, const char *path,
					   const struct instance *instance)
{
	struct stored_cgroup *cgroup;

	if (*path != '/' || (path[1] && !strrchr(path, '/')[1]) || strstr(path, "//"))
		return NULL;
	cgroup = (struct stored_cgroup *)cgroup_table_add(&catalog->cgroups, instance->id, path);
	*array_push(cgroup->instances, cgroup->nr_instances) = *instance;
	return cgroup;
}

const struct instance *instance_at(const struct stored_cgroup *cgroup, int64_t position)
{
	const struct instance *best = cgroup->instances;

	for (const struct instance *i = best + 1; i < cgroup->instances + cgroup->nr_instances; i++)
		if (i->first < position ? best->first >= position || i->first > best->first :
					  i->first < best->first)
			best = i;
	return best;
}

static char *text_at(sqlite3_stmt *row, int index)
{
	return (char *)sqlite3_column_text(row, index);
}

static char *copy_at(sqlite3_stmt *row, int index)
{
	return xstrdup(text_at(row, index));
}

void catalog_load_columns(struct catalog *catalog, struct store *store)
{
	sqlite3_stmt *row = store_query(store,
		"SELECT id, name, unit, kind, scale FROM columns WHERE id >= ? ORDER BY id",
		catalog->nr_columns);

	while (store_step(store, row)) {
		const struct stored_column column = {
			text_at(row, 1), text_at(row, 2), sqlite3_column_int(row, 3),
			sqlite3_column_double(row, 4),
		};

		if (sqlite3_column_int64(row, 0) != catalog->nr_columns || !column.name ||
		    !column.unit || catalog->nr_columns == MAX_COLUMNS ||
		    column.kind > COLUMN_OF_PEAKS || !isnormal(column.scale) || column.scale < 0)
			store_damaged(store, "its table of columns makes no sense");
		catalog_add_column(catalog, &column);
	}
}

/* A sandbox is stored under the name that no real container can have. Its label has its own. */
static void load_sandbox(struct container *c)
{
	const char *slash = strrchr(c->label ?: "", '/');

	if (!c->pod || !slash || strcmp(c->name ?: "", SANDBOX_RESERVED_NAME))
		return;
	c->is_sandbox = true;
	free(c->name);
	c->name = xstrdup(slash + 1);
}

static void load_instance(struct catalog *catalog, struct store *store, sqlite3_stmt *row)
{
	struct instance instance = {
		.id = sqlite3_column_int64(row, 0),
		.first = sqlite3_column_int64(row, 1), .last = sqlite3_column_int64(row, 2),
	};
	struct stored_cgroup *known = catalog_find_id(catalog, instance.id);

	/* It may have ended since it was loaded. */
	for (size_t i = 0; known && i < known->nr_instances; i++)
		if (known->instances[i].id == instance.id)
			known->instances[i].last = instance.last;
	if (known)
		return;
	instance.container = (struct container){
		.id = copy_at(row, 4), .name = copy_at(row, 5), .pod = copy_at(row, 6),
		.namespace = copy_at(row, 7), .label = copy_at(row, 8),
	};
	load_sandbox(&instance.container);
	/* Version 1 lacks this column. */
	instance.settings = sqlite3_column_count(row) > 9 ? copy_at(row, 9) : NULL;
	if (instance.id <= 0 || !catalog_add_instance(catalog, text_at(row, 3) ?: "", &instance))
		store_damaged(store, "its table of cgroups makes no sense");
}

void catalog_load(struct catalog *catalog, struct store *store, int64_t first, int64_t last)
{
	sqlite3_stmt *row;

	if (catalog->first <= first && last <= catalog->last)
		return;
	catalog->first = first;
	catalog->last = last;
	catalog_load_columns(catalog, store);
	row = store_query(store,
		"SELECT * FROM cgroups WHERE last > ? AND first < ? ORDER BY length(path), id DESC",
		first, last);
	while (store_step(store, row))
		load_instance(catalog, store, row);
}
