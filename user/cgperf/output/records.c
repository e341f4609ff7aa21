// SPDX-License-Identifier: GPL-2.0
/* Which records there are, and their fields, which CSV and JSON have in the same order. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "cli/date.h"
#include "cli/text.h"
#include "output/records.h"

/* The record that is being put together. */
struct record {
	struct fields fields;
	const struct results *results;
	const struct entry *owner;	/* never a region */
	const struct entry *region;	/* or NULL */
	const struct place *place;	/* or NULL */
	const struct means *row;
	const struct mean *mean;
	const char *event, *unit;
	int decimals;
	bool has_own;
	bool uncounted;			/* for print_extra() */
	const char *neighbor;		/* or NULL */
	uint64_t count;			/* of that one's replies or locks */
};

struct fields fields_new(FILE *out, const char *separator)
{
	return (struct fields){ .json = { .out = out, .like_perf = true }, .separator = separator };
}

/* False if there is no value to write. */
static bool begin_field(struct fields *fields, const char *key, bool has_value)
{
	if (!fields->separator && !fields->begun)
		json_begin(&fields->json, NULL, '{');
	if (!fields->separator && has_value)
		json_put_key(&fields->json, key);
	if (fields->separator && fields->begun)
		fputs(fields->separator, fields->json.out);
	fields->begun = true;
	return has_value;
}

void fields_put_text(struct fields *fields, const char *key, const char *text)
{
	if (!begin_field(fields, key, text))
		return;
	if (fields->separator)
		text_put_csv(fields->json.out, text, fields->separator);
	else
		text_put_json(fields->json.out, text);
}

void fields_put(struct fields *fields, const char *key, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (begin_field(fields, key, format))
		vfprintf(fields->json.out, format, args);
	va_end(args);
}

void fields_put_count(struct fields *fields, const char *key, double value, int decimals,
		      const char *placeholder)
{
	if (placeholder)
		fields_put_text(fields, key, placeholder);
	else if (fields->separator)
		fields_put(fields, key, "%.*f", decimals, value);
	else
		fields_put(fields, key, "\"%f\"", value);
}

void fields_end(struct fields *fields)
{
	if (fields->separator)
		putc('\n', fields->json.out);
	else
		json_end_line(&fields->json);
	fields->begun = false;
}

#define put_text(r, ...)	fields_put_text(&(r)->fields, __VA_ARGS__)
#define put_number(r, ...)	fields_put(&(r)->fields, __VA_ARGS__)

static void put_count(struct record *r, const char *key, double value)
{
	fields_put_count(&r->fields, key, value, r->decimals, mean_placeholder(r->mean));
}

static void put_where(struct record *r, const struct print_options *view, bool csv)
{
	const size_t skip = !csv && view->places == PLACE_CPU ? strlen("CPU") : 0;
	const char *label = r->place ? r->place->label + skip : NULL;

	if (r->results->span == SPAN_INTERVAL)
		put_number(r, "interval", "%*.9f", csv ? 16 : 0, r->results->stamp);
	else if (view->interval && csv)
		put_number(r, "interval", "%16s", "summary");
	if (view->places)
		put_text(r, place_kind_names[view->places], label);
	if (view->places > PLACE_CPU && (r->place || csv))
		put_number(r, "aggregate-number", "%.0u", r->place ? r->place->nr_cpus : 0);
	/* Newer versions of perf have this name for it. */
	if (view->places > PLACE_CPU && r->place && !csv)
		put_number(r, "counters", "%u", r->place->nr_cpus);
	if (view_is_per_task(view) && (csv || kind_is_task(r->owner->kind)))
		put_text(r, view->per_thread ? "thread" : "process",
			 kind_is_task(r->owner->kind) ? r->owner->name : NULL);
	if (view->per_region && csv)
		put_text(r, "region", r->region ? r->region->name : NULL);
}

static const struct entry *cgroup_of(const struct record *r)
{
	const struct entry *entry = kind_is_task(r->owner->kind) ? r->owner->parent : r->owner;

	return entry && entry->kind == OWNER_CGROUP ? entry : NULL;
}

