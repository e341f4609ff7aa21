// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "target/container.h"
#include "top/listing.h"

/* One for each owner, under one more that stands for no owner. */
struct listing_node {
	const struct owner *owner;
	struct listing_node *parent, *first_child, *sibling;
	double key;
	char *title;	/* only to sort by */
	bool wanted;
};

char *cgroup_title(const char *path, bool whole)
{
	const char *slash = strrchr(path, '/');

	return container_label(path, whole || !slash || !slash[1] ? path : slash + 1);
}

static bool matches(const struct owner *owner, const char *filter)
{
	char *title;
	bool found;

	if (strcasestr(owner->name, filter))
		return true;
	if (owner->kind != OWNER_CGROUP)
		return false;
	title = cgroup_title(owner->name, false);
	found = strcasestr(title, filter);
	free(title);
	return found;
}

static int compare_nodes(const void *left, const void *right)
{
	const struct listing_node *a = *(struct listing_node *const *)left;
	const struct listing_node *b = *(struct listing_node *const *)right;

	if (a->key != b->key)
		return a->key < b->key ? 1 : -1;
	return strcmp(a->title ?: a->owner->name, b->title ?: b->owner->name) ?: a < b ? -1 : 1;
}

static size_t find_fold(const struct listing *list, uint64_t id)
{
	size_t i = 0;

	while (i < list->nr_folded && list->folded[i] != id)
		i++;
	return i;
}

void listing_fold(struct listing *list, uint64_t id, bool folded)
{
	const size_t found = find_fold(list, id);

	if (folded && found == list->nr_folded)
		*array_push(list->folded, list->nr_folded) = id;
	else if (!folded && found < list->nr_folded)
		list->folded[found] = list->folded[--list->nr_folded];
}

static void add_rows(struct listing *list, const struct listing_node *parent, unsigned int depth)
{
	for (const struct listing_node *node = parent->first_child; node; node = node->sibling) {
		const bool folded = node->first_child && !*list->filter &&
				    find_fold(list, node->owner->id) < list->nr_folded;

		*array_push(list->rows, list->nr_rows) =
			(struct listing_row){ node->owner, depth, node->first_child, folded };
		if (!folded)
			add_rows(list, node, depth + 1);
	}
}

/* Owners come as a tree is drawn, so a parent is the owner before, or one of its ancestors. */
static struct listing_node *find_parent(struct listing_node *before, const struct owner *owner)
{
	while (before->owner && before->owner != owner->parent &&
	       !(owner->kind == OWNER_THREAD && before->owner->kind == OWNER_TASKS))
		before = before->parent;
	return before;
}

void listing_arrange(struct listing *list)
{
	const struct reading *reading = list->reading;
	struct listing_node *nodes = xcalloc(reading->nr_owners + 1, sizeof(*nodes));
	struct listing_node **sorted = xcalloc(reading->nr_owners + 1, sizeof(*sorted));

	for (size_t i = 0; i < reading->nr_owners; i++) {
		struct listing_node *node = &nodes[i + 1];

		node->owner = reading->owners[i];
		node->parent = find_parent(node - 1, node->owner);
		node->key = column_value(&list->columns[list->sort], reading, node->owner);
		node->key = isfinite(node->key) ? node->key : -1;
		if (list->sort == COLUMN_NAME && node->owner->kind == OWNER_CGROUP)
			node->title = cgroup_title(node->owner->name, false);
		sorted[i] = node;
		if (matches(node->owner, list->filter))
			for (; node && !node->wanted; node = node->parent)
				node->wanted = true;
	}
	qsort(sorted, reading->nr_owners, sizeof(*sorted), compare_nodes);
	for (size_t i = reading->nr_owners; i--;) {
		free(sorted[i]->title);
		if (!sorted[i]->wanted)
			continue;
		sorted[i]->sibling = sorted[i]->parent->first_child;
		sorted[i]->parent->first_child = sorted[i];
	}
	list->nr_rows = 0;
	add_rows(list, nodes, 0);
	free(sorted);
	free(nodes);
}

void listing_free(struct listing *list)
{
	free(list->columns);
	free(list->folded);
	free(list->rows);
}
