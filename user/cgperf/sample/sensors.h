/* SPDX-License-Identifier: GPL-2.0 */
/* The open perf events on a target, and the rings that they write to. */
#ifndef CGPERF_SAMPLE_SENSORS_H
#define CGPERF_SAMPLE_SENSORS_H

#include "sample/event.h"
#include "sample/ring.h"
#include "target/target.h"

enum {
	SENSOR_TRACKER = -1,	/* writes only task and mapping records */
	SENSOR_LABELS = -2,	/* the module's tracepoint */
};

struct sensor {
	uint64_t id;
	int fd;
	int event;		/* an index into the events, or one of the above */
};

struct sensors {
	const struct target *target;
	const struct sample_events *events;
	struct ring *rings;
	unsigned int nr_rings;
	struct sensor *sensor;
	size_t nr;
	bool overlap;		/* a thread may have inherited events beside its own */
};

/* The rings, and @labels on them unless that is NULL. Close it even after a failure. */
int sensors_open(struct sensors *sensors, const struct perf_event_attr *labels);
/* @child is the command's process. */
int sensors_attach(struct sensors *sensors, pid_t child);
void sensors_close(struct sensors *sensors);
const struct sensor *sensors_find(const struct sensors *sensors, uint64_t id);

/* Trackers, labels and -p start as they are opened, and a command at its exec. */
void sensors_start(const struct sensors *sensors);
void sensors_stop(const struct sensors *sensors);
/* How many records found their ring full: label changes, or all others. */
uint64_t sensors_lost(const struct sensors *sensors, bool labels);

#endif
