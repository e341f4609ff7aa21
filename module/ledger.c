// SPDX-License-Identifier: GPL-2.0
/*
 * An observer's tree of owners. The CPUs know nothing of it: they make rows, and
 * the ledger adopts those, making owners as it goes. When a cgroup is removed or
 * a thread is gone, its owner is retired and its rows are folded into the parent.
 * A cgroup is pinned only from the making of a row to its adoption.
 */

#include <linux/slab.h>

#include "compat.h"
#include "ledger.h"
#include "memory.h"
#include "slice.h"

/* Removals are gathered for this long, since retiring interrupts the CPUs. */
#define RETIRE_DELAY (HZ / 10)

static size_t owner_size(const char *name)
{
	return max(sizeof(struct cgperf_owner),
		   offsetof(struct cgperf_owner, name) + strnlen(name, NAME_MAX) + 1);
}

static struct cgperf_owner *add_owner(struct cgperf_ledger *ledger, u64 id,
				      struct cgperf_owner *parent, const char *name)
{
	struct cgperf_owner *owner;

	if (!cgperf_table_reserve(&ledger->owners, 1))
		return NULL;
	owner = cgperf_alloc(owner_size(name));
	if (!owner)
		return NULL;
	owner->key.id = id;
	owner->parent = parent;
	memcpy(owner->name, name, strnlen(name, NAME_MAX));
	if (parent)
		parent->nr_children++;
	list_add_tail(&owner->list, &ledger->list);
	cgperf_table_add(&ledger->owners, &owner->key);
	/* Pairs with cgperf_ledger_note_removal(): it finds the owner, or our caller sees why. */
	smp_mb();
	return owner;
}

static void free_row(const struct cgperf_ledger *ledger, struct cgperf_row *row)
{
	cgperf_region_remove_row(cgperf_label_region(row->key.label), ledger->pool.size);
	cgperf_free(row, ledger->pool.size);
}

static void free_owner(const struct cgperf_ledger *ledger, struct cgperf_owner *owner)
{
	const bool is_thread = cgperf_owner_is_thread(ledger, owner);

	for (struct cgperf_row *row = owner->rows, *next; row; row = next) {
		next = row->next;
		free_row(ledger, row);
	}
	if (is_thread)
		cgperf_mark_put(owner->thread);
	list_del(&owner->list);
	cgperf_uncharge(owner_size(is_thread ? "" : owner->name));
	kvfree_rcu(owner, rcu);
	cond_resched();
}

void cgperf_ledger_retire_soon(struct cgperf_ledger *ledger)
{
	queue_delayed_work(cgperf_workqueue, &ledger->retire, RETIRE_DELAY);
}

static void set_removed(struct cgperf_ledger *ledger, struct cgperf_owner *owner)
{
	WRITE_ONCE(owner->removed, true);
	cgperf_ledger_retire_soon(ledger);
}

/* From a probe, under RCU, after the cgroup or the mark itself says that it is gone. */
void cgperf_ledger_note_removal(struct cgperf_ledger *ledger, u64 id)
{
	struct cgperf_owner *owner;

	/* Pairs with add_owner(). */
	smp_mb();
	owner = cgperf_ledger_find(ledger, id);
	if (owner)
		set_removed(ledger, owner);
}

/* The owner of @cgroup or, if memory runs out, of its nearest ancestor that has one. */
static struct cgperf_owner *cgroup_owner(struct cgperf_ledger *ledger, struct cgroup *cgroup)
{
	struct cgperf_owner *owner;
	int level = cgroup->level;

	while (!(owner = cgperf_ledger_find(ledger, cgroup_id(cgroup_ancestor(cgroup, level)))))
		level--;
	while (level++ < cgroup->level) {
		const struct cgroup *below = cgroup_ancestor(cgroup, level);
		struct cgperf_owner *child = add_owner(ledger, cgroup_id(below), owner,
						       cgperf_cgroup_name(below));

		if (!child)
			break;
		if (cgperf_cgroup_removed(below))
			set_removed(ledger, child);
		owner = child;
	}
	return owner;
}

