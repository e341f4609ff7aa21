/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stalls of one interval, and the row that holds them. A crowded machine has thousands each
 * second, so only some are kept: the longest of each cgroup, then the second longest, and so on.
 * The rest are counted.
 */
#ifndef CGPERF_HISTORY_STALLS_H
#define CGPERF_HISTORY_STALLS_H

#include "count/stall.h"
#include "history/catalog.h"

struct stall_batch {
	uint64_t over;		/* the threshold of the watch */
	size_t most;		/* stalls to keep */
	struct kept_stall *kept;
	size_t nr_kept;
	struct hash texts;	/* that they point to */
	struct hash left_out;
};

/* Stalls of one cgroup and kind that have no record. The module's own have no cgroup. */
struct left_out {
	const char *cgroup;
	bool is_call;
	uint64_t count, time, longest;
};

/* What the functions get is good until they return. */
struct stall_visitor {
	stall_fn *stall;
	void (*left_out)(const struct left_out *left_out, void *context);
	void *context;
	uint64_t over;		/* is set to the row's */
};

void stall_batch_init(struct stall_batch *batch, uint64_t over, size_t most);
/* Leaves it empty, and ready for the next interval. */
void stall_batch_clear(struct stall_batch *batch);
/* A stall_fn. */
void stall_batch_add(const struct stall *stall, void *batch);
void stall_batch_add_dropped(struct stall_batch *batch, const struct stalls_dropped *dropped,
			     bool calls);
/* Keeps at most @most. */
void stall_batch_thin(struct stall_batch *batch, size_t most);

/* The bytes of a row before they are compressed, allocated. @id_of gives a path's instance. */
void *stalls_encode(struct stall_batch *batch, uint64_t (*id_of)(const char *path, void *context),
		    void *context, size_t *size);
/* Visits the stalls in the order of their ends. False if the bytes make no sense. */
bool stalls_decode(const struct catalog *catalog, const void *data, size_t size,
		   struct stall_visitor *visitor);

#endif
