// SPDX-License-Identifier: GPL-2.0
/* Keeps cgroups by path, and the ids that lead to them. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "target/container.h"
#include "target/table.h"

/*
 * Every line of a scrape repeats its cgroup's path, and any user can make many long ones. So all
 * paths share a budget for what they have beyond a length that those of Kubernetes stay within.
 */
#define USUAL_PATH	256
#define MAX_LONG_BYTES	(256 << 10)

struct known_id {
	struct cgroup_node *node;
	uint64_t ended;		/* its number among the ids that have ended, from 1; or 0 */
};

void cgroup_table_init(struct cgroup_table *table, size_t node_size)
{
	*table = (struct cgroup_table){
		.by_path.value_size = node_size, .by_id.value_size = sizeof(struct known_id),
	};
}

static size_t long_bytes(const char *path)
{
	return MAX(strlen(path), USUAL_PATH) - USUAL_PATH;
}

static void free_node(struct cgroup_table *table, struct cgroup_node *node)
{
	table->long_bytes -= long_bytes(node->path);
	container_free(&node->container);
	free(node->settings);
	free(node->first_settings);
	free(node->path);
	hash_remove(&table->by_path, node);
}

void cgroup_table_free(struct cgroup_table *table)
{
	while (table->nr_nodes)
		free_node(table, table->nodes[--table->nr_nodes]);
	free(table->nodes);
	table->nodes = NULL;
	hash_free(&table->by_path);
	hash_free(&table->by_id);
}

struct cgroup_node *cgroup_table_find(const struct cgroup_table *table, uint64_t id)
{
	const struct known_id *known = hash_find(&table->by_id, &id, sizeof(id));

	return known ? known->node : NULL;
}

struct cgroup_node *cgroup_table_find_path(const struct cgroup_table *table, const char *path)
{
	return hash_find(&table->by_path, path, strlen(path));
}

static struct cgroup_node *node_for(struct cgroup_table *table, uint64_t id, const char *path)
{
	struct cgroup_node *node = table->splits_paths ?
					   hash_get(&table->by_path, &id, sizeof(id)) :
					   hash_get(&table->by_path, path, strlen(path));

	if (node->path)
		return node;
	node->id = id;
	node->path = xstrdup(path);
	node->base = path[1] ? strrchr(node->path, '/') + 1 : node->path;
	for (const char *slash = path; (slash = strchr(slash, '/')) && *++slash;)
		node->depth++;
	table->long_bytes += long_bytes(path);
	*array_push(table->nodes, table->nr_nodes) = node;
	return node;
}

/* The parent of a cgroup that the user has named may be added after it. */
static void set_parent(struct cgroup_node *node, struct cgroup_node *parent)
{
	if (node->parent || !parent || parent->depth >= node->depth)
		return;
	node->parent = parent;
	parent->holds++;
	parent->has_children = true;
}

struct cgroup_node *cgroup_table_add(struct cgroup_table *table, uint64_t id, const char *path)
{
	struct known_id *known = hash_get(&table->by_id, &id, sizeof(id));
	struct cgroup_node *node = known->node;

	if (!node) {
		node = node_for(table, id, path);
		known->node = node;
		node->holds++;
		table->nr_added++;
		if (id > node->inode) {
			cgroup_table_end(table, node->inode);
			node->inode = id;
			node->directory_ms = monotonic_ms();
		}
		node->removed &= id != node->inode;
	}
	if (!table->splits_paths)
		set_parent(node, hash_find(&table->by_path, node->path,
					   MAX(node->base - 1 - node->path, 1)));
	return node;
}

struct cgroup_node *cgroup_table_add_child(struct cgroup_table *table, struct cgroup_node *parent,
					   uint64_t id, const char *name)
{
	const char *dir = parent->path[1] ? parent->path : "";
	struct cgroup_node *node = cgroup_table_find(table, id);
	char path[CGROUP_MAX_PATH + 1];

	if (node) {
		set_parent(node, parent);
		return node;
	}
	if (parent->depth >= CGROUP_MAX_DEPTH || strlen(dir) + 1 + strlen(name) > CGROUP_MAX_PATH)
		return NULL;
	stpcpy(stpcpy(stpcpy(path, dir), "/"), name);
	if (table->limits_long_paths && long_bytes(path) &&
	    table->long_bytes + long_bytes(path) > MAX_LONG_BYTES &&
	    !cgroup_table_find_path(table, path))
		return NULL;
	node = cgroup_table_add(table, id, path);
	set_parent(node, parent);
	return node;
}

void cgroup_table_end(struct cgroup_table *table, uint64_t id)
{
	struct known_id *known = hash_find(&table->by_id, &id, sizeof(id));

	if (!known || known->ended)
		return;
	known->ended = ++table->nr_ended;
	known->node->removed |= id == known->node->inode;
}

static void forget_ids(struct cgroup_table *table, uint64_t last)
{
	for (struct known_id *known = hash_next(&table->by_id, NULL), *next; known; known = next) {
		next = hash_next(&table->by_id, known);
		if (known->ended && known->ended <= last) {
			known->node->holds--;
			hash_remove(&table->by_id, known);
		}
	}
	table->nr_forgotten = last;
}

void cgroup_table_prune(struct cgroup_table *table, uint64_t keep)
{
	size_t kept = 0;

	if (table->nr_ended > table->nr_forgotten + keep)
		forget_ids(table, table->nr_ended - keep);
	/* Backwards, so that children let go of their parents first. */
	for (size_t i = table->nr_nodes; i--;) {
		struct cgroup_node *node = table->nodes[i];

		if (node->holds || node->reported)
			continue;
		if (node->parent)
			node->parent->holds--;
		free_node(table, node);
		table->nodes[i] = NULL;
	}
	for (size_t i = 0; i < table->nr_nodes; i++)
		if (table->nodes[i])
			table->nodes[kept++] = table->nodes[i];
	table->nr_nodes = kept;
}

bool cgroup_node_is_in(const struct cgroup_node *node, const struct cgroup_node *top)
{
	while (node && node != top)
		node = node->parent;
	return node;
}

static int path_weight(unsigned char c)
{
	return c == '/' ? 1 : c ? c + 1 : 0;
}

int cgroup_path_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return path_weight(*a) - path_weight(*b);
}
