/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one object by their offset in it. */
#ifndef CGPERF_SYMBOL_SYMTAB_H
#define CGPERF_SYMBOL_SYMTAB_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define NAME_SIZE 4096 /* longer names are cut */

/* Of several names for one address, the highest rank wins. */
enum symtab_rank {
	RANK_UNSIZED, /* ends at the next symbol, if that comes before its own end */
	RANK_WEAK,
	RANK_LOCAL,
	RANK_GLOBAL,
};

struct symtab_entry {
	uint64_t start, end;
	uint32_t name;
	enum symtab_rank rank;
	const struct symbol *symbol; /* the caller's */
};

struct symtab {
	struct symtab_entry *entries;
	size_t count;
	char *names;
	size_t names_used, names_capacity;
	const char **by_name; /* the C++ names, sorted when the first is asked for */
	size_t nr_by_name;
	bool last_wins; /* in place of the rank */
};

void symtab_add(struct symtab *symtab, uint64_t start, uint64_t size, enum symtab_rank rank,
		const char *name);
void symtab_sort(struct symtab *symtab);
struct symtab_entry *symtab_find(const struct symtab *symtab, uint64_t offset);
void symtab_free(struct symtab *symtab);

#endif
