// SPDX-License-Identifier: GPL-2.0
/* From the records of the module's dumps to the owners of a reading. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/dump.h"
#include "count/rows.h"
#include "count/sorted.h"
#include "target/target.h"

/*
 * Every line of a scrape repeats its cgroup's path, and any user can make many long ones. So all
 * paths share a budget for what they have beyond a length that those of Kubernetes stay within.
 */
#define USUAL_PATH	256
#define MAX_LONG_BYTES	(256 << 10)

/* A cgroup or thread of the module's. Only those that are shown have an owner in the reading. */
struct node {
	struct cgroup_node cgroup;	/* without a path if it lies outside what can be seen */
	int level;			/* below the nearest of the target's cgroups, or -1 */
	bool pinned, in_dump;
	bool has_left;			/* a thread: its owner has been told that it is gone */
	bool past_limits;		/* it has no path for that reason */
	struct owner *owner;
	struct region_owner {
		int region;
		struct owner *owner;
	} *regions;
	unsigned int nr_regions;
	struct rows rows;
};

/* The number of OTHER_REGIONS_NAME, which is given out first. */
#define OTHER_REGIONS 1

struct region {
	const char *path;
	int outer;	/* its number, or 0 */
};

/* Its key begins with the ids of the waiting cgroup and of the neighbour. */
struct neighbor_total {
	uint64_t now, last;
};

static struct node *parent_of(const struct node *node)
{
	return (struct node *)node->cgroup.parent;
}

static struct node *node_find(const struct dump_reader *reader, uint64_t id)
{
	return hash_find(&reader->nodes_by_id, &id, sizeof(id));
}

static size_t long_bytes(const char *path)
{
	return path && strlen(path) > USUAL_PATH ? strlen(path) - USUAL_PATH : 0;
}

/* It takes over @path. */
static struct node *node_add(struct dump_reader *reader, uint64_t id, char *path)
{
	struct node *node = hash_get(&reader->nodes_by_id, &id, sizeof(id));

	*node = (struct node){ .cgroup = { .id = id, .path = path }, .level = -1 };
	reader->long_bytes += long_bytes(path);
	for (; path && (path = strchr(path, '/')) && *++path;)
		node->cgroup.depth++;
	*array_push(reader->nodes, reader->nr_nodes) = node;
	return node;
}

static void node_free(struct dump_reader *reader, struct node *node)
{
	rows_clear(&node->rows);
	free(node->regions);
	reader->long_bytes -= long_bytes(node->cgroup.path);
	free(node->cgroup.path);
	hash_remove(&reader->nodes_by_id, node);
}

static int region_number(struct dump_reader *reader, const char *path)
{
	int *number = hash_find(&reader->region_numbers, path, strlen(path) + 1), outer = 0;
	const char *slash = strrchr(path, '/');

	if (number)
		return *number;
	if (slash) {
		char *outer_path = xstrndup(path, slash - path);

		outer = region_number(reader, outer_path);
		free(outer_path);
	}
	if (reader->nr_regions == MAX_REGIONS) {
		reader->totals->reading.degradations++;
		return outer;
	}
	number = hash_get(&reader->region_numbers, path, strlen(path) + 1);
	*array_push(reader->regions, reader->nr_regions) =
		(struct region){ hash_key(&reader->region_numbers, number), outer };
	*number = reader->nr_regions;
	return *number;
}

void dump_init(struct dump_reader *reader, struct totals *totals)
{
	*reader = (struct dump_reader){
		.totals = totals,
		.nodes_by_id.value_size = sizeof(struct node),
		.region_numbers.value_size = sizeof(int),
		.neighbor_totals.value_size = sizeof(struct neighbor_total),
	};
	region_number(reader, OTHER_REGIONS_NAME);
}

void dump_free(struct dump_reader *reader)
{
	for (size_t i = 0; i < reader->nr_nodes; i++)
		node_free(reader, reader->nodes[i]);
	free(reader->nodes);
	free(reader->regions);
	hash_free(&reader->nodes_by_id);
	hash_free(&reader->region_numbers);
	hash_free(&reader->neighbor_totals);
	hash_free(&reader->tasks.by_id);
	if (reader->cgroups.nodes)
		cgroup_tree_free(&reader->cgroups);
}

void dump_pin(struct dump_reader *reader, uint64_t id, const char *path, struct owner *owner)
{
	struct node *node;

	if (node_find(reader, id))
		return;
	node = node_add(reader, id, path ? xstrdup(path) : NULL);
	node->pinned = true;
	node->owner = owner;
	node->level = owner ? 0 : -1;
}

