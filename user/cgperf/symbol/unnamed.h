/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user which code has no names, and how to get them. */
#ifndef CGPERF_SYMBOL_UNNAMED_H
#define CGPERF_SYMBOL_UNNAMED_H

#include "symbol/object.h"

/* @samples is the number in the whole profile. */
void warn_of_unnamed(const struct objects *objects, uint64_t samples);

#endif
