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
	SPAN_RUN,		/* since counting began; never falls */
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
	uint64_t peak[NR_PEAKS];	/* in @total */
	/* Only with a relation, and not for regions. In @own with for_export, or else in @total. */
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
	struct cgroup_node *cgroup;	/* its node in the table of cgroups, or NULL */
	int named;		/* index among the target's cgroups, or -1 if it was found */
	struct owner *parent;	/* the one above it in this reading, or NULL */
	bool removed;		/* the cgroup is gone, or the thread has exited */
	bool cut_off;		/* cgroups below it lie past the limits, and count as its own */
	uint64_t uncounted;	/* FIGURE_BIT()s that the reading has, but not for this owner */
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
	bool dormant;		/* likewise: removed, but kept in case that it is made again */
	bool touched;		/* something was added to it in this interval */
	bool skips_files;	/* see owner_skip_files() */
	bool defers_controllers;	/* see owner_defer_controllers() */
	struct hash regions;	/* the owners of its regions, by name */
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

/* What reading.degradations means to a user. */
#define DEGRADED_TEXT "the module lacked room or missed throttles, so some figures are not exact"

struct reading {
	uint64_t elapsed[NR_SPANS];	/* wall time while counting was enabled */
	int64_t since, until;		/* by the wall clock; a live reading has only @until */
	bool is_past;			/* it comes from a history */
	const char *source;		/* "module", "stock" or "cgroupfs": only to be shown */
	bool fallback;			/* the module should have been used, and was not */
	uint64_t degradations;		/* how often something was missed, or charged elsewhere */
	bool no_cpus;			/* CPUs are not told apart, whatever was asked */
	bool gated;			/* the gate was applied */
	bool enable_came_first;		/* a task's first prctl was ENABLE: suggest --gate only */
	bool calls_timed;		/* single calls of regions were timed */
	/*
	 * The module has no kprobes. Throttled time comes from cpu.stat or is not counted, and the
	 * waits of a cgroup that may have been throttled are blamed on nobody.
	 */
	bool throttles_unseen;
	bool incidents_kept;		/* a logger has judged all of it; see session_incidents() */
	bool counted[NR_FIGURES];	/* the others are 0, and must not be shown */
	bool partial[NR_FIGURES];	/* counted for only a part of the elapsed time */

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
};

enum count_state {
	COUNT_COUNTED,
	COUNT_NOT_COUNTED,
	COUNT_NOT_SUPPORTED,
};

/* An owner that did not run while counting was enabled has counted 0. */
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

static inline bool relation_is_counted(const struct reading *reading, enum relation relation)
{
	return reading->counted[relations[relation].part_of];
}

static inline bool any_relation_is_counted(const struct reading *reading)
{
	bool any = false;

	for (enum relation relation = 0; relation < NR_RELATIONS; relation++)
		any |= relation_is_counted(reading, relation);
	return any;
}

/* Whether it ran, waited or was under pressure. */
static inline bool owner_is_active(const struct owner *owner, enum span span)
{
	uint64_t any = 0;

	for (enum figure f = 0; f < NR_FIGURES; f++)
		any |= owner->total[span].sum->figure[f];
	return any;
}

/*
 * Says that nobody looks at what the cgroup's files give, so that they need not be read. Those
 * figures are then not counted, up to and including the first interval in which they are read
 * again.
 */
static inline void owner_skip_files(const struct owner *owner, bool skip)
{
	((struct owner *)owner)->skips_files = skip;
}

/*
 * Says that the files of its controllers can wait, unless it was blocked or its parent had memory
 * events. What they count meanwhile is not lost: it goes to the interval in which they are next
 * read.
 */
static inline void owner_defer_controllers(const struct owner *owner, bool defer)
{
	((struct owner *)owner)->defers_controllers = defer;
}

/* Raises a peak of both spans. */
static inline void owner_note_peak(const struct owner *owner, enum peak peak, uint64_t value)
{
	struct owner *mutable = (struct owner *)owner;

	for (enum span span = 0; span < NR_SPANS; span++)
		if (mutable->total[span].peak[peak] < value)
			mutable->total[span].peak[peak] = value;
	mutable->touched |= !!value;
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
