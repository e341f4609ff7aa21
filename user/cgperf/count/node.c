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
	for (unsigned int i = 0; i < node->nr_bins; i++) {
		free(node->bins[i].suspects);
		free(node->bins[i].now);
	}
	free(node->bins);
	free(node->waits);
	node->bins = NULL;
	node->waits = NULL;
	node->nr_bins = 0;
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

static struct bin *bin_at(const struct node_table *table, struct node *node, int key)
{
	struct bin *bin = sorted_at(node->bins, node->nr_bins, key);

	if (!bin->now) {
		bin->now = xcalloc(2, tally_size(table->nr_events));
		bin->last = (void *)((char *)bin->now + tally_size(table->nr_events));
	}
	return bin;
}

static struct wait_totals *waits_of(struct node *node)
{
	if (!node->waits)
		node->waits = xcalloc(2, sizeof(*node->waits));
	return node->waits;
}

void node_next_round(const struct node_table *table, struct node *node)
{
	for (unsigned int c = 0; c < node->nr_bins; c++) {
		struct bin *bin = &node->bins[c];
		unsigned int kept = 0;

		memcpy(bin->last, bin->now, tally_size(table->nr_events));
		memset(bin->now, 0, tally_size(table->nr_events));
		for (unsigned int i = 0; i < bin->nr_suspects; i++) {
			const struct suspect *s = &bin->suspects[i];

			if (s->now)
				bin->suspects[kept++] =
					(struct suspect){ s->id, 0, s->now, s->word };
		}
		bin->nr_suspects = kept;
	}
	if (node->waits) {
		node->waits[1] = node->waits[0];
		node->waits[0] = (struct wait_totals){};
	}
	node->seen = false;
	node->has_rows = false;
}

static void take_neighbor(struct bin *bin, enum cgperf_word word,
			  const struct cgperf_neighbor *neighbor)
{
	unsigned int i = 0;

	while (i < bin->nr_suspects &&
	       (bin->suspects[i].id != neighbor->id || bin->suspects[i].word != word))
		i++;
	if (i == bin->nr_suspects)
		*array_push(bin->suspects, bin->nr_suspects) =
			(struct suspect){ .id = neighbor->id, .word = word };
	bin->suspects[i].now += neighbor->time;
}

void node_take_row(const struct node_table *table, struct node *node, const struct cgperf_row *row,
		   int region, bool passes)
{
	struct bin *bin = bin_at(table, node, region * BIN_CPUS + row->cpu);
	struct tally *now = bin->now;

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
			take_neighbor(bin, row->word, &row->neighbors[i]);
}

void node_fold(const struct node_table *table, struct node *node, struct node *heir)
{
	for (unsigned int i = 0; heir && i < node->nr_bins; i++)
		tally_move(bin_at(table, heir, node->bins[i].key)->last, node->bins[i].last, 1,
			   table->nr_events);
	if (heir && node->waits) {
		struct wait_totals *last = &waits_of(heir)[1];

		last->throttled += node->waits[1].throttled;
		for (int i = 0; i < WAIT_BUCKETS; i++)
			last->buckets[i] += node->waits[1].buckets[i];
	}
	clear_rows(node);
}
