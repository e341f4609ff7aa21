// SPDX-License-Identifier: GPL-2.0
/* Holds two rounds of records, and delivers them sorted by time. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "perfdata/queue.h"

/* A longer round is split. That bounds the memory for a file that has no rounds. */
#define ROUND_MAX (256 << 20)

struct queued {
	uint64_t time;
	uint32_t offset;
	uint32_t event:31, store:1;
};

static size_t end_of_run(const struct queued *entries, size_t at, size_t count)
{
	while (++at < count && entries[at - 1].time <= entries[at].time)
		;
	return MIN(at, count);
}

/* Each ring's records come in order, so merging the runs takes a few passes. It is stable. */
static void sort(struct queued *entries, size_t count)
{
	struct queued *left = xreallocarray(NULL, count, sizeof(*left));
	size_t start = 0, middle;

	while ((middle = end_of_run(entries, start, count)) < count || start) {
		const size_t end = end_of_run(entries, middle, count), length = middle - start;

		memcpy(left, entries + start, length * sizeof(*left));
		for (size_t i = 0; i < length; start++) {
			const bool from_right = middle < end && entries[middle].time < left[i].time;

			entries[start] = from_right ? entries[middle++] : left[i++];
		}
		start = end < count ? end : 0;
	}
	free(left);
}

static void deliver_until(struct queue *queue, uint64_t time)
{
	const struct recording *recording = queue->recording;
	const struct queued *entry = queue->entries;

	if (!queue->count)
		return;
	sort(queue->entries, queue->count);
	for (; queue->count && entry->time <= time; entry++, queue->count--) {
		const struct recorded_event *event = recording->events[entry->event];
		const void *record = queue->stores[entry->store].bytes + entry->offset;
		struct sample sample;

		record_decode(&event->attr, record, &sample);
		recording->deliver(recording->context, event, record, &sample);
	}
	memmove(queue->entries, entry, queue->count * sizeof(*entry));
}

void queue_add(struct queue *queue, const struct recorded_event *event,
	       const struct perf_event_header *record, uint64_t time)
{
	struct queue_store *store = &queue->stores[queue->current];
	const size_t offset = store->used;

	store->used += roundup(record->size, 8);
	if (store->used > store->capacity) {
		store->capacity = 2 * store->used;
		store->bytes = xreallocarray(store->bytes, store->capacity, 1);
	}
	memcpy(store->bytes + offset, record, record->size);
	*array_push(queue->entries, queue->count) = (struct queued){
		.time = time, .offset = offset, .event = event->index, .store = queue->current,
	};
	queue->newest = MAX(queue->newest, time);
	if (store->used > ROUND_MAX)
		queue_end_round(queue);
}

/* This delivers all of the round before, whose store is then free for the next. */
void queue_end_round(struct queue *queue)
{
	deliver_until(queue, queue->newest_of_last_round);
	queue->newest_of_last_round = queue->newest;
	queue->current = !queue->current;
	queue->stores[queue->current].used = 0;
}

void queue_finish(struct queue *queue)
{
	deliver_until(queue, UINT64_MAX);
	free(queue->entries);
	free(queue->stores[0].bytes);
	free(queue->stores[1].bytes);
	*queue = (struct queue){ .recording = queue->recording };
}
