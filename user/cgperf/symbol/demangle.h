/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the names of C++ and Rust functions readable. */
#ifndef CGPERF_SYMBOL_DEMANGLE_H
#define CGPERF_SYMBOL_DEMANGLE_H

/* A C++ or Rust name without its parameters, or any other as it is. Allocated. */
char *demangle(const char *name);

#endif
