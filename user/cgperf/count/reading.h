/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted, as plain structs that are the same for every source. Times are in ns. */
#ifndef CGPERF_COUNT_READING_H
#define CGPERF_COUNT_READING_H

#include "cli/alloc.h"
#include "count/calls.h"
#include "count/figure.h"
#include "count/waits.h"

#define NO_CPU (-1)	/* for counts that are not told apart by CPU */

enum span {
	SPAN_INTERVAL,		/* since the read before this one */
	SPAN_RUN,		/* since the session began; never falls */
	NR_SPANS
};

/* One event. In a reading it has been scaled, for each interval and each CPU that is told apart. */
struct count {
	uint64_t value;		/* times the event's scale gives its unit */
	uint64_t enabled;
	uint64_t running;	/* see count_state() */
};

/* All that one owner counted, on one CPU or on several: nothing but 64-bit numbers. */
struct counts {
	uint64_t figure[NR_FIGURES];
	struct count event[];	/* those that stand for a figure included */
};

struct cpu_counts {
	int cpu;
	struct counts *counts;
};

struct share {
	struct counts *sum;		/* over all CPUs; never NULL */
	unsigned int nr_cpus;		/* only with count_options.per_cpu */
	struct cpu_counts *cpus;	/* rising; CPUs where nothing happened may be missing */
	/* Only with FIGURE_WAIT, and not for regions. In @own with live_only, or else in @total. */
	struct waits *waits;
	struct call_times *calls;	/* of a region, with reading.calls_timed; in @total */
};

enum owner_kind {
	OWNER_MACHINE,		/* -a or -C with no cgroup */
	OWNER_CGROUP,
	OWNER_TASKS,		/* all of -p, -t or the command together */
	OWNER_THREAD,		/* without a name: those that could not be told apart */
	OWNER_REGION,
	OWNER_PROCESS,		/* likewise */
};

static inline bool kind_is_task(enum owner_kind kind)
{
	return kind == OWNER_THREAD || kind == OWNER_PROCESS;
}

/* Whom something was counted for. */
struct owner {
	enum owner_kind kind;
	uint64_t id;		/* of a cgroup, thread or process */
	char *name;		/* a cgroup's path, a thread's comm, a region's name, or "" */
	int named;		/* index among the target's cgroups, or -1 if it was found */
	struct owner *parent;	/* the one above it in this reading, or NULL */
	bool removed;		/* the cgroup is gone, or the thread has exited */
	bool cut_off;		/* cgroups below it lie past the limits, and count as its own */
	uint32_t uncounted;	/* FIGURE_BIT()s that the reading has, but not for this owner */
	union {
		struct {
			struct share total[NR_SPANS];	/* descendants included */
			/* With count_options.tree, less the cgroups shown below; else @total. */
			struct share own[NR_SPANS];
		};
		struct share shares[2 * NR_SPANS];
	};

	/* The rest is for count/ alone. */
	unsigned int group;	/* which of the target's cgroups it is, or lies under */
	size_t serial;
	bool hidden;		/* no part of the reading */
	bool adds_to_parent;	/* the parent is nothing but the sum of such owners */
	bool has_leader;	/* of a task: the thread whose id it has was seen */
	unsigned int nr_threads;
	struct unscaled *unscaled;	/* by rising CPU */
	unsigned int nr_unscaled;
};

/* The id of the cgroup whose time on a CPU is the owner's own when it waits, or 0. */
static inline uint64_t owner_cgroup_id(const struct owner *owner)
{
	while (owner && owner->kind != OWNER_CGROUP)
		owner = owner->parent;
	return owner ? owner->id : 0;
}

struct reading {
	uint64_t elapsed[NR_SPANS];	/* wall time while the session was enabled */
	int64_t since, until;		/* by the wall clock; a live reading has only @until */
	bool is_past;			/* it comes from a history */
	const char *source;		/* "module", "stock" or "cgroupfs": only to be shown */
	bool fallback;			/* the module should have been used, and was not */
	uint64_t degradations;		/* how often something was missed, or charged elsewhere */
	bool no_cpus;			/* CPUs are not told apart, whatever was asked */
	bool gated;			/* the gate was applied */
	bool enable_came_first;		/* a task's first prctl was ENABLE: suggest --gate only */
	bool calls_timed;		/* single calls of regions were timed */
	bool counted[NR_FIGURES];	/* the others are 0, and must not be shown */

	unsigned int nr_events;
	struct cgperf_event *events;	/* ":u" is added where it was needed */
	const char **unsupported;	/* for each event: why, or NULL; equal texts are one */
	struct cgperf_cpus cpus;	/* those that were watched and online at some time */

	/*
	 * Cgroups in the target's order, those of a tree or pattern sorted with parents first.
	 * An owner comes before its threads or processes, and before its regions.
	 */
	size_t nr_owners;
	const struct owner **owners;

	/* With count_options.blame_on_request, only this gives the interval's blame of a cgroup. */
	void (*find_blame)(void *context, uint64_t id, struct waits *waits);
	void *context;
};

enum count_state {
	COUNT_COUNTED,
	COUNT_NOT_COUNTED,
	COUNT_NOT_SUPPORTED,
};

/* An owner that did not run while the session was enabled has counted 0. */
static inline enum count_state count_state(const struct reading *reading,
					   const struct counts *counts, unsigned int event)
{
	const struct count *count = &counts->event[event];

	if (reading->unsupported[event])
		return COUNT_NOT_SUPPORTED;
	if (count->running || (!count->enabled && reading->elapsed[SPAN_RUN]))
		return COUNT_COUNTED;
	return COUNT_NOT_COUNTED;
}

static inline bool figure_is_counted(const struct reading *reading, const struct owner *owner,
				     enum figure figure)
{
	return reading->counted[figure] && !(owner->uncounted & FIGURE_BIT(figure));
}

static inline size_t counts_size(unsigned int nr_events)
{
	return sizeof(struct counts) + nr_events * sizeof(struct count);
}

/* All zero; free() it. */
static inline struct counts *counts_new(unsigned int nr_events)
{
	return xcalloc(1, counts_size(nr_events));
}

/* For raw counts: adds or, with a @sign of -1, subtracts, modulo 2^64. */
static inline void counts_move(struct counts *to, const struct counts *step, int sign,
			       unsigned int nr_events)
{
	for (size_t i = 0; i < counts_size(nr_events) / sizeof(uint64_t); i++)
		((uint64_t *)to)[i] += sign * ((const uint64_t *)step)[i];
}

/* For scaled counts, which stop at the largest number. */
static inline void counts_add(struct counts *sum, const struct counts *part, unsigned int nr_events)
{
	uint64_t *to = (uint64_t *)sum;

	for (size_t i = 0; i < counts_size(nr_events) / sizeof(*to); i++)
		if (__builtin_add_overflow(to[i], ((const uint64_t *)part)[i], &to[i]))
			to[i] = UINT64_MAX;
}

#endif
