/* SPDX-License-Identifier: GPL-2.0 */
/* What stat prints: a reading, or the mean of several, by owner and by CPU, core or socket. */
#ifndef CGPERF_OUTPUT_RESULTS_H
#define CGPERF_OUTPUT_RESULTS_H

#include "output/metric.h"
#include "output/place.h"

/* One event of one owner in one place. Until results_finish(), these are sums over the runs. */
struct mean {
	enum count_state state;
	double value;		/* in the event's unit */
	double own;		/* without the cgroups shown below */
	double squares;
	double enabled, running;
	unsigned int missed;	/* runs in which it was not counted */
	double variance;	/* as perf has it: the mean's standard error, in percent */
	struct metric metric;
};

struct means {
	double figure[NR_FIGURES];
	struct mean event[];
};

/* An owner. It is known by its name, since each run has a reading of its own. */
struct entry {
	enum owner_kind kind;
	uint64_t id;
	uint64_t cgroup_id;	/* see owner_cgroup_id() */
	char *name;		/* a cgroup as perf would print it, "comm-tid", or a region */
	char *path;		/* a cgroup's */
	int named;
	const struct entry *parent;
	bool removed;
	bool lacks_throttled;	/* FIGURE_THROTTLED is not counted for it */
	const struct waits *waits;
	uint64_t longest_wait;	/* 0 if it is not known */
	struct call_times calls;	/* of a region, over all runs */
	struct means *total;
	struct means **at;	/* by place; see entry_at() */
	size_t nr_places;
	unsigned int last_run;
};

/* What the options ask to see. */
struct print_options {
	const struct target *target;
	enum place_kind places;
	bool per_thread, per_process, per_region, tree, neighbors, dependencies;
	bool interval, repeated;
	const int *pairs;	/* -G: for each event, the index of its cgroup */
	bool (*shows)(const char *path, unsigned int depth, void *context);
	void *context;
};

static inline bool view_is_per_task(const struct print_options *view)
{
	return view->per_thread || view->per_process;
}

static inline bool view_has_relations(const struct print_options *view)
{
	return view->neighbors || view->dependencies;
}

/* Starts zeroed, but for @view, @places and @span. It borrows from the last reading added. */
struct results {
	const struct print_options *view;
	const struct reading *reading;
	struct places *places;
	struct entry **entries;
	size_t nr_entries;
	struct means *idle;
	unsigned int runs;
	struct mean elapsed;	/* seconds, like the next three */
	double user, system;	/* of a command that is the target and has ended */
	double stamp;		/* of an interval, since the start */
	enum span span;
	bool degraded, enable_came_first;
};

void results_add(struct results *results, const struct reading *reading);
/* Turns sums into means and derives the metrics. */
void results_finish(struct results *results);
/* Frees what it holds, and leaves it as it started. */
void results_clear(struct results *results);

static inline const struct means *entry_at(const struct results *results,
					   const struct entry *entry, size_t place)
{
	return place < entry->nr_places && entry->at[place] ? entry->at[place] : results->idle;
}

static inline bool entry_has(const struct results *results, const struct entry *entry,
			     unsigned int event)
{
	if (!results->view->pairs || !entry)
		return true;
	return results->view->pairs[event] == (entry->parent ?: entry)->named;
}

/* A region that was in use, but in which no call was timed, has not taken a wall time of 0. */
static inline bool entry_has_call_sums(const struct results *results, const struct entry *region)
{
	const double *figure = region->total->figure;

	return call_times_count(&region->calls) ||
	       (results->reading->calls_timed && !figure[FIGURE_TIME] && !figure[FIGURE_CALLS]);
}

static inline int event_decimals(const struct cgperf_event *event)
{
	return event->scale == 1 ? 0 : 2;
}

static inline double percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

static inline double mean_running_percent(const struct mean *mean)
{
	return mean->running >= mean->enabled ? 100 : percent(mean->running, mean->enabled);
}

static inline double means_left_out_percent(const struct means *row)
{
	return percent(row->figure[FIGURE_LEFT_OUT],
		       row->figure[FIGURE_TIME] + row->figure[FIGURE_LEFT_OUT]);
}

/* What stands for the value of a mean that has none, or NULL. */
static inline const char *mean_placeholder(const struct mean *mean)
{
	if (mean->state == COUNT_COUNTED)
		return NULL;
	return mean->state == COUNT_NOT_SUPPORTED ? "<not supported>" : "<not counted>";
}

#endif
