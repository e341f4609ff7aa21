/* SPDX-License-Identifier: GPL-2.0 */
/* The open perf events on a target, and the rings that they write to. */
#ifndef CGPERF_SAMPLE_TAPS_H
#define CGPERF_SAMPLE_TAPS_H

#include "sample/event.h"
#include "sample/ring.h"
#include "target/target.h"

enum {
	TAP_TRACKER = -1,	/* writes only task and mapping records */
	TAP_LABELS = -2,	/* the module's tracepoint */
};

struct tap {
	uint64_t id;
	int fd;
	int event;		/* an index into the events, or one of the above */
};

struct taps {
	const struct target *target;
	const struct sample_events *events;
	struct ring *rings;
	unsigned int nr_rings;
	struct tap *tap;
	size_t nr;
	bool overlap;		/* a thread may have inherited events beside its own */
};

/* The rings, and @labels on them unless that is NULL. Close it even after a failure. */
int taps_open(struct taps *taps, const struct perf_event_attr *labels);
/* @child is the command's process. */
int taps_attach(struct taps *taps, pid_t child);
void taps_close(struct taps *taps);
const struct tap *taps_find(const struct taps *taps, uint64_t id);

/* Trackers, labels and -p start as they are opened, and a command at its exec. */
void taps_start(const struct taps *taps);
void taps_stop(const struct taps *taps);
/* How many records found their ring full: label changes, or all others. */
uint64_t taps_lost(const struct taps *taps, bool labels);

#endif
