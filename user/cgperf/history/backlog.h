/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The changes that are still to be made to a history, oldest first. Each is normally written at
 * once. They pile up here while the disk is full or failing.
 */
#ifndef CGPERF_HISTORY_BACKLOG_H
#define CGPERF_HISTORY_BACKLOG_H

#include <sys/queue.h>

#include "history/incidents.h"
#include "history/upkeep.h"

/* All that one interval changes in the file. It owns what it points to. */
struct change {
	STAILQ_ENTRY(change) link;
	struct row row;
	struct packed {
		void *data;	/* or NULL, if there is none or it has been written */
		size_t size;
	} figures, stalls;
	struct named_instance {
		char *path;
		struct instance instance;
	} *named;		/* instances that are new, or have new names */
	size_t nr_named;
	struct ended_instance {
		int64_t id, last;
	} *ended;
	size_t nr_ended;
	struct stored_incident *incidents;
	size_t nr_incidents, nr_written_incidents;
	size_t bytes;		/* roughly, of memory */
};

struct backlog {
	STAILQ_HEAD(, change) changes;
	struct upkeep *upkeep;
	const struct catalog *catalog;	/* has the columns that the changes use */
	unsigned int nr_stored_columns;
	size_t bytes;
	size_t nr_intervals;		/* that are not in the file yet */
};

/* The columns that @catalog has now are taken to be in the file. */
void backlog_init(struct backlog *backlog, struct upkeep *upkeep, const struct catalog *catalog);
/* Takes over @change, which is allocated. */
void backlog_add(struct backlog *backlog, struct change *change);
/* Writes all, and keeps the file within its limits, until a write fails or a reader is stuck. */
void backlog_write(struct backlog *backlog);
/* Writes one more interval even if a reader is stuck; the WAL has room for that. */
void backlog_write_last(struct backlog *backlog);
void backlog_free(struct backlog *backlog);

#endif
