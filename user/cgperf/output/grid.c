// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "output/grid.h"

/* Where the figures do not fit, each place gets one character, in groups of this many. */
#define GROUP 8

static void add_figures(struct table *table, const struct entry *entry, unsigned int event)
{
	const struct sheet *sheet = table->sheet;

	for (size_t i = 0; i < sheet->places.count; i++) {
		const struct cell *cell = &entry_at(sheet, entry, i)->cell[event];
		const char *label = sheet->places.place[i].label;

		if (!cell->value && !cell->enabled)
			columns_add(&table->columns, label, STYLE_DIM, ".");
		else
			table_add_value(table, label, cell, sheet->reading->events[event]);
	}
}

/* What fills a place: the elapsed time for a clock, or else the largest figure. */
static double full_scale(const struct sheet *sheet, unsigned int event)
{
	const struct cgperf_event *e = sheet->reading->events[event];
	double most = 0;

	if (event_is_clock(e))
		return sheet->elapsed.value * 1e9 * e->scale;
	for (size_t i = 0; i < sheet->nr_entries; i++) {
		const struct entry *entry = sheet->entries[i];

		for (size_t place = 0; place < sheet->places.count; place++)
			most = fmax(most, entry_at(sheet, entry, place)->cell[event].value);
	}
	return most;
}

static char shade(const struct cell *cell, double full)
{
	if (!cell->value)
		return cell->enabled && cell_excuse(cell) ? '?' : '.';
	return "0123456789#"[MIN(lround(10 * cell->value / full), 10)];
}

static void add_shades(struct table *table, const struct entry *entry, unsigned int event,
		       double full)
{
	const struct sheet *sheet = table->sheet;
	const struct place *places = sheet->places.place;
	const bool clock = event_is_clock(sheet->reading->events[event]);

	for (size_t first = 0; first < sheet->places.count; first += GROUP) {
		char shades[GROUP + 1] = "";

		for (size_t i = first; i < MIN(first + GROUP, sheet->places.count); i++)
			shades[i - first] = shade(&entry_at(sheet, entry, i)->cell[event],
						  full * (clock ? places[i].nr_cpus : 1));
		columns_add(&table->columns, places[first].label,
			    STYLE_LEFT | (shades[strspn(shades, ".")] ? 0 : STYLE_DIM), "%s",
			    shades);
	}
}

/* Figures if @full is 0. */
static void add_lines(struct table *table, unsigned int event, double full)
{
	const struct sheet *sheet = table->sheet;
	const struct cgperf_event *e = sheet->reading->events[event];
	char *heading = table_event_heading(e);

	columns_clear(&table->columns);
	for (size_t i = 0; i < sheet->nr_entries; i++) {
		const struct entry *entry = sheet->entries[i];
		const struct cell *total = &entry->total->cell[event];

		if (!entry_has(sheet, entry, event))
			continue;
		table_start_line(table, entry, heading);
		table_add_value(table, "all", total, e);
		if (full)
			add_shades(table, entry, event, full);
		else
			add_figures(table, entry, event);
	}
	free(heading);
}

void grid_print(struct table *table)
{
	const struct sheet *sheet = table->sheet;
	struct columns *columns = &table->columns;

	for (unsigned int i = 0; i < sheet->reading->nr_events; i++) {
		const struct cgperf_event *event = sheet->reading->events[i];
		double full = 0;

		if (sheet->reading->unsupported[i])
			continue;
		add_lines(table, i, 0);
		if (columns->limit && columns_width(columns) > columns->limit &&
		    sheet->places.count > GROUP) {
			full = full_scale(sheet, i);
			add_lines(table, i, full ?: 1);
		}
		columns_print(columns);
		if (full)
			fprintf(columns->out, "  0-9: tenths of %s; #: all of it; .: nothing\n",
				event_is_clock(event) ? "the elapsed time" :
				table_number(table, full, event_decimals(event)).text);
	}
	columns_clear(columns);
}
