// SPDX-License-Identifier: GPL-2.0
/*
 * A hash table with linear probing, RCU readers and one writer. Unlike
 * rhashtable it finds an entry in a dozen instructions, and it can promise room
 * ahead of time, so that adding never fails.
 */

#include <linux/log2.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "memory.h"
#include "table.h"

#define FACTORS 8
/* With more keys, cache misses outweigh probes, and trying factors takes too long. */
#define MOST_TO_TUNE 4096

struct cgperf_slots cgperf_no_slots = { .size = 1, .slot = { NULL } };
static struct cgperf_key tombstone;

#define locked(p, table) rcu_dereference_protected(p, lockdep_is_held((table)->lock))

static size_t slots_bytes(const struct cgperf_slots *slots)
{
	return struct_size(slots, slot, slots->size);
}

/* The slot that holds @key, or else the free one where it belongs. */
static struct cgperf_key __rcu **seek(struct cgperf_slots *slots, const struct cgperf_key *key)
{
	size_t i = cgperf_table_home(slots, key->id, key->label);

	while (rcu_access_pointer(slots->slot[i]) && rcu_access_pointer(slots->slot[i]) != key)
		if (++i == slots->size)
			i = 0;
	return &slots->slot[i];
}

static bool is_home(const struct cgperf_slots *slots, struct cgperf_key __rcu *const *slot,
		    const struct cgperf_key *key)
{
	return slot == &slots->slot[cgperf_table_home(slots, key->id, key->label)];
}

/* Returns how many keys are not in their home slot. */
static size_t rehash(const struct cgperf_table *table, struct cgperf_slots *slots, u32 factor)
{
	const struct cgperf_slots *old = locked(table->slots, table);
	size_t displaced = 0;

	slots->factor = factor;
	memset(slots->slot, 0, flex_array_size(slots, slot, slots->size));
	for (size_t i = 0; old && i < old->size; i++) {
		struct cgperf_key *key = locked(old->slot[i], table);
		struct cgperf_key __rcu **slot;

		if (!key || key == &tombstone)
			continue;
		slot = seek(slots, key);
		displaced += !is_home(slots, slot, key);
		RCU_INIT_POINTER(*slot, key);
	}
	return displaced;
}

/*
 * Cgroup ids come at a fixed stride, which one factor spreads perfectly and
 * another packs into a few runs. So try several, and keep the best.
 */
static void spread(const struct cgperf_table *table, struct cgperf_slots *slots)
{
	u32 factor = GOLDEN_RATIO_32, best = factor;
	size_t fewest = SIZE_MAX;

	for (int i = 0; i < FACTORS; i++, factor *= GOLDEN_RATIO_32) {
		const size_t displaced = rehash(table, slots, factor);

		if (!displaced || table->live > MOST_TO_TUNE)
			return;
		if (displaced < fewest) {
			fewest = displaced;
			best = factor;
		}
		cond_resched();
	}
	rehash(table, slots, best);
}

static void rebuild(struct cgperf_table *table, size_t bytes)
{
	struct cgperf_slots *old = locked(table->slots, table);
	struct cgperf_slots *slots = cgperf_alloc(bytes);

	if (!slots)
		return;
	slots->size = (bytes - sizeof(*slots)) / sizeof(slots->slot[0]);
	spread(table, slots);
	rcu_assign_pointer(table->slots, slots);
	table->used = table->live;
	table->collisions = 0;
	if (old) {
		cgperf_uncharge(slots_bytes(old));
		kvfree_rcu(old, rcu);
	}
}

static size_t room(const struct cgperf_table *table)
{
	const struct cgperf_slots *slots = locked(table->slots, table);

	return slots ? slots->size * 3 / 4 - table->used : 0;
}

/*
 * Grows or shrinks the table to take @n more keys, and returns how many of them
 * it can take. A new table must not be searched until this has succeeded.
 */
size_t cgperf_table_reserve(struct cgperf_table *table, size_t n)
{
	const struct cgperf_slots *slots = locked(table->slots, table);
	size_t bytes = roundup_pow_of_two(struct_size(slots, slot, (table->live + n) * 3 / 2 + 1));

	if (room(table) < n || slots_bytes(slots) > 2 * bytes ||
	    (table->live <= MOST_TO_TUNE && table->collisions > table->live / 8 + 16))
		rebuild(table, bytes);
	return min(n, room(table));
}

void cgperf_table_add(struct cgperf_table *table, struct cgperf_key *key)
{
	struct cgperf_slots *slots = locked(table->slots, table);
	struct cgperf_key __rcu **slot = seek(slots, key);

	table->collisions += !is_home(slots, slot, key);
	rcu_assign_pointer(*slot, key);
	table->live++;
	table->used++;
}

/* Does nothing if @key was never added. */
void cgperf_table_remove(struct cgperf_table *table, const struct cgperf_key *key)
{
	struct cgperf_key __rcu **slot = seek(locked(table->slots, table), key);

	if (!rcu_access_pointer(*slot))
		return;
	RCU_INIT_POINTER(*slot, &tombstone);
	table->live--;
}

/* No reader or writer may be left. */
void cgperf_table_destroy(struct cgperf_table *table)
{
	const struct cgperf_slots *slots = rcu_dereference_protected(table->slots, true);

	if (slots)
		cgperf_free(slots, slots_bytes(slots));
}
