// SPDX-License-Identifier: GPL-2.0
/*
 * An observer's rows: adding a CPU's buffer into them, and folding those of removed
 * owners into their parents'. No CPU ever points here, so all of this is ordinary code
 * that may sleep and allocate. Where memory runs out, a figure goes to an ancestor or
 * loses its region, and that is counted as misplaced.
 */

#include <linux/slab.h>

#include "compat.h"
#include "label.h"
#include "memory.h"
#include "socket.h"
#include "throttle.h"
#include "totals.h"

size_t cgperf_row_size(const struct cgperf_config *config)
{
	return sizeof(struct cgperf_row) + (CGPERF_COUNTS + config->nr_counters) * sizeof(u64) +
	       (config->flags & CGPERF_F_WAITS ? sizeof(struct cgperf_row_waits) : 0);
}

/* Leaves out blame, call times, the account and the times by CPU. */
void cgperf_row_add(struct cgperf_row *sum, const struct cgperf_row *row,
		    const struct cgperf_config *config)
{
	size_t n = CGPERF_COUNTS + config->nr_counters;

	if (config->flags & CGPERF_F_WAITS)
		n += offsetof(struct cgperf_row_waits, blame) / sizeof(u64);
	while (n--)
		sum->total[n] += row->total[n];
	sum->first_enable |= row->first_enable;
}

/* Each container has its own copy of a region. Folded rows go by the path, or they would pile up. */
static int compare_row(const void *key, const struct rb_node *node)
{
	const struct cgperf_row *a = key, *b = rb_entry(node, struct cgperf_row, node);
	const struct cgperf_region *left = cgperf_label_region(a->label);
	const struct cgperf_region *right = cgperf_label_region(b->label);
	int order = a->folded - b->folded;

	if (!order && left != right)
		order = a->folded && left && right ? strcmp(left->path, right->path) :
						     left < right ? -1 : 1;
	return order ?:
		       (int)(a->label & CGPERF_LABEL_WORDS) - (int)(b->label & CGPERF_LABEL_WORDS) ?:
		       a->cpu - b->cpu;
}

static bool row_is_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_row(rb_entry(a, struct cgperf_row, node), b) < 0;
}

static struct cgperf_row *find_row(const struct cgperf_owner *owner, const struct cgperf_row *key)
{
	return cgperf_row_entry(rb_find(key, &owner->rows, compare_row));
}

static struct cgperf_row *add_row(const struct cgperf_totals *totals, struct cgperf_owner *owner,
				  unsigned long label, unsigned int cpu)
{
	struct cgperf_region *region = cgperf_label_region(label);
	const size_t size = cgperf_row_size(&totals->config);
	struct cgperf_row *row = NULL;

	if (cgperf_has_spare_bytes(size) && cgperf_region_admits_row(region))
		row = cgperf_alloc(size);
	if (!row)
		return NULL;
	row->label = label;
	row->cpu = cpu;
	cgperf_region_add_row(region, kmalloc_size_roundup(size));
	rb_add(&row->node, &owner->rows, row_is_less);
	return row;
}

/* It must be out of its owner's tree. */
static void free_row(const struct cgperf_totals *totals, struct cgperf_row *row)
{
	struct cgperf_row_waits *waits = cgperf_row_waits(row, &totals->config);
	struct cgperf_region *region = cgperf_label_region(row->label);
	const size_t size = cgperf_row_size(&totals->config);

	if (waits && waits->calls) {
		cgperf_region_remove_row(region, sizeof(*waits->calls));
		cgperf_free(waits->calls, sizeof(*waits->calls));
	}
	if (waits && waits->account) {
		cgperf_peers_clear(&waits->account->peers);
		cgperf_free(waits->account, sizeof(*waits->account));
	}
	if (waits) {
		cgperf_shares_clear(&waits->blame);
		cgperf_shares_clear(&waits->quotas);
	}
	cgperf_free_array(row->cpu_times, row->nr_cpu_times, sizeof(*row->cpu_times));
	cgperf_region_remove_row(region, kmalloc_size_roundup(size));
	cgperf_free(row, size);
}

