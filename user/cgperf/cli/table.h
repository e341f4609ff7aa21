/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from bytes to values of one size. It copies the keys, and neither
 * they nor the values ever move. Start with { .value_size = sizeof(...) }.
 */
#ifndef CGPERF_CLI_TABLE_H
#define CGPERF_CLI_TABLE_H

#include <stddef.h>

struct table {
	size_t value_size;
	size_t count, capacity;
	struct table_entry **buckets;
};

void *table_find(const struct table *table, const void *key, size_t size);
/* Adds a zeroed value if the key is new. */
void *table_get(struct table *table, const void *key, size_t size);
const void *table_key(const struct table *table, const void *value);
void table_remove(struct table *table, void *value);
/* The value after @value, or the first for NULL, in no useful order. */
void *table_next(const struct table *table, const void *value);
void table_free(struct table *table);

/* The table's own copy of @text: equal texts are the same pointer. */
const char *table_intern(struct table *table, const char *text);

#define table_for_each(table, value) \
	for (value = table_next(table, NULL); value; value = table_next(table, value))

#endif
