// SPDX-License-Identifier: GPL-2.0
#include "cli/text.h"
#include "output/line.h"

static void put(FILE *out, const char *text, const char *separator)
{
	text_put_csv(out, text, separator);
	fputs(separator, out);
}

static void put_where(FILE *out, const struct line *line, const char *separator)
{
	const struct sheet_view *view = line->sheet->view;

	if (line->sheet->stamp >= 0)
		fprintf(out, "%16.9f%s", line->sheet->stamp, separator);
	else if (view->interval)
		fprintf(out, "%16s%s", "summary", separator);
	if (view->places)
		put(out, line->place ? line->place->label : "", separator);
	if (view->places > PLACE_CPU)
		fprintf(out, "%.0u%s", line->place ? line->place->nr_cpus : 0, separator);
	if (view->per_thread)
		put(out, line->owner->name, separator);
	if (view->per_region)
		put(out, line->region ? line->region->name : "", separator);
}

void csv_print(FILE *out, const struct line *line, const char *separator)
{
	const struct sheet_view *view = line->sheet->view;
	const struct cell *cell = line->cell;

	put_where(out, line, separator);
	if (cell_excuse(cell))
		put(out, cell_excuse(cell), separator);
	else
		fprintf(out, "%.*f%s", line->decimals, cell->value, separator);
	put(out, line->unit, separator);
	put(out, line->event, separator);
	if (line->owner->kind == OWNER_CGROUP)
		put(out, line->owner->name, separator);
	if (view->repeated && line->sheet->stamp < 0)
		fprintf(out, "%.2f%%%s", cell->variance, separator);
	fprintf(out, "%.0f%s%.2f%s", cell->running, separator, cell_running_percent(cell),
		separator);
	if (cell->metric.kind)
		fprintf(out, "%.*f", cell->metric.decimals, cell->metric.value);
	fputs(separator, out);
	text_put_csv(out, cell->metric.unit ?: "", separator);
	if (view->tree)
		fputs(separator, out);
	if (line->has_own && !cell_excuse(cell))
		fprintf(out, "%.*f", line->decimals, cell->own);
	if (view->neighbors) {
		fputs(separator, out);
		text_put_csv(out, line->neighbor ?: "", separator);
	}
	putc('\n', out);
}
