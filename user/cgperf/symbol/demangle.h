/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the names of C++ and Rust functions readable. */
#ifndef CGPERF_SYMBOL_DEMANGLE_H
#define CGPERF_SYMBOL_DEMANGLE_H

#include <stdbool.h>

/* Other names stay as they are. Only those of C++ have @parameters. Allocated. */
char *demangle(const char *name, bool parameters);

#endif