/* Returns the nearest to the wanted row that can be had. The root has one for each CPU. */
static struct cgperf_row *row_for(struct cgperf_totals *totals, struct cgperf_owner *owner,
				  unsigned long label, unsigned int cpu)
{
	struct cgperf_row *row, key = {
		.label = label,
		.cpu = totals->config.flags & CGPERF_F_SUM_CPUS ? 0 : cpu,
	};

	row = find_row(owner, &key) ?: add_row(totals, owner, key.label, key.cpu);
	if (row)
		return row;
	totals->misplaced++;
	key.label &= CGPERF_LABEL_WORD;
	row = find_row(owner, &key) ?: add_row(totals, owner, key.label, key.cpu);
	for (key.label = 0; !row; owner = owner->parent)
		row = find_row(owner, &key);
	return row;
}

static int add_cpu_time(struct cgperf_row *row, unsigned int cpu, u64 time)
{
	struct cgperf_cpu_time *times = row->cpu_times;
	unsigned int low = 0, high = row->nr_cpu_times;

	while (low < high) {
		const unsigned int middle = (low + high) / 2;

		if (times[middle].cpu < cpu)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == row->nr_cpu_times || times[low].cpu != cpu) {
		times = cgperf_make_room(times, row->nr_cpu_times, sizeof(*times));
		if (!times)
			return -ENOMEM;
		memmove(times + low + 1, times + low, (row->nr_cpu_times++ - low) * sizeof(*times));
		times[low] = (struct cgperf_cpu_time){ .cpu = cpu };
		row->cpu_times = times;
	}
	times[low].time += time;
	return 0;
}

static struct rb_root *cgroup_tree(struct cgperf_totals *totals)
{
	return totals->config.kind == CGPERF_OWNER_CGROUP ? &totals->owners : &totals->cgroups;
}

static bool is_followed(const struct cgperf_totals *totals, struct cgroup *cgroup)
{
	for (int level = 0; level <= cgroup->level; level++) {
		const u64 id = cgperf_ancestor_id(cgroup, level);
		const struct cgperf_owner *owner = cgperf_owner_find(&totals->cgroups, id);

		if (!owner || owner->watched)
			return owner;
	}
	return false;
}

/* NULL if the observer does not count the entry. */
static struct cgperf_owner *owner_for(struct cgperf_totals *totals, const struct cgperf_key *key)
{
	const bool is_watched = key->watch & totals->config.bit;
	struct cgperf_owner *owner;

	if (totals->config.kind == CGPERF_OWNER_CGROUP) {
		owner = cgperf_owner_of_cgroup(&totals->owners, key->cgroup, false);
		totals->misplaced += owner->id != cgroup_id(key->cgroup);
		return owner;
	}
	if (totals->has_watches ? !is_followed(totals, key->cgroup) : !is_watched)
		return NULL;
	if (totals->config.kind == CGPERF_OWNER_TASKS || !is_watched)
		return totals->root;
	owner = cgperf_owner_of_thread(&totals->owners, key->thread);
	totals->misplaced += owner == totals->root;
	return owner;
}

/* An entry's label, as this observer sees it. */
static unsigned long label_for(const struct cgperf_config *config, const struct cgperf_entry *entry)
{
	const unsigned long label = cgperf_entry_label(entry, entry->key.label);
	const unsigned long region = config->flags & CGPERF_F_REGIONS ? ~CGPERF_LABEL_WORDS : 0;

	return (label & region) | cgperf_label_word(label, config->flags & CGPERF_F_PROCESS_SCOPE);
}

static void book_waits(struct cgperf_totals *totals, struct cgperf_row_waits *to,
		       const struct cgperf_entry_waits *waits)
{
	to->time += waits->time;
	to->throttled += waits->throttled;
	to->longest = max(to->longest, waits->longest);
	for (int i = 0; i < CGPERF_WAIT_BUCKETS; i++)
		to->histogram[i] += waits->histogram[i];
	if (!(totals->config.flags & CGPERF_F_BLAME))
		return;
	if (cgperf_shares_book(&to->blame, cgroup_tree(totals), waits->blame))
		totals->misplaced++;
	if (cgperf_shares_book(&to->quotas, cgroup_tree(totals), waits->quotas))
		totals->misplaced++;
}

/* Makes it if the row has none yet. NULL for want of memory. */
static struct cgperf_row_account *account_of(struct cgperf_totals *totals, struct cgperf_row *row)
{
	struct cgperf_row_waits *waits = cgperf_row_waits(row, &totals->config);

	if (!waits->account && cgperf_has_spare_bytes(sizeof(*waits->account)))
		waits->account = cgperf_alloc(sizeof(*waits->account));
	totals->misplaced += !waits->account;
	return waits->account;
}

