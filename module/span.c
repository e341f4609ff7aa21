// SPDX-License-Identifier: GPL-2.0
/*
 * The log of spans. A wait is booked when it ends, and must then be told apart into
 * what happened meanwhile: throttles of the task's groups, and stays in the queues of
 * other CPUs. Those are seen elsewhere, on any CPU, and are logged here under a key
 * that stands for the group or the wait.
 *
 * Each CPU writes a ring of its own. A shared hash table chains the records of all
 * rings by key, the newest first. Nothing is ever unlinked, so nothing has a lifetime
 * or a lock: a link names a ring and a position in it, and a reader notices when the
 * ring has come round to that position again.
 */

#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>

#include "compat.h"
#include "memory.h"
#include "span.h"

#define RING_SIZE	2048
#define LINK_CPU_BITS	16
/* Interrupts are off, and another key in the same bucket may have many records. */
#define MAX_STEPS	1024

struct record {
	u64 older;	/* the link to the next of its bucket, or 0 */
	u64 key, time;
	struct cgperf_span span;
};

struct ring {
	u64 latest;	/* the position that was last written, or is being written */
	struct record records[RING_SIZE];
};

static DEFINE_PER_CPU(struct ring *, rings);
static u64 *buckets __read_mostly;
static unsigned int bucket_bits __read_mostly;

void cgperf_span_log(u64 key, const struct cgperf_span *span, u64 now)
{
	struct ring *ring = __this_cpu_read(rings);
	u64 *bucket = &buckets[hash_64(key, bucket_bits)];
	const u64 position = ring->latest + 1;
	struct record *record = &ring->records[position % RING_SIZE];

	WRITE_ONCE(ring->latest, position);
	/* Pairs with cgperf_span_next(): who copies any of the new record sees the position. */
	smp_wmb();
	*record = (struct record){ READ_ONCE(*bucket), key, now, *span };
	while (!try_cmpxchg64(bucket, &record->older, position << LINK_CPU_BITS | smp_processor_id()))
		;
}

/* The cursor will cover the spans of @key that were logged after @since. */
void cgperf_span_seek(struct cgperf_span_cursor *cursor, u64 key, u64 since)
{
	/* Pairs with the cmpxchg in cgperf_span_log(). */
	const u64 link = smp_load_acquire(&buckets[hash_64(key, bucket_bits)]);

	*cursor = (struct cgperf_span_cursor){ key, since, link };
}

/* If the log does not reach back far enough, the last span is a forgotten one. */
bool cgperf_span_next(struct cgperf_span_cursor *cursor, struct cgperf_span *span)
{
	while (cursor->link) {
		const struct ring *ring = per_cpu(rings, cursor->link % BIT(LINK_CPU_BITS));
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
		if (overwritten || ++cursor->steps > MAX_STEPS) {
			*span = (struct cgperf_span){ .end = record.time,
						      .kind = CGPERF_SPAN_FORGOTTEN };
			cursor->link = 0;
			return true;
		}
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

/* Offers @span to a struct cgperf_span_list. If that is full, the least worth gives way. */
void cgperf_span_keep(const struct cgperf_span *span, void *context)
{
	struct cgperf_span_list *list = context;
	struct cgperf_span *place = NULL;
	int least = INT_MAX;
	u64 now;

	if (span->kind == CGPERF_SPAN_FORGOTTEN)
		return;
	if (span->kind == CGPERF_SPAN_THROTTLED)
		list->throttled += span->end - span->start;
	if (list->nr < ARRAY_SIZE(list->span)) {
		list->span[list->nr++] = *span;
		return;
	}
	now = local_clock();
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
int cgperf_spans_create(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(rings, cpu) = cgperf_alloc(sizeof(struct ring));
		if (!per_cpu(rings, cpu))
			return -ENOMEM;
	}
	bucket_bits = order_base_2(num_possible_cpus() * RING_SIZE / 2);
	buckets = cgperf_alloc(sizeof(*buckets) << bucket_bits);
	return buckets ? 0 : -ENOMEM;
}

void cgperf_spans_destroy(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		cgperf_free(per_cpu(rings, cpu), sizeof(struct ring));
		per_cpu(rings, cpu) = NULL;
	}
	cgperf_free(buckets, sizeof(*buckets) << bucket_bits);
	buckets = NULL;
}
