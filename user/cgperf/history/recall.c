// SPDX-License-Identifier: GPL-2.0
/* Adds up the rows of a range, and hands the sums to the totals as a live source would. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/date.h"
#include "history/recall.h"

/* The two clocks of a stored interval may differ by this much without there being a gap. */
#define JITTER_NS (100 * NSEC_PER_MSEC)

/* What the reading makes of a cgroup of the catalog. */
struct shown {
	struct owner *owner;		/* or NULL */
	struct owner *nearest;		/* its own, or else the next above */
	const struct cgroup_node *alias;	/* the cgroup that stands for it as a culprit */
	int level;			/* below the nearest of the target's cgroups, or -1 */
};

/* The columns of an event, or -1. */
struct event_columns {
	int count, missed;
};

void recall_open(struct recall *recall, struct past *past, const struct count_options *options)
{
	*recall = (struct recall){ .past = past, .options = *options, .asked = past->asked };
	recall->options.per_cpu = CPUS_TOGETHER;
	recall->options.for_export = false;
	recall->options.forget_removed = false;
}

void recall_close(struct recall *recall)
{
	if (recall->totals.options)
		totals_free(&recall->totals);
	recall->totals = (struct totals){};
	recall->is_kept = false;
	interval_free(&recall->sum);
}

static int figure_column(const struct recall *recall, enum figure f)
{
	return catalog_find_column(&recall->past->catalog, figures[f].name, figure_column_kind(f));
}

/* A gap has every column of the history, so that its figures show as not counted. */
static bool has_column(const struct recall *recall, int column)
{
	return column >= 0 && (recall->sum.counted[column] || !recall->sum.elapsed);
}

static void choose_figures(struct recall *recall, int columns[NR_FIGURES])
{
	for (enum figure f = 0; f < NR_FIGURES; f++) {
		const char *lack = figures[f].source >= FROM_FILES ? "the kernel did not keep it then" :
				   figures[f].source <= FROM_MODULE_WAITS ?
				   "the module was not loaded then" :
				   "the module was not loaded then, or was of release 0.2.0";

		columns[f] = figure_column(recall, f == FIGURE_UNATTRIBUTED ? FIGURE_WAIT : f);
		totals_set_figure(&recall->totals, f, has_column(recall, columns[f]) ? NULL : lack);
		if (!figure_is_stored(f) || !has_column(recall, columns[f]))
			columns[f] = -1;
		recall->totals.reading.partial[f] = columns[f] >= 0 &&
			recall->sum.counted[columns[f]] < recall->sum.elapsed;
	}
	recall->totals.reading.fallback = !recall->totals.reading.counted[FIGURE_WAIT];
}

static struct event_columns choose_event(struct recall *recall, unsigned int index)
{
	const struct catalog *catalog = &recall->past->catalog;
	const int *stand_in = hash_find(&recall->past->stand_ins, &index, sizeof(index));
	struct cgperf_event *event = &recall->totals.reading.events[index];
	const enum figure f = figure_of(event);
	int column;

	if (f != NO_FIGURE)
		return (struct event_columns){ figure_column(recall, f), -1 };
	column = stand_in ? *stand_in : catalog_find_column(catalog, event->name, COLUMN_OF_EVENTS);
	if (column >= 0) {
		event->name = catalog->columns[column].name;
		event->unit = catalog->columns[column].unit;
		event->scale = catalog->columns[column].scale;
	}
	if (!has_column(recall, column) && event->figure != CGPERF_FIGURE_DURATION)
		totals_unsupported(&recall->totals, index,
				   "the history lacks it; 'cgperf log -e' keeps counters");
	return (struct event_columns){
		column, catalog_find_column(catalog, event->name, COLUMN_OF_MISSED)
	};
}

/* Whether it was there at any time between these positions. */
static bool lived(const struct cgroup_node *node, int64_t first, int64_t last)
{
	const struct stored_cgroup *cgroup = (const struct stored_cgroup *)node;

	for (size_t i = 0; i < cgroup->nr_instances; i++)
		if (cgroup->instances[i].last > first && cgroup->instances[i].first < last)
			return true;
	return false;
}

static bool has_label(const struct past *past, const struct cgroup_node *node, const char *label)
{
	return node && !strcmp(instance_at((const struct stored_cgroup *)node,
				       past->position)->container.label ?: "", label);
}

static void set_text(char **text, const char *value)
{
	free(*text);
	*text = xstrdup(value);
}

