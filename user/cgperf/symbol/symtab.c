// SPDX-License-Identifier: GPL-2.0
/* Sorts and searches a table of symbols. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "symbol/symtab.h"

#define NAMES_MAX (1U << 30)
#define NESTING_MAX 8

void symtab_add(struct symtab *symtab, uint64_t start, uint64_t size, enum symtab_rank rank,
		const char *name)
{
	const size_t length = strnlen(name, NAME_SIZE - 1), at = symtab->names_used;

	if (at > NAMES_MAX)
		return;
	symtab->names_used += length + 1;
	if (symtab->names_used > symtab->names_capacity) {
		symtab->names_capacity = 2 * symtab->names_used;
		symtab->names = xreallocarray(symtab->names, symtab->names_capacity, 1);
	}
	memcpy(symtab->names + at, name, length);
	symtab->names[at + length] = '\0';
	*array_push(symtab->entries, symtab->count) = (struct symtab_entry){
		.start = start, .end = start + size, .name = at, .rank = rank,
	};
}

static int compare_entries(const void *left, const void *right)
{
	const struct symtab_entry *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->name < b->name ? -1 : 1;
}

/* Chooses among aliases as perf does, so that both tools name a function alike. */
static bool is_better(const struct symtab *symtab, const struct symtab_entry *later,
		      const struct symtab_entry *earlier)
{
	const char *a = symtab->names + later->name, *b = symtab->names + earlier->name;

	if (symtab->last_wins || earlier->rank == RANK_UNSIZED)
		return true;
	if (later->rank != earlier->rank)
		return later->rank > earlier->rank;
	if (strspn(a, "_") != strspn(b, "_"))
		return strspn(a, "_") < strspn(b, "_");
	return strlen(a) > strlen(b);
}

void symtab_sort(struct symtab *symtab)
{
	struct symtab_entry *last = symtab->entries;
	size_t sorted = 1;

	if (!symtab->count)
		return;
	while (sorted < symtab->count && last[sorted - 1].start <= last[sorted].start)
		sorted++;
	if (sorted < symtab->count)
		qsort(symtab->entries, symtab->count, sizeof(*last), compare_entries);
	for (size_t i = 1; i < symtab->count; i++) {
		const struct symtab_entry *entry = &symtab->entries[i];

		if (entry->start != last->start) {
			if (last->rank == RANK_UNSIZED)
				last->end = MIN(last->end, entry->start);
			*++last = *entry;
		} else if (is_better(symtab, entry, last)) {
			*last = *entry;
		}
	}
	symtab->count = last - symtab->entries + 1;
}

struct symtab_entry *symtab_find(const struct symtab *symtab, uint64_t offset)
{
	size_t low = 0, high = symtab->count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (symtab->entries[middle].start <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t back = 1; back <= MIN(low, NESTING_MAX); back++)
		if (offset < symtab->entries[low - back].end)
			return &symtab->entries[low - back];
	return NULL;
}

void symtab_free(struct symtab *symtab)
{
	free(symtab->entries);
	free(symtab->names);
	free(symtab->by_name);
	*symtab = (struct symtab){};
}
