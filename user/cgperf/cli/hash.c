// SPDX-License-Identifier: GPL-2.0
/* A chained hash table whose entries hold both key and value. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/hash.h"

struct hash_entry {
	struct hash_entry *next;
	uint32_t hash, key_size;
	char value[]; /* and then the key */
};

/* Random, so that no input can be made to collide. */
static uint64_t seed;

static uint64_t mix(uint64_t hash, uint64_t word)
{
	const unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15;

	return product ^ (product >> 64);
}

static uint32_t hash_of(const char *key, size_t size)
{
	uint64_t hash = mix(seed, size), word;

	for (; size >= sizeof(word); key += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | (uint8_t)*key++;
	return mix(hash, word);
}

static struct hash_entry *entry_of(const void *value)
{
	return (void *)((uintptr_t)value - offsetof(struct hash_entry, value));
}

static struct hash_entry **bucket(const struct hash *table, uint32_t hash)
{
	return &table->buckets[hash & (table->capacity - 1)];
}

static void link_entry(struct hash *table, struct hash_entry *entry)
{
	entry->next = *bucket(table, entry->hash);
	*bucket(table, entry->hash) = entry;
}

static void grow(struct hash *table)
{
	const struct hash old = *table;

	if (!seed)
		memcpy(&seed, (const void *)getauxval(AT_RANDOM), sizeof(seed));
	table->capacity = MAX(16, 2 * old.capacity);
	table->buckets = xcalloc(table->capacity, sizeof(*table->buckets));
	for (size_t i = 0; i < old.capacity; i++) {
		for (struct hash_entry *entry = old.buckets[i], *next; entry; entry = next) {
			next = entry->next;
			link_entry(table, entry);
		}
	}
	free(old.buckets);
}

const void *hash_key(const struct hash *table, const void *value)
{
	return (const char *)value + roundup(table->value_size, 8);
}

void *hash_find(const struct hash *table, const void *key, size_t size)
{
	const uint32_t hash = hash_of(key, size);

	if (!table->count)
		return NULL;
	for (struct hash_entry *entry = *bucket(table, hash); entry; entry = entry->next)
		if (entry->hash == hash && entry->key_size == size &&
		    !memcmp(hash_key(table, entry->value), key, size))
			return entry->value;
	return NULL;
}

void *hash_get(struct hash *table, const void *key, size_t size)
{
	const size_t key_offset = roundup(table->value_size, 8);
	void *value = hash_find(table, key, size);
	struct hash_entry *entry;

	if (value)
		return value;
	if (table->count++ == table->capacity)
		grow(table);
	entry = xcalloc(1, sizeof(*entry) + key_offset + size);
	entry->hash = hash_of(key, size);
	entry->key_size = size;
	memcpy(entry->value + key_offset, key, size);
	link_entry(table, entry);
	return entry->value;
}

const char *hash_intern(struct hash *table, const char *text)
{
	return hash_key(table, hash_get(table, text, strlen(text) + 1));
}

void hash_remove(struct hash *table, void *value)
{
	struct hash_entry *entry = entry_of(value), **link = bucket(table, entry->hash);

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	table->count--;
	free(entry);
}

void *hash_next(const struct hash *table, const void *value)
{
	struct hash_entry *entry = value ? entry_of(value)->next : NULL;
	size_t i = value ? bucket(table, entry_of(value)->hash) - table->buckets + 1 : 0;

	while (!entry && i < table->capacity)
		entry = table->buckets[i++];
	return entry ? entry->value : NULL;
}

void hash_free(struct hash *table)
{
	for (void *value = hash_next(table, NULL), *next; value; value = next) {
		next = hash_next(table, value);
		free(entry_of(value));
	}
	free(table->buckets);
	*table = (struct hash){ .value_size = table->value_size };
}