void dump_pin_tasks(struct dump_reader *reader, struct owner *owner)
{
	dump_pin(reader, CGPERF_TASKS_ID, NULL, owner);
	task_owners_init(&reader->tasks, reader->totals, owner);
	if (reader->totals->reading.counted[FIGURE_WAIT])
		cgroup_tree_init(&reader->cgroups, NULL);
}

void dump_begin(struct dump_reader *reader)
{
	cgroup_tree_expire(&reader->cgroups);
	for (size_t i = 0; i < reader->nr_nodes; i++) {
		rows_next_dump(&reader->nodes[i]->rows, reader->totals->reading.nr_events);
		reader->nodes[i]->in_dump = false;
		if (reader->nodes[i]->owner)
			reader->nodes[i]->owner->cut_off = false;
	}
}

static struct owner *nearest_owner(const struct node *node)
{
	while (node && !node->owner)
		node = parent_of(node);
	return node ? node->owner : NULL;
}

static char *path_within_limits(const struct dump_reader *reader, const char *dir, const char *name)
{
	char *path = cgroup_child_path(dir, name);

	if (!long_bytes(path) || reader->long_bytes + long_bytes(path) <= MAX_LONG_BYTES)
		return path;
	free(path);
	return NULL;
}

static struct node *add_new(struct dump_reader *reader, const struct cgperf_owner *record,
			    const struct node *parent)
{
	const struct count_options *options = reader->totals->options;
	const char *dir = parent ? parent->cgroup.path : NULL;
	char *path = dir ? path_within_limits(reader, dir, record->name) : NULL;
	struct node *node = node_add(reader, record->id, path);
	struct owner *above = nearest_owner(parent);

	node->past_limits = parent && !path && (dir || parent->past_limits);
	if (above && above == reader->tasks.top)
		node->owner = task_owners_join(&reader->tasks, record);
	if (!path || parent->level < 0)
		return node;
	node->level = parent->level + 1;
	if (options->tree && !(options->live_only && record->removed) &&
	    (!options->shows || options->shows(path, node->level, options->context)))
		node->owner = totals_open(reader->totals, OWNER_CGROUP, record->id, path, above);
	return node;
}

static bool is_below(const struct node *node, const struct node *top)
{
	while (node && node != top)
		node = parent_of(node);
	return node;
}

static void visit_owner(struct dump_reader *reader, const struct cgperf_owner *record)
{
	struct node *parent = node_find(reader, record->parent);
	struct node *node = node_find(reader, record->id) ?: add_new(reader, record, parent);

	if (parent && !parent_of(node) && !is_below(parent, node))
		node->cgroup.parent = &parent->cgroup;
	if (reader->machine && !record->parent)
		node->owner = reader->machine;
	if (node->owner && kind_is_task(node->owner->kind) && node->owner->id == record->tid)
		owner_rename(node->owner, record->name);
	if (node->past_limits && parent && !parent->past_limits && nearest_owner(parent))
		nearest_owner(parent)->cut_off = true;
	node->cgroup.removed |= record->removed;
	node->in_dump = true;
	reader->current = node;
}

void dump_visit(const struct cgperf_owner *record, const struct cgperf_row *row, void *context)
{
	struct dump_reader *reader = context;
	bool let_through;
	int region;

	if (!row) {
		visit_owner(reader, record);
		return;
	}
	if (row->first_enable && nearest_owner(reader->current))
		reader->totals->reading.enable_came_first = true;
	let_through = gate_passes(reader->totals->options->target->gate, row->word);
	region = row->region ? region_number(reader, row->region) : 0;
	rows_add(&reader->current->rows, reader->totals, row, region, let_through);
	for (unsigned int i = 0; let_through && i < row->nr_neighbors; i++) {
		const uint64_t id = row->neighbors[i].id;
		const uint64_t key[] = { record->id, id, row->cpu, row->word, region };
		struct neighbor_total *total = hash_get(&reader->neighbor_totals, key, sizeof(key));

		total->now += row->neighbors[i].time;
	}
}

/* Turns an older module's totals into what is new. One that fell has started again from 0. */
static void subtract_neighbor_totals(struct dump_reader *reader)
{
	struct hash *totals = &reader->neighbor_totals;

	for (struct neighbor_total *t = hash_next(totals, NULL), *next; t; t = next) {
		const uint64_t *ids = hash_key(totals, t);
		const struct cgperf_blame gain = {
			.id = ids[1], .time = t->now < t->last ? t->now : t->now - t->last,
		};

		next = hash_next(totals, t);
		if (!t->now || !ids[1]) {
			hash_remove(totals, t);
			continue;
		}
		rows_add_blame(&node_find(reader, ids[0])->rows, CAUSE_NEIGHBOR, &gain, 1);
		*t = (struct neighbor_total){ .last = t->now };
	}
}

