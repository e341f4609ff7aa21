// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/node.h"
#include "count/sorted.h"

void node_table_init(struct node_table *table, unsigned int nr_events)
{
	*table = (struct node_table){
		.by_id.value_size = sizeof(struct node),
		.nr_events = nr_events,
	};
}

struct node *node_find(const struct node_table *table, uint64_t id)
{
	return hash_find(&table->by_id, &id, sizeof(id));
}

struct node *node_add(struct node_table *table, uint64_t id)
{
	struct node *node = hash_get(&table->by_id, &id, sizeof(id));

	node->id = id;
	node->depth = -1;
	*array_push(table->nodes, table->nr_nodes) = node;
	return node;
}

static void clear_rows(struct node *node)
{
	for (unsigned int i = 0; i < node->nr_cells; i++) {
		free(node->cells[i].suspects);
		free(node->cells[i].now);
	}
	free(node->cells);
	free(node->waits);
	node->cells = NULL;
	node->waits = NULL;
	node->nr_cells = 0;
}

static void node_free(struct node_table *table, struct node *node)
{
	clear_rows(node);
	free(node->regions);
	free(node->path);
	hash_remove(&table->by_id, node);
}

static bool stays(const struct node *node)
{
	return node->seen || node->anchored;
}

void node_table_prune(struct node_table *table)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->nr_nodes; i++)
		while (table->nodes[i]->parent && !stays(table->nodes[i]->parent))
			table->nodes[i]->parent = table->nodes[i]->parent->parent;
	for (size_t i = 0; i < table->nr_nodes; i++) {
		if (stays(table->nodes[i]))
			table->nodes[kept++] = table->nodes[i];
		else
			node_free(table, table->nodes[i]);
	}
	table->nr_nodes = kept;
}

void node_table_free(struct node_table *table)
{
	for (size_t i = 0; i < table->nr_nodes; i++)
		node_free(table, table->nodes[i]);
	free(table->nodes);
	hash_free(&table->by_id);
}

static struct cell *cell_at(const struct node_table *table, struct node *node, int key)
{
	struct cell *cell = sorted_at(node->cells, node->nr_cells, key);

	if (!cell->now) {
		cell->now = xcalloc(2, tally_size(table->nr_events));
		cell->last = (void *)((char *)cell->now + tally_size(table->nr_events));
	}
	return cell;
}

static struct wait_totals *waits_of(struct node *node)
{
	if (!node->waits)
		node->waits = xcalloc(2, sizeof(*node->waits));
	return node->waits;
}

void node_next_round(const struct node_table *table, struct node *node)
{
	for (unsigned int c = 0; c < node->nr_cells; c++) {
		struct cell *cell = &node->cells[c];
		unsigned int kept = 0;

		memcpy(cell->last, cell->now, tally_size(table->nr_events));
		memset(cell->now, 0, tally_size(table->nr_events));
		for (unsigned int i = 0; i < cell->nr_suspects; i++) {
			const struct suspect *s = &cell->suspects[i];

			if (s->now)
				cell->suspects[kept++] =
					(struct suspect){ s->id, 0, s->now, s->word };
		}
		cell->nr_suspects = kept;
	}
	if (node->waits) {
		node->waits[1] = node->waits[0];
		node->waits[0] = (struct wait_totals){};
	}
	node->seen = false;
	node->has_rows = false;
}

static void take_neighbor(struct cell *cell, enum cgperf_word word,
			  const struct cgperf_neighbor *neighbor)
{
	unsigned int i = 0;

	while (i < cell->nr_suspects &&
	       (cell->suspects[i].id != neighbor->id || cell->suspects[i].word != word))
		i++;
	if (i == cell->nr_suspects)
		*array_push(cell->suspects, cell->nr_suspects) =
			(struct suspect){ .id = neighbor->id, .word = word };
	cell->suspects[i].now += neighbor->time;
}

void node_take_row(const struct node_table *table, struct node *node, const struct cgperf_row *row,
		   int region, bool passes)
{
	struct cell *cell = cell_at(table, node, region * CELL_CPUS + row->cpu);
	struct tally *now = cell->now;

	node->has_rows = true;
	now->calls += row->calls;
	if (!passes) {
		now->left_out += row->time;
		return;
	}
	now->time += row->time;
	now->switches += row->switches;
	now->wait += row->wait;
	for (unsigned int i = 0; i < row->nr_counts; i++) {
		now->count[i].value += row->counts[i].count;
		now->count[i].enabled += row->counts[i].enabled;
		now->count[i].running += row->counts[i].running;
	}
	if (row->wait_throttled)
		waits_of(node)->throttled += row->wait_throttled;
	for (unsigned int i = 0; i < row->nr_buckets; i++)
		waits_of(node)->buckets[i] += row->buckets[i];
	for (unsigned int i = 0; i < row->nr_neighbors; i++)
		if (row->neighbors[i].id)
			take_neighbor(cell, row->word, &row->neighbors[i]);
}

void node_fold(const struct node_table *table, struct node *node, struct node *heir)
{
	for (unsigned int i = 0; heir && i < node->nr_cells; i++)
		tally_move(cell_at(table, heir, node->cells[i].key)->last, node->cells[i].last, 1,
			   table->nr_events);
	if (heir && node->waits) {
		struct wait_totals *last = &waits_of(heir)[1];

		last->throttled += node->waits[1].throttled;
		for (int i = 0; i < WAIT_BUCKETS; i++)
			last->buckets[i] += node->waits[1].buckets[i];
	}
	clear_rows(node);
}
