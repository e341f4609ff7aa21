/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_OUTPUT_SHEET_H
#define CGPERF_OUTPUT_SHEET_H

#include "count/reading.h"
#include "output/place.h"

/* One event of one owner in one place. Until sheet_finish(), these are sums over the runs. */
struct cell {
	enum count_state state;
	double value;		/* in the event's unit */
	double own;		/* without the cgroups shown below */
	double squares;
	double enabled, running;
	unsigned int missed;	/* runs in which it was not counted */
	double variance;	/* as perf has it: the mean's standard error, in percent */
	struct metric {
		enum { METRIC_NONE, METRIC_RATIO, METRIC_PERCENT, METRIC_RATE } kind;
		double value;
		int decimals;
		const char *unit;
		const char *heading;	/* the unit, short enough for a column */
	} metric;
};

struct sheet_row {
	double time, left_out, wait, calls;
	struct cell cell[];
};

/* An owner of the reading. */
struct entry {
	enum owner_kind kind;
	uint64_t id;
	char *name;		/* a cgroup as perf would print it, "comm-tid", or a region */
	char *path;		/* a cgroup's */
	int named;
	const struct entry *parent;
	bool removed, degraded;
	const struct waits *waits;
	struct sheet_row *total;
	struct sheet_row **at;	/* by place; see entry_at() */
	unsigned int last_run;
};

/* What the options ask to see. */
struct sheet_view {
	const struct target *target;
	enum place_kind places;
	bool per_thread, per_region, tree, neighbors;
	bool interval, repeated;
	const int *pairs;	/* -G: for each event, the index of its cgroup */
	bool (*shows)(const char *path, unsigned int depth, void *context);
	void *context;
};

/* One reading, or the mean of several, ready to print. It borrows from the last one added. */
struct sheet {
	const struct sheet_view *view;
	const struct reading *reading;
	struct places places;
	struct entry **entries;
	size_t nr_entries;
	struct sheet_row *idle;
	unsigned int runs;
	struct cell elapsed;	/* seconds, like the next three */
	double user, system;	/* of a command that is the target and has ended */
	double stamp;		/* since the start, or negative for a whole run */
	bool degraded, enable_came_first;
};

void sheet_init(struct sheet *sheet, const struct sheet_view *view);
void sheet_add(struct sheet *sheet, const struct reading *reading, enum span span);
/* Turns sums into means and derives the metrics. */
void sheet_finish(struct sheet *sheet);
void sheet_free(struct sheet *sheet);

void metric_derive(const struct sheet *sheet, const struct entry *entry, struct sheet_row *row);
bool event_is_clock(const struct cgperf_event *event);

static inline const struct sheet_row *entry_at(const struct sheet *sheet, const struct entry *entry,
					       size_t place)
{
	return entry->at[place] ?: sheet->idle;
}

static inline bool entry_has(const struct sheet *sheet, const struct entry *entry,
			     unsigned int event)
{
	if (!sheet->view->pairs || !entry)
		return true;
	return sheet->view->pairs[event] == (entry->parent ?: entry)->named;
}

static inline int event_decimals(const struct cgperf_event *event)
{
	return event->scale == 1 ? 0 : 2;
}

/* Who it was, in brackets if it was not one cgroup with a known path. */
static inline const char *neighbor_name(const struct neighbor *neighbor)
{
	return neighbor->name ?: neighbor->id ? "[unknown]" : "[others]";
}

static inline double percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

static inline double cell_running_percent(const struct cell *cell)
{
	return cell->running >= cell->enabled ? 100 : percent(cell->running, cell->enabled);
}

static inline double row_left_out_percent(const struct sheet_row *row)
{
	return percent(row->left_out, row->time + row->left_out);
}

/* What stands for the value of a cell that has none, or NULL. */
static inline const char *cell_excuse(const struct cell *cell)
{
	if (cell->state == COUNT_COUNTED)
		return NULL;
	return cell->state == COUNT_NOT_SUPPORTED ? "<not supported>" : "<not counted>";
}

#endif
