// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU's entries, and their memory. A drain zeroes the entries and leaves them in place,
 * so a CPU that keeps running the same cgroups makes no new ones. An entry goes when its
 * cgroup or thread is gone, or when it has been idle for some drains.
 *
 * A buffer that outgrows its own memory takes chunks from the pool of its node, which is
 * refilled in the background. It asks for a drain only when its samples pile up, or the
 * module is short of memory. Half of a pool is room for an entry for every cgroup, watched
 * thread and region, so one CPU can run them all while the refill is late.
 */

#include <linux/sched/clock.h>
#include <linux/sizes.h>

#include "buffer.h"
#include "compat.h"
#include "memory.h"

#define CHUNK_SIZE		SZ_32K
/* A buffer's own memory holds at least so many entries, however many counters are lent. */
#define MIN_ENTRIES		8
/* And this much of it is for samples. */
#define PASSING_SIZE		SZ_4K
/* Samples may take as many chunks as the entries do, and so many more. */
#define MAX_PASSING_CHUNKS	4
#define MAX_IDLE_DRAINS		3
/* How far up to look for an ancestor. Depth has no limit, and interrupts are off. */
#define MAX_LEVELS		16
/* The pools grow for so many regions, since any user can make them. */
#define MAX_STOCKED_REGIONS	(2U * CGPERF_REGIONS_PER_USER)

DEFINE_STATIC_KEY_FALSE(cgperf_process_scope_wanted);
static struct cgperf_pool *pools;	/* by node */
static DEFINE_PER_CPU(struct irq_work, drain_request);
static size_t largest_entry;		/* of any CPU's buffer; 0 while nobody observes */
static bool regions_wanted;

/* Entries then give way to the observers' rows. */
static bool memory_is_short(void)
{
	return cgperf_bytes() > READ_ONCE(cgperf_max_bytes) / 2;
}

void cgperf_buffer_ask_for_drain(struct cgperf_buffer *buffer)
{
	if (buffer->wants_drain)
		return;
	WRITE_ONCE(buffer->wants_drain, true);
	irq_work_queue(this_cpu_ptr(&drain_request));
}

static void *cut(struct cgperf_buffer *buffer, struct cgperf_arena *arena, size_t size)
{
	if (unlikely(arena->free + size > arena->end)) {
		struct llist_node *chunk = NULL;

		if (size <= CHUNK_SIZE - sizeof(*chunk))
			chunk = cgperf_pool_take(buffer->pool);
		if (!chunk || memory_is_short() ||
		    buffer->passing.nr_chunks >= buffer->lasting.nr_chunks + MAX_PASSING_CHUNKS)
			cgperf_buffer_ask_for_drain(buffer);
		if (!chunk) {
			buffer->misplaced++;
			return NULL;
		}
		__llist_add(chunk, &arena->chunks);
		arena->nr_chunks++;
		arena->free = chunk + 1;
		arena->end = (void *)chunk + CHUNK_SIZE;
	}
	arena->free += size;
	return arena->free - size;
}

/* Returns memory that lasts until the drain and is not zeroed, or NULL. */
void *cgperf_buffer_alloc(struct cgperf_buffer *buffer, size_t size)
{
	return cut(buffer, &buffer->passing, size);
}

static struct cgperf_entry *add_entry(struct cgperf_buffer *buffer, const struct cgperf_key *key)
{
	struct cgperf_entry **bucket = cgperf_buffer_bucket(buffer, key), *entry = buffer->vacant;
	const struct cgperf_layout *layout = &buffer->layout;

	if (entry) {
		buffer->vacant = entry->next;
		buffer->nr_vacant--;
	} else {
		entry = cut(buffer, &buffer->lasting, buffer->entry_size);
	}
	if (!entry)
		return NULL;
	memset64((u64 *)entry, 0, buffer->entry_size / sizeof(u64));
	entry->key = *key;
	entry->next_in_bucket = *bucket;
	*bucket = entry;
	entry->next = buffer->entries;
	buffer->entries = entry;
	buffer->nr_entries++;
	if (!key->cgroup)
		return entry;

