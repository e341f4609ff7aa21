// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/mirror.h"
#include "count/sorted.h"
#include "target/target.h"

struct region {
	const char *path;
	int outer;	/* its number, or 0 */
};

void mirror_init(struct mirror *mirror, struct ledger *ledger)
{
	*mirror = (struct mirror){ .ledger = ledger, .region_numbers.value_size = sizeof(int) };
	node_table_init(&mirror->table, ledger->reading.nr_events);
}

void mirror_free(struct mirror *mirror)
{
	node_table_free(&mirror->table);
	hash_free(&mirror->region_numbers);
	free(mirror->regions);
}

struct node *mirror_anchor(struct mirror *mirror, uint64_t id, const char *path,
			   struct account *account)
{
	struct node *node = node_find(&mirror->table, id);

	if (node)
		return node;
	node = node_add(&mirror->table, id);
	node->anchored = true;
	node->path = path ? xstrdup(path) : NULL;
	node->account = account;
	node->depth = account ? 0 : -1;
	return node;
}

static int region_number(struct mirror *mirror, const char *path)
{
	int *number = hash_find(&mirror->region_numbers, path, strlen(path) + 1), outer = 0;
	const char *slash = strrchr(path, '/');

	if (number)
		return *number;
	if (slash) {
		char *outer_path = xstrndup(path, slash - path);

		outer = region_number(mirror, outer_path);
		free(outer_path);
	}
	if (mirror->nr_regions + 1 == BIN_REGIONS) {
		mirror->ledger->reading.degraded = true;
		return outer;
	}
	number = hash_get(&mirror->region_numbers, path, strlen(path) + 1);
	*array_push(mirror->regions, mirror->nr_regions) =
		(struct region){ hash_key(&mirror->region_numbers, number), outer };
	*number = mirror->nr_regions;
	return *number;
}

static struct account *nearest_account(const struct node *node)
{
	while (node && !node->account)
		node = node->parent;
	return node ? node->account : NULL;
}

static struct node *add_owner(struct mirror *mirror, const struct cgperf_owner *owner,
			      struct node *parent)
{
	const struct count_options *options = mirror->ledger->options;
	struct node *node = node_add(&mirror->table, owner->id);
	struct account *above = nearest_account(parent);

	node->parent = parent;
	if (above && above->owner.kind == OWNER_TASKS)
		node->account = ledger_open(mirror->ledger, OWNER_THREAD, owner->tid, owner->name,
					    above);
	if (!parent || !parent->path)
		return node;
	node->path = xasprintf("%s/%s", parent->path[1] ? parent->path : "", owner->name);
	node->depth = parent->depth < 0 ? -1 : parent->depth + 1;
	if (options->tree && node->depth > 0 && !(options->live_only && owner->removed) &&
	    (!options->shows || options->shows(node->path, node->depth, options->context)))
		node->account = ledger_open(mirror->ledger, OWNER_CGROUP, node->id, node->path,
					    above);
	return node;
}

static bool is_below(const struct node *node, const struct node *top)
{
	while (node && node != top)
		node = node->parent;
	return node;
}

static void take_owner(struct mirror *mirror, const struct cgperf_owner *owner)
{
	struct node *node = node_find(&mirror->table, owner->id);
	struct node *parent = node_find(&mirror->table, owner->parent);

	if (!node)
		node = add_owner(mirror, owner, parent);
	else if (!node->parent && !is_below(parent, node))
		node->parent = parent;
	if (mirror->machine && !owner->parent)
		node->account = mirror->machine;
	if (node->account && node->account->owner.kind == OWNER_THREAD)
		ledger_rename(node->account, owner->name);
	node->removed |= owner->removed;
	node->seen = true;
	mirror->current = node;
}

void mirror_visit(const struct cgperf_owner *owner, const struct cgperf_row *row, void *context)
{
	struct mirror *mirror = context;
	const enum gate gate = mirror->ledger->options->target->gate;

	if (!row) {
		take_owner(mirror, owner);
		return;
	}
	if (row->first_enable && nearest_account(mirror->current))
		mirror->ledger->reading.enable_came_first = true;
	ledger_add_cpu(mirror->ledger, row->cpu);
	node_take_row(&mirror->table, mirror->current, row,
		      row->region ? region_number(mirror, row->region) : 0,
		      gate_passes(gate, row->word));
}

/* A region's figures include those of the regions inside it, but its calls are its own. */
static void post_to_regions(struct mirror *mirror, struct node *host, int key, struct tally *step)
{
	const uint64_t calls = step->calls;

	for (int number = key / BIN_CPUS; number; number = mirror->regions[number - 1].outer) {
		struct region_account *region = sorted_at(host->regions, host->nr_regions, number);

		if (!region->account)
			region->account = ledger_open(mirror->ledger, OWNER_REGION, 0,
						      mirror->regions[number - 1].path,
						      host->account);
		ledger_add(mirror->ledger, region->account, key % BIN_CPUS, step);
		step->calls = 0;
	}
	step->calls = calls;
}

