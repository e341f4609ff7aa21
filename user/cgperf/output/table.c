// SPDX-License-Identifier: GPL-2.0
/* A list for one owner, a matrix for several, a grid for many CPUs, and the table of waits. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/text.h"
#include "output/duration.h"
#include "output/neighbors.h"
#include "output/table.h"
#include "target/container.h"
#include "target/target.h"

/* With more places than this, even a single owner is shown as a grid. */
#define MAX_PLACE_LINES 32
/* Where a grid's numbers do not fit, each place gets one character, in groups of this many. */
#define GROUP 8
#define MAX_CULPRIT_LINES 8

struct number number_of(const struct table *table, double value, int decimals)
{
	struct number number;
	char digits[32], *to = number.text;
	int whole;

	snprintf(digits, sizeof(digits), "%.*f", decimals, value);
	whole = strcspn(digits, ".");
	for (int i = 0; digits[i]; i++) {
		if (i && i < whole && (whole - i) % 3 == 0 && !table->plain_numbers)
			*to++ = ',';
		*to++ = digits[i];
	}
	*to = '\0';
	return number;
}

static char *entry_name(const struct table *table, const struct entry *entry)
{
	const struct print_options *view = table->results->view;
	const char *name = entry->name;

	if (entry->kind == OWNER_MACHINE || entry->kind == OWNER_TASKS || !*name)
		return xstrdup("all");
	if (entry->kind == OWNER_REGION)
		return xasprintf(view->per_thread || view->target->nr_cgroups ? "[%s]" : "%s",
				 name);
	if (entry->kind != OWNER_CGROUP)
		return xstrdup(name);
	if (entry->named >= 0 && view->target->cgroups[entry->named].is_alias)
		name = strrchr(entry->path, '/') + 1;
	if (view->tree && entry->parent)
		name = entry->path + strlen(entry->parent->path) + !!entry->parent->path[1];
	return container_label(entry->path, name);
}

static int indentation(const struct print_options *view, const struct entry *entry)
{
	if (!entry->parent || (entry->kind == OWNER_CGROUP && !view->tree))
		return 0;
	return 2 + indentation(view, entry->parent);
}

/* Starts a line with the time and the entry's name, where they are needed. */
static void start_line(struct table *table, const struct entry *entry, const char *heading)
{
	const struct results *results = table->results;
	const struct print_options *view = results->view;
	const char *mark;
	char *name;

	columns_start_line(&table->columns);
	if (results->reading->is_past)
		columns_add(&table->columns, "until", STYLE_KEY | STYLE_DIM,
			    results->span == SPAN_INTERVAL ? "%s" : NULL,
			    date_plain(results->reading->until).text);
	else
		columns_add(&table->columns, "time", STYLE_KEY | STYLE_DIM,
			    results->span == SPAN_INTERVAL ? "%7.3f" : NULL, results->stamp);
	if (!heading)
		heading = view->per_thread ? "thread" : view->per_process ? "process" :
			  results->entries[0]->path ? "cgroup" : view->per_region ? "region" : "";
	mark = results->degraded ? " (degraded)" : !entry->removed ? "" :
	       entry->path ? " (removed)" : " (exited)";
	name = entry_name(table, entry);
	columns_add(&table->columns, heading,
		    STYLE_KEY | STYLE_NAME | STYLE_LEFT | (results->degraded ? STYLE_ALERT : 0),
		    *heading || results->nr_entries > 1 ? "%*s%s%s" : NULL,
		    indentation(view, entry), "", name, mark);
	free(name);
}

static char *event_heading(const struct cgperf_event *event)
{
	return xasprintf(*event->unit ? "%s %s" : "%s", event->name, event->unit);
}

static void add_value(struct table *table, const char *heading, const struct mean *mean,
		      const struct cgperf_event *event)
{
	const struct number number = number_of(table, mean->value, event_decimals(event));

	columns_add(&table->columns, heading, mean->value ? 0 : STYLE_DIM, "%s",
		    mean_placeholder(mean) ?: number.text);
}

