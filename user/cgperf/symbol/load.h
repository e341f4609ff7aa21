/* SPDX-License-Identifier: GPL-2.0 */
/* Turns an offset in an object into a symbol. */
#ifndef CGPERF_SYMBOL_LOAD_H
#define CGPERF_SYMBOL_LOAD_H

#include "symbol/object.h"

/* Returns the object that holds its symbols: itself, or the first that was the same file. */
struct object *object_load(struct objects *objects, struct object *object);
/* NULL if no function is known there. */
const struct symbol *object_find(struct objects *objects, struct object *object, uint64_t offset);
/* The stand-in for such an offset. */
const struct symbol *object_unnamed(struct objects *objects, struct object *object,
				    uint64_t offset);

#endif
