/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An address space: a treap whose nodes are shared until they change, so that a
 * fork costs nothing and a new mapping costs log n. NULL is the empty one.
 */
#ifndef CGPERF_SYMBOL_MAPS_H
#define CGPERF_SYMBOL_MAPS_H

#include <stdint.h>

struct maps;

struct map {
	uint64_t start, end;
	uint64_t bias; /* an address minus this is an offset in the object */
	struct object *object;
};

struct maps *maps_share(struct maps *maps);
void maps_release(struct maps *maps);
/* Replaces whatever @map overlaps; a map without an object only removes. */
void maps_insert(struct maps **maps, const struct map *map);
const struct map *maps_find(const struct maps *maps, uint64_t address);
/* In the order of their addresses. */
void maps_walk(const struct maps *maps, void (*visit)(void *context, const struct map *map),
	       void *context);

#endif
