// SPDX-License-Identifier: GPL-2.0
#include "output/line.h"

struct printer {
	FILE *out;
	const struct sheet *sheet;
	const char *separator;
};

static void emit(const struct printer *p, const struct entry *entry, struct line line)
{
	line.sheet = p->sheet;
	line.region = entry->kind == OWNER_REGION ? entry : NULL;
	line.owner = line.region && entry->parent ? entry->parent : entry;
	line.row = line.row ?: entry->total;
	if (p->separator)
		csv_print(p->out, &line, p->separator);
	else
		json_print(p->out, &line);
}

/* As in perf, --per-thread has no line for all the threads together. */
static bool is_listed(const struct sheet *sheet, const struct entry *entry)
{
	return !sheet->view->per_thread || entry->kind != OWNER_TASKS;
}

static void emit_event(const struct printer *p, const struct entry *entry, unsigned int index,
		       size_t place)
{
	const struct sheet *sheet = p->sheet;
	const struct cgperf_event *event = sheet->reading->events[index];
	const struct sheet_row *row = sheet->view->places ? entry_at(sheet, entry, place) :
							    entry->total;

	if (!entry_has(sheet, entry, index) || !is_listed(sheet, entry))
		return;
	emit(p, entry, (struct line){
		.place = sheet->view->places ? &sheet->places.place[place] : NULL,
		.row = row, .cell = &row->cell[index], .event = event->name, .unit = event->unit,
		.decimals = event_decimals(event), .has_own = sheet->view->tree,
	});
}

/* A time that is not an event's, in the shape of one; @whole gives it a share. */
static void emit_time(const struct printer *p, const struct entry *entry, const char *name,
		      double ns, double whole, const char *of, const char *neighbor)
{
	struct cell cell = { .value = ns / 1e6 };

	cell.enabled = entry->total->time;
	cell.running = cell.enabled;
	if (of)
		cell.metric = (struct metric){ METRIC_PERCENT, percent(ns, whole), 2, of, NULL };
	emit(p, entry, (struct line){ .cell = &cell, .event = name, .unit = "msec",
				      .decimals = 3, .neighbor = neighbor });
}

static void emit_waits(const struct printer *p, const struct entry *entry)
{
	const struct waits *waits = entry->waits;

	emit_time(p, entry, "wait-p50", waits_percentile(waits, 50), 0, NULL, NULL);
	emit_time(p, entry, "wait-p99", waits_percentile(waits, 99), 0, NULL, NULL);
	emit_time(p, entry, "throttled-time", waits->throttled, 0, NULL, NULL);
	for (unsigned int i = 0; i < waits->nr_neighbors; i++)
		emit_time(p, entry, "neighbor-wait", waits->neighbor[i].wait, entry->total->wait,
			  "of the wait", neighbor_name(&waits->neighbor[i]));
}

static void emit_extras(const struct printer *p, const struct entry *entry)
{
	const struct sheet_row *row = entry->total;
	const struct cell calls = { .value = row->calls, .enabled = row->time,
				    .running = row->time };

	if (entry->kind == OWNER_REGION)
		emit(p, entry, (struct line){ .cell = &calls, .event = "calls", .unit = "" });
	if (entry->waits)
		emit_waits(p, entry);
	/* JSON has a key for this. */
	if (row->left_out && p->separator && is_listed(p->sheet, entry))
		emit_time(p, entry, "left-out", row->left_out, row->time + row->left_out,
			  "of all time", NULL);
}

/* Places @from to @to vary fastest. */
static void emit_events(const struct printer *p, size_t from, size_t to)
{
	const struct sheet *sheet = p->sheet;
	const size_t nr_events = sheet->reading->nr_events, nr_entries = sheet->nr_entries;
	const bool by_event = sheet->view->pairs || sheet->view->per_thread;

	for (size_t n = 0; n < nr_entries * nr_events; n++)
		for (size_t place = from; place < to; place++)
			emit_event(p, sheet->entries[by_event ? n % nr_entries : n / nr_events],
				   by_event ? n / nr_entries : n % nr_events, place);
}

void lines_print(FILE *out, const struct sheet *sheet, const char *separator)
{
	const struct printer p = { out, sheet, separator };

	if (sheet->view->places == PLACE_NONE)
		emit_events(&p, 0, 1);
	else if (sheet->view->places == PLACE_CPU)
		emit_events(&p, 0, sheet->places.count);
	else
		for (size_t place = 0; place < sheet->places.count; place++)
			emit_events(&p, place, place + 1);
	for (size_t i = 0; i < sheet->nr_entries; i++)
		emit_extras(&p, sheet->entries[i]);
}
