// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/text.h"
#include "output/record.h"

static void put(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\" : ", key);
	text_put_json(out, text);
}

static void put_value(FILE *out, const char *key, const struct cell *cell, double value)
{
	if (cell_excuse(cell))
		fprintf(out, "\"%s\" : \"%s\"", key, cell_excuse(cell));
	else
		fprintf(out, "\"%s\" : \"%f\"", key, value);
}

static void put_where(FILE *out, const struct record *r)
{
	const enum place_kind kind = r->sheet->view->places;

	if (r->sheet->stamp >= 0)
		fprintf(out, "\"interval\" : %.9f, ", r->sheet->stamp);
	if (r->place && kind == PLACE_CPU)
		fprintf(out, "\"cpu\" : \"%s\", ", r->place->label + strlen("CPU"));
	else if (r->place)
		fprintf(out, "\"%s\" : \"%s\", \"aggregate-number\" : %u, ", place_kind_names[kind],
			r->place->label, r->place->nr_cpus);
	if (r->owner->kind == OWNER_THREAD) {
		fputs("\"thread\" : ", out);
		text_put_json(out, r->owner->name);
		fputs(", ", out);
	}
}

/* The keys that perf does not have. */
static void put_additions(FILE *out, const struct record *r)
{
	const struct reading *reading = r->sheet->reading;

	put(out, "source", reading->source);
	if (r->owner->path)
		put(out, "cgroup-path", r->owner->path);
	if (r->has_own) {
		fputs(", ", out);
		put_value(out, "own-value", r->cell, r->cell->own);
	}
	if (r->region) {
		put(out, "region", r->region->name);
		fprintf(out, ", \"calls\" : %.0f", r->row->calls);
	}
	if (r->neighbor)
		put(out, "neighbor", r->neighbor);
	if (reading->gated)
		fprintf(out, ", \"pcnt-left-out\" : %.2f", row_left_out_percent(r->row));
	if (r->owner->removed)
		fputs(", \"removed\" : true", out);
	if (r->sheet->degraded)
		fputs(", \"degraded\" : true", out);
}

void json_print(FILE *out, const struct record *r)
{
	const struct cell *cell = r->cell;

	putc('{', out);
	put_where(out, r);
	put_value(out, "counter-value", cell, cell->value);
	put(out, "unit", r->unit);
	put(out, "event", r->event);
	if (r->owner->kind == OWNER_CGROUP)
		put(out, "cgroup", r->owner->name);
	if (r->sheet->view->repeated && r->sheet->stamp < 0)
		fprintf(out, ", \"variance\" : %.2f", cell->variance);
	fprintf(out, ", \"event-runtime\" : %.0f, \"pcnt-running\" : %.2f, \"metric-value\" : %f",
		cell->running, cell_running_percent(cell), cell->metric.value);
	put(out, "metric-unit", cell->metric.unit ?: "");
	put_additions(out, r);
	fputs("}\n", out);
}
