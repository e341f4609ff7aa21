// SPDX-License-Identifier: GPL-2.0
/* From the records of the module's dumps to the owners of a reading. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/cgroupfs.h"
#include "count/dump.h"
#include "count/rows.h"
#include "target/target.h"

/* A cgroup's directory or a thread, as the module's dumps have it. */
struct node {
	uint64_t id;
	struct node *parent;
	struct cgroup_node *cgroup;	/* NULL for a thread, and outside what can be seen */
	struct owner *owner;		/* of a thread or the machine; a cgroup has its own */
	bool pinned, in_dump, removed;
	bool has_left;			/* a thread: its owner has been told that it is gone */
	bool past_limits;		/* it has no @cgroup for that reason */
	struct rows rows;
};

struct region {
	const char *path;
	int outer;	/* its number, or 0 */
};

static struct node *node_find(const struct dump_reader *reader, uint64_t id)
{
	return hash_find(&reader->nodes_by_id, &id, sizeof(id));
}

static struct node *node_add(struct dump_reader *reader, uint64_t id, struct cgroup_node *cgroup)
{
	struct node *node = hash_get(&reader->nodes_by_id, &id, sizeof(id));

	*node = (struct node){ .id = id, .cgroup = cgroup };
	if (cgroup)
		cgroup->reported++;
	*array_push(reader->nodes, reader->nr_nodes) = node;
	return node;
}

static void node_free(struct dump_reader *reader, struct node *node)
{
	if (node->cgroup)
		node->cgroup->reported--;
	rows_clear(&node->rows);
	hash_remove(&reader->nodes_by_id, node);
}

/* The owner that takes the node's counts, or NULL if they go to the one above. */
static struct owner *owner_of(const struct dump_reader *reader, const struct node *node)
{
	struct owner *owner = node->owner ?: node->cgroup ? counted(node->cgroup)->owner : NULL;

	if (owner && owner->removed && !node->pinned && reader->totals->options->for_export)
		return NULL;
	return owner;
}

static struct owner *owner_above(const struct dump_reader *reader, const struct node *node)
{
	while (node && !owner_of(reader, node))
		node = node->parent;
	return node ? owner_of(reader, node) : NULL;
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
	};
}

void dump_free(struct dump_reader *reader)
{
	for (size_t i = 0; i < reader->nr_nodes; i++)
		node_free(reader, reader->nodes[i]);
	free(reader->nodes);
	free(reader->regions);
	hash_free(&reader->nodes_by_id);
	hash_free(&reader->region_numbers);
	hash_free(&reader->tasks.by_id);
	cgroup_tree_close(&reader->tree);
}

void dump_pin(struct dump_reader *reader, uint64_t id, const char *path)
{
	if (!node_find(reader, id))
		node_add(reader, id, cgroup_table_add(&reader->totals->cgroups, id, path))->pinned = true;
}

void dump_pin_tasks(struct dump_reader *reader, struct owner *owner)
{
	struct totals *totals = reader->totals;
	struct node *node = node_add(reader, CGPERF_TASKS_ID, NULL);

	node->pinned = true;
	node->owner = owner;
	task_owners_init(&reader->tasks, totals, owner);
	if (any_relation_is_counted(&totals->reading) && !totals->options->without_blame)
		cgroup_tree_open(&reader->tree, &totals->cgroups, NULL);
}

void dump_begin(struct dump_reader *reader)
{
	cgroup_tree_expire(&reader->tree);
	for (size_t i = 0; i < reader->nr_nodes; i++) {
		rows_next_dump(&reader->nodes[i]->rows, reader->totals->reading.nr_events);
		reader->nodes[i]->in_dump = false;
	}
}

static struct cgroup_node *add_cgroup(struct dump_reader *reader, const struct cgperf_owner *record,
				      const struct node *parent)
{
	if (!parent || !parent->cgroup)
		return NULL;
	return cgroup_table_add_child(&reader->totals->cgroups, parent->cgroup, record->id,
				      record->name);
}

static struct node *add_new(struct dump_reader *reader, const struct cgperf_owner *record,
			    const struct node *parent)
{
	struct node *node = node_add(reader, record->id, add_cgroup(reader, record, parent));

	node->past_limits = parent && !node->cgroup && (parent->cgroup || parent->past_limits);
	if (reader->tasks.top && owner_above(reader, parent) == reader->tasks.top)
		node->owner = task_owners_join(&reader->tasks, record);
	return node;
}

