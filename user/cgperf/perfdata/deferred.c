// SPDX-License-Identifier: GPL-2.0
/* Holds samples back until their user frames arrive. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "perfdata/deferred.h"

struct waiting {
	struct held {
		const struct recorded_event *event;
		struct perf_event_header *record;
	} *samples;
	size_t count;
};

void deferred_hold(struct deferred *deferred, const struct recorded_event *event,
		   const struct perf_event_header *record, int32_t tid)
{
	struct waiting *waiting;

	deferred->threads.value_size = sizeof(*waiting);
	waiting = hash_get(&deferred->threads, &tid, sizeof(tid));
	*array_push(waiting->samples, waiting->count) = (struct held){
		event, memcpy(xcalloc(1, record->size), record, record->size)
	};
}

static void deliver(const struct deferred *deferred, const struct held *held,
		    const struct sample *user)
{
	struct sample sample;
	uint64_t *chain = NULL;

	record_decode(&held->event->attr, held->record, &sample);
	if (user && user->cookie == sample.cookie) {
		const size_t kernel = sample.chain_length;

		sample.chain_length += 1 + user->chain_length;
		chain = xcalloc(sample.chain_length, sizeof(*chain));
		memcpy(chain, sample.chain, kernel * sizeof(*chain));
		chain[kernel] = PERF_CONTEXT_USER;
		memcpy(chain + kernel + 1, user->chain, user->chain_length * sizeof(*chain));
		sample.chain = chain;
	}
	deferred->deliver(deferred->context, held->event, &sample);
	free(chain);
}

static void deliver_all(const struct deferred *deferred, struct waiting *waiting,
			const struct sample *user)
{
	for (size_t i = 0; i < waiting->count; i++) {
		deliver(deferred, &waiting->samples[i], user);
		free(waiting->samples[i].record);
	}
	free(waiting->samples);
}

void deferred_release(struct deferred *deferred, int32_t tid, const struct sample *user)
{
	struct waiting *waiting = hash_find(&deferred->threads, &tid, sizeof(tid));

	if (!waiting)
		return;
	deliver_all(deferred, waiting, user);
	hash_remove(&deferred->threads, waiting);
}

void deferred_finish(struct deferred *deferred)
{
	struct waiting *waiting;

	hash_for_each(&deferred->threads, waiting)
		deliver_all(deferred, waiting, NULL);
	hash_free(&deferred->threads);
}
