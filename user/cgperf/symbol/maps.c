// SPDX-License-Identifier: GPL-2.0
/* Splits and joins the tree of an address space. */
#include <stdlib.h>

#include "cli/alloc.h"
#include "symbol/maps.h"

struct maps {
	struct map map;
	struct maps *below, *above;
	uint32_t priority, users;
};

struct maps *maps_share(struct maps *maps)
{
	if (maps)
		maps->users++;
	return maps;
}

void maps_release(struct maps *maps)
{
	if (!maps || --maps->users)
		return;
	maps_release(maps->below);
	maps_release(maps->above);
	free(maps);
}

static struct maps *new_node(const struct map *map, uint32_t priority)
{
	struct maps *node = xcalloc(1, sizeof(*node));

	*node = (struct maps){ .map = *map, .priority = priority, .users = 1 };
	return node;
}

static struct maps *unshare_node(struct maps *node)
{
	struct maps *copy;

	if (node->users == 1)
		return node;
	node->users--;
	copy = new_node(&node->map, node->priority);
	copy->below = maps_share(node->below);
	copy->above = maps_share(node->above);
	return copy;
}

static void split(struct maps *node, uint64_t address, struct maps **below, struct maps **above)
{
	while (node) {
		node = unshare_node(node);
		if (node->map.start < address) {
			*below = node;
			below = &node->above;
			node = node->above;
		} else {
			*above = node;
			above = &node->below;
			node = node->below;
		}
	}
	*below = NULL;
	*above = NULL;
}

static struct maps *join(struct maps *below, struct maps *above)
{
	if (!below || !above)
		return below ?: above;
	if (below->priority > above->priority) {
		below = unshare_node(below);
		below->above = join(below->above, above);
		return below;
	}
	above = unshare_node(above);
	above->below = join(below, above->below);
	return above;
}

void maps_insert(struct maps **maps, const struct map *map)
{
	const struct map *head = maps_find(*maps, map->start), *tail = maps_find(*maps, map->end);
	struct map pieces[] = { *(head ?: map), *map, *(tail ?: map) };
	struct maps *below, *replaced, *above;

	if (map->end <= map->start)
		return;
	pieces[0].end = map->start;
	pieces[2].start = map->end;
	split(*maps, pieces[0].start, &below, &above);
	split(above, pieces[2].end, &replaced, &above);
	maps_release(replaced);
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		if (pieces[i].object && pieces[i].start < pieces[i].end)
			below = join(below, new_node(&pieces[i], random()));
	*maps = join(below, above);
}

const struct map *maps_find(const struct maps *maps, uint64_t address)
{
	while (maps && (address < maps->map.start || address >= maps->map.end))
		maps = address < maps->map.start ? maps->below : maps->above;
	return maps ? &maps->map : NULL;
}

void maps_walk(const struct maps *maps, void (*visit)(void *context, const struct map *map),
	       void *context)
{
	for (; maps; maps = maps->above) {
		maps_walk(maps->below, visit, context);
		visit(context, &maps->map);
	}
}