static struct cgperf_owner *thread_owner(struct cgperf_ledger *ledger, struct cgperf_mark *thread)
{
	struct cgperf_owner *owner = cgperf_ledger_find(ledger, thread->id);

	if (owner)
		return owner;
	owner = add_owner(ledger, thread->id, ledger->root, "");
	if (!owner)
		return ledger->root;
	refcount_inc(&thread->refs);
	owner->thread = thread;
	if (!READ_ONCE(thread->subject))
		set_removed(ledger, owner);
	return owner;
}

static void adopt_row(struct cgperf_ledger *ledger, struct cgperf_tap *tap,
		      const struct cgperf_fresh *fresh)
{
	struct cgperf_owner *owner = ledger->root;

	if (fresh->cgroup) {
		owner = cgroup_owner(ledger, fresh->cgroup);
		cgroup_put(fresh->cgroup);
	} else if (fresh->thread) {
		owner = thread_owner(ledger, fresh->thread);
		cgperf_mark_put(fresh->thread);
	}
	/* A row that is left with an ancestor is used no further: its CPU will try again. */
	if (owner->key.id == fresh->row->key.id)
		cgperf_table_add(&tap->rows, &fresh->row->key);
	else
		ledger->misplaced++;
	fresh->row->next = owner->rows;
	owner->rows = fresh->row;
}

/* Empties the rings. Fails only to make room for further rows. */
static int adopt_rows(struct cgperf_ledger *ledger)
{
	unsigned int cpu;
	int err = 0;

	lockdep_assert_held(&ledger->lock);
	for_each_cpu(cpu, &ledger->cpus) {
		struct cgperf_tap *tap = ledger->taps[cpu];
		/* Pairs with make() in tap.c. */
		const unsigned int head = smp_load_acquire(&tap->head);
		unsigned int room;

		for (unsigned int i = tap->tail; i != head; i++)
			adopt_row(ledger, tap, &tap->fresh[i % CGPERF_FRESH_ROWS]);
		room = cgperf_table_reserve(&tap->rows, CGPERF_FRESH_ROWS);
		/* Without room for their owners, rows would only pile up under an ancestor. */
		if (!cgperf_table_reserve(&ledger->owners, 1))
			room = 0;
		if (room < CGPERF_FRESH_ROWS)
			err = -ENOMEM;
		if (tap->tail == head && tap->limit == head + room)
			continue;
		/* Pairs with find() in tap.c. */
		smp_store_release(&tap->tail, head);
		/* Pairs with make() in tap.c. */
		smp_store_release(&tap->limit, head + room);
	}
	return err;
}

static int tend(struct cgperf_pool *pool)
{
	struct cgperf_ledger *ledger = container_of(pool, struct cgperf_ledger, pool);
	int err;

	/* A reader may hold the lock for long, and sleep. */
	if (!mutex_trylock(&ledger->lock))
		return -EBUSY;
	err = adopt_rows(ledger);
	mutex_unlock(&ledger->lock);
	return err;
}

/* Afterwards all that has happened so far is in the owners' rows. */
void cgperf_ledger_update(struct cgperf_ledger *ledger)
{
	cgperf_slice_flush(&ledger->cpus);
	adopt_rows(ledger);
}

/*
 * For who has updated the ledger: a ring that has filled meanwhile wakes nobody,
 * and neither does one that was left without room.
 */
void cgperf_ledger_unlock(struct cgperf_ledger *ledger)
{
	if (adopt_rows(ledger) && !ledger->closed)
		cgperf_pool_retry(&ledger->pool);
	mutex_unlock(&ledger->lock);
}