/* Gives the owner its node, with the settings that it had at the start and at the end. */
static void set_cgroup(const struct recall *recall, struct owner *owner, struct cgroup_node *node)
{
	const struct stored_cgroup *cgroup = (const struct stored_cgroup *)node;
	const struct instance *first = instance_at(cgroup, recall->asked.first + 1);
	const struct instance *last = instance_at(cgroup, recall->asked.last);

	owner->cgroup = node;
	set_text(&node->settings, last->settings);
	set_text(&node->first_settings, first != last ? first->settings : NULL);
}

/* Marks the target's cgroup, and all those that its container has had. */
static void open_named(struct recall *recall, unsigned int index)
{
	const struct past *past = recall->past;
	const uint64_t id = recall->options.target->cgroups[index].id;
	struct cgroup_node *named = &catalog_find_id(&past->catalog, id)->node;
	const char *const *label = hash_find(&past->labels, &id, sizeof(id));
	struct owner *owner = totals_open_named(&recall->totals, index);
	const int64_t end = recall->asked.last;
	bool before = false, still = false;

	for (size_t i = 0; i < (label && *label ? past->catalog.cgroups.nr_nodes : 1); i++) {
		const struct cgroup_node *node =
			label && *label ? past->catalog.cgroups.nodes[i] : named;

		if (node != named &&
		    (!has_label(past, node, *label) || has_label(past, node->parent, *label)))
			continue;
		*(struct shown *)node->data = (struct shown){ owner, owner, named, 0 };
		before |= lived(node, 0, end);
		still |= lived(node, end - 1, end);
	}
	owner->removed = before && !still;
	set_cgroup(recall, owner, named);
}

/* As live, a neighbour that a tree leaves out goes by the nearest cgroup that it shows. */
static void open_below(struct recall *recall, struct cgroup_node *node)
{
	const struct count_options *options = &recall->options;
	const struct shown *above = node->parent->data;
	const struct row *asked = &recall->asked;
	struct shown *shown = node->data;

	*shown = (struct shown){ NULL, above->nearest, above->level ? above->alias : NULL,
				 above->level + 1 };
	if (!lived(node, asked->first, asked->last) ||
	    (options->shows && !options->shows(node->path, shown->level, options->context)))
		return;
	shown->owner = totals_open(&recall->totals, OWNER_CGROUP, node->id, node->path,
				   above->nearest);
	shown->owner->removed = !lived(node, asked->last - 1, asked->last);
	set_cgroup(recall, shown->owner, node);
	shown->nearest = shown->owner;
	shown->alias = node;
}

static struct shown *open_owners(struct recall *recall)
{
	const struct catalog *catalog = &recall->past->catalog;
	const struct target *target = recall->options.target;
	struct shown *all = xcalloc(catalog->cgroups.nr_nodes, sizeof(*all));

	for (size_t i = 0; i < catalog->cgroups.nr_nodes; i++) {
		all[i].level = -1;
		catalog->cgroups.nodes[i]->data = &all[i];
	}
	if (!target->nr_cgroups)
		all->owner = totals_open(&recall->totals, OWNER_MACHINE, 0, "", NULL);
	for (size_t i = 0; i < target->nr_cgroups; i++)
		open_named(recall, i);
	for (size_t i = 0; recall->options.tree && i < catalog->cgroups.nr_nodes; i++) {
		struct cgroup_node *node = catalog->cgroups.nodes[i];

		if (all[i].level && node->parent &&
		    ((struct shown *)node->parent->data)->level >= 0)
			open_below(recall, node);
	}
	return all;
}

static uint64_t value_at(const struct record *record, int column)
{
	return column < 0 ? 0 : record->value[column].sum;
}

static void add_waits(struct recall *recall, struct owner *owner, const struct record *record)
{
	struct waits step = {};

	memcpy(step.bucket, record->waits.bucket, sizeof(step.bucket));
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct blame *blame = &record->waits.blame[relation];

		for (unsigned int i = 0; i < blame->nr; i++) {
			const struct cgroup_node *culprit = blame->culprits[i].cgroup;
			const struct shown *shown = culprit->data;

			if (shown && shown->alias &&
			    (!relations[relation].is_setting || !shown->level))
				culprit = shown->alias;
			blame_add(&step.blame[relation], culprit, blame->culprits[i].time,
				  blame->culprits[i].count);
		}
	}
	totals_add_waits(&recall->totals, owner, &step, false);
	waits_clear(&step);
}

