/* SPDX-License-Identifier: GPL-2.0 */
/* The file in which a JIT names its code: /tmp/perf-PID.map, with lines of "START SIZE NAME". */
#ifndef CGPERF_SYMBOL_PERF_MAP_H
#define CGPERF_SYMBOL_PERF_MAP_H

#include "symbol/symtab.h"

void symtab_read_perf_map(struct symtab *symtab, FILE *file);
/* In place of symtab_sort(): where lines overlap, the later one gets the addresses. */
void symtab_sort_perf_map(struct symtab *symtab);

#endif
