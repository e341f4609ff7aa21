/* SPDX-License-Identifier: LGPL-2.1 */
/*
 * libcgperf: see libcgperf(3).
 *
 * A function that fails returns a negative errno value, or NULL with errno set, and leaves a
 * sentence for cgperf_reason(). The library never prints or exits. It allocates every struct
 * itself, so members may be added at their ends.
 */
#ifndef CGPERF_H
#define CGPERF_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* Why this thread's last failed call failed: one line, without a newline. */
const char *cgperf_reason(void);

/* CPU numbers in rising order, each once. */
struct cgperf_cpus {
	unsigned int nr;
	int *cpu;
};

struct cgperf_cpus *cgperf_cpus_parse(const char *list);	/* "0,2-3" */
struct cgperf_cpus *cgperf_cpus_online(void);
struct cgperf_cpus *cgperf_cpus_possible(void);
/* The place of @cpu in @cpus->cpu, or -1. */
int cgperf_cpus_index(const struct cgperf_cpus *cpus, int cpu);
void cgperf_cpus_free(struct cgperf_cpus *cpus);

/* What an event stands for. The module has figures of its own for all but a counter. */
enum cgperf_figure {
	CGPERF_FIGURE_COUNTER,
	CGPERF_FIGURE_TIME,		/* task-clock */
	CGPERF_FIGURE_SWITCHES,		/* context-switches */
	CGPERF_FIGURE_CGROUP_SWITCHES,	/* cgroup-switches */
	CGPERF_FIGURE_WAIT,		/* wait-time; no attr */
	CGPERF_FIGURE_DURATION,		/* duration_time; no attr */
};

struct cgperf_event {
	const char *name;		/* as perf prints it */
	const char *unit;		/* "" if it has none */
	double scale;			/* count * scale is in @unit */
	enum cgperf_figure figure;
	unsigned int leader;		/* index of its group's first event; its own if alone */
	bool modified;			/* the spelling chose among user, kernel and hypervisor */
	const struct perf_event_attr *attr;	/* copy it, then say how to count or sample */
	const struct cgperf_cpus *cpus;	/* the only CPUs that have it, or NULL for all */
};

struct cgperf_events;

struct cgperf_events *cgperf_events_new(void);
/*
 * Appends the events of a list as "perf stat -e" takes it, all or none. On a hybrid CPU, a
 * hardware event that names no PMU becomes one event for each kind of core.
 */
int cgperf_events_add(struct cgperf_events *events, const char *list);
unsigned int cgperf_events_count(const struct cgperf_events *events);
const struct cgperf_event *cgperf_events_get(const struct cgperf_events *events,
					     unsigned int index);
void cgperf_events_free(struct cgperf_events *events);

/* Charge what this thread does between the two to @name. They nest. */
int cgperf_region_begin(const char *name);
int cgperf_region_end(void);

/* Counters on the calling thread. They need no module. */
struct cgperf_self;

struct cgperf_self *cgperf_self_open(const char *list);
const struct cgperf_events *cgperf_self_events(const struct cgperf_self *self);
int cgperf_self_start(struct cgperf_self *self);
int cgperf_self_stop(struct cgperf_self *self);
/* The scaled count over all started stretches; -ENODATA if it never got a counter. */
int cgperf_self_read(const struct cgperf_self *self, unsigned int index, uint64_t *count);
void cgperf_self_close(struct cgperf_self *self);

#ifdef __cplusplus
}
#endif

#endif
