/* SPDX-License-Identifier: GPL-2.0 */
/* C++ functions are shown without parameters, as perf does, unless only those tell them apart. */
#ifndef CGPERF_SYMBOL_OVERLOAD_H
#define CGPERF_SYMBOL_OVERLOAD_H

#include "symbol/symtab.h"

/* The name to show for an entry of a sorted table. Allocated. */
char *symtab_name(struct symtab *symtab, const struct symtab_entry *entry);

#endif