static bool is_below(const struct node *node, const struct node *top)
{
	while (node && node != top)
		node = node->parent;
	return node;
}

static void visit_owner(struct dump_reader *reader, const struct cgperf_owner *record)
{
	struct node *node = node_find(reader, record->id);

	if (!node || !node->parent) {
		struct node *parent = node_find(reader, record->parent);

		/* A pinned one learns its parent here. */
		if (node && node->cgroup)
			add_cgroup(reader, record, parent);
		node = node ?: add_new(reader, record, parent);
		node->parent = is_below(parent, node) ? NULL : parent;
	}
	if (reader->machine && !record->parent)
		node->owner = reader->machine;
	if (node->owner && kind_is_task(node->owner->kind) && node->owner->id == record->tid)
		owner_rename(node->owner, record->name);
	node->removed |= record->removed;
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
	if (row->first_enable && owner_above(reader, reader->current))
		reader->totals->reading.enable_came_first = true;
	let_through = gate_passes(reader->totals->options->target->gate, row->word);
	region = row->region ? region_number(reader, row->region) : 0;
	rows_add(&reader->current->rows, reader->totals, row, region, let_through);
}

static struct owner *region_owner(struct dump_reader *reader, struct owner *owner, int number)
{
	return totals_region(reader->totals, owner, reader->regions[number - 1].path);
}

/* A region's figures include those of the regions inside it, but its calls are its own. */
static void add_to_regions(struct dump_reader *reader, struct owner *owner, int key,
			   struct counts *step)
{
	const uint64_t calls = step->figure[FIGURE_CALLS];

	for (int number = key_region(key); number; number = reader->regions[number - 1].outer) {
		totals_add(reader->totals, region_owner(reader, owner, number), key_cpu(key), step);
		step->figure[FIGURE_CALLS] = 0;
	}
	step->figure[FIGURE_CALLS] = calls;
}

static void add_calls(struct dump_reader *reader, const struct node *node,
		      const struct region_calls *calls)
{
	struct call_times step;

	if (!call_times_since(&step, calls->now, calls->last))
		return;
	for (; node; node = node->parent) {
		struct owner *owner = owner_of(reader, node);

		if (!owner || owner->hidden)
			continue;
		totals_add_calls(region_owner(reader, owner, calls->region), &step);
		if (reader->totals->options->for_export)
			break;
	}
}

static void add_counts(struct dump_reader *reader, const struct node *node,
		       const struct row_sum *sum)
{
	struct totals *totals = reader->totals;
	const unsigned int nr = totals->reading.nr_events;
	bool is_own = true;

	if (!memcmp(sum->now, sum->last, counts_size(nr)))
		return;
	for (const struct node *n = node; n; n = n->parent)
		if (n->cgroup)
			counted(n->cgroup)->ran = true;
	if (!totals->enabled)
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
	for (; node; node = node->parent) {
		struct owner *owner = owner_of(reader, node);

		if (!owner || owner->hidden)
			continue;
		totals_add(totals, owner, key_cpu(sum->key), totals->step);
		if (is_own || !totals->options->for_export)
			add_to_regions(reader, owner, sum->key, totals->step);
		is_own = false;
	}
}

/*
 * A culprit goes by the nearest cgroup that a tree shows. One that is named for its setting keeps
 * its name, except in the exporter, whose filters are there to bound the series.
 */
static const struct cgroup_node *culprit_of(const struct dump_reader *reader,
					    const struct new_blame *blame)
{
	const struct node *node = node_find(reader, blame->share.id) ?:
				  node_find(reader, blame->share.parent);

	while (node && node->past_limits)
		node = node->parent;
	if (!node || !node->cgroup)
		return &unknown_cgroup;
	if (!relations[blame->relation].is_setting || reader->totals->options->for_export)
		for (const struct cgroup_node *n = node->cgroup; counted(n)->level; n = n->parent)
			if (counted(n)->owner)
				return n;
	return node->cgroup;
}

static const struct cgroup_node *culprit_in_cgroupfs(struct cgroup_tree *tree,
						     const struct cgperf_blame *share)
{
	return cgroup_tree_find(tree, share->id) ?: cgroup_tree_find(tree, share->parent) ?:
	       &unknown_cgroup;
}

