/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The incidents in a history. The logger finds them as they happen, and each keeps the evidence by
 * which it was judged. So they are found quickly in any range, and outlast the finest intervals.
 */
#ifndef CGPERF_HISTORY_INCIDENTS_H
#define CGPERF_HISTORY_INCIDENTS_H

#include <stddef.h>

#include "history/store.h"

/*
 * It is known by its start and its cgroup. Times are in nanoseconds, and its texts are allocated.
 */
struct stored_incident {
	int64_t since, until;	/* by the wall clock */
	uint64_t lost;		/* says how bad it was */
	bool is_minor;		/* it ranks after all that are not */
	char *cgroup;
	char *evidence;		/* or NULL: in a list, and to leave the stored one as it is */
	size_t packed_size;	/* of @evidence, after incident_pack() */
};

void incidents_free(struct stored_incident *incidents, size_t count);

/* Those that have anything in the range, the worst first. Allocated. */
struct stored_incident *incidents_list(struct store *store, int64_t since, int64_t until,
				       size_t *count);
/* Allocated, or NULL if it has gone meanwhile. */
char *incident_read(struct store *store, const struct stored_incident *incident);

/* Compresses its evidence, which is then no text any more. */
void incident_pack(struct stored_incident *incident);
/*
 * In a transaction, once it is packed. Evidence larger than @room is left out. Returns the bytes
 * added.
 */
int64_t incident_write(struct store *store, const struct stored_incident *incident,
		       int64_t position, size_t room);
/* About how much of the file they take. */
int64_t incidents_bytes(struct store *store);

#endif
