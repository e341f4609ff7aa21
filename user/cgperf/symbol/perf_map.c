// SPDX-License-Identifier: GPL-2.0
/* Parses a JIT's map. A JIT that reuses memory appends new lines, and never takes one back. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "symbol/maps.h"
#include "symbol/perf_map.h"

void symtab_read_perf_map(struct symtab *symtab, FILE *file)
{
	char line[NAME_SIZE];
	bool continued = false;

	while (fgets(line, sizeof(line), file)) {
		const bool is_rest = continued;
		char *size_text, *name;
		const uint64_t start = strtoull(line, &size_text, 16);
		const uint64_t size = strtoull(size_text, &name, 16);

		continued = !strchr(line, '\n');
		if (is_rest || !size || !isblank((unsigned char)*name))
			continue;
		name += strspn(name, " \t");
		name[strcspn(name, "\r\n")] = '\0';
		if (*name)
			symtab_add(symtab, start, size, RANK_GLOBAL, name);
	}
}

static void add_piece(void *context, const struct map *piece)
{
	struct symtab *symtab = context;

	*array_push(symtab->entries, symtab->count) = (struct symtab_entry){
		.start = piece->start, .end = piece->end, .name = piece->bias, .rank = RANK_GLOBAL,
	};
}

/* This is how mappings replace each other, so an address space does the work. */
void symtab_sort_perf_map(struct symtab *symtab)
{
	struct maps *pieces = NULL;

	for (size_t i = 0; i < symtab->count; i++) {
		const struct symtab_entry *line = &symtab->entries[i];

		/* The bias carries the name, and the object only has to be other than NULL. */
		maps_insert(&pieces,
			    &(struct map){ line->start, line->end, line->name, (void *)symtab });
	}
	symtab->count = 0;
	maps_walk(pieces, add_piece, symtab);
	maps_release(pieces);
}