static bool has_region(const struct node *node, int number)
{
	for (unsigned int i = 0; i < node->nr_regions; i++)
		if (node->regions[i].region == number)
			return true;
	return false;
}

/* Opens the owner for a region of @node's if that is new. */
static struct owner *region_owner(struct dump_reader *reader, struct node *node, int number)
{
	struct totals *totals = reader->totals;
	struct region_owner *region;

	if (totals->options->live_only && !has_region(node, number) &&
	    (node->nr_regions >= MAX_LIVE_REGIONS_PER_CGROUP ||
	     totals->nr_regions >= MAX_LIVE_REGIONS))
		number = OTHER_REGIONS;
	region = sorted_at(node->regions, node->nr_regions, number);
	if (!region->owner)
		region->owner = totals_open(totals, OWNER_REGION, 0,
					    reader->regions[number - 1].path, node->owner);
	return region->owner;
}

/* A region's figures include those of the regions inside it, but its calls are its own. */
static void add_to_regions(struct dump_reader *reader, struct node *node, int key,
			   struct counts *step)
{
	const uint64_t calls = step->figure[FIGURE_CALLS];

	for (int number = key_region(key); number; number = reader->regions[number - 1].outer) {
		totals_add(reader->totals, region_owner(reader, node, number), key_cpu(key), step);
		step->figure[FIGURE_CALLS] = 0;
	}
	step->figure[FIGURE_CALLS] = calls;
}

static void add_calls(struct dump_reader *reader, struct node *node,
		      const struct region_calls *calls)
{
	struct call_times step;

	if (!call_times_since(&step, calls->now, calls->last))
		return;
	for (; node; node = parent_of(node)) {
		if (!node->owner || node->owner->hidden)
			continue;
		totals_add_calls(region_owner(reader, node, calls->region), &step);
		if (reader->totals->options->live_only)
			break;
	}
}

static void add_counts(struct dump_reader *reader, struct node *node, const struct row_sum *sum)
{
	struct totals *totals = reader->totals;
	const unsigned int nr = totals->reading.nr_events;
	bool is_own = true;

	if (!memcmp(sum->now, sum->last, counts_size(nr)))
		return;
	memcpy(totals->step, sum->now, counts_size(nr));
	counts_move(totals->step, sum->last, -1, nr);
	if (count_is_per_task(totals->options) && node->pinned) {
		if (!reader->overflow)
			reader->overflow = totals_open(totals, totals->options->per_process ?
						       OWNER_PROCESS : OWNER_THREAD, 0, "",
						       node->owner);
		totals_add(totals, reader->overflow, key_cpu(sum->key), totals->step);
	}
	for (; node; node = parent_of(node)) {
		if (!node->owner || node->owner->hidden)
			continue;
		totals_add(totals, node->owner, key_cpu(sum->key), totals->step);
		if (is_own || !totals->options->live_only)
			add_to_regions(reader, node, sum->key, totals->step);
		is_own = false;
	}
}

/* A neighbour goes by the nearest cgroup that a tree shows, and for the exporter a quota too. */
static const struct cgroup_node *culprit_of(const struct dump_reader *reader,
					    const struct new_blame *blame)
{
	const struct node *node = node_find(reader, blame->share.id) ?:
				  node_find(reader, blame->share.parent);

	while (node && node->past_limits)
		node = parent_of(node);
	if (blame->cause == CAUSE_NEIGHBOR || reader->totals->options->live_only)
		for (const struct node *n = node; n && n->level > 0; n = parent_of(n))
			if (n->owner)
				return &n->cgroup;
	return node && node->cgroup.path ? &node->cgroup : &unknown_cgroup;
}

static const struct cgroup_node *culprit_in_cgroupfs(struct cgroup_tree *tree,
						     const struct cgperf_blame *share)
{
	return cgroup_tree_find(tree, share->id) ?: cgroup_tree_find(tree, share->parent) ?:
	       &unknown_cgroup;
}

static void gather_blame(struct dump_reader *reader, const struct rows *rows, struct waits *to)
{
	for (unsigned int i = 0; i < rows->nr_blame; i++) {
		const struct new_blame *blame = &rows->blame[i];

		blame_add(&to->blame[blame->cause], reader->cgroups.nodes ?
			  culprit_in_cgroupfs(&reader->cgroups, &blame->share) :
			  culprit_of(reader, blame), blame->share.time);
	}
}

