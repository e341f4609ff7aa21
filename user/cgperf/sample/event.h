/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the events that were asked for into attributes that this machine can sample with. */
#ifndef CGPERF_SAMPLE_EVENT_H
#define CGPERF_SAMPLE_EVENT_H

#include <cgperf.h>
#include <linux/perf_event.h>
#include <sys/types.h>

#include "perfdata/decode.h"

/* What every record carries, whichever event wrote it. Other records than samples end in it. */
#define SAMPLE_ID_FIELDS \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct sample_id {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t id;
};

/* How a sample of any event begins. */
struct sample_start {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, region;	/* see REGION_ID_BASE */
};

enum call_graph { CALL_GRAPH_NONE, CALL_GRAPH_FP, CALL_GRAPH_DWARF };

struct sampling {
	const struct cgperf_events *events;	/* NULL or empty for cycles */
	uint64_t frequency, period;		/* at most one of them */
	enum call_graph call_graph;
	uint32_t stack_bytes;			/* for CALL_GRAPH_DWARF */
	char **filters;				/* for the first events; each may be NULL */
	size_t nr_filters;
	size_t ring_bytes;			/* a power of two, or 0 for the default */
	bool delayed;				/* until sampler_end_delay() */
	bool off_cpu;				/* adds an event, the last */
	bool regions;				/* name them even without a gate */
	bool has_clock;
	int clock;
};

struct sample_event {
	char *name;
	struct perf_event_attr attr;
	unsigned int leader;
	const struct cgperf_cpus *cpus;		/* NULL for all */
	const char *filter;			/* or NULL */
};

struct sample_events {
	struct sample_event *event;	/* the first also asks for task and mapping records */
	unsigned int nr;
	struct cgperf_events *defaults;
	struct sampling asked;
};

static inline uint64_t sample_event_id(unsigned int index)
{
	return index + 1;
}

/* Tries each event, and falls back to cpu-clock and to user mode where it must. 0 or -errno. */
int sample_events_choose(struct sample_events *events, const struct sampling *sampling);
void sample_events_free(struct sample_events *events);
/* The argument of -F. Exits if it is none, and warns if the kernel allows less. */
uint64_t sample_parse_frequency(const char *arg);
/* Of a sample of the off-CPU event that has user registers. */
uint64_t sample_user_ip(const struct sample *sample);

void event_set_tracking(struct perf_event_attr *attr, bool on, bool unwinds);
/* Puts errno of a failed open, and its cure, in cgperf_reason(). Returns -errno. */
int event_fail(const char *name);

#endif
