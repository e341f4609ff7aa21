/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts records in time order. Each CPU has its own ring and the recorder drains
 * them in turn, so once a round has ended, no later record is older than the
 * newest of the round before.
 */
#ifndef CGPERF_PERFDATA_QUEUE_H
#define CGPERF_PERFDATA_QUEUE_H

#include "perfdata/recording.h"

struct queue {
	const struct recording *recording;
	struct queued *entries;
	size_t count;
	struct queue_store {
		char *bytes;
		size_t used, capacity;
	} stores[2]; /* the records of this round and of the last */
	bool current;
	uint64_t newest, newest_of_last_round;
};

/* The record must have passed record_decode(). */
void queue_add(struct queue *queue, const struct recorded_event *event,
	       const struct perf_event_header *record, uint64_t time);
void queue_end_round(struct queue *queue);
/* Delivers what is left, and frees the memory. The queue can be used again. */
void queue_finish(struct queue *queue);

#endif