/* A cgroup gets an owner, so that the reader learns its name even if it never runs. */
static void book_peer(struct cgperf_totals *totals, struct cgperf_row_account *account,
		      struct cgperf_peer peer)
{
	const struct cgperf_owner *owner = cgperf_blame_find_owner(cgroup_tree(totals), peer.id);

	peer.id = owner ? owner->id : 0;
	if (owner) {
		peer.parent = owner->parent ? owner->parent->id : 0;
		peer.port = 0;
		memset(peer.address, 0, sizeof(peer.address));
	}
	if ((owner || peer.port) && cgperf_peers_add(&account->peers, &peer))
		totals->misplaced++;
}

static void book_account(struct cgperf_totals *totals, struct cgperf_row *row,
			 const struct cgperf_entry_waits *waits)
{
	const int nr =
		totals->config.flags & CGPERF_F_DEPENDENCIES ? CGPERF_NR_ITEMS : CGPERF_ITEM_LOCK;
	struct cgperf_row_account *account;
	u64 any = 0;

	for (int i = 0; i < nr; i++)
		any |= waits->items[i];
	account = any ? account_of(totals, row) : NULL;
	if (!account)
		return;
	for (int i = 0; i < nr; i++)
		account->items[i] += waits->items[i];
	for (const struct cgperf_entry_peer *link = waits->peers; link; link = link->next)
		if (link->peer.item < nr)
			book_peer(totals, account, link->peer);
}

/*
 * An open request is on no CPU, so it goes to the observer's first. False if the cgroup at either
 * end is gone: a socket can outlive that, and to look for it again at each read would be slow.
 */
bool cgperf_totals_book_unanswered(struct cgperf_totals *totals, u64 client,
				   const struct cgperf_peer *server)
{
	struct cgperf_row_account *account;
	struct cgperf_owner *owner;

	if (totals->config.kind != CGPERF_OWNER_CGROUP ||
	    !(totals->config.flags & CGPERF_F_DEPENDENCIES))
		return true;
	owner = cgperf_blame_find_owner(&totals->owners, client);
	if (!owner)
		return false;
	account = account_of(totals, row_for(totals, owner, 0, cpumask_first(&totals->cpus)));
	if (!account)
		return true;
	account->items[CGPERF_ITEM_UNANSWERED] += server->time;
	book_peer(totals, account, *server);
	return owner->id == client &&
	       (!server->id || cgperf_owner_find(&totals->owners, server->id));
}

/* For call times of an entry, or of another row. */
#define add_calls(to, from) do {						\
	typeof(from) these = (from);						\
	struct cgperf_row_calls *total = (to);					\
										\
	total->wall += these->wall;						\
	total->run += these->run;						\
	total->wait += these->wait;						\
	total->throttled += these->throttled;					\
	total->longest = max(total->longest, these->longest);			\
	for (int i = 0; i < CGPERF_CALL_BUCKETS; i++)				\
		total->histogram[i] += these->histogram[i];			\
} while (0)

static void book_calls(struct cgperf_totals *totals, struct cgperf_row *row,
		       const struct cgperf_entry_calls *calls)
{
	struct cgperf_row_waits *waits = cgperf_row_waits(row, &totals->config);
	struct cgperf_region *region = cgperf_label_region(row->label);
	const size_t size = sizeof(*waits->calls);

	if (!waits->calls && region && cgperf_has_spare_bytes(size) &&
	    cgperf_region_admits_row(region)) {
		waits->calls = cgperf_alloc(size);
		if (waits->calls)
			cgperf_region_add_row(region, size);
	}
	if (waits->calls)
		add_calls(waits->calls, calls);
	else
		totals->misplaced++;
}

/* @counts are the entry's that belong to this observer, if it has lent any. */
static void book_entry(struct cgperf_totals *totals, const struct cgperf_entry *entry,
		       const u64 *counts, unsigned int cpu)
{
	const struct cgperf_config *config = &totals->config;
	struct cgperf_owner *owner = owner_for(totals, &entry->key);
	struct cgperf_row *row;

	if (!owner)
		return;
	row = row_for(totals, owner, label_for(config, entry), cpu);
	row->total[CGPERF_TIME] += entry->time;
	row->total[CGPERF_SWITCHES] += entry->involuntary + entry->voluntary;
	row->total[CGPERF_VOLUNTARY] += entry->voluntary;
	if (cgperf_label_region(row->label))
		row->total[CGPERF_CALLS] += entry->calls;
	row->first_enable |= entry->first_enable;
	for (unsigned int i = 0; counts && i < config->nr_counters; i++)
		row->total[CGPERF_COUNTS + i] += counts[i];
	if (config->flags & CGPERF_F_CPU_TIMES && entry->time &&
	    add_cpu_time(row, cpu, entry->time))
		totals->misplaced++;
	if (config->flags & CGPERF_F_WAITS)
		book_waits(totals, cgperf_row_waits(row, config), entry->waits);
	if (config->flags & CGPERF_F_ACCOUNT)
		book_account(totals, row, entry->waits);
	if (config->flags & CGPERF_F_CALL_TIMES && entry->waits->calls)
		book_calls(totals, row, entry->waits->calls);
}

