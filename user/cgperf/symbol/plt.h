/* SPDX-License-Identifier: GPL-2.0 */
/* The stubs through which a program calls shared libraries. They have no symbols. */
#ifndef CGPERF_SYMBOL_PLT_H
#define CGPERF_SYMBOL_PLT_H

#include "symbol/elf.h"

/* Adds "NAME@plt" for each stub of an x86-64 or arm64 file. */
void symtab_read_plt(struct symtab *symtab, struct Elf *image);

#endif
