/* SPDX-License-Identifier: GPL-2.0 */
/* Go keeps the names of its functions for tracebacks, in a table that stripping leaves alone. */
#ifndef CGPERF_SYMBOL_GO_H
#define CGPERF_SYMBOL_GO_H

#include "symbol/elf.h"

/* Adds nothing if @image is not a Go program. */
void symtab_read_go(struct symtab *symtab, struct Elf *image);

#endif
