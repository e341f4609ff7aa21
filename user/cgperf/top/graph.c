// SPDX-License-Identifier: GPL-2.0
/* Reads the history once for each bar, and draws the bars of one cgroup above an axis of time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/date.h"
#include "top/graph.h"

#define SCALE_WIDTH	8
#define BAR_LINES	(GRAPH_LINES - 2)
#define EIGHTHS		8
#define PEAK_PARTS	16

void graph_close(struct graph *graph)
{
	hash_free(&graph->bars);
	free(graph->has_incident);
}

bool graph_marks(const struct session *session, const struct stored_incident *incident)
{
	const struct target *target = session->target;

	for (size_t i = 0; !incident->is_minor && i < target->nr_cgroups; i++)
		if (session_contains(session, &target->cgroups[i], incident->cgroup))
			return true;
	return false;
}

static int64_t part_start(int64_t since, int64_t until, int part, int nr_parts)
{
	return since + (__int128)(until - since) * part / nr_parts;
}

static int64_t bar_start(const struct graph_shape *shape, int bar)
{
	return part_start(shape->since, shape->until, bar, shape->nr_bars);
}

int64_t graph_bar_length(const struct graph *graph)
{
	return (graph->until - graph->since) / MAX(graph->shape.nr_bars, 1);
}

static const struct reading *read_part(struct graph *graph, int64_t since, int64_t until)
{
	return session_glance(graph->session, since, MAX(until, since + 1));
}

static float *bars_of(struct graph *graph, uint64_t id)
{
	float *bars = hash_find(&graph->bars, &id, sizeof(id));

	if (bars)
		return bars;
	bars = hash_get(&graph->bars, &id, sizeof(id));
	for (int i = 0; i < graph->shape.nr_bars; i++)
		bars[i] = NAN;
	return bars;
}

static void mark_incidents(struct graph *graph)
{
	const struct graph_shape *shape = &graph->shape;
	size_t count;
	struct stored_incident *all =
		session_incidents(graph->session, &(struct time_range){ shape->since, shape->until }, &count);

	free(graph->has_incident);
	graph->has_incident = xcalloc(shape->nr_bars, sizeof(*graph->has_incident));
	for (size_t i = 0; i < count; i++) {
		if (!graph_marks(graph->session, &all[i]))
			continue;
		for (int bar = 0; bar < shape->nr_bars; bar++)
			graph->has_incident[bar] |= all[i].since < bar_start(shape, bar + 1) &&
						    all[i].until > bar_start(shape, bar);
	}
	incidents_free(all, count);
}

static void work_out(struct graph *graph, const struct listing_column *column, int nr_bars)
{
	struct graph_shape *shape = &graph->shape;

	if (shape->since == graph->since && shape->until == graph->until &&
	    shape->nr_bars == nr_bars && shape->column.kind == column->kind &&
	    shape->column.index == column->index)
		return;
	*shape = (struct graph_shape){ graph->since, graph->until, nr_bars, *column };
	hash_free(&graph->bars);
	mark_incidents(graph);
	graph->bars.value_size = nr_bars * sizeof(float);
	for (int bar = 0; bar < nr_bars; bar++) {
		const struct reading *reading =
			read_part(graph, bar_start(shape, bar), bar_start(shape, bar + 1));

		for (size_t i = 0; i < reading->nr_owners; i++)
			bars_of(graph, reading->owners[i]->id)[bar] =
				column_value(column, reading, reading->owners[i]);
	}
}

/* Or -1 if all are 0. */
static int highest(const float *values, int count)
{
	int best = -1;

	for (int i = 0; i < count; i++)
		if (isfinite(values[i]) && values[i] > (best < 0 ? 0 : values[best]))
			best = i;
	return best;
}

static float value_between(struct graph *graph, uint64_t id, int64_t since, int64_t until)
{
	const struct reading *reading = read_part(graph, since, until);

	for (size_t i = 0; i < reading->nr_owners; i++)
		if (reading->owners[i]->id == id)
			return column_value(&graph->shape.column, reading, reading->owners[i]);
	return NAN;
}