static void add_uncertainty(struct table *table, const struct mean *mean, const char *running)
{
	const struct results *results = table->results;
	const bool counted = mean->state == COUNT_COUNTED;

	columns_add(&table->columns, "", STYLE_CLOSE | STYLE_LEFT |
		    (mean->variance > 10 ? STYLE_ALERT : STYLE_DIM),
		    counted && results->runs > 1 ? " +-%.2f%%" : NULL, mean->variance);
	columns_add(&table->columns, "", STYLE_CLOSE | STYLE_ALERT,
		    counted && mean_running_percent(mean) < 99.5 ? " (%s%.0f%%)" : NULL, running,
		    mean_running_percent(mean));
}

static void add_metric(struct table *table, const char *heading, const struct metric *metric,
		       bool shown)
{
	columns_add(&table->columns, heading, STYLE_CLOSE, shown ? " %.*f%s" : NULL,
		    metric->decimals, metric->value, metric->kind == METRIC_PERCENT ? "%" : "");
}

static void print_title(const struct table *table, const struct entry *entry)
{
	const struct target *target = table->results->view->target;
	FILE *out = table->columns.out;

	fputs(table->columns.color ? "\n  \033[1m" : "\n  ", out);
	if (entry->kind == OWNER_CGROUP) {
		char *name = entry_name(table, entry);

		fputs("cgroup ", out);
		text_put(out, name);
		fputs(entry->removed ? " (removed)" : "", out);
		free(name);
	} else if (target->nr_pids) {
		fputs(target->kind == TARGET_THREADS ? "thread" : "process", out);
		for (size_t i = 0; i < target->nr_pids; i++)
			fprintf(out, "%s %d", i ? "," : "", target->pids[i]);
	} else if (target->kind == TARGET_COMMAND) {
		for (char *const *arg = target->command; *arg; arg++) {
			fputs(arg == target->command ? "" : " ", out);
			text_put(out, *arg);
		}
	} else {
		fputs("all tasks", out);
	}
	fputs(table->columns.color ? "\033[0m" : "", out);
	if (target->cpu_list)
		fprintf(out, ", on CPU %s", target->cpu_list);
	putc('\n', out);
}

/* One owner: a line for each event, in the order of perf's fields. */
static void print_list(struct table *table, const struct entry *entry)
{
	const struct reading *reading = table->results->reading;
	struct columns *columns = &table->columns;

	print_title(table, entry);
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct mean *mean = &entry->total->event[i];
		const unsigned int style = STYLE_LEFT | (mean_placeholder(mean) ? STYLE_DIM : 0);

		columns_start_line(columns);
		add_value(table, "", mean, &reading->events[i]);
		columns_add(columns, "", STYLE_CLOSE | style, "%s", reading->events[i].unit);
		columns_add(columns, "", STYLE_CLOSE | style, " %s", reading->events[i].name);
		columns_add(columns, "", STYLE_CLOSE | STYLE_DIM, mean->metric.kind ? "  #" : NULL);
		add_metric(table, "", &mean->metric, mean->metric.kind);
		columns_add(columns, "", STYLE_CLOSE | style, "%s", mean->metric.unit ?: "");
		add_uncertainty(table, mean, "counted ");
	}
	columns_print(columns);
}

static void add_event(struct table *table, const struct entry *entry, const struct means *row,
		      unsigned int index)
{
	static const struct mean blank = { .state = COUNT_NOT_SUPPORTED };
	const struct results *results = table->results;
	const struct cgperf_event *event = &results->reading->events[index];
	const struct mean *mean = entry_has(results, entry, index) ? &row->event[index] : &blank;
	const struct number own = number_of(table, mean->own, event_decimals(event));
	char *heading = event_heading(event);

	/* The notes name what is not supported. */
	if (mean->state == COUNT_NOT_SUPPORTED)
		columns_add(&table->columns, heading, 0, NULL);
	else
		add_value(table, heading, mean, event);
	add_metric(table, mean->metric.heading ?: "", &mean->metric, mean->metric.heading);
	add_uncertainty(table, mean, "");
	columns_add(&table->columns, "own", STYLE_CLOSE | (mean->own ? 0 : STYLE_DIM),
		    results->view->tree && entry->path && event_has_own(event) &&
		    !mean_placeholder(mean) ? " %s" : NULL, own.text);
	free(heading);
}