	entry->cgroup_word = cgperf_tag_word(key->cgroup);
	cgroup_get(key->cgroup);
	cgperf_region_get(cgperf_label_region(key->label));
	if (key->thread)
		refcount_inc(&key->thread->refs);
	if (layout->want_waits)
		entry->waits = (struct cgperf_entry_waits *)(entry->counts + layout->nr_counts);
	entry->counted = (layout->want_all_counts | key->watch) & layout->lending;
	if (layout->lending & ~entry->counted)
		entry->counted |= cgperf_cgroup_watchers(key->cgroup) & layout->lending;
	return entry;
}

/* Any user can make regions, so those must not use up the pool's second half. */
static bool has_room_for_region(struct cgperf_buffer *buffer, const struct cgperf_arena *arena,
				size_t size)
{
	if (arena->free + size <= arena->end ||
	    READ_ONCE(buffer->pool->count) > READ_ONCE(buffer->pool->level) / 2)
		return true;
	buffer->regions_dropped++;
	cgperf_buffer_ask_for_drain(buffer);
	return false;
}

/* For a key that cgperf_buffer_find() does not know. Returns the best entry to be had. */
struct cgperf_entry *cgperf_buffer_add(struct cgperf_buffer *buffer, struct cgroup *cgroup,
				       unsigned long label, struct cgperf_tag *thread, u64 watch)
{
	struct cgperf_key key = { cgroup, label, thread, watch };
	struct cgperf_entry *entry;

	lockdep_assert_irqs_disabled();
	/*
	 * An exiting task runs on after rmdir. A new entry would pin its cgroup after the
	 * last drain, so it takes that of a living ancestor. A cgroup that is seen alive
	 * can be pinned within this grace period.
	 */
	for (int i = 0; cgperf_cgroup_removed(key.cgroup); i++) {
		if (i < MAX_LEVELS) {
			key.cgroup = cgroup_parent(key.cgroup);
		} else {
			key.cgroup = &cgrp_dfl_root.cgrp;
			buffer->misplaced++;
		}
	}
	if (cgperf_label_region(label) && !buffer->vacant &&
	    !has_room_for_region(buffer, &buffer->lasting, buffer->entry_size))
		key.label &= CGPERF_LABEL_WORDS;
	entry = cgperf_buffer_find(buffer, &key) ?: add_entry(buffer, &key);

	key = (struct cgperf_key){ .cgroup = key.cgroup };
	for (int i = 0; !entry && key.cgroup && i < MAX_LEVELS; i++) {
		entry = cgperf_buffer_find(buffer, &key);
		key.cgroup = cgroup_parent(key.cgroup);
	}
	return entry ?: buffer->root;
}

/* Four buckets to each power of two, from 256 ns on. */
static unsigned int call_bucket(u64 length)
{
	const unsigned int power = __fls(length | 1);

	return power < 8 ? 0 : min_t(u64, 4 * (power - 8) + (length >> (power - 2)) % 4,
				     CGPERF_CALL_BUCKETS - 1);
}

void cgperf_buffer_book_call(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			     const struct cgperf_elapsed *call)
{
	struct cgperf_entry_calls *calls = waits->calls;

	if (unlikely(!calls)) {
		if (has_room_for_region(buffer, &buffer->passing, sizeof(*calls)))
			calls = cgperf_buffer_alloc(buffer, sizeof(*calls));
		if (!calls)
			return;
		waits->calls = memset(calls, 0, sizeof(*calls));
	}
	calls->wall += call->wall;
	calls->run += call->run;
	calls->wait += call->wait;
	calls->throttled += call->throttled;
	calls->longest = max(calls->longest, call->wall);
	if (unlikely(++calls->histogram[call_bucket(call->wall)] == S32_MAX))
		cgperf_buffer_ask_for_drain(buffer);
}

size_t cgperf_entry_size(const struct cgperf_layout *layout)
{
	return sizeof(struct cgperf_entry) + layout->nr_counts * sizeof(u64) +
	       (layout->want_waits ? sizeof(struct cgperf_entry_waits) : 0);
}

static bool holds_removed(const struct cgperf_entry *entry)
{
	return (entry->key.cgroup && cgperf_cgroup_removed(entry->key.cgroup)) ||
	       (entry->key.thread && !READ_ONCE(entry->key.thread->subject));
}

