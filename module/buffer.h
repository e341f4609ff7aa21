/* SPDX-License-Identifier: GPL-2.0 */
/* What has happened on one CPU since its last drain. */
#ifndef _CGPERF_BUFFER_H
#define _CGPERF_BUFFER_H

#include <linux/cgroup.h>
#include <linux/hash.h>

#include "counter.h"
#include "tag.h"

#define CGPERF_BUFFER_HASH_BITS	10
#define CGPERF_MAX_OBSERVERS	64	/* a set of observers is a u64 */

/* Who is on the CPU, in as much detail as any of its observers wants. */
struct cgperf_key {
	struct cgroup *cgroup;		/* NULL for the idle task */
	unsigned long label;		/* the task's own */
	struct cgperf_tag *thread;	/* NULL unless it is watched */
	u64 watch;			/* the observers who watch it */
};

/* A part of an entry's wait, and the cgroup that caused it; id 0 is nobody. */
struct cgperf_sample {
	struct cgperf_sample *next;
	u64 id;
	u64 time;
};

/* Stand-ins for the root cgroup's id in a sample, until the drain. */
#define CGPERF_ID_IRQ_THREAD	U64_MAX
#define CGPERF_ID_KERNEL_THREAD	(U64_MAX - 1)

/* The calls of a region that have ended. */
struct cgperf_entry_calls {
	u64 wall, run, wait, throttled, longest;
	u32 histogram[CGPERF_CALL_BUCKETS];
};

struct cgperf_entry_waits {
	u64 time, throttled, longest;
	u64 quantum;			/* the wait that one sample stands for */
	s64 until_sample;		/* how much more of the shorter waits brings the next */
	u64 recent, recent_since;	/* the wait that has been sampled since then */
	struct cgperf_sample *blame;	/* of the unthrottled wait; the times are weights */
	struct cgperf_sample *quotas;	/* of the throttled wait; the times are exact */
	struct cgperf_entry_calls *calls;	/* NULL until one has ended */
	struct cgperf_entry_peer *peers;	/* the last used first */
	u64 items[CGPERF_NR_ITEMS];
	u32 histogram[CGPERF_WAIT_BUCKETS];
};

/* What one key has gained since the last drain. It holds its cgroup, region and thread. */
struct cgperf_entry {
	struct cgperf_entry *next_in_bucket;
	struct cgperf_key key;
	u64 counted;			/* the observers who want its lent counts */
	struct cgperf_entry_waits *waits;	/* or NULL */
	struct cgperf_entry *next;
	u8 cgroup_word;
	u8 idle_drains;			/* in a row, at which it had gained nothing */
	/* A drain zeroes the rest. */
	u64 time;
	u64 voluntary, involuntary;	/* switches */
	u64 calls : 48;
	bool first_enable;
	u64 counts[];			/* the waits follow them */
};

/* Where one observer's lent counters go in the entries' counts. */
struct cgperf_columns {
	struct cgperf_counters *counters;
	u64 observer;
	unsigned int first;
};

/* What a buffer's entries hold, and for whom. It changes only from one buffer to the next. */
struct cgperf_layout {
	u64 observers;			/* this and the next six are sets of observers */
	u64 of_cgroups;
	u64 want_regions;
	u64 want_waits;
	u64 want_calls;
	u64 want_all_counts;
	u64 lending;
	unsigned int nr_counts, nr_lenders;
	struct cgperf_columns lenders[CGPERF_MAX_OBSERVERS];
};

/* Memory to cut objects from: first a part of the buffer itself, then chunks from a pool. */
struct cgperf_arena {
	void *free, *end;
	struct llist_head chunks;
	unsigned int nr_chunks;
};

/* While a CPU has a buffer, the CPU's lock protects it. Otherwise it is the worker's. */
struct cgperf_buffer {
	struct cgperf_layout layout;
	size_t entry_size, memory_size;
	struct cgperf_pool *pool;	/* of its CPU's node */
	struct cgperf_entry *entries;	/* NULL while it is empty; a CPU only adds in front */
	struct cgperf_entry *idle;	/* takes what is nobody's, and is never read */
	struct cgperf_entry *root;	/* the last resort, when there is no room */
	struct cgperf_entry *vacant;	/* entries that were let go, for use again */
	unsigned int nr_entries, nr_vacant;
	u64 misplaced, regions_dropped;
	u64 start;
	bool wants_drain;
	struct cgperf_arena lasting;	/* for entries */
	struct cgperf_arena passing;	/* for samples and call times, until the drain */
	struct cgperf_entry *buckets[1 << CGPERF_BUFFER_HASH_BITS];
	u64 memory[];
};

DECLARE_STATIC_KEY_FALSE(cgperf_process_scope_wanted);

static inline bool cgperf_cgroup_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

