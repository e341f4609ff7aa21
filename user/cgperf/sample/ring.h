/* SPDX-License-Identifier: GPL-2.0 */
/* The buffer that all events of one CPU write to. */
#ifndef CGPERF_SAMPLE_RING_H
#define CGPERF_SAMPLE_RING_H

#include "sample/event.h"

struct ring {
	int cpu;
	bool sampled;	/* false if it gets only task and mapping records */
	int fd;		/* readable when it is a quarter full */
	struct perf_event_mmap_page *page;
	__u64 head;
};

/*
 * Takes less than @bytes, a power of two, if no more memory may be locked and the size was not
 * @asked for. 0 or -errno.
 */
int ring_open(struct ring *ring, int cpu, size_t bytes, const struct sampling *asked);
void ring_close(struct ring *ring);

/* ring_take() yields what was written up to this call, so that a busy CPU cannot hold a reader. */
void ring_mark(struct ring *ring);
/* Moves the next record to @record, which has room for 64 KiB. */
bool ring_take(struct ring *ring, struct perf_event_header *record);

#endif