static void add_line(struct table *table, const struct entry *entry, const struct means *row,
		     const struct place *place)
{
	const struct results *results = table->results;
	struct columns *columns = &table->columns;

	start_line(table, entry, NULL);
	if (results->view->places)
		columns_add(columns, place_kind_names[results->view->places],
			    STYLE_KEY | STYLE_LEFT | (place ? 0 : STYLE_BOLD), "%s",
			    place ? place->label : "all");
	columns_add(columns, "calls", 0, entry->kind == OWNER_REGION ? "%s" : NULL,
		    number_of(table, row->figure[FIGURE_CALLS], 0).text);
	for (unsigned int i = 0; i < results->reading->nr_events; i++)
		add_event(table, entry, row, i);
	columns_add(columns, "left out", STYLE_ALERT,
		    row->figure[FIGURE_LEFT_OUT] ? "%.1f%%" : NULL, means_left_out_percent(row));
}

/* A line for each owner and place, and a column for each event. */
static void print_matrix(struct table *table)
{
	const struct results *results = table->results;

	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];

		for (size_t place = 0; place < results->places->count; place++)
			add_line(table, entry, entry_at(results, entry, place),
				 &results->places->place[place]);
		if (results->places->count != 1)
			add_line(table, entry, entry->total, NULL);
	}
	columns_print(&table->columns);
}

static void add_numbers(struct table *table, const struct entry *entry, unsigned int event)
{
	const struct results *results = table->results;

	for (size_t i = 0; i < results->places->count; i++) {
		const struct mean *mean = &entry_at(results, entry, i)->event[event];
		const char *label = results->places->place[i].label;

		if (!mean->value && !mean->enabled)
			columns_add(&table->columns, label, STYLE_DIM, ".");
		else
			add_value(table, label, mean, &results->reading->events[event]);
	}
}

/* What fills a place: the elapsed time for a clock, or else the largest figure. */
static double full_scale(const struct results *results, unsigned int event)
{
	const struct cgperf_event *e = &results->reading->events[event];
	double most = 0;

	if (event_is_clock(e))
		return results->elapsed.value * 1e9 * e->scale;
	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];

		for (size_t place = 0; place < results->places->count; place++)
			most = fmax(most, entry_at(results, entry, place)->event[event].value);
	}
	return most;
}

static char shade(const struct mean *mean, double full)
{
	if (!mean->value)
		return mean->enabled && mean_placeholder(mean) ? '?' : '.';
	return "0123456789#"[MIN(lround(10 * mean->value / full), 10)];
}

static void add_shades(struct table *table, const struct entry *entry, unsigned int event,
		       double full)
{
	const struct results *results = table->results;
	const struct place *places = results->places->place;
	const bool clock = event_is_clock(&results->reading->events[event]);

	for (size_t first = 0; first < results->places->count; first += GROUP) {
		char shades[GROUP + 1] = "";

		for (size_t i = first; i < MIN(first + GROUP, results->places->count); i++)
			shades[i - first] = shade(&entry_at(results, entry, i)->event[event],
						  full * (clock ? places[i].nr_cpus : 1));
		columns_add(&table->columns, places[first].label,
			    STYLE_LEFT | (shades[strspn(shades, ".")] ? 0 : STYLE_DIM), "%s",
			    shades);
	}
}

/* Figures if @full is 0. */
static void add_grid_lines(struct table *table, unsigned int event, double full)
{
	const struct results *results = table->results;
	const struct cgperf_event *e = &results->reading->events[event];
	char *heading = event_heading(e);

	columns_clear(&table->columns);
	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];
		const struct mean *total = &entry->total->event[event];

		if (!entry_has(results, entry, event))
			continue;
		start_line(table, entry, heading);
		add_value(table, "all", total, e);
		if (full)
			add_shades(table, entry, event, full);
		else
			add_numbers(table, entry, event);
	}
	free(heading);
}

/* For each event, a line for each owner and a column for each place. */
static void print_grid(struct table *table)
{
	const struct results *results = table->results;
	struct columns *columns = &table->columns;

	for (unsigned int i = 0; i < results->reading->nr_events; i++) {
		const struct cgperf_event *event = &results->reading->events[i];
		double full = 0;

		if (results->reading->unsupported[i])
			continue;
		add_grid_lines(table, i, 0);
		if (columns->limit && columns_width(columns) > columns->limit &&
		    results->places->count > GROUP) {
			full = full_scale(results, i);
			add_grid_lines(table, i, full ?: 1);
		}
		columns_print(columns);
		if (full)
			fprintf(columns->out, "  0-9: tenths of %s; #: all of it; .: nothing\n",
				event_is_clock(event) ? "the elapsed time" :
				number_of(table, full, event_decimals(event)).text);
	}
	columns_clear(columns);
}

