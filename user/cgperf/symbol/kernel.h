/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbols of the kernel and its modules. The kernel's are offsets from its
 * anchor (_text, as a rule) and a module's from its base, so that they survive
 * a reboot with another random layout.
 */
#ifndef CGPERF_SYMBOL_KERNEL_H
#define CGPERF_SYMBOL_KERNEL_H

#include "symbol/object.h"

void kernel_read_symbols(struct objects *objects, struct object *kernel);
/* After the kernel's. False if kallsyms does not have this very module. */
bool kernel_read_module_symbols(struct objects *objects, struct object *module);
void kallsyms_free(struct kallsyms *kallsyms);

#endif