static void gather_blame(struct dump_reader *reader, const struct node *node, struct waits *to)
{
	const struct rows *rows = &node->rows;
	/* A module that cannot see throttles blames them on whoever had the CPU. */
	const bool doubtful = rows->nr_blame && reader->totals->reading.throttles_unseen &&
			      cgroupfs_may_throttle(node->cgroup ? node->cgroup->path : NULL);

	for (unsigned int i = 0; i < rows->nr_blame; i++) {
		const struct new_blame *blame = &rows->blame[i];

		if (doubtful && blame->relation == RELATION_NEIGHBOR)
			continue;
		blame_add(&to->blame[blame->relation], blame->party ?: reader->tree.table ?
			  culprit_in_cgroupfs(&reader->tree, &blame->share) :
			  culprit_of(reader, blame), blame->share.time, blame->count);
	}
}

static void add_waits(struct dump_reader *reader, const struct node *node)
{
	const struct rows *rows = &node->rows;
	const struct histograms *histograms = rows->histograms;
	const struct owner *below = NULL;
	struct waits step = {};

	if (!rows->nr_blame && !rows->longest_wait &&
	    (!histograms || !memcmp(histograms->now, histograms->last, sizeof(step.bucket))))
		return;
	for (int i = 0; histograms && i < WAIT_BUCKETS; i++)
		step.bucket[i] = histograms->now[i] - histograms->last[i];
	if (!reader->totals->options->without_blame)
		gather_blame(reader, node, &step);
	for (; node; node = node->parent) {
		struct owner *owner = owner_of(reader, node);

		if (!owner)
			continue;
		totals_add_waits(reader->totals, owner, &step, !below || below->parent != owner);
		owner_note_peak(owner, PEAK_WAIT, rows->longest_wait);
		below = owner;
	}
	waits_clear(&step);
}

static bool stays(const struct node *node)
{
	return node->in_dump || node->pinned;
}

/*
 * When a cgroup leaves the dumps, the module has added its totals to those of the nearest ancestor
 * that has rows. What we have counted of them already must not be counted there again.
 */
static void notice_removal(const struct dump_reader *reader, struct node *node)
{
	struct node *heir = node->parent;

	for (const struct node *n = node; n && !node->removed; n = n->parent)
		node->removed = n->removed || !stays(n);
	if (node->removed && node->cgroup)
		cgroup_table_end(&reader->totals->cgroups, node->id);
	if (node->rows.in_dump || !node->rows.nr_sums)
		return;
	while (heir && !heir->rows.in_dump)
		heir = heir->parent;
	if (heir)
		rows_fold(&node->rows, &heir->rows, reader->totals->reading.nr_events);
	rows_clear(&node->rows);
}

static void add_news(struct dump_reader *reader, const struct node *node)
{
	const struct rows *rows = &node->rows;
	struct owner *above = node->past_limits ? owner_above(reader, node) : NULL;

	if (above && node->in_dump)
		above->cut_off = true;
	for (unsigned int i = 0; i < rows->nr_sums; i++)
		add_counts(reader, node, &rows->sums[i]);
	if (!reader->totals->enabled)
		return;
	for (unsigned int i = 0; i < rows->nr_calls; i++)
		add_calls(reader, node, &rows->calls[i]);
	if (any_relation_is_counted(&reader->totals->reading))
		add_waits(reader, node);
}

/* Where removed owners are forgotten, what the thread still counts goes to the one above. */
static void notice_exit(struct dump_reader *reader, struct node *node)
{
	if (!node->removed || !node->owner || !kind_is_task(node->owner->kind) || node->has_left)
		return;
	task_owners_leave(&reader->tasks, node->owner);
	node->has_left = true;
	if (reader->totals->options->forget_removed)
		node->owner = NULL;
}

static void free_vanished(struct dump_reader *reader)
{
	size_t kept = 0;

	for (size_t i = 0; i < reader->nr_nodes; i++)
		for (struct node *n = reader->nodes[i]; n->parent && !stays(n->parent);)
			n->parent = n->parent->parent;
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
	for (size_t i = 0; i < reader->nr_nodes; i++)
		notice_removal(reader, reader->nodes[i]);
	totals_update_cgroups(reader->totals);
	for (size_t i = 0; i < reader->nr_nodes; i++)
		add_news(reader, reader->nodes[i]);
	for (size_t i = 0; i < reader->nr_nodes; i++)
		notice_exit(reader, reader->nodes[i]);
	free_vanished(reader);
}