/* A wait can take microseconds or minutes, so each has its unit. NAN is one that is not counted. */
static void add_time(struct table *table, const char *heading, double ns, unsigned int style)
{
	columns_add(&table->columns, heading, ns > 0 ? style : STYLE_DIM, "%s",
		    isnan(ns) ? "-" : duration_text(ns).text);
}

static void add_wait_details(struct table *table, const struct entry *entry)
{
	const double *figure = entry->total->figure;
	const bool ended = waits_have_percentiles(entry->waits, figure[FIGURE_WAIT]);

	add_time(table, "p50", ended ? waits_percentile(entry->waits, 50) : NAN, 0);
	add_time(table, "p99", ended ? waits_percentile(entry->waits, 99) : NAN, 0);
	columns_add(&table->columns, "max", 0, entry->longest_wait ? "%s" : NULL,
		    duration_text(entry->longest_wait).text);
	add_time(table, "throttled", entry->lacks_throttled ? NAN : figure[FIGURE_THROTTLED],
		 STYLE_ALERT);
}

static void add_waits(struct table *table, const struct entry *entry, enum figure f)
{
	const double *figure = entry->total->figure;
	const struct divided_figure whole = {
		f, figure[f], figure[FIGURE_THROTTLED], entry->waits, entry->cgroup_id
	};
	struct columns *columns = &table->columns;
	size_t count;
	struct wait_part *parts = wait_parts(&whole, MAX_CULPRIT_LINES, false, &count);

	start_line(table, entry, NULL);
	add_time(table, f == FIGURE_WAIT ? "wait" : figures[f].name, figure[f], 0);
	if (f == FIGURE_WAIT)
		add_wait_details(table, entry);
	for (size_t i = 0; i < count; i++) {
		if (i) {
			columns_start_line(columns);
			columns->next = columns->nr_columns - 1;
		}
		columns_add(columns, "waited behind", STYLE_LEFT | STYLE_NAME, "%3.0f%% %s",
			    percent(parts[i].time, figure[f]), parts[i].name);
		free(parts[i].name);
	}
	free(parts);
}

/* For each cgroup: how much it had of a figure that relations divide, and who caused that. */
static void print_waits(struct table *table, enum figure f)
{
	const struct results *results = table->results;

	columns_clear(&table->columns);
	for (size_t i = 0; i < results->nr_entries; i++)
		if (results->entries[i]->waits)
			add_waits(table, results->entries[i], f);
	columns_print(&table->columns);
	columns_clear(&table->columns);
}

static void add_peers(struct table *table, const struct entry *entry,
		      const struct relation_info *relation)
{
	const struct divided_figure whole = {
		relation->part_of, entry->total->figure[relation->part_of], 0, entry->waits,
		entry->cgroup_id
	};
	struct columns *columns = &table->columns;
	size_t count;
	struct wait_part *parts = wait_parts(&whole, MAX_CULPRIT_LINES, false, &count);

	array_for_each(part, parts, count) {
		const bool has_count = relation->has_count && part->count;

		start_line(table, entry, NULL);
		add_time(table, relation->heading, part->time, 0);
		columns_add(columns, relation->count_heading ?: "", 0, has_count ? "%s" : NULL,
			    number_of(table, part->count, 0).text);
		columns_add(columns, "mean", 0, has_count ? "%s" : NULL,
			    duration_text(part->time / MAX(part->count, 1)).text);
		columns_add(columns, relation->name_heading, STYLE_LEFT | STYLE_NAME, "%3.0f%% %s",
			    percent(part->time, whole.time), part->name);
		free(part->name);
	}
	free(parts);
}

/* A table for each kind of dependency, with a line for each cgroup and peer. */
static void print_dependencies(struct table *table)
{
	const struct results *results = table->results;
	struct columns *columns = &table->columns;
	bool any = false;

	for (enum relation r = 0; r < NR_RELATIONS; r++) {
		if (relations[r].view != VIEW_DEPENDENCIES)
			continue;
		columns_clear(columns);
		for (size_t i = 0; i < results->nr_entries; i++)
			if (results->entries[i]->waits)
				add_peers(table, results->entries[i], &relations[r]);
		any |= columns->nr_lines;
		if (columns->nr_lines)
			columns_print(columns);
	}
	columns_clear(columns);
	if (!relation_is_counted(results->reading, RELATION_LOCK))
		fputs("\n  Replies and locks were not counted.\n", columns->out);
	else if (!relation_is_counted(results->reading, RELATION_REPLY))
		fprintf(columns->out, "\n  %sReplies were not counted; -e replies says why.\n",
			any ? "" : "No waits for locks. ");
	else if (!any)
		fputs("\n  No waits for replies or locks.\n", columns->out);
}

