// SPDX-License-Identifier: GPL-2.0
#include "cli/text.h"
#include "output/record.h"

static void put(FILE *out, const char *text, const char *separator)
{
	text_put_csv(out, text, separator);
	fputs(separator, out);
}

static void put_where(FILE *out, const struct record *r, const char *separator)
{
	const struct view *view = r->sheet->view;

	if (r->sheet->stamp >= 0)
		fprintf(out, "%16.9f%s", r->sheet->stamp, separator);
	else if (view->interval)
		fprintf(out, "%16s%s", "summary", separator);
	if (view->places)
		put(out, r->place ? r->place->label : "", separator);
	if (view->places > PLACE_CPU)
		fprintf(out, "%.0u%s", r->place ? r->place->nr_cpus : 0, separator);
	if (view->per_thread)
		put(out, r->owner->name, separator);
	if (view->per_region)
		put(out, r->region ? r->region->name : "", separator);
}

void csv_print(FILE *out, const struct record *r, const char *separator)
{
	const struct view *view = r->sheet->view;
	const struct cell *cell = r->cell;

	put_where(out, r, separator);
	if (cell_excuse(cell))
		put(out, cell_excuse(cell), separator);
	else
		fprintf(out, "%.*f%s", r->decimals, cell->value, separator);
	put(out, r->unit, separator);
	put(out, r->event, separator);
	if (r->owner->kind == OWNER_CGROUP)
		put(out, r->owner->name, separator);
	if (view->repeated && r->sheet->stamp < 0)
		fprintf(out, "%.2f%%%s", cell->variance, separator);
	fprintf(out, "%.0f%s%.2f%s", cell->running, separator, cell_running_percent(cell),
		separator);
	if (cell->metric.kind)
		fprintf(out, "%.*f", cell->metric.decimals, cell->metric.value);
	fputs(separator, out);
	text_put_csv(out, cell->metric.unit ?: "", separator);
	if (view->tree)
		fputs(separator, out);
	if (r->has_own && !cell_excuse(cell))
		fprintf(out, "%.*f", r->decimals, cell->own);
	if (view->neighbors) {
		fputs(separator, out);
		text_put_csv(out, r->neighbor ?: "", separator);
	}
	putc('\n', out);
}