/* Adds a buffer that @cpu has filled for this observer. It is closed, and its samples scaled. */
void cgperf_totals_book(struct cgperf_totals *totals, const struct cgperf_buffer *buffer,
			unsigned int cpu)
{
	const struct cgperf_columns *columns = buffer->layout.lenders;
	const u64 lent = buffer->layout.lending & totals->config.bit;

	while (lent && columns->observer != lent)
		columns++;
	totals->misplaced += buffer->misplaced;
	if (buffer->layout.want_regions & totals->config.bit)
		totals->misplaced += buffer->regions_dropped;
	for (const struct cgperf_entry *entry = buffer->entries; entry; entry = entry->next) {
		if (entry != buffer->idle && !entry->idle_drains)
			book_entry(totals, entry,
				   entry->counted & lent ? entry->counts + columns->first : NULL, cpu);
		cond_resched();
	}
}

static int merge_accounts(struct cgperf_row_waits *to, struct cgperf_row_waits *from)
{
	int err = 0;

	if (!to->account || !from->account) {
		if (from->account)
			swap(to->account, from->account);
		return 0;
	}
	for (int i = 0; i < CGPERF_NR_ITEMS; i++)
		to->account->items[i] += from->account->items[i];
	for (unsigned int i = 0; i < from->account->peers.nr; i++)
		err |= cgperf_peers_add(&to->account->peers, &from->account->peers.peer[i]);
	return err;
}

static void merge_rows(struct cgperf_totals *totals, struct cgperf_row *sum, struct cgperf_row *row)
{
	struct cgperf_row_waits *to = cgperf_row_waits(sum, &totals->config);
	struct cgperf_row_waits *from = cgperf_row_waits(row, &totals->config);
	int err = 0;

	cgperf_row_add(sum, row, &totals->config);
	for (unsigned int i = 0; i < row->nr_cpu_times; i++)
		err |= add_cpu_time(sum, row->cpu_times[i].cpu, row->cpu_times[i].time);
	if (to) {
		to->longest = max(to->longest, from->longest);
		err |= merge_accounts(to, from);
		err |= cgperf_shares_move(&to->blame, &from->blame);
		err |= cgperf_shares_move(&to->quotas, &from->quotas);
		if (to->calls && from->calls) {
			add_calls(to->calls, from->calls);
		} else if (from->calls) {
			swap(to->calls, from->calls);
			cgperf_region_add_row(cgperf_label_region(sum->label), sizeof(*to->calls));
			cgperf_region_remove_row(cgperf_label_region(row->label),
						 sizeof(*to->calls));
		}
	}
	totals->misplaced += !!err;
	free_row(totals, row);
}

/* The first row of its kind becomes the parent's, so that folding needs no memory. */
static void fold_rows(struct cgperf_totals *totals, struct cgperf_owner *owner)
{
	struct cgperf_row *row, *next, *sum;

	rbtree_postorder_for_each_entry_safe(row, next, &owner->rows, node) {
		row->folded = true;
		sum = find_row(owner->parent, row);
		if (sum)
			merge_rows(totals, sum, row);
		else
			rb_add(&row->node, &owner->parent->rows, row_is_less);
	}
	owner->rows = RB_ROOT;
}

static bool retire_removed(const struct rb_root *tree)
{
	struct cgperf_owner *owner;
	bool any = false;

	cgperf_for_each_owner(owner, tree) {
		if (!owner->retired && cgperf_owner_removed(owner)) {
			cgperf_owner_retire(owner);
			any = true;
		}
		cond_resched();
	}
	return any;
}

/* Retires the owners that are removed. If it finds any, their entries must go next. */
bool cgperf_totals_retire(struct cgperf_totals *totals)
{
	const bool any = retire_removed(&totals->cgroups);

	return retire_removed(&totals->owners) || any;
}