static void add_share(struct table *table, const char *heading, uint64_t part, uint64_t wall,
		      unsigned int style)
{
	columns_add(&table->columns, heading, part ? style : STYLE_DIM, "%.1f%%",
		    percent(part, wall));
}

static void add_calls(struct table *table, const struct entry *region)
{
	const struct call_times *calls = &region->calls;

	add_time(table, "wall", (double)calls->wall / table->results->runs, 0);
	add_time(table, "p50", call_times_percentile(calls, 50), 0);
	add_time(table, "p99", call_times_percentile(calls, 99), 0);
	add_time(table, "max", calls->longest, 0);
	add_share(table, "running", calls->run, calls->wall, 0);
	add_share(table, "queued", calls->wait - MIN(calls->throttled, calls->wait), calls->wall, 0);
	if (table->results->reading->throttles_unseen)
		add_time(table, "throttled", NAN, 0);
	else
		add_share(table, "throttled", calls->throttled, calls->wall, STYLE_ALERT);
	add_share(table, "asleep", call_times_sleep(calls), calls->wall, 0);
}

/* For each region with calls that have ended: how long they took, and in what. */
static void print_calls(struct table *table)
{
	const struct results *results = table->results;
	const struct entry *named = NULL;

	columns_clear(&table->columns);
	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i], *parent = entry->parent;

		if (!call_times_count(&entry->calls))
			continue;
		if (parent && parent != named && (parent->path || kind_is_task(parent->kind)))
			start_line(table, named = parent, NULL);
		start_line(table, entry, NULL);
		add_calls(table, entry);
	}
	columns_print(&table->columns);
	columns_clear(&table->columns);
}

static void print_times(const struct table *table)
{
	const struct results *results = table->results;
	FILE *out = table->columns.out;

	fprintf(out, "\n  %.6f seconds time elapsed", results->elapsed.value);
	if (results->reading->is_past)
		fprintf(out, ", from %s to %s", date_plain(results->reading->since).text,
			date_plain(results->reading->until).text);
	if (results->runs > 1)
		fprintf(out, "  +-%.2f%%, the mean of %u runs", results->elapsed.variance,
			results->runs);
	putc('\n', out);
	if (results->user || results->system)
		fprintf(out, "  %.6f seconds user\n  %.6f seconds sys\n", results->user,
			results->system);
}

/* One line, however many cgroups and events there are. */
static void print_gap(struct table *table, const struct reading *reading)
{
	fprintf(table->columns.out, "\n  %s to %s  <not counted> for %s\n",
		date_plain(reading->since).text, date_plain(reading->until).text,
		date_length(reading->until - reading->since).text);
	table->columns.since_headings = 0;
}

void table_print(struct table *table, const struct results *results)
{
	const struct print_options *view = results->view;
	const bool whole_run = results->span == SPAN_RUN;
	const bool single = results->nr_entries == 1 && !view->tree && !view->shows;

	if (!whole_run && results->reading->is_past && !results->reading->elapsed[SPAN_INTERVAL]) {
		print_gap(table, results->reading);
		return;
	}
	table->results = results;
	container_expire();
	if (whole_run || view_has_relations(view))
		columns_clear(&table->columns);
	if (view->places && (results->nr_entries > 1 || results->places->count > MAX_PLACE_LINES))
		print_grid(table);
	else if (single && whole_run && !view->places)
		print_list(table, results->entries[0]);
	else
		print_matrix(table);
	if (results->reading->calls_timed)
		print_calls(table);
	for (enum relation r = 0; view->neighbors && r < NR_RELATIONS; r++)
		if (relations[r].view == VIEW_NEIGHBORS && relation_is_first(r) &&
		    relation_is_counted(results->reading, r))
			print_waits(table, relations[r].part_of);
	if (view->dependencies)
		print_dependencies(table);
	if (whole_run) {
		print_times(table);
		columns_clear(&table->columns);
	}
}