/* Whether any of a list of @entries is for a cgroup or thread that is gone. */
bool cgperf_entries_hold_removed(const struct cgperf_entry *entries)
{
	while (entries && !holds_removed(entries))
		entries = entries->next;
	return entries;
}

struct cgperf_buffer *cgperf_buffer_create(size_t entry_size, unsigned int cpu)
{
	const size_t size = roundup_pow_of_two(sizeof(struct cgperf_buffer) + PASSING_SIZE +
					       max_t(size_t, MIN_ENTRIES * entry_size, SZ_16K));
	struct cgperf_buffer *buffer = cgperf_alloc_node(size, cpu_to_node(cpu));

	if (buffer) {
		buffer->memory_size = size - sizeof(*buffer);
		buffer->pool = &pools[max(cpu_to_node(cpu), 0)];
	}
	return buffer;
}

/* Takes NULL, which suits nothing. */
bool cgperf_buffer_suits(const struct cgperf_buffer *buffer, size_t entry_size)
{
	return buffer && buffer->memory_size >= PASSING_SIZE + MIN_ENTRIES * entry_size;
}

/* Makes a cleared or empty buffer ready for a CPU. Only an empty one takes on @layout. */
void cgperf_buffer_start(struct cgperf_buffer *buffer, const struct cgperf_layout *layout)
{
	void *memory = buffer->memory;

	buffer->passing = (struct cgperf_arena){ memory, memory + PASSING_SIZE };
	buffer->misplaced = 0;
	buffer->regions_dropped = 0;
	buffer->wants_drain = false;
	buffer->start = local_clock();
	if (buffer->entries)
		return;
	memcpy(&buffer->layout, layout,
	       offsetof(struct cgperf_layout, lenders[layout->nr_lenders]));
	buffer->entry_size = cgperf_entry_size(layout);
	buffer->lasting = (struct cgperf_arena){ memory + PASSING_SIZE, memory + buffer->memory_size };
	buffer->idle = add_entry(buffer, &(struct cgperf_key){});
	rcu_read_lock();
	buffer->root = add_entry(buffer, &(struct cgperf_key){ .cgroup = &cgrp_dfl_root.cgrp });
	rcu_read_unlock();
}

static size_t figures_size(const struct cgperf_buffer *buffer)
{
	return buffer->entry_size - offsetof(struct cgperf_entry, time);
}

/* After its CPU is done with it: marks the entries that have gained nothing. */
void cgperf_buffer_close(struct cgperf_buffer *buffer)
{
	for (struct cgperf_entry *entry = buffer->entries; entry; entry = entry->next) {
		/* A reader's clock may have been ahead of the CPU's. */
		entry->time = max_t(s64, entry->time, 0);
		if (entry->time || memchr_inv((void *)entry + offsetof(struct cgperf_entry, time),
					      0, figures_size(buffer)))
			entry->idle_drains = 0;
		else if (entry->idle_drains < MAX_IDLE_DRAINS)
			entry->idle_drains++;
	}
}

static void let_go(struct cgperf_buffer *buffer, struct cgperf_entry *entry)
{
	struct cgperf_entry **link = cgperf_buffer_bucket(buffer, &entry->key);

	while (*link != entry)
		link = &(*link)->next_in_bucket;
	*link = entry->next_in_bucket;
	if (entry->key.cgroup)
		cgroup_put(entry->key.cgroup);
	cgperf_region_put(cgperf_label_region(entry->key.label));
	cgperf_tag_put(entry->key.thread);
	buffer->nr_entries--;
}

static void return_chunks(const struct cgperf_buffer *buffer, struct cgperf_arena *arena)
{
	while (!llist_empty(&arena->chunks))
		cgperf_pool_give(buffer->pool, cgperf_stock_pop(&arena->chunks));
}

/* Lets go of all entries, and returns all chunks. */
void cgperf_buffer_empty(struct cgperf_buffer *buffer)
{
	for (; buffer->entries; buffer->entries = buffer->entries->next)
		let_go(buffer, buffer->entries);
	buffer->vacant = NULL;
	buffer->nr_vacant = 0;
	return_chunks(buffer, &buffer->lasting);
	return_chunks(buffer, &buffer->passing);
}

