// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "symbol/overload.h"
#include "symbol/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct symtab symtab = {};

	if (!file)
		return 0;
	symtab_read_perf_map(&symtab, file);
	symtab_sort_perf_map(&symtab);
	for (size_t i = 0; i < symtab.count; i++) {
		const struct symtab_entry *entry = &symtab.entries[i];

		if (entry->start < entry->end && symtab_find(&symtab, entry->start) != entry)
			abort();
		free(symtab_name(&symtab, entry));
	}
	symtab_free(&symtab);
	fclose(file);
	return 0;
}
