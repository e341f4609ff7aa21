/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted, as plain structs. Times are in nanoseconds. */
#ifndef CGPERF_COUNT_READING_H
#define CGPERF_COUNT_READING_H

#include <cgperf.h>
#include <stddef.h>

enum span {
	SPAN_INTERVAL,		/* since the read before this one */
	SPAN_RUN,		/* since the session began; never falls */
	NR_SPANS
};

/* One event. Scaled for each CPU and interval before anything was added up. */
struct count {
	uint64_t value;		/* times the event's scale gives its unit */
	uint64_t enabled;
	uint64_t running;	/* see count_state() */
};

/* The figures of one owner, on one CPU or on several. */
struct tally {
	uint64_t time;		/* on a CPU, and let through by the gate */
	uint64_t left_out;	/* on a CPU, but left out by the gate */
	uint64_t switches;
	uint64_t wait;		/* on a run queue; only with reading.has_waits */
	uint64_t calls;		/* of a region */
	struct count count[];	/* one for each event, task-clock and the like included */
};

static inline size_t tally_size(unsigned int nr_events)
{
	return sizeof(struct tally) + nr_events * sizeof(struct count);
}

/* A tally is nothing but 64-bit figures, and may be walked as an array of them. */
static inline size_t tally_words(unsigned int nr_events)
{
	return tally_size(nr_events) / sizeof(uint64_t);
}

struct cpu_tally {
	int cpu;
	struct tally *tally;
};

struct share {
	struct tally *sum;	/* over all CPUs; never NULL */
	unsigned int nr_cpus;	/* only with count_options.per_cpu */
	struct cpu_tally *cpus;	/* rising; CPUs where nothing happened may be missing */
};

#define WAIT_BUCKETS	CGPERF_WAIT_BUCKETS
#define MAX_NEIGHBORS	8

/* Who held the CPU while a cgroup waited. It may be the cgroup itself. */
struct neighbor {
	uint64_t id;		/* 0 for all that are gone or out of sight */
	const char *name;	/* a path, or NULL for those */
	uint64_t wait;
};

struct waits {
	uint64_t bucket[WAIT_BUCKETS];	/* how many waits took 2^i to 2^(i+1) ns */
	uint64_t throttled;		/* the part of the wait behind cpu.max */
	unsigned int nr_neighbors;
	struct neighbor neighbor[MAX_NEIGHBORS];	/* most to blame first */
};

enum owner_kind {
	OWNER_MACHINE,		/* -a or -C with no cgroup */
	OWNER_CGROUP,
	OWNER_TASKS,		/* all of -p, -t or the command together */
	OWNER_THREAD,		/* id 0: the exited threads for which there was no room */
	OWNER_REGION,
};

struct owner {
	enum owner_kind kind;
	uint64_t id;		/* cgroup id or thread id */
	const char *name;	/* a cgroup's path, a thread's comm, a region's name, or "" */
	int named;		/* index among the target's cgroups, or -1 if it was found */
	const struct owner *parent;	/* cgroup above it in this reading; a region's owner */
	unsigned int depth;	/* how many parents it has in this reading */
	bool removed;		/* the cgroup is gone, or the thread has exited */
	bool degraded;		/* some of it may be missing, or charged to an ancestor */
	struct share total[NR_SPANS];	/* descendants included */
	/*
	 * With count_options.tree, what the cgroups shown below it do not account for: its own
	 * tasks and its filtered children. Otherwise the same as @total.
	 */
	struct share own[NR_SPANS];
	const struct waits *waits[NR_SPANS];	/* of @total; NULL without reading.has_waits */
	const struct waits *own_waits[NR_SPANS];
};

struct reading {
	uint64_t elapsed[NR_SPANS];	/* wall time while the session was enabled */
	const char *source;		/* "module" or "stock": to be shown, not tested */
	bool fallback;			/* the module should have been used, and was not */
	bool degraded;			/* so are all its owners */
	uint64_t mishaps;		/* how often the module lacked room or lost a counter */
	bool gated;			/* tally.left_out was measured */
	bool enable_came_first;		/* a task's first prctl was ENABLE: suggest --gate only */
	bool has_waits;

	unsigned int nr_events;
	const struct cgperf_event *const *events;	/* ":u" is added where it was needed */
	const char *const *unsupported;	/* for each event: why it is not supported, or NULL */
	const struct cgperf_cpus *cpus;	/* those that were watched and online at some time */

	/*
	 * Cgroups in the target's order, those of a tree or pattern sorted with parents first.
	 * OWNER_TASKS comes before its threads, and any owner before its regions.
	 */
	size_t nr_owners;
	const struct owner *const *owners;
};

enum count_state {
	COUNT_COUNTED,
	COUNT_NOT_COUNTED,
	COUNT_NOT_SUPPORTED,
};

/* An owner that did not run while the session was enabled has counted 0. */
enum count_state count_state(const struct reading *reading, const struct tally *tally,
			     unsigned int event);

/* NULL if nothing happened there. */
const struct tally *share_on_cpu(const struct share *share, int cpu);

/* For sums of the caller's own, such as per core. A new tally is zero; free() it. */
struct tally *tally_new(unsigned int nr_events);
void tally_add(struct tally *sum, const struct tally *part, unsigned int nr_events);
/* For raw figures: adds or, with a @sign of -1, subtracts, modulo 2^64. */
void tally_move(struct tally *to, const struct tally *step, int sign, unsigned int nr_events);

/* The wait that @percent of all waits do not exceed, to within a bucket; 0 if there were none. */
uint64_t waits_percentile(const struct waits *waits, double percent);

#endif
