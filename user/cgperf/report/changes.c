// SPDX-License-Identifier: GPL-2.0
/* Matches the rows of two profiles, and sorts them by how much their share has changed. */
#include <math.h>
#include <stdlib.h>

#include "cli/alloc.h"
#include "report/changes.h"

#define JIT_NAME "[JIT]"

/* Addresses differ between builds, and a JIT's process between runs, so neither is compared. */
static const char *stable_value(const struct row *row, enum key key)
{
	const char *value = key == KEY_SYMBOL ? row->symbol->label : row_value(row, key);

	return key >= KEY_DSO && !strncmp(value, JIT_NAME, strlen(JIT_NAME)) ? JIT_NAME : value;
}

static void add_row(struct changes *changes, const struct row *row, enum side side)
{
	const struct query *query = changes->query;
	const char *values[NR_KEYS] = {};
	struct change *change;

	for (size_t i = 0; i < query->nr_keys; i++) {
		const char *value = stable_value(row, query->keys[i]);

		values[i] = value ? hash_intern(&changes->strings, value) : NULL;
	}
	change = hash_get(&changes->table, values, sizeof(values));
	memcpy(change->values, values, sizeof(values));
	weight_add(&change->weight[side], row->children);
	change->percent[side] = weight_percent(change->weight[side], changes->events[side]->whole);
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = *(struct change *const *)left, *b = *(struct change *const *)right;
	const double x = fabs(change_delta(a)), y = fabs(change_delta(b));
	int order = 0;

	if (fabs(x - y) > 1e-9)
		return x > y ? -1 : 1;
	if (a->percent[NEW] != b->percent[NEW])
		return a->percent[NEW] > b->percent[NEW] ? -1 : 1;
	for (size_t i = 0; i < NR_KEYS && !order; i++)
		order = strverscmp(a->values[i] ?: "", b->values[i] ?: "");
	return order;
}

void changes_make(struct changes *changes, const struct rows rows[NR_SIDES],
		  const size_t events[NR_SIDES])
{
	struct change *change;
	const struct row *row;

	*changes = (struct changes){
		.query = rows->profile->query, .table.value_size = sizeof(struct change)
	};
	for (enum side side = OLD; side < NR_SIDES; side++) {
		changes->events[side] = &rows[side].profile->events[events[side]];
		hash_for_each(&rows[side].table, row)
			if (row->context->event == events[side])
				add_row(changes, row, side);
	}
	hash_for_each(&changes->table, change)
		if (fmax(change->percent[OLD], change->percent[NEW]) >= changes->query->min_percent)
			*array_push(changes->sorted, changes->count) = change;
	if (changes->count)
		qsort(changes->sorted, changes->count, sizeof(*changes->sorted), compare_changes);
}

void changes_free(struct changes *changes)
{
	free(changes->sorted);
	hash_free(&changes->table);
	hash_free(&changes->strings);
}