/* Zeroes the entries of a closed buffer, and lets go of those that are not needed again. */
void cgperf_buffer_clear(struct cgperf_buffer *buffer)
{
	struct cgperf_entry **link = &buffer->entries, *entry;

	while ((entry = *link)) {
		if (entry != buffer->idle && entry != buffer->root &&
		    (entry->idle_drains == MAX_IDLE_DRAINS || holds_removed(entry))) {
			let_go(buffer, entry);
			*link = entry->next;
			entry->next = buffer->vacant;
			buffer->vacant = entry;
			buffer->nr_vacant++;
			continue;
		}
		if (!entry->idle_drains)
			memset64((void *)entry + offsetof(struct cgperf_entry, time), 0,
				 figures_size(buffer) / sizeof(u64));
		link = &entry->next;
	}
	return_chunks(buffer, &buffer->passing);
	/* Chunks of entries can be returned only all at once. */
	if (buffer->lasting.nr_chunks &&
	    (buffer->nr_vacant > 3 * buffer->nr_entries || memory_is_short()))
		cgperf_buffer_empty(buffer);
}

/* Takes NULL. */
void cgperf_buffer_destroy(struct cgperf_buffer *buffer)
{
	if (!buffer)
		return;
	cgperf_buffer_empty(buffer);
	cgperf_free(buffer, sizeof(*buffer) + buffer->memory_size);
}

/* In chunks. Each CPU of the node adds room for its samples, and for a burst of new entries. */
static unsigned int pool_target(const struct cgperf_pool *pool)
{
	const unsigned int cpus = nr_cpus_node(pool->node);
	const size_t size = READ_ONCE(largest_entry);
	/* A new entry takes a few samples at once. */
	const size_t need = size + 3 * sizeof(struct cgperf_sample);
	size_t bytes = need * (READ_ONCE(cgrp_dfl_root.cgrp.nr_descendants) +
			       READ_ONCE(cgperf_nr_watched_threads));

	if (!size || !cpus)
		return 0;
	if (READ_ONCE(regions_wanted))
		bytes += (need + sizeof(struct cgperf_entry_calls)) *
			 min(READ_ONCE(cgperf_nr_regions), MAX_STOCKED_REGIONS);
	return 2 * (2 + bytes / CHUNK_SIZE) + cpus * (1 + min_t(size_t, bytes / CHUNK_SIZE, 3));
}

/* After a cgroup or region is made or a thread watched, in any context that may wake a task. */
void cgperf_buffers_note_growth(void)
{
	const struct cgperf_pool *pool = &pools[max(cpu_to_node(raw_smp_processor_id()), 0)];

	if (pool_target(pool) > READ_ONCE(pool->level))
		cgperf_pools_fill_soon();
}

/* Sizes the pools for the largest @entry_size of any buffer. Without memory, drains come sooner. */
void cgperf_buffers_restock(size_t entry_size, bool with_regions)
{
	int node;

	WRITE_ONCE(regions_wanted, with_regions);
	WRITE_ONCE(largest_entry, entry_size);
	for_each_node(node)
		cgperf_pool_fill(&pools[node]);
}

/* @drain_wanted runs in hard interrupt context. */
int __init cgperf_buffers_init(void (*drain_wanted)(struct irq_work *work))
{
	unsigned int cpu;
	int node;

	pools = cgperf_alloc(nr_node_ids * sizeof(*pools));
	if (!pools)
		return -ENOMEM;
	for_each_node(node) {
		pools[node] = (struct cgperf_pool){ CHUNK_SIZE, node, pool_target };
		cgperf_pool_add(&pools[node]);
	}
	for_each_possible_cpu(cpu)
		per_cpu(drain_request, cpu) = IRQ_WORK_INIT_HARD(drain_wanted);
	return 0;
}

/* No CPU has a buffer any more. Waits for their requests for drains. */
void cgperf_buffers_sync(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&drain_request, cpu));
}

/* After cgperf_pools_exit(). */
void cgperf_buffers_exit(void)
{
	cgperf_free(pools, nr_node_ids * sizeof(*pools));
}