static void post_bin(struct mirror *mirror, struct node *node, const struct bin *bin)
{
	struct ledger *ledger = mirror->ledger;
	const unsigned int nr = ledger->reading.nr_events;
	const int cpu = bin->key % BIN_CPUS;

	if (!memcmp(bin->now, bin->last, tally_size(nr)))
		return;
	memcpy(ledger->step, bin->now, tally_size(nr));
	tally_move(ledger->step, bin->last, -1, nr);
	if (ledger->options->per_thread && node->account &&
	    node->account->owner.kind == OWNER_TASKS) {
		if (!mirror->overflow)
			mirror->overflow = ledger_open(ledger, OWNER_THREAD, 0, "", node->account);
		ledger_add(ledger, mirror->overflow, cpu, ledger->step);
	}
	for (; node; node = node->parent) {
		if (!node->account)
			continue;
		ledger_add(ledger, node->account, cpu, ledger->step);
		if (!node->account->hidden)
			post_to_regions(mirror, node, bin->key, ledger->step);
	}
}

/* A neighbour goes by the name of the nearest cgroup that a tree shows, if there is one. */
static const struct node *as_shown(const struct node *node)
{
	for (const struct node *above = node; above && above->depth > 0; above = above->parent)
		if (above->account)
			return above;
	return node;
}

static void post_waits_to(const struct mirror *mirror, struct wait_book *book,
			  const struct node *node, const struct wait_totals *step)
{
	wait_book_add(book, step->buckets, step->throttled);
	for (size_t n = 0; n < node->nr_bins; n++) {
		const struct bin *bin = &node->bins[n];

		for (unsigned int i = 0; i < bin->nr_suspects; i++) {
			const struct suspect *s = &bin->suspects[i];
			const uint64_t gain = s->now < s->last ? s->now : s->now - s->last;
			const struct node *named;

			if (!gain)
				continue;
			named = as_shown(node_find(&mirror->table, s->id));
			if (named && named->path)
				wait_book_blame(book, named->id, named->path, gain);
			else
				wait_book_blame(book, 0, NULL, gain);
		}
	}
}

static void post_waits(const struct mirror *mirror, const struct node *node)
{
	const struct account *below = NULL;
	struct wait_totals step;

	if (!memcmp(&node->waits[0], &node->waits[1], sizeof(step)))
		return;
	step.throttled = node->waits[0].throttled - node->waits[1].throttled;
	for (int i = 0; i < WAIT_BUCKETS; i++)
		step.buckets[i] = node->waits[0].buckets[i] - node->waits[1].buckets[i];
	for (const struct node *host = node; host; host = host->parent) {
		struct account *account = host->account;

		if (!account || !account->waits)
			continue;
		post_waits_to(mirror, account->waits, node, &step);
		if (account->own_waits && (!below || below->parent != account))
			post_waits_to(mirror, account->own_waits, node, &step);
		below = account;
	}
}

void mirror_begin(struct mirror *mirror)
{
	for (size_t i = 0; i < mirror->table.nr_nodes; i++)
		node_next_round(&mirror->table, mirror->table.nodes[i]);
}

static void fold_if_gone(struct mirror *mirror, struct node *node)
{
	struct node *heir = node->parent;

	if (node->has_rows || !node->nr_bins)
		return;
	while (heir && !heir->has_rows)
		heir = heir->parent;
	node_fold(&mirror->table, node, heir);
}

static bool is_removed(const struct node *node)
{
	while (node && !node->removed && (node->seen || node->anchored))
		node = node->parent;
	return node;
}

/* Unless it is anchored, the ledger may now drop its accounts. What it still does goes above. */
static void retire(struct node *node, bool detach)
{
	if (!node->account)
		return;
	node->account->owner.removed = true;
	if (node->anchored || !detach)
		return;
	for (unsigned int i = 0; i < node->nr_regions; i++)
		node->regions[i].account->owner.removed = true;
	node->nr_regions = 0;
	node->account = NULL;
}

static void retire_removed(struct mirror *mirror)
{
	const struct count_options *options = mirror->ledger->options;

	for (size_t i = 0; i < mirror->table.nr_nodes; i++)
		if (is_removed(mirror->table.nodes[i]))
			retire(mirror->table.nodes[i], options->forget_removed);
}

void mirror_end(struct mirror *mirror)
{
	struct node_table *table = &mirror->table;
	const bool live_only = mirror->ledger->options->live_only;

	for (size_t i = 0; i < table->nr_nodes; i++)
		fold_if_gone(mirror, table->nodes[i]);
	if (live_only)
		retire_removed(mirror);
	for (size_t i = 0; mirror->ledger->keeping && i < table->nr_nodes; i++) {
		struct node *node = table->nodes[i];

		for (unsigned int c = 0; c < node->nr_bins; c++)
			post_bin(mirror, node, &node->bins[c]);
		if (node->waits)
			post_waits(mirror, node);
	}
	if (!live_only)
		retire_removed(mirror);
	node_table_prune(table);
}
