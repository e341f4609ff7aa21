/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbols of the kernel and its modules, as offsets, which survive a reboot with another random
 * layout. The kernel's count from the "anchor", the symbol that the recording names (_text).
 */
#ifndef CGPERF_SYMBOL_KERNEL_H
#define CGPERF_SYMBOL_KERNEL_H

#include "symbol/object.h"

void kernel_read_symbols(struct objects *objects, struct object *kernel);
/* After the kernel's. False if kallsyms does not have this very module. */
bool kernel_read_module_symbols(struct objects *objects, struct object *module);
void kallsyms_free(struct kallsyms *kallsyms);

#endif