/* The label in force for a task of the entry: one with no word of its own has its cgroup's. */
static __always_inline unsigned long cgperf_entry_label(const struct cgperf_entry *entry,
							unsigned long task_label)
{
	return task_label & CGPERF_LABEL_WORD ? task_label : task_label | entry->cgroup_word;
}

static __always_inline struct cgperf_entry **cgperf_buffer_bucket(struct cgperf_buffer *buffer,
								  const struct cgperf_key *key)
{
	return &buffer->buckets[hash_32((unsigned long)key->cgroup + key->label +
					(unsigned long)key->thread, CGPERF_BUFFER_HASH_BITS)];
}

static __always_inline struct cgperf_entry *cgperf_buffer_find(struct cgperf_buffer *buffer,
							       const struct cgperf_key *key)
{
	struct cgperf_entry *entry = *cgperf_buffer_bucket(buffer, key);

	while (likely(entry) &&
	       unlikely(entry->key.cgroup != key->cgroup || entry->key.label != key->label ||
			entry->key.thread != key->thread ||
			(key->thread && entry->key.watch != key->watch)))
		entry = entry->next_in_bucket;
	return entry;
}

/* The key of @task while no thread or process has a tag. */
static __always_inline struct cgperf_key cgperf_plain_key(const struct task_struct *task)
{
	return (struct cgperf_key){ likely(task->pid) ? cgperf_task_cgroup(task) : NULL };
}

/* The key of @task, which runs on the buffer's CPU or waits for it. @tag is its tag, or NULL. */
static __always_inline struct cgperf_key cgperf_key_of(const struct cgperf_buffer *buffer,
						       const struct task_struct *task,
						       struct cgperf_tag *tag)
{
	struct cgperf_key key = cgperf_plain_key(task);

	if (unlikely(!task->pid))
		return key;
	if (tag) {
		/* Pairs with cgperf_tag_watch(). Other observers may be dropping the tag. */
		key.watch = smp_load_acquire(&tag->watch) & buffer->layout.observers;
		key.thread = key.watch ? tag : NULL;
		key.label = cgperf_tag_label(tag);
	}
	if (static_branch_unlikely(&cgperf_process_scope_wanted) && !cgperf_label_region(key.label))
		key.label |= cgperf_tag_word(task->signal) << CGPERF_LABEL_PROCESS_SHIFT;
	return key;
}

/* Under the lock of the CPU that has the buffer. */
struct cgperf_entry *cgperf_buffer_add(struct cgperf_buffer *buffer, struct cgroup *cgroup,
				       unsigned long label, struct cgperf_tag *thread, u64 watch);
void *cgperf_buffer_alloc(struct cgperf_buffer *buffer, size_t size);
void cgperf_buffer_book_call(struct cgperf_buffer *buffer, struct cgperf_entry_waits *waits,
			     const struct cgperf_elapsed *call);
void cgperf_buffer_ask_for_drain(struct cgperf_buffer *buffer);

/* The entry that @key is to be charged to. */
static __always_inline struct cgperf_entry *cgperf_buffer_entry(struct cgperf_buffer *buffer,
								struct cgperf_key key)
{
	const struct cgperf_layout *layout = &buffer->layout;
	struct cgperf_entry *entry;

	/* An entry would keep a region in use, and so in its user's quota, for nobody. */
	if (unlikely(key.label > CGPERF_LABEL_WORDS) &&
	    !(layout->want_regions & (layout->of_cgroups | key.watch)))
		key.label &= CGPERF_LABEL_WORDS;
	entry = cgperf_buffer_find(buffer, &key);
	if (unlikely(!entry))
		entry = cgperf_buffer_add(buffer, key.cgroup, key.label, key.thread, key.watch);
	return entry;
}

/* For the worker. */
size_t cgperf_entry_size(const struct cgperf_layout *layout);
bool cgperf_entries_hold_removed(const struct cgperf_entry *entries);
struct cgperf_buffer *cgperf_buffer_create(size_t entry_size, unsigned int cpu);
bool cgperf_buffer_suits(const struct cgperf_buffer *buffer, size_t entry_size);
void cgperf_buffer_start(struct cgperf_buffer *buffer, const struct cgperf_layout *layout);
void cgperf_buffer_close(struct cgperf_buffer *buffer);
void cgperf_buffer_clear(struct cgperf_buffer *buffer);
void cgperf_buffer_empty(struct cgperf_buffer *buffer);
void cgperf_buffer_destroy(struct cgperf_buffer *buffer);
void cgperf_buffers_restock(size_t entry_size, bool with_regions);

void cgperf_buffers_note_growth(void);
int cgperf_buffers_init(void (*drain_wanted)(struct irq_work *work));
void cgperf_buffers_sync(void);
void cgperf_buffers_exit(void);

#endif
