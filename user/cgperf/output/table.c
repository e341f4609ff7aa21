// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/text.h"
#include "output/grid.h"
#include "output/neighbors.h"
#include "output/table.h"
#include "target/container.h"
#include "target/target.h"

/* With more places than this, even a single owner is shown as a grid. */
#define MAX_PLACE_LINES 32

static void add_doubts(struct table *table, const struct cell *cell, const char *running)
{
	const struct sheet *sheet = table->sheet;
	const bool counted = cell->state == COUNT_COUNTED;

	columns_add(&table->columns, "", STYLE_CLOSE | STYLE_LEFT |
		    (cell->variance > 10 ? STYLE_ALERT : STYLE_DIM),
		    counted && sheet->runs > 1 ? " +-%.2f%%" : NULL, cell->variance);
	columns_add(&table->columns, "", STYLE_CLOSE | STYLE_ALERT,
		    counted && cell_running_percent(cell) < 99.5 ? " (%s%.0f%%)" : NULL, running,
		    cell_running_percent(cell));
}

static void add_metric(struct table *table, const char *heading, const struct metric *metric,
		       bool shown)
{
	columns_add(&table->columns, heading, STYLE_CLOSE, shown ? " %.*f%s" : NULL,
		    metric->decimals, metric->value, metric->kind == METRIC_PERCENT ? "%" : "");
}

static void print_title(const struct table *table, const struct entry *entry)
{
	const struct target *target = table->sheet->view->target;
	FILE *out = table->columns.out;

	fputs(table->columns.color ? "\n  \033[1m" : "\n  ", out);
	if (entry->kind == OWNER_CGROUP) {
		char *name = table_entry_name(table, entry);

		fputs("cgroup ", out);
		text_put(out, name);
		fputs(entry->removed ? " (removed)" : "", out);
		free(name);
	} else if (target->nr_pids) {
		fputs(target->kind == TARGET_THREADS ? "thread" : "process", out);
		for (size_t i = 0; i < target->nr_pids; i++)
			fprintf(out, "%s %d", i ? "," : "", target->pids[i]);
	} else if (target->kind == TARGET_COMMAND) {
		for (char *const *word = target->command; *word; word++) {
			fputs(word == target->command ? "" : " ", out);
			text_put(out, *word);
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
	const struct reading *reading = table->sheet->reading;
	struct columns *columns = &table->columns;

	print_title(table, entry);
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct cell *cell = &entry->total->cell[i];
		const unsigned int style = STYLE_LEFT | (cell_excuse(cell) ? STYLE_DIM : 0);

		columns_start_line(columns);
		table_add_value(table, "", cell, reading->events[i]);
		columns_add(columns, "", STYLE_CLOSE | style, "%s", reading->events[i]->unit);
		columns_add(columns, "", STYLE_CLOSE | style, " %s", reading->events[i]->name);
		columns_add(columns, "", STYLE_CLOSE | STYLE_DIM, cell->metric.kind ? "  #" : NULL);
		add_metric(table, "", &cell->metric, cell->metric.kind);
		columns_add(columns, "", STYLE_CLOSE | style, "%s", cell->metric.unit ?: "");
		add_doubts(table, cell, "counted ");
	}
	columns_print(columns);
}

static void add_event(struct table *table, const struct entry *entry, const struct sheet_row *row,
		      unsigned int index)
{
	static const struct cell blank = { .state = COUNT_NOT_SUPPORTED };
	const struct sheet *sheet = table->sheet;
	const struct cgperf_event *event = sheet->reading->events[index];
	const struct cell *cell = entry_has(sheet, entry, index) ? &row->cell[index] : &blank;
	const struct number own = table_number(table, cell->own, event_decimals(event));
	char *heading = table_event_heading(event);

	/* The notes name what is not supported. */
	if (cell->state == COUNT_NOT_SUPPORTED)
		columns_add(&table->columns, heading, 0, NULL);
	else
		table_add_value(table, heading, cell, event);
	add_metric(table, cell->metric.heading ?: "", &cell->metric, cell->metric.heading);
	add_doubts(table, cell, "");
	columns_add(&table->columns, "own", STYLE_CLOSE | (cell->own ? 0 : STYLE_DIM),
		    sheet->view->tree && entry->path && !cell_excuse(cell) ? " %s" : NULL,
		    own.text);
	free(heading);
}

static void add_line(struct table *table, const struct entry *entry, const struct sheet_row *row,
		     const struct place *place)
{
	const struct sheet *sheet = table->sheet;
	struct columns *columns = &table->columns;

	table_start_line(table, entry, NULL);
	if (sheet->view->places)
		columns_add(columns, place_kind_names[sheet->view->places],
			    STYLE_KEY | STYLE_LEFT | (place ? 0 : STYLE_BOLD), "%s",
			    place ? place->label : "all");
	columns_add(columns, "calls", 0, entry->kind == OWNER_REGION ? "%s" : NULL,
		    table_number(table, row->calls, 0).text);
	for (unsigned int i = 0; i < sheet->reading->nr_events; i++)
		add_event(table, entry, row, i);
	columns_add(columns, "left out", STYLE_ALERT, row->left_out ? "%.1f%%" : NULL,
		    row_left_out_percent(row));
}

/* A line for each owner and place, and a column for each event. */
static void print_matrix(struct table *table)
{
	const struct sheet *sheet = table->sheet;

	for (size_t i = 0; i < sheet->nr_entries; i++) {
		const struct entry *entry = sheet->entries[i];

		for (size_t place = 0; place < sheet->places.count; place++)
			add_line(table, entry, entry_at(sheet, entry, place),
				 &sheet->places.place[place]);
		if (sheet->places.count != 1)
			add_line(table, entry, entry->total, NULL);
	}
	columns_print(&table->columns);
}

static void print_times(const struct table *table)
{
	const struct sheet *sheet = table->sheet;
	FILE *out = table->columns.out;

	fprintf(out, "\n  %.6f seconds time elapsed", sheet->elapsed.value);
	if (sheet->runs > 1)
		fprintf(out, "  +-%.2f%%, the mean of %u runs", sheet->elapsed.variance,
			sheet->runs);
	putc('\n', out);
	if (sheet->user || sheet->system)
		fprintf(out, "  %.6f seconds user\n  %.6f seconds sys\n", sheet->user,
			sheet->system);
}

void table_print(struct table *table, const struct sheet *sheet)
{
	const struct sheet_view *view = sheet->view;
	const bool whole_run = sheet->stamp < 0;
	const bool single = sheet->nr_entries == 1 && !view->tree && !view->shows;

	table->sheet = sheet;
	container_expire();
	if (whole_run || view->neighbors)
		columns_clear(&table->columns);
	if (view->places && (sheet->nr_entries > 1 || sheet->places.count > MAX_PLACE_LINES))
		grid_print(table);
	else if (single && whole_run && !view->places)
		print_list(table, sheet->entries[0]);
	else
		print_matrix(table);
	if (view->neighbors)
		neighbors_print(table);
	if (whole_run) {
		print_times(table);
		columns_clear(&table->columns);
	}
}
