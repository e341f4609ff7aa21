// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "perfdata/queue.h"

/* A recording without rounds is ordered within a window of this many bytes. */
#define STORE_MAX (256 << 20)

struct queued {
	uint64_t time;
	uint32_t offset, event;
};

static uint32_t store_add(struct queue_store *store, const struct perf_event_header *record)
{
	const size_t offset = store->used;

	store->used += roundup(record->size, 8);
	if (store->used > store->capacity) {
		store->capacity = 2 * store->used;
		store->bytes = xreallocarray(store->bytes, store->capacity, 1);
	}
	memcpy(store->bytes + offset, record, record->size);
	return offset;
}

static int compare_entries(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->offset < b->offset ? -1 : 1;
}

/* Delivers the records up to @time, but no more than @limit of them. */
static void flush(struct queue *queue, uint64_t time, size_t limit)
{
	const struct recording *recording = queue->recording;
	const struct queue_store old = queue->store;
	const size_t count = queue->count;

	if (!count)
		return;
	qsort(queue->entries, count, sizeof(*queue->entries), compare_entries);
	queue->store = queue->spare;
	queue->store.used = 0;
	queue->spare = old;
	queue->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct queued entry = queue->entries[i];
		const struct recorded_event *event = recording->events[entry.event];
		const struct perf_event_header *record = (const void *)(old.bytes + entry.offset);
		struct sample sample;

		if (entry.time <= time && i < limit) {
			record_decode(&event->attr, record, &sample);
			recording->deliver(recording->context, event, record, &sample);
		} else {
			entry.offset = store_add(&queue->store, record);
			queue->entries[queue->count++] = entry;
		}
	}
}

void queue_add(struct queue *queue, const struct recorded_event *event,
	       const struct perf_event_header *record, uint64_t time)
{
	while (queue->store.used > STORE_MAX)
		flush(queue, UINT64_MAX, queue->count / 2);
	*array_push(queue->entries, queue->count) = (struct queued){
		.time = time,
		.offset = store_add(&queue->store, record),
		.event = event->index,
	};
	queue->newest = MAX(queue->newest, time);
}

void queue_end_round(struct queue *queue)
{
	flush(queue, queue->newest_of_last_round, SIZE_MAX);
	queue->newest_of_last_round = queue->newest;
}

void queue_finish(struct queue *queue)
{
	flush(queue, UINT64_MAX, SIZE_MAX);
	free(queue->entries);
	free(queue->store.bytes);
	free(queue->spare.bytes);
}