/* Counters are stored scaled, so they must look as if they had run all the time. */
static void add_record(struct recall *recall, struct owner *owner, const struct record *record,
		       const int columns[NR_FIGURES], const struct event_columns *events)
{
	struct counts *step = recall->totals.step;

	for (enum figure f = 0; f < NR_FIGURES; f++) {
		step->figure[f] = value_at(record, columns[f]);
		if (columns[f] >= 0 && !record->value[columns[f]].counted)
			owner->uncounted |= FIGURE_BIT(f);
	}
	for (unsigned int i = 0; i < recall->totals.reading.nr_events; i++) {
		const uint64_t time = step->figure[FIGURE_TIME] ?: 1;

		step->event[i] = (struct count){ value_at(record, events[i].count), time, time };
	}
	totals_add(&recall->totals, owner, NO_CPU, step);
	add_waits(recall, owner, record);
	for (enum peak peak = 0; peak < NR_PEAKS; peak++)
		owner_note_peak(owner, peak, value_at(record, recall->peak_columns[peak]));
}

static void take_off_missed(const struct recall *recall, struct owner *owner,
			    const struct record *record, const struct event_columns *events)
{
	for (enum span span = 0; span < NR_SPANS; span++) {
		for (unsigned int i = 0; i < recall->totals.reading.nr_events; i++) {
			uint64_t *running = &owner->total[span].sum->event[i].running;

			*running -= MIN(*running, value_at(record, events[i].missed));
		}
	}
}

static void describe(struct recall *recall)
{
	struct reading *reading = &recall->totals.reading;
	const struct interval *sum = &recall->sum;
	const int judged = catalog_find_column(sum->catalog, JUDGED_COLUMN, COLUMN_OF_NUMBERS);

	for (enum peak peak = 0; peak < NR_PEAKS; peak++)
		recall->peak_columns[peak] =
			catalog_find_column(sum->catalog, peak_names[peak], COLUMN_OF_PEAKS);
	reading->incidents_kept = judged >= 0 && sum->counted[judged] >= sum->elapsed;
	reading->source = "history";
	reading->since = sum->elapsed ? sum->since : recall->asked.since;
	reading->until = sum->elapsed ? sum->until : recall->asked.until;
	reading->is_past = true;
	reading->no_cpus = true;
	reading->elapsed[SPAN_INTERVAL] = sum->elapsed;
	reading->elapsed[SPAN_RUN] = sum->elapsed;
	reading->degradations = sum->degradations;
	for (uint64_t cpu = 0; cpu < sum->nr_cpus; cpu++)
		totals_add_cpu(&recall->totals, cpu);
}

/* In a gap nothing was counted, so an owner has no histogram or blame rather than one of zeros. */
static void mark_gap(struct owner *owner)
{
	owner->uncounted = UINT64_MAX;
	for (enum span span = 0; span < NR_SPANS; span++) {
		free(owner->total[span].waits);
		owner->total[span].waits = NULL;
	}
}

static const struct reading *make_reading(struct recall *recall)
{
	struct totals *totals = &recall->totals;
	struct event_columns *events;
	int columns[NR_FIGURES];
	struct record *record;
	struct shown *all;

	totals_init(totals, &recall->options);
	totals->enabled = true;
	choose_figures(recall, columns);
	events = xcalloc(totals->reading.nr_events, sizeof(*events));
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		events[i] = choose_event(recall, i);
	describe(recall);
	all = open_owners(recall);
	for (size_t i = 0; !recall->sum.elapsed && i < totals->nr_owners; i++)
		mark_gap(totals->owners[i]);
	hash_for_each(&recall->sum.records, record) {
		const struct shown *shown = record->cgroup->data;

		if (shown->owner)
			add_record(recall, shown->owner, record, columns, events);
	}
	totals_scale(totals);
	hash_for_each(&recall->sum.records, record) {
		const struct shown *shown = record->cgroup->data;

		if (shown->owner)
			take_off_missed(recall, shown->owner, record, events);
	}
	free(all);
	free(events);
	return totals_reading(totals);
}

/* Ends the transaction in which @rows were found, and frees them. */
static const struct reading *read_rows(struct recall *recall, struct row_list *rows, int64_t since,
				       int64_t until)
{
	struct past *past = recall->past;

	recall_close(recall);
	if (rows->nr) {
		recall->asked = rows_bounds(rows);
		catalog_load(&past->catalog, &past->store, recall->asked.first, recall->asked.last);
	}
	recall->asked.since = since;
	recall->asked.until = until;
	past->position = recall->asked.last;
	interval_init(&recall->sum, &past->catalog);
	for (size_t i = 0; i < rows->nr; i++)
		row_add_to(&past->store, &rows->row[i], &recall->sum);
	store_commit(&past->store);
	free(rows->row);
	return make_reading(recall);
}

/* Keeps the rows whose middle lies in the range. If none does: false, and all stay. */
static bool keep_centered(struct row_list *rows, int64_t since, int64_t until)
{
	size_t kept = 0;

	for (size_t i = 0; i < rows->nr; i++)
		if (row_middle(&rows->row[i]) >= since && row_middle(&rows->row[i]) < until)
			rows->row[kept++] = rows->row[i];
	rows->nr = kept ?: rows->nr;
	return kept;
}

