// SPDX-License-Identifier: GPL-2.0
/* Adds stacks up into rows, and sorts them. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "report/rows.h"

struct row_key {
	const struct context *context;
	const void *function; /* a symbol or its label; these two are NULL unless they are keys */
	const char *object;
};

const char *row_value(const struct row *row, enum key key)
{
	if (key == KEY_SYMBOL)
		return row->symbol->name;
	return key == KEY_DSO ? row->symbol->object : row->context->values[key];
}

/* NULL for a caller that the filters hide. */
static struct row *row_of(struct rows *rows, const struct stack *stack, int position)
{
	const struct query *query = rows->profile->query;
	const struct symbol *symbol = stack->frames[position];
	struct row_key key = { .context = stack->context };
	struct row *row;

	if ((query->filter.dsos.count || query->filter.symbols.count) &&
	    !filter_shows_symbol(&query->filter, symbol))
		return NULL;
	if (query_has(query, KEY_SYMBOL))
		key.function = query->merge_by_name ? (const void *)symbol->label : symbol;
	if (query_has(query, KEY_DSO))
		key.object = symbol->object;
	row = hash_get(&rows->table, &key, sizeof(key));
	if (!row->context) {
		row->context = stack->context;
		row->symbol = symbol;
	}
	return row;
}

static int counted_depth(const struct rows *rows, const struct stack *stack)
{
	return rows->profile->query->children ? stack->depth : 1;
}

static void weigh(struct rows *rows, const struct stack *stack)
{
	for (int i = 0; i < counted_depth(rows, stack); i++) {
		struct row *row = row_of(rows, stack, i);

		if (!row)
			continue;
		if (!i)
			weight_add(&row->self, stack->weight);
		if (row->last_stack != stack)
			weight_add(&row->children, stack->weight);
		row->last_stack = stack;
	}
}

static uint64_t min_period(const struct profile *profile, const struct row *row)
{
	const long double whole = profile->events[row->context->event].whole.period;

	return whole * profile->query->min_branch_percent / 100;
}

/* Unless a row is a function, its tree begins with the function where it is entered or left. */
static void collect_paths(struct rows *rows, const struct stack *stack)
{
	const int overlap = !query_has(rows->profile->query, KEY_SYMBOL);

	for (int i = 0; i < counted_depth(rows, stack); i++) {
		struct row *row = row_of(rows, stack, i);

		if (!row || row->children.period < min_period(rows->profile, row))
			continue;
		if (!row->nr_inner || row->inner[row->nr_inner - 1].stack != stack) {
			*array_push(row->inner, row->nr_inner) =
				(struct path){ .stack = stack, .position = i - overlap };
			array_push(row->outer, row->nr_outer)->stack = stack;
		}
		row->outer[row->nr_outer - 1].position = i + overlap;
	}
}

struct call row_tree(const struct profile *profile, const struct row *row,
		     enum direction direction)
{
	struct call root = {};

	calls_grow(&root, direction == TO_CALLERS ? row->inner : row->outer, row->nr_inner,
		   direction, min_period(profile, row));
	calls_sort_by_weight(&root);
	return root;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const struct query *query = context;
	int order = 0;

	if (a->context->event != b->context->event)
		return a->context->event < b->context->event ? -1 : 1;
	if (a->children.period != b->children.period)
		return a->children.period > b->children.period ? -1 : 1;
	if (a->self.period != b->self.period)
		return a->self.period < b->self.period ? -1 : 1;
	for (size_t i = 0; i < query->nr_keys && !order; i++)
		order = strverscmp(row_value(a, query->keys[i]) ?: "",
				   row_value(b, query->keys[i]) ?: "");
	return order;
}

void rows_make(struct rows *rows, const struct profile *profile)
{
	const struct stack *stack;
	struct row *row;

	*rows = (struct rows){ .profile = profile, .table.value_size = sizeof(struct row) };
	hash_for_each(&profile->stacks, stack)
		weigh(rows, stack);
	if (profile->query->callers || profile->query->callees)
		hash_for_each(&profile->stacks, stack)
			collect_paths(rows, stack);
	hash_for_each(&rows->table, row)
		if (weight_percent(row->children, profile->events[row->context->event].whole) >=
		    profile->query->min_percent)
			*array_push(rows->sorted, rows->count) = row;
	if (rows->count)
		qsort_r(rows->sorted, rows->count, sizeof(*rows->sorted), compare_rows,
			profile->query);
}

void rows_free(struct rows *rows)
{
	struct row *row;

	hash_for_each(&rows->table, row) {
		free(row->inner);
		free(row->outer);
	}
	free(rows->sorted);
	hash_free(&rows->table);
}
