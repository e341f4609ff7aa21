// SPDX-License-Identifier: GPL-2.0
/* The readers of names in ELF files: the PLT, Go's table, and what a stripped file packs. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "symbol/go.h"
#include "symbol/overload.h"
#include "symbol/plt.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *image = memcpy(xcalloc(1, size), data, size);
	struct symtab symtab = {};
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_memory(image, size);
	if (elf_kind(elf) == ELF_K_ELF) {
		symtab_read_elf(&symtab, elf, elf);
		symtab_read_packed(&symtab, elf);
		symtab_read_go(&symtab, elf);
		symtab_read_plt(&symtab, elf);
	}
	symtab_sort(&symtab);
	for (size_t i = 0; i < symtab.count && i < 16; i++)
		free(symtab_name(&symtab, &symtab.entries[i]));
	symtab_free(&symtab);
	elf_end(elf);
	free(image);
	return 0;
}