/* With @keep, an owner stays until a dump has shown it. */
static bool fold_retired(struct cgperf_totals *totals, struct rb_root *tree, bool keep)
{
	struct cgperf_owner *owner, *older;
	unsigned int kept = 0;
	bool more = false;

	for (owner = cgperf_owner_entry(rb_last(tree)); owner; owner = older) {
		older = cgperf_owner_entry(rb_prev(&owner->node));
		if (!owner->retired) {
			more |= cgperf_owner_removed(owner);
		} else if (!owner->watched &&
			   (!keep || owner->shown || ++kept > CGPERF_MAX_REMOVED) &&
			   !owner->nr_children) {
			totals->overflow += keep && !owner->shown;
			fold_rows(totals, owner);
			cgperf_owner_erase(tree, owner);
		}
		cond_resched();
	}
	return more;
}

/* Folds the retired owners that nobody waits to see. Returns whether more are to retire. */
bool cgperf_totals_fold(struct cgperf_totals *totals)
{
	const bool keep = totals->config.flags & CGPERF_F_KEEP_REMOVED;
	const bool more = fold_retired(totals, &totals->cgroups, false);

	return fold_retired(totals, &totals->owners, keep) || more;
}

int cgperf_totals_watch(struct cgperf_totals *totals, struct cgroup *cgroup)
{
	struct cgperf_owner *owner;

	if (cgperf_cgroup_removed(cgroup))
		return -ENOENT;
	owner = cgperf_owner_of_cgroup(cgroup_tree(totals), cgroup, true);
	if (owner->id != cgroup_id(cgroup))
		return -ENOMEM;
	owner->watched = true;
	totals->has_watches = true;
	totals->has_new_watches = totals->config.flags & CGPERF_F_WATCHED_COUNTS &&
				  totals->config.nr_counters;
	return 0;
}

/* How often, since it was loaded, the module has missed what such an observer needs. */
unsigned long cgperf_missed(const struct cgperf_config *config)
{
	return cgperf_kprobes_found_off() +
	       (config->flags & CGPERF_F_WAITS ? cgperf_throttles_missed() : 0) +
	       (config->flags & CGPERF_F_DEPENDENCIES ? cgperf_sockets_missed() : 0) +
	       (config->flags & CGPERF_F_CALL_TIMES ? atomic_long_read(&cgperf_calls_missed) : 0);
}

/* This and the next may run outside the worker, which does not know the totals then. */
struct cgperf_totals *cgperf_totals_create(const struct cgperf_config *config,
					   const struct cpumask *cpus)
{
	struct cgperf_totals *totals = cgperf_alloc(struct_size(totals, counters, nr_cpu_ids));
	unsigned int cpu;

	if (!totals)
		return NULL;
	totals->config = *config;
	totals->lost_before = atomic_long_read(&cgperf_tags_lost);
	totals->missed_before = cgperf_missed(config);
	cpumask_copy(&totals->cpus, cpus);
	totals->root = cgperf_owner_add_root(cgroup_tree(totals), cgroup_id(&cgrp_dfl_root.cgrp));
	if (totals->root && config->kind != CGPERF_OWNER_CGROUP)
		totals->root = cgperf_owner_add_root(&totals->owners, CGPERF_TASKS_ID);
	if (!totals->root)
		goto destroy;
	for_each_cpu(cpu, config->flags & CGPERF_F_SUM_CPUS ? cpumask_of(0) : cpus)
		if (!add_row(totals, totals->root, 0, cpu))
			goto destroy;
	return totals;

destroy:
	cgperf_totals_destroy(totals);
	return NULL;
}

static void destroy_tree(const struct cgperf_totals *totals, struct rb_root *tree)
{
	struct cgperf_row *row, *next;
	struct cgperf_owner *owner;

	while ((owner = cgperf_owner_entry(rb_last(tree)))) {
		rbtree_postorder_for_each_entry_safe(row, next, &owner->rows, node)
			free_row(totals, row);
		cgperf_owner_erase(tree, owner);
		cond_resched();
	}
}

void cgperf_totals_destroy(struct cgperf_totals *totals)
{
	unsigned int cpu;

	destroy_tree(totals, &totals->owners);
	destroy_tree(totals, &totals->cgroups);
	for_each_cpu(cpu, &totals->cpus)
		cgperf_counters_return(totals->counters[cpu]);
	cgperf_free(totals, struct_size(totals, counters, nr_cpu_ids));
}
