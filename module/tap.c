// SPDX-License-Identifier: GPL-2.0
/*
 * How a CPU comes by a new row. It cannot grow a hash table under the runqueue
 * lock, so it takes a row from the pool and puts it on a ring. The ledger moves
 * it from there into the table and the tree; until then the CPU finds it on the
 * ring. There is one producer and one consumer, and no lock.
 */

#include "memory.h"
#include "tap.h"

/* How far up to look for a row to charge. Depth has no limit, and interrupts are off. */
#define FALLBACK_LEVELS 16

static struct cgperf_row *find(const struct cgperf_tap *tap, u64 id, unsigned long label)
{
	/* Pairs with adopt_rows(): a row that has left the ring is in the table. */
	unsigned int i = smp_load_acquire(&tap->tail);
	struct cgperf_row *row = cgperf_tap_find(tap, id, label);

	for (; !row && i != tap->head; i++) {
		struct cgperf_row *fresh = tap->fresh[i % CGPERF_FRESH_ROWS].row;

		if (fresh->key.id == id && fresh->key.label == label)
			row = fresh;
	}
	return row;
}

static void misplace(struct cgperf_tap *tap)
{
	WRITE_ONCE(tap->misplaced, tap->misplaced + 1);
}

static struct cgperf_row *make(struct cgperf_tap *tap, u64 id, unsigned long label,
			       struct cgroup *cgroup, struct cgperf_mark *thread)
{
	struct cgperf_row *row = NULL;

	lockdep_assert_irqs_disabled();
	/* Over the user's quota only the region is lost, not the owner or the word. */
	if (!cgperf_region_admits_row(cgperf_label_region(label))) {
		misplace(tap);
		label &= CGPERF_LABEL_WORD;
		row = find(tap, id, label);
		if (row)
			return row;
	}
	/* Pairs with adopt_rows(), which is done with the entries below the limit. */
	if ((int)(smp_load_acquire(&tap->limit) - tap->head) > 0)
		row = cgperf_pool_take(tap->pool);
	if (!row) {
		misplace(tap);
		return NULL;
	}

	row->key = (struct cgperf_key){ id, label };
	row->cpu = tap->cpu;
	cgperf_region_add_row(cgperf_label_region(label), tap->pool->size);
	if (cgroup)
		cgroup_get(cgroup);
	if (thread)
		refcount_inc(&thread->refs);
	tap->fresh[tap->head % CGPERF_FRESH_ROWS] = (struct cgperf_fresh){ row, cgroup, thread };
	/* Pairs with adopt_rows(). The pool's irq_work wakes it once interrupts are on. */
	smp_store_release(&tap->head, tap->head + 1);
	return row;
}

struct cgperf_row *cgperf_tap_cgroup_miss(struct cgperf_tap *tap, struct cgroup *cgroup,
					  unsigned long label)
{
	int levels = FALLBACK_LEVELS;
	struct cgperf_row *row;

	/*
	 * An exiting task runs on after rmdir. Its cgroup gets no new row, lest a
	 * folded one come back. One seen alive can be pinned within this grace period.
	 */
	while (!(row = find(tap, cgroup_id(cgroup), label)) && cgperf_cgroup_removed(cgroup)) {
		if (!levels--) {
			misplace(tap);
			return tap->root;
		}
		cgroup = cgroup_parent(cgroup);
	}
	if (!row)
		row = make(tap, cgroup_id(cgroup), label, cgroup, NULL);

	for (int i = 0; !row && cgroup && i < FALLBACK_LEVELS; i++) {
		row = find(tap, cgroup_id(cgroup), 0);
		cgroup = cgroup_parent(cgroup);
	}
	return row ?: tap->root;
}

struct cgperf_row *cgperf_tap_thread_miss(struct cgperf_tap *tap, struct cgperf_mark *thread,
					  unsigned long label)
{
	const u64 id = cgperf_tap_thread_id(tap, thread);

	return find(tap, id, label) ?:
	       make(tap, id, label, NULL, id == CGPERF_TASKS_ID ? NULL : thread) ?: tap->root;
}

/* The tap starts with the root's row on its ring, which the caller must adopt. */
struct cgperf_tap *cgperf_tap_create(const struct cgperf_terms *terms, unsigned int cpu,
				     struct cgperf_pool *pool, struct mutex *lock, u64 root_id)
{
	struct cgperf_tap *tap = cgperf_alloc(sizeof(*tap));

	if (!tap)
		return NULL;
	tap->terms = *terms;
	tap->cpu = cpu;
	tap->pool = pool;
	tap->rows.lock = lock;
	tap->sink = cgperf_alloc(pool->size);
	tap->row = tap->sink;
	if (tap->sink && cgperf_table_reserve(&tap->rows, CGPERF_FRESH_ROWS))
		tap->root = cgperf_alloc(pool->size);
	if (!tap->root) {
		cgperf_tap_destroy(tap);
		return NULL;
	}
	tap->root->key.id = root_id;
	tap->root->cpu = cpu;
	tap->fresh[tap->head++].row = tap->root;
	return tap;
}

/* Rows are the ledger's to free. */
void cgperf_tap_destroy(struct cgperf_tap *tap)
{
	cgperf_counters_return(tap->counters);
	cgperf_table_destroy(&tap->rows);
	cgperf_free(tap->sink, tap->pool->size);
	cgperf_free(tap, sizeof(*tap));
}