void dump_find_blame(void *context, uint64_t id, struct waits *waits)
{
	struct dump_reader *reader = context;
	const struct node *top = node_find(reader, id);

	for (size_t i = 0; i < reader->nr_nodes; i++) {
		struct waits step = {};

		if (!reader->nodes[i]->rows.nr_blame || !is_below(reader->nodes[i], top))
			continue;
		gather_blame(reader, &reader->nodes[i]->rows, &step);
		waits_add(waits, &step, id);
		waits_clear(&step);
	}
	waits_pass_on_removed(waits);
	waits_rank(waits, id);
}

static void add_waits(struct dump_reader *reader, const struct node *node)
{
	const struct rows *rows = &node->rows;
	const struct histograms *histograms = rows->histograms;
	const struct owner *below = NULL;
	struct waits step = {};

	if (!rows->nr_blame &&
	    (!histograms || !memcmp(histograms->now, histograms->last, sizeof(step.bucket))))
		return;
	for (int i = 0; histograms && i < WAIT_BUCKETS; i++)
		step.bucket[i] = histograms->now[i] - histograms->last[i];
	if (!reader->totals->options->blame_on_request)
		gather_blame(reader, rows, &step);
	for (; node; node = parent_of(node)) {
		if (!node->owner)
			continue;
		totals_add_waits(reader->totals, node->owner, &step,
				 !below || below->parent != node->owner);
		below = node->owner;
	}
	waits_clear(&step);
}

static bool stays(const struct node *node)
{
	return node->in_dump || node->pinned;
}

/* Rows that have left the dumps are in those of the nearest ancestor that has any. */
static void notice_removal(const struct dump_reader *reader, struct node *node)
{
	struct node *heir = parent_of(node);

	for (const struct node *n = node; n && !node->cgroup.removed; n = parent_of(n))
		node->cgroup.removed = n->cgroup.removed || !stays(n);
	if (node->rows.in_dump || !node->rows.nr_sums)
		return;
	while (heir && !heir->rows.in_dump)
		heir = parent_of(heir);
	if (heir)
		rows_fold(&node->rows, &heir->rows, reader->totals->reading.nr_events);
	rows_clear(&node->rows);
}

/* Where removed owners are forgotten, what their nodes still count goes to those above. */
static void mark_removed_owners(struct dump_reader *reader)
{
	for (size_t n = 0; n < reader->nr_nodes; n++) {
		struct node *node = reader->nodes[n];

		if (!node->cgroup.removed || !node->owner)
			continue;
		if (!kind_is_task(node->owner->kind))
			node->owner->removed = true;
		else if (!node->has_left)
			task_owners_leave(&reader->tasks, node->owner);
		node->has_left = true;
		if (node->pinned || !reader->totals->options->forget_removed)
			continue;
		while (node->nr_regions)
			node->regions[--node->nr_regions].owner->removed = true;
		node->owner = NULL;
	}
}

static void free_vanished(struct dump_reader *reader)
{
	size_t kept = 0;

	for (size_t i = 0; i < reader->nr_nodes; i++)
		for (struct node *n = reader->nodes[i]; parent_of(n) && !stays(parent_of(n));)
			n->cgroup.parent = n->cgroup.parent->parent;
	for (size_t i = 0; i < reader->nr_nodes; i++) {
		if (stays(reader->nodes[i]))
			reader->nodes[kept++] = reader->nodes[i];
		else
			node_free(reader, reader->nodes[i]);
	}
	reader->nr_nodes = kept;
}

void dump_end(struct dump_reader *reader)
{
	subtract_neighbor_totals(reader);
	for (size_t i = 0; i < reader->nr_nodes; i++)
		notice_removal(reader, reader->nodes[i]);
	if (reader->totals->options->live_only)
		mark_removed_owners(reader);
	for (size_t i = 0; reader->totals->enabled && i < reader->nr_nodes; i++) {
		struct node *node = reader->nodes[i];

		for (unsigned int n = 0; n < node->rows.nr_sums; n++)
			add_counts(reader, node, &node->rows.sums[n]);
		for (unsigned int n = 0; n < node->rows.nr_calls; n++)
			add_calls(reader, node, &node->rows.calls[n]);
		if (reader->totals->reading.counted[FIGURE_WAIT])
			add_waits(reader, node);
	}
	mark_removed_owners(reader);
	totals_pass_on_blame(reader->totals);
	free_vanished(reader);
	if (reader->cgroups.nodes)
		cgroup_tree_prune(&reader->cgroups);
}
