/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of one object by their offset in it, and the readers that fill the table. */
#ifndef CGPERF_SYMBOL_SYMTAB_H
#define CGPERF_SYMBOL_SYMTAB_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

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
	bool last_wins; /* in place of the rank */
};

void symtab_add(struct symtab *symtab, uint64_t start, uint64_t size, enum symtab_rank rank,
		const char *name);
void symtab_sort(struct symtab *symtab);
struct symtab_entry *symtab_find(const struct symtab *symtab, uint64_t offset);
void symtab_free(struct symtab *symtab);

/* Adds the symbols of @source, which is @image or its debug file, by their offsets in @image. */
void symtab_read_elf(struct symtab *symtab, Elf *source, Elf *image);
void symtab_read_plt(struct symtab *symtab, Elf *image);
/* Lines of "START SIZE NAME", as in /tmp/perf-PID.map. */
void symtab_read_perf_map(struct symtab *symtab, FILE *file);

#endif
