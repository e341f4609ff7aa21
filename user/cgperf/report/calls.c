// SPDX-License-Identifier: GPL-2.0
/* Merges stacks into a tree of callers or callees. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "report/calls.h"

const char *stack_label(const struct stack *stack, int position)
{
	if (position < stack->depth)
		return stack->frames[position]->label;
	return stack->context->labels[position - stack->depth];
}

static int compare_paths(const void *left, const void *right)
{
	const uintptr_t a = (uintptr_t)((const struct path *)left)->next;
	const uintptr_t b = (uintptr_t)((const struct path *)right)->next;

	return (a > b) - (a < b);
}

static int compare_names(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int compare_weights(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	if (a->weight.period != b->weight.period)
		return a->weight.period > b->weight.period ? -1 : 1;
	return compare_names(a, b);
}

/* Moves each path one step and brings together those that went the same way. */
static void advance(struct path *paths, size_t count, enum direction direction)
{
	bool forked = false;

	for (struct path *path = paths; path < paths + count; path++) {
		const int position = path->position += direction;
		const bool ended = direction == TO_CALLERS ? position >= path->stack->depth :
							     position < 0;

		path->next = ended ? NULL : stack_label(path->stack, position);
		forked |= path->next != paths->next;
	}
	if (forked)
		qsort(paths, count, sizeof(*paths), compare_paths);
}

void calls_grow(struct call *root, struct path *paths, size_t count, enum direction direction,
		uint64_t min_period)
{
	if (!count)
		return;
	advance(paths, count, direction);
	for (size_t first = 0, end; first < count; first = end) {
		const struct path *path = &paths[first];
		struct call branch = { .name = path->next };

		for (end = first; end < count && paths[end].next == branch.name; end++)
			weight_add(&branch.weight, paths[end].stack->weight);
		if (!branch.name || branch.weight.period < min_period)
			continue;
		branch.is_function = path->position < path->stack->depth;
		branch.kernel = branch.is_function && path->stack->frames[path->position]->kernel;
		calls_grow(&branch, paths + first, end - first, direction, min_period);
		*array_push(root->branches, root->nr_branches) = branch;
	}
	if (root->branches)
		qsort(root->branches, root->nr_branches, sizeof(*root), compare_names);
}

void calls_sort_by_weight(struct call *root)
{
	if (root->branches)
		qsort(root->branches, root->nr_branches, sizeof(*root), compare_weights);
	for (size_t i = 0; i < root->nr_branches; i++)
		calls_sort_by_weight(&root->branches[i]);
}

void calls_free(struct call *root)
{
	for (size_t i = 0; i < root->nr_branches; i++)
		calls_free(&root->branches[i]);
	free(root->branches);
}
