// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cli/text.h"
#include "output/line.h"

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

static void put_where(FILE *out, const struct line *line)
{
	const enum place_kind kind = line->sheet->view->places;

	if (line->sheet->stamp >= 0)
		fprintf(out, "\"interval\" : %.9f, ", line->sheet->stamp);
	if (line->place && kind == PLACE_CPU)
		fprintf(out, "\"cpu\" : \"%s\", ", line->place->label + strlen("CPU"));
	else if (line->place)
		fprintf(out, "\"%s\" : \"%s\", \"aggregate-number\" : %u, ", place_kind_names[kind],
			line->place->label, line->place->nr_cpus);
	if (line->owner->kind == OWNER_THREAD) {
		fputs("\"thread\" : ", out);
		text_put_json(out, line->owner->name);
		fputs(", ", out);
	}
}

/* The keys that perf does not have. */
static void put_additions(FILE *out, const struct line *line)
{
	const struct reading *reading = line->sheet->reading;

	put(out, "source", reading->source);
	if (line->owner->path)
		put(out, "cgroup-path", line->owner->path);
	if (line->has_own) {
		fputs(", ", out);
		put_value(out, "own-value", line->cell, line->cell->own);
	}
	if (line->region) {
		put(out, "region", line->region->name);
		fprintf(out, ", \"calls\" : %.0f", line->row->calls);
	}
	if (line->neighbor)
		put(out, "neighbor", line->neighbor);
	if (reading->gated)
		fprintf(out, ", \"pcnt-left-out\" : %.2f", row_left_out_percent(line->row));
	if (line->owner->removed)
		fputs(", \"removed\" : true", out);
	if (line->sheet->degraded)
		fputs(", \"degraded\" : true", out);
}

void json_print(FILE *out, const struct line *line)
{
	const struct cell *cell = line->cell;

	putc('{', out);
	put_where(out, line);
	put_value(out, "counter-value", cell, cell->value);
	put(out, "unit", line->unit);
	put(out, "event", line->event);
	if (line->owner->kind == OWNER_CGROUP)
		put(out, "cgroup", line->owner->name);
	if (line->sheet->view->repeated && line->sheet->stamp < 0)
		fprintf(out, ", \"variance\" : %.2f", cell->variance);
	fprintf(out, ", \"event-runtime\" : %.0f, \"pcnt-running\" : %.2f, \"metric-value\" : %f",
		cell->running, cell_running_percent(cell), cell->metric.value);
	put(out, "metric-unit", cell->metric.unit ?: "");
	put_additions(out, line);
	fputs("}\n", out);
}
