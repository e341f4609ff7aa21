/* SPDX-License-Identifier: GPL-2.0 */
/* The open perf events on a target, and the rings that they write to. */
#ifndef CGPERF_SAMPLE_EVENT_FDS_H
#define CGPERF_SAMPLE_EVENT_FDS_H

#include "sample/event.h"
#include "sample/ring.h"
#include "target/target.h"

enum {
	EVENT_TRACKER = -1,	/* writes only task and mapping records */
	EVENT_LABELS = -2,	/* the module's tracepoint */
};

struct event_fd {
	uint64_t id;
	int fd;
	int event;		/* an index into the events, or one of the above */
};

struct event_fds {
	const struct target *target;
	const struct sample_events *events;
	struct ring *rings;
	unsigned int nr_rings;
	struct event_fd *entry;
	size_t nr;
	bool overlap;		/* a thread may have inherited events beside its own */
};

/* The rings, and @labels on them unless that is NULL. Close it even after a failure. */
int event_fds_open(struct event_fds *fds, const struct perf_event_attr *labels);
/* @child is the command's process. */
int event_fds_attach(struct event_fds *fds, pid_t child);
void event_fds_close(struct event_fds *fds);
const struct event_fd *event_fds_find(const struct event_fds *fds, uint64_t id);

/* Unless they are delayed, those of -p start when they are opened, and a command's at its exec. */
void event_fds_start(const struct event_fds *fds);
void event_fds_stop(const struct event_fds *fds);
/* How many records found their ring full: label changes, or all others. */
uint64_t event_fds_lost(const struct event_fds *fds, bool labels);
/* For kernels where that is always 0: has each ring, once it is drained, report its last loss. */
void event_fds_flush_lost(struct event_fds *fds);

#endif
