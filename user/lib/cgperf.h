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

#include <linux/cgperf.h>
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

/* A connection to the module. Opening it fails with ENOENT if that is not loaded. */
struct cgperf;

struct cgperf *cgperf_open(void);
void cgperf_close(struct cgperf *cgperf);

struct cgperf_info {
	char version[64];
	uint32_t features;		/* CGPERF_FEATURE_* */
	uint32_t max_observers, max_counters, max_removed, max_regions;
	uint64_t max_bytes;
	uint64_t bytes;			/* 0 for a caller who may not observe */
	uint32_t flags;			/* the CGPERF_F_* that the module knows */
};

/* Good until the next call. */
const struct cgperf_info *cgperf_info(struct cgperf *cgperf);

/* What the number beside it means. */
enum cgperf_subject {
	CGPERF_SELF,			/* nothing: the calling thread */
	CGPERF_THREAD,
	CGPERF_PROCESS,
	CGPERF_CGROUP_ID,
	CGPERF_CGROUP_FD,
};

int cgperf_label(struct cgperf *cgperf, enum cgperf_subject subject, uint64_t id,
		 enum cgperf_word word);

/*
 * Makes the connection an observer, with CGPERF_F_* @flags, of @cpus or all. It lends a counter
 * for each of @events, if any, on every CPU that is or comes online. They must outlive it.
 */
int cgperf_observe(struct cgperf *cgperf, enum cgperf_owner_kind kind, uint32_t flags,
		   const struct cgperf_cpus *cpus, const struct cgperf_events *events);
/* Why an event of the observer cannot be counted, or NULL. */
const char *cgperf_unsupported(const struct cgperf *cgperf, unsigned int index);
int cgperf_watch(struct cgperf *cgperf, enum cgperf_subject subject, uint64_t id, bool on_exec);

/* The records of CGPERF_CMD_READ: <linux/cgperf.h> says what each member means. */
struct cgperf_owner {
	uint64_t id, parent;
	const char *name;
	uint32_t pid, tid;
	bool removed;
};

struct cgperf_count {
	uint64_t count, enabled, running;	/* not scaled */
};

struct cgperf_row {
	int cpu;			/* -1 with CGPERF_F_SUM_CPUS */
	enum cgperf_word word;
	const char *region;		/* or NULL */
	bool folded, first_enable;
	uint64_t time, switches, calls, wait, wait_throttled;
	unsigned int nr_counts, nr_buckets, nr_neighbors;
	const struct cgperf_count *counts;	/* one for each event */
	const uint64_t *buckets;
	const struct cgperf_neighbor *neighbors;
	uint64_t voluntary;		/* needs CGPERF_FEATURE_VOLUNTARY */
	unsigned int nr_blame, nr_quotas, nr_cpu_times;
	const struct cgperf_blame *blame, *quotas;
	const struct cgperf_cpu_time *cpu_times;
};

struct cgperf_summary {
	uint64_t clock, misplaced, lost, rebased, overflow;
	uint64_t unlent;		/* times that a CPU came online and got no counters */
};

/* Called for each owner with no @row, then for each of its rows. It must not use the connection. */
typedef void cgperf_visit_fn(const struct cgperf_owner *owner, const struct cgperf_row *row,
			     void *context);

/* Dumps what is watched, or all. The summary is good until the next call. */
const struct cgperf_summary *cgperf_read(struct cgperf *cgperf, cgperf_visit_fn *visit,
					 void *context);

#ifdef __cplusplus
}
#endif

#endif
