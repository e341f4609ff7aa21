/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording, boiled down in one pass to its distinct stacks and their
 * weights. Every view is made from those, so its cost does not grow with the
 * number of samples.
 */
#ifndef CGPERF_REPORT_PROFILE_H
#define CGPERF_REPORT_PROFILE_H

#include <regex.h>
#include <string.h>

#include "perfdata/deferred.h"
#include "report/filter.h"
#include "symbol/machine.h"

/* The keys before KEY_DSO are the same for all frames of a sample. */
enum key {
	KEY_CGROUP, KEY_COMM, KEY_PID, KEY_TID, KEY_CPU, KEY_REGION, KEY_PARENT,
	KEY_DSO, KEY_SYMBOL, NR_KEYS
};

extern const char *const key_names[];

static inline bool key_is_number(enum key key)
{
	return key == KEY_PID || key == KEY_TID || key == KEY_CPU;
}

struct query {
	enum key keys[NR_KEYS];
	size_t nr_keys;
	struct filter filter;
	const regex_t *parent; /* or NULL */
	bool exclude_other;
	bool children, no_children, callers, callees;
	bool merge_by_name; /* one row for functions of one name, and for an object's addresses */
	bool relative; /* percentages are of what --comms, --dsos and --symbols leave */
	bool fractal; /* those of a tree are of the branch above */
	bool quiet;
	double min_percent, min_branch_percent;
	const char *event; /* or NULL */
	bool chains; /* something needs more than the sampled function */
};

bool query_has(const struct query *query, enum key key);

struct weight {
	uint64_t samples, period;
};

static inline void weight_add(struct weight *sum, struct weight weight)
{
	sum->samples += weight.samples;
	sum->period += weight.period;
}

static inline double weight_percent(struct weight part, struct weight whole)
{
	return whole.period ? 100.0 * part.period / whole.period : 0;
}

struct context {
	size_t event;
	const char *values[KEY_DSO]; /* interned; NULL if not recorded, or not asked for */
	const char *labels[KEY_DSO]; /* those asked for, last key first: the root of a stack */
	int nr_labels;
};

struct stack {
	struct weight weight;
	const struct context *context;
	const struct symbol *const *frames; /* the sampled function first */
	int depth;
};

struct profile_event {
	char *name;
	uint64_t recorded; /* samples, before the filters */
	struct weight total; /* after them */
	struct weight whole; /* what the percentages of a table are of */
};

static inline bool event_is_off_cpu(const struct profile_event *event)
{
	return !strcmp(event->name, OFF_CPU_EVENT);
}

struct profile {
	struct query *query;
	const char *name; /* of the input, for messages */
	struct recording recording;
	struct machine *machine;
	struct profile_event *events;
	size_t nr_events;
	uint64_t lost;
	uint64_t first_time, last_time; /* of the samples; 0 if they have none */
	bool has_cgroups, has_chains, has_cpus, has_regions;

	struct hash stacks, contexts, strings;
	struct hash regions; /* number -> its interned path */
	struct hash parents; /* symbol pointer -> whether it matches */
	struct deferred deferred;
	uint64_t lost_by_events;
	bool origin_known;
};

/* Takes a profile that has its query, and perhaps recording.progress. False: recording.error. */
bool profile_read(struct profile *profile, int fd);
void profile_free(struct profile *profile);

#endif
