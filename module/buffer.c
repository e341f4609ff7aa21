// SPDX-License-Identifier: GPL-2.0
/*
 * Room in a CPU's buffer. The switch probe cannot allocate, so a buffer whose own
 * arena is full goes on in chunks from a stock that all CPUs share. Once half of
 * the stock is gone, the worker drains the CPUs that took some. Each half holds an
 * entry for every cgroup, watched thread and region: the first lets one CPU run them
 * all without a drain, and the second lets them all run while the worker is late.
 */

#include <linux/sched/clock.h>
#include <linux/sizes.h>

#include "buffer.h"
#include "compat.h"
#include "memory.h"
#include "pool.h"

#define CHUNK_SIZE SZ_32K
/* An arena holds at least this many entries, however many counters are lent. */
#define MIN_ENTRIES 8
/* How far up to look for an ancestor. Depth has no limit, and interrupts are off. */
#define MAX_LEVELS 16
/* The stock grows for so many regions, since any user can make them. */
#define MAX_STOCKED_REGIONS (2U * CGPERF_REGIONS_PER_USER)

static struct cgperf_pool chunks;
static DEFINE_PER_CPU(struct irq_work, drain_request);
static size_t largest_need;	/* of any CPU's buffer; 0 while nobody observes */
static bool regions_wanted;

void cgperf_buffer_ask_for_drain(struct cgperf_buffer *buffer)
{
	WRITE_ONCE(buffer->wants_drain, true);
	irq_work_queue(this_cpu_ptr(&drain_request));
}

/* Returns memory that is not zeroed, or NULL. */
void *cgperf_buffer_alloc(struct cgperf_buffer *buffer, size_t size)
{
	if (unlikely(buffer->free + size > buffer->end)) {
		struct llist_node *chunk = NULL;

		/* Before the pool wakes the worker, which looks for it. */
		WRITE_ONCE(buffer->wants_drain, true);
		if (size <= CHUNK_SIZE - sizeof(*chunk))
			chunk = cgperf_pool_take(&chunks);
		if (!chunk) {
			cgperf_buffer_ask_for_drain(buffer);
			buffer->misplaced++;
			return NULL;
		}
		__llist_add(chunk, &buffer->chunks);
		buffer->free = chunk + 1;
		buffer->end = (void *)chunk + CHUNK_SIZE;
	}
	buffer->free += size;
	return buffer->free - size;
}

static struct cgperf_entry *add_entry(struct cgperf_buffer *buffer, const struct cgperf_key *key)
{
	struct cgperf_entry *entry = cgperf_buffer_alloc(buffer, buffer->entry_size);
	struct cgperf_entry **bucket = cgperf_buffer_bucket(buffer, key);
	const struct cgperf_layout *layout = &buffer->layout;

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

/* Any user can make regions, so those must not use up the stock's second half. */
static bool has_room_for_region(struct cgperf_buffer *buffer, size_t size)
{
	if (buffer->free + size <= buffer->end || READ_ONCE(chunks.count) > READ_ONCE(chunks.low))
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
	if (cgperf_label_region(label) && !has_room_for_region(buffer, buffer->entry_size))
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
		if (has_room_for_region(buffer, sizeof(*calls)))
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

struct cgperf_buffer *cgperf_buffer_create(size_t entry_size)
{
	const size_t size = roundup_pow_of_two(max_t(size_t, CHUNK_SIZE, MIN_ENTRIES * entry_size +
						     sizeof(struct cgperf_buffer)));
	struct cgperf_buffer *buffer = cgperf_alloc(size);

	if (buffer)
		buffer->arena_size = size - sizeof(*buffer);
	return buffer;
}

/* Takes NULL, which suits nothing. */
bool cgperf_buffer_suits(const struct cgperf_buffer *buffer, size_t entry_size)
{
	return buffer && buffer->arena_size >= MIN_ENTRIES * entry_size;
}

/* Makes an empty buffer ready for a CPU. It must suit the layout. */
void cgperf_buffer_start(struct cgperf_buffer *buffer, const struct cgperf_layout *layout)
{
	memcpy(&buffer->layout, layout, offsetof(struct cgperf_layout, lenders[layout->nr_lenders]));
	buffer->entry_size = cgperf_entry_size(layout);
	buffer->free = buffer->arena;
	buffer->end = buffer->free + buffer->arena_size;
	buffer->misplaced = 0;
	buffer->regions_dropped = 0;
	buffer->wants_drain = false;
	buffer->start = local_clock();
	buffer->idle = add_entry(buffer, &(struct cgperf_key){});
	rcu_read_lock();
	buffer->root = add_entry(buffer, &(struct cgperf_key){ .cgroup = &cgrp_dfl_root.cgrp });
	rcu_read_unlock();
}

/* Lets go of what the entries hold, and returns the chunks. */
void cgperf_buffer_empty(struct cgperf_buffer *buffer)
{
	for (const struct cgperf_entry *entry = buffer->entries; entry; entry = entry->next) {
		*cgperf_buffer_bucket(buffer, &entry->key) = NULL;
		if (entry->key.cgroup)
			cgroup_put(entry->key.cgroup);
		cgperf_region_put(cgperf_label_region(entry->key.label));
		cgperf_tag_put(entry->key.thread);
	}
	buffer->entries = NULL;
	buffer->nr_entries = 0;
	while (!llist_empty(&buffer->chunks))
		cgperf_pool_give(&chunks, cgperf_stock_pop(&buffer->chunks));
}

/* Takes an empty buffer, or NULL. */
void cgperf_buffer_destroy(struct cgperf_buffer *buffer)
{
	if (buffer)
		cgperf_free(buffer, sizeof(*buffer) + buffer->arena_size);
}

/*
 * The room that one cgroup takes in the buffer. A new entry takes a few samples at once. With no
 * room for those they would bring on the next drain, and that new entries, without end.
 */
size_t cgperf_buffer_need(const struct cgperf_buffer *buffer)
{
	return buffer->entry_size + (buffer->layout.want_waits ? 3 * sizeof(struct cgperf_sample) : 0);
}

/* In chunks: room for each cgroup, watched thread and region, and some for further samples. */
static unsigned int half_stock(void)
{
	const size_t need = READ_ONCE(largest_need);
	size_t bytes = need * (READ_ONCE(cgrp_dfl_root.cgrp.nr_descendants) +
			       READ_ONCE(cgperf_nr_watched_threads));

	if (READ_ONCE(regions_wanted))
		bytes += (need + sizeof(struct cgperf_entry_calls)) *
			 min(READ_ONCE(cgperf_nr_regions), MAX_STOCKED_REGIONS);
	return need ? 2 + num_present_cpus() / 2 + bytes / CHUNK_SIZE : 0;
}

/* In any context. */
bool cgperf_buffers_understocked(void)
{
	return half_stock() > READ_ONCE(chunks.low);
}

/* Sizes the stock for the largest @need of any buffer. Without memory, drains come sooner. */
void cgperf_buffers_restock(size_t need, bool with_regions)
{
	WRITE_ONCE(regions_wanted, with_regions);
	WRITE_ONCE(largest_need, need);
	WRITE_ONCE(chunks.low, half_stock());
	cgperf_pool_resize(&chunks, 2 * chunks.low);
}

void __init cgperf_buffers_init(void (*drain_wanted)(struct irq_work *work))
{
	cgperf_pool_init(&chunks, CHUNK_SIZE, &drain_request, drain_wanted);
}

void cgperf_buffers_exit(void)
{
	cgperf_pool_sync(&chunks);
}