static bool choose_retirees(struct cgperf_ledger *ledger)
{
	const bool keep = ledger->terms.flags & CGPERF_F_KEEP_REMOVED;
	struct cgperf_owner *owner;
	unsigned int kept = 0;
	bool any = false;

	list_for_each_entry_reverse(owner, &ledger->list, list) {
		owner->chosen = READ_ONCE(owner->removed) && !owner->watched &&
				(!keep || owner->shown || ++kept > CGPERF_MAX_REMOVED);
		any |= owner->chosen && !owner->nr_children;
		cond_resched();
	}
	return any;
}

static void unhash(struct cgperf_ledger *ledger, struct cgperf_owner *owner)
{
	for (const struct cgperf_row *row = owner->rows; row; row = row->next)
		cgperf_table_remove(row->flags & CGPERF_ROW_FOLDED ? &ledger->folded :
				    &ledger->taps[row->cpu]->rows, &row->key);
	cgperf_table_remove(&ledger->owners, &owner->key);
	owner->parent->nr_children--;
	if (ledger->terms.flags & CGPERF_F_KEEP_REMOVED && !owner->shown)
		ledger->overflow++;
}

/* The first row of its kind becomes the parent's. Without memory, so does any other. */
static void fold(struct cgperf_ledger *ledger, struct cgperf_row *row, struct cgperf_owner *parent)
{
	const u64 id = parent->key.id * nr_cpu_ids + row->cpu;
	struct cgperf_key *sum = cgperf_table_find(&ledger->folded, id, row->key.label);

	/* It may have come from a child in the same batch, after its owner was unhashed. */
	if (row->flags & CGPERF_ROW_FOLDED)
		cgperf_table_remove(&ledger->folded, &row->key);
	if (sum) {
		cgperf_row_add(container_of(sum, struct cgperf_row, key), row, &ledger->terms);
		free_row(ledger, row);
		return;
	}
	row->key.id = id;
	row->flags |= CGPERF_ROW_FOLDED;
	row->next = parent->rows;
	parent->rows = row;
	if (cgperf_table_reserve(&ledger->folded, 1))
		cgperf_table_add(&ledger->folded, &row->key);
}

static void retire(struct work_struct *work)
{
	struct cgperf_ledger *ledger = container_of(work, struct cgperf_ledger, retire.work);
	struct cgperf_owner *owner, *next;
	LIST_HEAD(batch);

	mutex_lock(&ledger->lock);
	if (ledger->closed || !choose_retirees(ledger))
		goto out;

	/* Collect the last rows that CPUs made before they saw the removals. */
	cgperf_ledger_update(ledger);
	list_for_each_entry_safe_reverse(owner, next, &ledger->list, list) {
		if (owner->chosen && !owner->nr_children) {
			unhash(ledger, owner);
			list_move_tail(&owner->list, &batch);
		}
		cond_resched();
	}

	/* Have the CPUs let go of the rows; then fold, children first. */
	cgperf_ledger_update(ledger);
	list_for_each_entry_safe(owner, next, &batch, list) {
		while (owner->rows) {
			struct cgperf_row *row = owner->rows;

			owner->rows = row->next;
			fold(ledger, row, owner->parent);
			cond_resched();
		}
		free_owner(ledger, owner);
	}
	cgperf_table_reserve(&ledger->folded, 1);
out:
	cgperf_ledger_unlock(ledger);
}

int cgperf_ledger_watch(struct cgperf_ledger *ledger, struct cgroup *cgroup)
{
	struct cgperf_owner *owner;
	int err = -ENOENT;

	mutex_lock(&ledger->lock);
	if (cgperf_cgroup_removed(cgroup))
		goto out;
	err = -ENOMEM;
	owner = cgroup_owner(ledger, cgroup);
	if (owner->key.id != cgroup_id(cgroup))
		goto out;
	owner->watched = true;
	ledger->has_watches = true;
	err = 0;
out:
	mutex_unlock(&ledger->lock);
	return err;
}

int cgperf_ledger_lend(struct cgperf_ledger *ledger, unsigned int cpu, const s32 *fds,
		       struct netlink_ext_ack *extack)
{
	struct cgperf_counters *counters;
	int err;