/* The fields that perf does not have. */
static void put_additions(struct record *r, const struct print_options *view, bool csv)
{
	if (!csv) {
		put_text(r, "source", r->results->reading->source);
		put_text(r, "cgroup-path", cgroup_of(r) ? cgroup_of(r)->path : NULL);
	}
	if (r->has_own && !(csv && mean_placeholder(r->mean)))
		put_count(r, "own-value", r->mean->own);
	else if (view->tree)
		put_text(r, "own-value", NULL);
	if (r->region && !csv) {
		put_text(r, "region", r->region->name);
		put_number(r, "calls", "%.0f", r->row->figure[FIGURE_CALLS]);
	}
	if (view_has_relations(view))
		put_text(r, "neighbor", r->neighbor);
	if (r->count && !csv)
		put_number(r, "count", "%" PRIu64, r->count);
	if (r->results->reading->gated && !csv)
		put_number(r, "pcnt-left-out", "%.2f", means_left_out_percent(r->row));
	if (r->owner->removed && !csv)
		put_number(r, "removed", "true");
	if (r->results->degraded && !csv)
		put_number(r, "degraded", "true");
}

/* CSV has only an interval's end, and only in the past: its live fields are those of perf. */
static void put_times(struct record *r, const struct print_options *view, bool csv)
{
	const struct reading *reading = r->results->reading;

	if (view->interval && (reading->is_past || !csv))
		put_text(r, "time", date_rfc3339(reading->until).text);
	if (!reading->is_past || csv)
		return;
	put_text(r, "since", date_rfc3339(reading->since).text);
	put_text(r, "until", date_rfc3339(reading->until).text);
	put_number(r, "seconds", "%.6f", reading->elapsed[r->results->span] / 1e9);
}

static void print(struct record *r)
{
	const struct print_options *view = r->results->view;
	const struct metric *metric = &r->mean->metric;
	const bool csv = r->fields.separator;

	/* As in perf, --per-thread has no line for all the threads together. */
	if (view_is_per_task(view) && !kind_is_task(r->owner->kind) && !r->region)
		return;
	put_where(r, view, csv);
	put_count(r, "counter-value", r->mean->value);
	put_text(r, "unit", r->unit);
	put_text(r, "event", r->event);
	if (cgroup_of(r))
		put_text(r, "cgroup", cgroup_of(r)->name);
	if (view->repeated && r->results->span == SPAN_RUN)
		put_number(r, "variance", csv ? "%.2f%%" : "%.2f", r->mean->variance);
	put_number(r, "event-runtime", "%.0f", r->mean->running);
	put_number(r, "pcnt-running", "%.2f", mean_running_percent(r->mean));
	if (metric->kind || !csv)
		put_number(r, "metric-value", "%.*f", csv ? metric->decimals : 6, metric->value);
	else
		put_text(r, "metric-value", NULL);
	put_text(r, "metric-unit", metric->unit ?: "");
	put_additions(r, view, csv);
	put_times(r, view, csv);
	fields_end(&r->fields);
}

static struct record record_for(struct record r, const struct entry *entry)
{
	r.region = entry->kind == OWNER_REGION ? entry : NULL;
	r.owner = r.region && entry->parent ? entry->parent : entry;
	r.row = entry->total;
	return r;
}

static void print_event(const struct record *blank, const struct entry *entry, unsigned int index,
			size_t place)
{
	const struct results *results = blank->results;
	const struct cgperf_event *event = &results->reading->events[index];
	struct record r = record_for(*blank, entry);

	if (results->view->places) {
		r.place = &results->places->place[place];
		r.row = entry_at(results, entry, place);
	}
	r.mean = &r.row->event[index];
	r.event = event->name;
	r.unit = event->unit;
	r.decimals = event_decimals(event);
	r.has_own = results->view->tree && event_has_own(event);
	if (entry_has(results, entry, index))
		print(&r);
}

/* What is no event, in the shape of one. With @of, its metric is its share of @whole. */
static void print_extra(struct record r, const char *name, bool is_time, double value,
			double whole, const char *of)
{
	const double time = r.row->figure[FIGURE_TIME];
	struct mean mean = { .value = is_time ? value / 1e6 : value, .enabled = time,
			     .running = r.uncounted ? 0 : time,
			     .state = r.uncounted ? COUNT_NOT_COUNTED : COUNT_COUNTED };

	if (of)
		mean.metric = (struct metric){ METRIC_PERCENT, percent(value, whole), 2, of, NULL };
	r.mean = &mean;
	r.event = name;
	r.unit = is_time ? "msec" : "";
	r.decimals = is_time ? 3 : 0;
	print(&r);
}

static void print_figure(struct record r, enum figure f, double whole, const char *of)
{
	print_extra(r, figures[f].name, figures[f].is_time, r.row->figure[f], whole, of);
}

