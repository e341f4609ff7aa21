/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYMBOL_DEMANGLE_H
#define SYMBOL_DEMANGLE_H

/* A C++ or Rust name without its parameters, or any other as it is. Allocated. */
char *demangle(const char *name);

#endif
