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
	*catalog = (struct catalog){
		.by_path.value_size = sizeof(struct stored_cgroup),
		.by_id.value_size = sizeof(struct stored_cgroup *),
	};
}

void catalog_free(struct catalog *catalog)
{
	for (unsigned int i = 0; i < catalog->nr_columns; i++) {
		free(catalog->columns[i].name);
		free(catalog->columns[i].unit);
	}
	for (size_t i = 0; i < catalog->nr_nodes; i++) {
		struct stored_cgroup *cgroup = (struct stored_cgroup *)catalog->nodes[i];

		while (cgroup->nr_lives)
			container_free(&cgroup->lives[--cgroup->nr_lives].container);
		free(cgroup->lives);
		free(cgroup->node.path);
	}
	free(catalog->columns);
	free(catalog->nodes);
	hash_free(&catalog->by_path);
	hash_free(&catalog->by_id);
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
	struct stored_cgroup **found = hash_find(&catalog->by_id, &id, sizeof(id));

	return found ? *found : NULL;
}

struct stored_cgroup *catalog_find_path(const struct catalog *catalog, const char *path)
{
	return hash_find(&catalog->by_path, path, strlen(path));
}

/* The first cgroup is the top, which is "/" unless only a subtree was mounted. */
static struct stored_cgroup *add_path(struct catalog *catalog, const char *path, uint64_t id)
{
	const char *slash = strrchr(path, '/');
	struct stored_cgroup *parent, *cgroup;

	if (*path != '/' || (!slash[1] && path[1]) || strstr(path, "//"))
		return NULL;
	parent = hash_find(&catalog->by_path, path, MAX(slash - path, 1));
	cgroup = hash_get(&catalog->by_path, path, strlen(path));
	cgroup->node = (struct cgroup_node){
		.id = id, .path = xstrdup(path), .parent = (struct cgroup_node *)parent,
		.depth = parent ? parent->node.depth + 1 : 0,
	};
	cgroup->node.base = cgroup->node.path + (slash + 1 - path);
	*array_push(catalog->nodes, catalog->nr_nodes) = &cgroup->node;
	return cgroup;
}

struct stored_cgroup *catalog_add_life(struct catalog *catalog, const char *path,
				       const struct life *life)
{
	struct stored_cgroup *cgroup = catalog_find_path(catalog, path) ?:
				       add_path(catalog, path, life->id);

	if (!cgroup)
		return NULL;
	*array_push(cgroup->lives, cgroup->nr_lives) = *life;
	*(void **)hash_get(&catalog->by_id, &life->id, sizeof(life->id)) = cgroup;
	return cgroup;
}

const struct life *life_at(const struct stored_cgroup *cgroup, int64_t position)
{
	const struct life *best = cgroup->lives;

	for (const struct life *life = best + 1; life < cgroup->lives + cgroup->nr_lives; life++)
		if (life->first < position ? best->first >= position || life->first > best->first :
					     life->first < best->first)
			best = life;
	return best;
}

static char *text_at(sqlite3_stmt *row, int index)
{
	return (char *)sqlite3_column_text(row, index);
}

static char *copy_at(sqlite3_stmt *row, int index)
{
	return text_at(row, index) ? xstrdup(text_at(row, index)) : NULL;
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
		    column.kind > COLUMN_OF_MISSED || !isnormal(column.scale) || column.scale < 0)
			store_damaged(store, "its table of columns makes no sense");
		catalog_add_column(catalog, &column);
	}
}

static void load_life(struct catalog *catalog, struct store *store, sqlite3_stmt *row)
{
	struct life life = {
		.id = sqlite3_column_int64(row, 0),
		.first = sqlite3_column_int64(row, 1), .last = sqlite3_column_int64(row, 2),
	};
	struct stored_cgroup *known = catalog_find_id(catalog, life.id);

	/* It may have ended since it was loaded. */
	for (size_t i = 0; known && i < known->nr_lives; i++)
		if (known->lives[i].id == life.id)
			known->lives[i].last = life.last;
	if (known)
		return;
	life.container = (struct container){
		.id = copy_at(row, 4), .name = copy_at(row, 5), .pod = copy_at(row, 6),
		.namespace = copy_at(row, 7), .label = copy_at(row, 8),
	};
	if (life.id <= 0 || !catalog_add_life(catalog, text_at(row, 3) ?: "", &life))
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
		"SELECT id, first, last, path, container_id, container, pod, namespace, label\n"
		"FROM cgroups WHERE last > ? AND first < ? ORDER BY length(path), id DESC",
		first, last);
	while (store_step(store, row))
		load_life(catalog, store, row);
}
