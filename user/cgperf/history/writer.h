/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds readings to a history. It outlasts a disk that is full or failing and a file that is taken
 * away, and warns of both. Other failures end the program.
 */
#ifndef CGPERF_HISTORY_WRITER_H
#define CGPERF_HISTORY_WRITER_H

#include "count/reading.h"
#include "history/incidents.h"
#include "history/stalls.h"
#include "history/upkeep.h"

/* In nanoseconds. Only the wall clock may step. */
struct moment {
	int64_t wall, steady;
};

struct writer;

struct writer *history_open(const char *path, const struct history_limits *limits,
			    struct moment now);
/* Counting has begun, or has begun again. The time since the last reading is a gap. */
void history_begin(struct writer *writer, struct moment now);
/* If not, let the interval run on. A last one can always be added. */
bool history_is_ready(struct writer *writer);
/* Takes over the incidents that have begun, gone on or ended in the interval that is added next. */
void history_note_incidents(struct writer *writer, struct stored_incident *incidents, size_t count);
/*
 * Stores the interval of a reading of the whole tree, and its stalls unless those are NULL. They
 * are on the disk on return, or else kept in memory until the disk takes them.
 */
void history_add(struct writer *writer, const struct reading *reading, struct stall_batch *stalls,
		 struct moment now);
/* False, after a warning, if intervals could not be written. */
bool history_close(struct writer *writer);

#endif
