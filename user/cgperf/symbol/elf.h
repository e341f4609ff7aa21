/* SPDX-License-Identifier: GPL-2.0 */
/* The places where an ELF file keeps the names of its functions. */
#ifndef CGPERF_SYMBOL_ELF_H
#define CGPERF_SYMBOL_ELF_H

#include <gelf.h>

#include "symbol/symtab.h"

struct Elf_Scn *elf_find_section(struct Elf *elf, const char *wanted,
				 GElf_Shdr header[static 1]);
/* Where in the file the bytes are that are loaded at @address. */
bool elf_offset_of(struct Elf *image, uint64_t address, uint64_t *offset);

/* Adds the symbols of @source, which is @image or its debug file, by their offsets in @image. */
void symtab_read_elf(struct symtab *symtab, struct Elf *source, struct Elf *image);
/* Those that a stripped file may still have: MiniDebugInfo, or a table that no section names. */
void symtab_read_packed(struct symtab *symtab, struct Elf *image);

#endif