	counters = cgperf_counters_borrow(fds, ledger->terms.nr_counters, cpu, extack);
	if (IS_ERR(counters))
		return PTR_ERR(counters);
	mutex_lock(&ledger->lock);
	err = cgperf_slice_swap_counters(ledger->taps[cpu], &counters);
	mutex_unlock(&ledger->lock);
	cgperf_counters_return(counters);
	if (err) {
		NL_SET_ERR_MSG(extack, "the CPU is offline");
		return -ENODEV;
	}
	return 0;
}

static int add_taps(struct cgperf_ledger *ledger, const struct cpumask *cpus)
{
	const u64 root_id = ledger->terms.kind == CGPERF_OWNER_CGROUP ?
			    cgroup_id(&cgrp_dfl_root.cgrp) : CGPERF_TASKS_ID;
	unsigned int cpu;

	ledger->root = add_owner(ledger, root_id, NULL, "");
	if (!ledger->root || !cgperf_table_reserve(&ledger->folded, 1))
		return -ENOMEM;
	for_each_cpu(cpu, cpus) {
		ledger->taps[cpu] = cgperf_tap_create(&ledger->terms, cpu, &ledger->pool,
						      &ledger->lock, root_id);
		if (!ledger->taps[cpu])
			return -ENOMEM;
		cpumask_set_cpu(cpu, &ledger->cpus);
	}
	return adopt_rows(ledger);
}

struct cgperf_ledger *cgperf_ledger_create(const struct cgperf_terms *terms,
					   const struct cpumask *cpus)
{
	struct cgperf_ledger *ledger = cgperf_alloc(struct_size(ledger, taps, nr_cpu_ids));
	int err;

	if (!ledger)
		return NULL;
	ledger->terms = *terms;
	ledger->lost_before = atomic_long_read(&cgperf_marks_lost);
	ledger->owners.lock = &ledger->lock;
	ledger->folded.lock = &ledger->lock;
	mutex_init(&ledger->lock);
	INIT_LIST_HEAD(&ledger->list);
	INIT_DELAYED_WORK(&ledger->retire, retire);
	ledger->pool.size = cgperf_row_size(terms);
	ledger->pool.level = CGPERF_FRESH_ROWS + 32 * cpumask_weight(cpus);
	ledger->pool.low = UINT_MAX;	/* every new row needs adopting */
	ledger->pool.tend = tend;

	err = cgperf_pool_init(&ledger->pool);
	mutex_lock(&ledger->lock);
	err = err ?: add_taps(ledger, cpus);
	mutex_unlock(&ledger->lock);
	if (err) {
		cgperf_ledger_destroy(ledger);
		return NULL;
	}
	return ledger;
}

/* Ends the retiring of owners, which is safe only while a flush reaches the taps. */
void cgperf_ledger_close(struct cgperf_ledger *ledger)
{
	mutex_lock(&ledger->lock);
	ledger->closed = true;
	mutex_unlock(&ledger->lock);
}

/* No CPU and no probe may know of the ledger any more. */
void cgperf_ledger_destroy(struct cgperf_ledger *ledger)
{
	struct cgperf_owner *owner, *next;
	unsigned int cpu;

	cgperf_pool_destroy(&ledger->pool);
	mutex_lock(&ledger->lock);
	adopt_rows(ledger);
	mutex_unlock(&ledger->lock);
	cancel_delayed_work_sync(&ledger->retire);

	list_for_each_entry_safe(owner, next, &ledger->list, list)
		free_owner(ledger, owner);
	for_each_cpu(cpu, &ledger->cpus)
		cgperf_tap_destroy(ledger->taps[cpu]);
	cgperf_table_destroy(&ledger->owners);
	cgperf_table_destroy(&ledger->folded);
	mutex_destroy(&ledger->lock);
	cgperf_free(ledger, struct_size(ledger, taps, nr_cpu_ids));
}
