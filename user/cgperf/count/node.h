/* SPDX-License-Identifier: GPL-2.0 */
/* One of the module's owners, with its own rows of this dump and of the one before. */
#ifndef CGPERF_COUNT_NODE_H
#define CGPERF_COUNT_NODE_H

#include "cli/hash.h"
#include "count/reading.h"

#define BIN_CPUS	32768
#define BIN_REGIONS	65536

/* A neighbour in the rows of one word. */
struct suspect {
	uint64_t id, now, last;
	enum cgperf_word word;
};

/* The rows of one CPU and region, added up. */
struct bin {
	int key;		/* region * BIN_CPUS + cpu */
	unsigned int nr_suspects;
	struct suspect *suspects;
	struct tally *now, *last;
};

struct wait_totals {
	uint64_t buckets[WAIT_BUCKETS], throttled;
};

struct node {
	uint64_t id;
	struct node *parent;
	char *path;		/* NULL if it lies outside what can be seen */
	int depth;		/* below the nearest of the target's cgroups, or -1 */
	bool anchored, removed;
	bool seen, has_rows;	/* in this round */
	struct account *account;
	struct region_account {
		int region;
		struct account *account;
	} *regions;
	struct bin *bins;
	unsigned int nr_regions, nr_bins;
	struct wait_totals *waits;	/* now and last; NULL until it has waited */
};

struct node_table {
	struct hash by_id;
	struct node **nodes;
	size_t nr_nodes;
	unsigned int nr_events;
};

void node_table_init(struct node_table *table, unsigned int nr_events);
struct node *node_find(const struct node_table *table, uint64_t id);
struct node *node_add(struct node_table *table, uint64_t id);
/* Frees those that were neither seen nor anchored. */
void node_table_prune(struct node_table *table);
void node_table_free(struct node_table *table);

/* Makes this dump the last one. */
void node_next_round(const struct node_table *table, struct node *node);
/* A row that the gate does not let through adds only its time, as left out. */
void node_take_row(const struct node_table *table, struct node *node, const struct cgperf_row *row,
		   int region, bool passes);
/* The module has added the rows of @node to those of @heir: what was posted is not new there. */
void node_fold(const struct node_table *table, struct node *node, struct node *heir);

#endif
