/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_TABLE_H
#define _CGPERF_TABLE_H

#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>

/* Embedded in what a table holds. No id is 0. */
struct cgperf_key {
	u64 id;
	unsigned long label;
};

struct cgperf_slots {
	struct rcu_head rcu;
	size_t size;
	u32 factor;		/* of the hash */
	struct cgperf_key __rcu *slot[];
};

struct cgperf_table {
	struct cgperf_slots __rcu *slots;
	struct mutex *lock;	/* held by the writer */
	size_t live, used;	/* used counts tombstones too */
	size_t collisions;	/* since it was last rebuilt */
};

extern struct cgperf_slots cgperf_no_slots;

/* For a table that is only ever searched. */
#define CGPERF_EMPTY_TABLE { RCU_POINTER_INITIALIZER(slots, &cgperf_no_slots) }

static __always_inline size_t cgperf_table_home(const struct cgperf_slots *slots, u64 id,
						unsigned long label)
{
	/* Ids and regions both lie close together; unscaled, their sums would coincide. */
	return (u32)(id + label * GOLDEN_RATIO_32) * slots->factor * slots->size >> 32;
}

#define cgperf_table_deref(p, lock) \
	rcu_dereference_check(p, rcu_read_lock_any_held() || lockdep_is_held(lock))

static __always_inline struct cgperf_key *cgperf_table_find(const struct cgperf_table *table,
							    u64 id, unsigned long label)
{
	const struct cgperf_slots *slots = cgperf_table_deref(table->slots, table->lock);
	size_t i = cgperf_table_home(slots, id, label);

	for (;;) {
		struct cgperf_key *key = cgperf_table_deref(slots->slot[i], table->lock);

		if (unlikely(!key) || likely(key->id == id && key->label == label))
			return key;
		if (++i == slots->size)
			i = 0;
	}
}

size_t cgperf_table_reserve(struct cgperf_table *table, size_t n);
void cgperf_table_add(struct cgperf_table *table, struct cgperf_key *key);
void cgperf_table_remove(struct cgperf_table *table, const struct cgperf_key *key);
void cgperf_table_destroy(struct cgperf_table *table);

#endif