const struct reading *recall_read(struct recall *recall, int64_t since, int64_t until)
{
	struct row_list rows = {};

	if (recall->is_kept && recall->asked.since == since && recall->asked.until == until)
		return &recall->totals.reading;
	store_begin(&recall->past->store);
	rows_find(&recall->past->store, &rows, since, until, INT64_MAX);
	keep_centered(&rows, since, until);
	read_rows(recall, &rows, since, until);
	recall->is_kept = true;
	return &recall->totals.reading;
}

int64_t recall_missing(struct recall *recall)
{
	struct store *store = &recall->past->store;
	const struct row *asked = &recall->asked;
	const struct interval *sum = &recall->sum;
	const int64_t end = recall->past->whole.until;
	struct row stored, newest;
	int64_t missing, late;

	if (!sum->elapsed)
		return asked->until - asked->since;
	store_begin(store);
	stored = rows_between(store, asked->since, asked->until);
	newest = rows_between(store, end - 1, end);
	store_commit(store);
	/* The interval that the logger is still counting is no gap. */
	late = MAX(asked->until - stored.until, 0);
	if (stored.until == end && late <= newest.until - newest.since + JITTER_NS)
		late = 0;
	missing = MAX(stored.since - asked->since, 0) + late +
		  MAX(sum->until - sum->since - (int64_t)sum->elapsed, 0);
	return missing > JITTER_NS ? missing : 0;
}

const struct reading *recall_at(struct recall *recall, int64_t time)
{
	struct store *store = &recall->past->store;
	struct row_list rows = {};
	struct row bounds;

	store_begin(store);
	rows_find(store, &rows, time, time + 1, INT64_MAX);
	bounds = rows_bounds(&rows);
	if (!rows.nr) {
		bounds.since = rows_between(store, 0, time).until ?: time;
		bounds.until = rows_between(store, time, INT64_MAX).since ?: time + 1;
	}
	return read_rows(recall, &rows, bounds.since, bounds.until);
}

/* The first middle of a row from @time on, or else the end of the last row. */
static int64_t next_middle(const struct row_list *rows, int64_t time)
{
	int64_t next = rows_bounds(rows).until;

	for (size_t i = 0; i < rows->nr; i++)
		if (row_middle(&rows->row[i]) >= time)
			next = MIN(next, row_middle(&rows->row[i]));
	return next;
}

const struct reading *recall_step(struct recall *recall, int64_t *at, int64_t step, int64_t end)
{
	struct store *store = &recall->past->store;
	struct row_list rows = {};

	store_begin(store);
	while (*at < end) {
		const int64_t since = *at;

		*at = MIN(since + step, end);
		rows.nr = 0;
		rows_find(store, &rows, since, *at, INT64_MAX);
		if (!rows.nr) {
			const int64_t next = rows_between(store, since, end).since;

			*at = next ? MAX(*at, since + (next - since) / step * step) : end;
		}
		if (!rows.nr || keep_centered(&rows, since, *at))
			return read_rows(recall, &rows, since, *at);
		*at = MAX(*at, since + (next_middle(&rows, since) - since) / step * step);
	}
	store_commit(store);
	free(rows.row);
	return NULL;
}

char *recall_caveat(const struct recall *recall)
{
	const struct interval *sum = &recall->sum;
	const uint64_t asked = recall->asked.until - recall->asked.since;
	const uint64_t covered = sum->until - sum->since;
	const uint64_t whole = MAX(asked, covered), slack = whole / 50 + NSEC_PER_SEC / 10;
	const struct stored_column *columns = recall->past->catalog.columns;

	if (!sum->elapsed)
		return xstrdup("nothing was counted then: 'cgperf log' was not running");
	if (sum->elapsed > whole + slack)
		return xasprintf("the clock was set back, so %s were counted within this range",
				 date_length(sum->elapsed).text);
	if (sum->elapsed + slack < covered)
		return xasprintf("the history has gaps: only %s of this range were counted",
				 date_length(sum->elapsed).text);
	for (unsigned int i = 0; i < sum->nr_columns; i++)
		if (sum->counted[i] && sum->counted[i] + slack < sum->elapsed &&
		    strcmp(columns[i].name, JUDGED_COLUMN))
			return xasprintf("some figures, such as %s, were counted for only %s of it",
					 columns[i].name, date_length(sum->counted[i]).text);
	if (MIN(asked, covered) + slack + 5 * NSEC_PER_SEC < whole)
		return xasprintf("the nearest that the history has is the %s from %s",
				 date_length(covered).text, date_plain(sum->since).text);
	return NULL;
}
