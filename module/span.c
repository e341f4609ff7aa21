// SPDX-License-Identifier: GPL-2.0
/*
 * The log of spans. To divide a wait, one must know what happened meanwhile: throttles of
 * the task's groups and, to explain a stall, its stays in the queues of other CPUs. Those
 * are seen on any CPU, and are logged here under a key that stands for the group or the wait.
 *
 * Each CPU writes rings of its own: one for throttles, and one for stays, which are many
 * more. A shared hash table chains the records of all CPUs by key, the newest first.
 * Nothing is ever unlinked, so nothing has a lifetime or a lock: a link names a CPU and a
 * position, and a reader notices when the ring has come round to that position again.
 */

#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "compat.h"
#include "memory.h"
#include "span.h"

#define RING_SIZE	2048
#define LINK_CPU_BITS	16

struct record {
	u64 older;	/* the link to the next of its bucket, or 0 */
	u64 key, time;
	struct cgperf_span span;
};

struct ring {
	u64 latest;	/* the position that was last written, or is being written */
	struct record records[RING_SIZE];
};

/* The lowest bit of a key chooses one of the two rings, and their buckets alternate. */
static DEFINE_PER_CPU(struct ring *, rings);
static u64 *buckets __read_mostly;
static unsigned int bucket_bits __read_mostly;

static u64 *bucket_of(u64 key)
{
	return &buckets[hash_64(key, bucket_bits - 1) * 2 + key % 2];
}

void cgperf_span_log(u64 key, const struct cgperf_span *span, u64 now)
{
	struct ring *ring = __this_cpu_read(rings) + key % 2;
	u64 *bucket = bucket_of(key);
	const u64 position = ring->latest + 1;
	struct record *record = &ring->records[position % RING_SIZE];

	WRITE_ONCE(ring->latest, position);
	/* Pairs with cgperf_span_next(): who copies any of the new record sees the position. */
	smp_wmb();
	*record = (struct record){ READ_ONCE(*bucket), key, now, *span };
	while (!try_cmpxchg64(bucket, &record->older,
			      position << LINK_CPU_BITS | smp_processor_id()))
		;
}

/* The cursor will cover the spans of @key that were logged after @since. */
void cgperf_span_seek(struct cgperf_span_cursor *cursor, u64 key, u64 since)
{
	/* Pairs with the cmpxchg in cgperf_span_log(). */
	const u64 link = smp_load_acquire(bucket_of(key));

	*cursor = (struct cgperf_span_cursor){ key, since, link };
}

/* Each record that is read uses one of the @steps. Where those or the log end, the span is unknown. */
bool cgperf_span_next(struct cgperf_span_cursor *cursor, struct cgperf_span *span,
		      unsigned int *steps)
{
	while (cursor->link) {
		const struct ring *ring = per_cpu(rings, cursor->link % BIT(LINK_CPU_BITS)) +
					  cursor->key % 2;
		const u64 position = cursor->link >> LINK_CPU_BITS;
		/* The copy is torn only if the record is found overwritten below. */
		struct record record = data_race(ring->records[position % RING_SIZE]);
		bool overwritten;
		u64 latest;

		/* Pairs with cgperf_span_log(). */
		smp_rmb();
		latest = READ_ONCE(ring->latest);
		overwritten = latest - position >= RING_SIZE;
		/* What is gone was older than the oldest that is left. */
		if (overwritten)
			record.time = READ_ONCE(ring->records[(latest + 1) % RING_SIZE].time);
		if (record.time <= cursor->since)
			break;
		if (overwritten || !*steps) {
			*span = (struct cgperf_span){ .end = record.time, .kind = CGPERF_SPAN_UNKNOWN };
			cursor->link = 0;
			return true;
		}
		--*steps;
		cursor->link = record.older;
		if (record.key == cursor->key) {
			*span = record.span;
			return true;
		}
	}
	cursor->link = 0;
	return false;
}

/* The logarithm of a span's length over the time since it began. */
static int worth(const struct cgperf_span *span, u64 now)
{
	return fls64(span->end - span->start) - fls64(max(now, span->end) - span->start);
}

/* Offers @span to @list. If that is full, the one that is worth least gives way. */
void cgperf_span_keep(struct cgperf_span_list *list, const struct cgperf_span *span, u64 now)
{
	struct cgperf_span *place = NULL;
	int least = INT_MAX;

	if (span->kind == CGPERF_SPAN_UNKNOWN)
		return;
	if (list->nr < ARRAY_SIZE(list->span)) {
		list->span[list->nr++] = *span;
		return;
	}
	for (unsigned int i = 0; i < list->nr; i++) {
		if (worth(&list->span[i], now) < least) {
			place = &list->span[i];
			least = worth(place, now);
		}
	}
	if (least <= worth(span, now))
		*place = *span;
}

/* The caller destroys the log even if this fails. */
int cgperf_span_log_create(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(rings, cpu) = cgperf_alloc_node(2 * sizeof(struct ring), cpu_to_node(cpu));
		if (!per_cpu(rings, cpu))
			return -ENOMEM;
	}
	bucket_bits = order_base_2(num_possible_cpus() * RING_SIZE);
	buckets = cgperf_alloc(sizeof(*buckets) << bucket_bits);
	return buckets ? 0 : -ENOMEM;
}

void cgperf_span_log_destroy(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		cgperf_free(per_cpu(rings, cpu), 2 * sizeof(struct ring));
		per_cpu(rings, cpu) = NULL;
	}
	cgperf_free(buckets, sizeof(*buckets) << bucket_bits);
	buckets = NULL;
}