int64_t graph_peak(struct graph *graph, uint64_t id)
{
	const struct graph_shape *shape = &graph->shape;
	int best = shape->nr_bars ? highest(bars_of(graph, id), shape->nr_bars) : -1;
	const struct reading *reading;
	int64_t since, until;

	if (best < 0)
		return -1;
	since = bar_start(shape, best);
	until = bar_start(shape, best + 1);
	while (until - since > PEAK_PARTS * NSEC_PER_MSEC) {
		const int64_t part = (until - since) / PEAK_PARTS;
		float values[PEAK_PARTS];

		for (int i = 0; i < PEAK_PARTS; i++)
			values[i] = value_between(graph, id, since + i * part, since + (i + 1) * part);
		since += MAX(highest(values, PEAK_PARTS), 0) * part;
		until = since + part;
	}
	/* The interval that gave the value may only reach into the last part. */
	reading = read_part(graph, since, until);
	return (reading->since + reading->until) / 2;
}

/* Anything above 0 shows. @line counts from the bottom. */
static const char *cell_of(float value, float top, int line)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const ascii[] = { " ", ".", ".", ":", ":", ":", "#", "#", "#" };
	int height;

	if (!isfinite(value))
		return line ? " " : "-";
	height = value > 0 ? MAX((int)(value / top * BAR_LINES * EIGHTHS + 0.5), 1) : 0;
	return (MB_CUR_MAX > 1 ? blocks : ascii)[MIN(MAX(height - line * EIGHTHS, 0), EIGHTHS)];
}

static bool is_shown(const struct graph_shape *shape, int bar, const struct reading *shown)
{
	const int64_t since = bar_start(shape, bar), until = bar_start(shape, bar + 1);
	const int64_t middle = (since + until) / 2, own = (shown->since + shown->until) / 2;

	return (middle >= shown->since && middle < shown->until) || (own >= since && own < until);
}

static void draw_axis(struct canvas *canvas, const struct graph *graph, const struct reading *shown)
{
	const struct graph_shape *shape = &graph->shape;
	const struct date_text until = date_plain(shape->until);

	canvas_pen(canvas, PEN_DIM);
	canvas_print(canvas, "%*s", SCALE_WIDTH, "");
	for (int bar = 0; bar < shape->nr_bars; bar++) {
		const bool marked = is_shown(shape, bar, shown),
			   incident = graph->has_incident[bar];

		canvas_pen(canvas, marked ? PEN_SELECTED : incident ? PEN_HOT : PEN_DIM);
		canvas_print(canvas, marked ? "^" : incident ? "!" : MB_CUR_MAX > 1 ? "─" : "_");
	}
	canvas_end_line(canvas);
	canvas_pen(canvas, PEN_DIM);
	canvas_print(canvas, "%*s%s", SCALE_WIDTH, "", date_plain(shape->since).text);
	canvas_line(canvas, PEN_DIM, " %*s", MAX(canvas->width - canvas->column - 1, 0),
		    until.text);
}

void graph_draw(struct graph *graph, struct canvas *canvas, const struct listing_column *column,
		const struct owner *owner, const struct reading *shown)
{
	const int nr_bars = MAX(canvas->width - SCALE_WIDTH, 1);
	char text[COLUMN_TEXT_SIZE];
	const float *bars;
	float top;

	work_out(graph, column, nr_bars);
	bars = bars_of(graph, owner ? owner->id : 0);
	top = highest(bars, nr_bars) < 0 ? 0 : bars[highest(bars, nr_bars)];
	for (int line = BAR_LINES - 1; line >= 0; line--) {
		canvas_pen(canvas, PEN_BOLD);
		canvas_print(canvas, "%*.*s ", SCALE_WIDTH - 1, SCALE_WIDTH - 1,
			     line == BAR_LINES - 1 ? column_text(column, top, text) :
			     line ? column->heading : "0");
		canvas_pen(canvas, PEN_PLAIN);
		for (int bar = 0; bar < nr_bars; bar++)
			canvas_print(canvas, "%s", cell_of(bars[bar], top, line));
		canvas_end_line(canvas);
	}
	draw_axis(canvas, graph, shown);
}