static void print_relations(struct record r, const struct waits *waits, enum relation_view view)
{
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		if (relations[relation].view != view)
			continue;
		for (unsigned int i = 0; i < waits->blame[relation].nr; i++) {
			const struct culprit *culprit = &waits->blame[relation].culprits[i];

			r.neighbor = culprit->cgroup->path ?: UNKNOWN_CGROUP_NAME;
			r.count = relations[relation].has_count ? culprit->count : 0;
			print_extra(r, relations[relation].name, true, culprit->time,
				    r.row->figure[relations[relation].part_of], "of the wait");
		}
	}
}

static void print_waits(struct record r, const struct waits *waits)
{
	const double wait = r.row->figure[FIGURE_WAIT];

	r.uncounted = !waits_have_percentiles(waits, wait);
	print_extra(r, "wait-p50", true, waits_percentile(waits, 50), 0, NULL);
	print_extra(r, "wait-p99", true, waits_percentile(waits, 99), 0, NULL);
	r.uncounted = false;
	if (r.owner->longest_wait)
		print_extra(r, "wait-max", true, r.owner->longest_wait, 0, NULL);
	r.uncounted = r.owner->lacks_throttled;
	print_figure(r, FIGURE_THROTTLED, 0, NULL);
	r.uncounted = false;
	print_relations(r, waits, VIEW_NEIGHBORS);
	print_figure(r, FIGURE_UNATTRIBUTED, wait, "of the wait");
}

static bool has_wait_event(const struct reading *reading)
{
	for (unsigned int i = 0; i < reading->nr_events; i++)
		if (!strcmp(reading->events[i].name, figures[FIGURE_WAIT].name))
			return true;
	return false;
}

static void print_call_time(struct record r, const char *name, bool counted, double ns,
			    double wall)
{
	r.uncounted = !counted;
	print_extra(r, name, true, ns, wall, wall ? "of the wall time" : NULL);
}

/* Sums are means of the runs; the percentiles and the maximum are of all their calls. */
static void print_calls(struct record r)
{
	const struct call_times *calls = &r.region->calls;
	const bool any = call_times_count(calls), sums = entry_has_call_sums(r.results, r.region);
	const double runs = r.results->runs, wall = calls->wall / runs;

	print_figure(r, FIGURE_CALLS, 0, NULL);
	print_call_time(r, "wall-time", sums, wall, 0);
	print_call_time(r, "wall-p50", any, call_times_percentile(calls, 50), 0);
	print_call_time(r, "wall-p99", any, call_times_percentile(calls, 99), 0);
	print_call_time(r, "wall-max", any, calls->longest, 0);
	print_call_time(r, "run-time", sums, calls->run / runs, wall);
	/* Where the event of this name is counted, a second record would be taken for it. */
	if (!has_wait_event(r.results->reading))
		print_call_time(r, "wait-time", sums, calls->wait / runs, wall);
	print_call_time(r, "throttled-time", sums && !r.results->reading->throttles_unseen,
			calls->throttled / runs, wall);
	print_call_time(r, "sleep-time", sums, call_times_sleep(calls) / runs, wall);
}

static void print_extras(const struct record *blank, const struct entry *entry)
{
	const struct record r = record_for(*blank, entry);
	const double left_out = r.row->figure[FIGURE_LEFT_OUT];

	if (r.region)
		print_calls(r);
	if (entry->waits && r.results->view->neighbors)
		print_waits(r, entry->waits);
	if (entry->waits && r.results->view->dependencies)
		print_relations(r, entry->waits, VIEW_DEPENDENCIES);
	/* JSON has a key for this. */
	if (left_out && r.fields.separator)
		print_figure(r, FIGURE_LEFT_OUT, r.row->figure[FIGURE_TIME] + left_out,
			     "of all time");
}

/* Places @from to @to vary fastest. */
static void print_events(const struct record *blank, size_t from, size_t to)
{
	const struct results *results = blank->results;
	const size_t nr_events = results->reading->nr_events, nr = results->nr_entries;
	const bool by_event = results->view->pairs || view_is_per_task(results->view);

	for (size_t n = 0; n < nr * nr_events; n++)
		for (size_t place = from; place < to; place++)
			print_event(blank, results->entries[by_event ? n % nr : n / nr_events],
				    by_event ? n / nr : n % nr_events, place);
}

void records_print(FILE *out, const struct results *results, const char *separator)
{
	const struct record blank = { .fields = fields_new(out, separator), .results = results };

	if (results->view->places == PLACE_NONE)
		print_events(&blank, 0, 1);
	else if (results->view->places == PLACE_CPU)
		print_events(&blank, 0, results->places->count);
	else
		for (size_t place = 0; place < results->places->count; place++)
			print_events(&blank, place, place + 1);
	for (size_t i = 0; i < results->nr_entries; i++)
		print_extras(&blank, results->entries[i]);
}
