/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from bytes to values of one size. It copies the keys, and neither
 * they nor the values ever move. Start with { .value_size = sizeof(...) }.
 */
#ifndef CGPERF_CLI_HASH_H
#define CGPERF_CLI_HASH_H

#include <stddef.h>

struct hash {
	size_t value_size;
	size_t count, capacity;
	struct hash_entry **buckets;
};

void *hash_find(const struct hash *table, const void *key, size_t size);
/* Adds a zeroed value if the key is new. */
void *hash_get(struct hash *table, const void *key, size_t size);
const void *hash_key(const struct hash *table, const void *value);
void hash_remove(struct hash *table, void *value);
/* The value after @value, or the first for NULL, in no useful order. */
void *hash_next(const struct hash *table, const void *value);
void hash_free(struct hash *table);

/* The table's own copy of @text: equal texts are the same pointer. */
const char *hash_intern(struct hash *table, const char *text);

#define hash_for_each(table, value) \
	for (value = hash_next(table, NULL); value; value = hash_next(table, value))

#endif
