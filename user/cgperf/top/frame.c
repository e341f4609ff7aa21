// SPDX-License-Identifier: GPL-2.0
/* Draws the title, the table, the functions, the footer and the help. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "output/label.h"
#include "output/neighbors.h"
#include "top/canvas.h"
#include "top/frame.h"
#include "top/heat.h"

#define MIN_NAME_WIDTH 24
#define MAX_NAME_WIDTH 56
#define OBJECT_WIDTH 22
#define BATCH_FUNCTIONS 20
#define FOOTER_LINES 3
#define FOOTER_CULPRITS 3
#define MIN_GRAPH_HEIGHT 14

static const char *const help[] = {
	"Up Down PgUp PgDn Home End   move (also j and k)",
	"Left Right Space             fold and unfold",
	"< >                          sort by the column to the left or right",
	"/                            filter by path or name; Esc clears",
	"c                            heat map of cgroups by CPU, and back",
	"Enter                        open a cgroup's processes, or a task's functions",
	"w                            why the row is held back, and what to change",
	"f                            hottest functions of the row; Esc goes back",
	"q                            quit",
	"",
	"Each row includes those below it, and covers the last interval.",
};

static const char *const replay_help[] = {
	"t T  ] [   next and previous frame; the same by a bar of the graph",
	"p          play and pause",
	"g          go to a time, such as 03:00, +5min or 2026-12-26 03:00",
	"m          go to the peak of the graph: the sorted column of the selected row",
	"n N        next and previous incident; the graph marks them with !",
	"w          why the row was held back in this frame, and what to change",
	"z Z        zoom the graph in and out",
	"< >  /     sort by another column; filter by path or name",
	"arrows     move, fold and unfold",
	"",
};

/* Which columns fit beside the names. The one that sorts always does. */
struct layout {
	int name_width;
	size_t nr_columns;
	size_t column[64];
};

/* Pods have long names, and lie deep in the tree. */
static int least_name_width(const struct reading *reading, int width)
{
	for (size_t i = 0; i < reading->nr_owners; i++)
		if (reading->owners[i]->kind == OWNER_CGROUP &&
		    strstr(reading->owners[i]->name, "kubepods"))
			return MIN(MAX(width * 2 / 5, MIN_NAME_WIDTH), MAX_NAME_WIDTH);
	return MIN_NAME_WIDTH;
}

static struct layout lay_out(const struct listing *list, int width)
{
	const int taken = least_name_width(list->reading, width) + list->columns[list->sort].width;
	int room = width ? width - taken : INT_MAX;
	struct layout layout = {};

	layout.name_width = width;
	for (size_t i = 1; i < list->nr_columns && layout.nr_columns < ARRAY_SIZE(layout.column);
	     i++) {
		if (i != list->sort && width && listing_is_blank(list, &list->columns[i]))
			continue;
		if (i != list->sort)
			room -= list->columns[i].width;
		if (i == list->sort || room >= 0) {
			layout.column[layout.nr_columns++] = i;
			layout.name_width -= list->columns[i].width;
		}
	}
	layout.name_width = MIN(MAX(layout.name_width, 4), MAX_NAME_WIDTH);
	return layout;
}

static char *title_of(const struct view *view, const struct owner *owner, bool whole)
{
	const struct target *target = view->target;
	const bool threads = target->kind == TARGET_THREADS;

	if (owner->kind == OWNER_CGROUP)
		return cgroup_title(owner->name, whole);
	if (kind_is_task(owner->kind) && !owner->id)
		return xstrdup("[others]");
	if (kind_is_task(owner->kind))
		return xasprintf("%s-%" PRIu64, owner->name, owner->id);
	if (target->nr_pids > 1)
		return xasprintf("%zu %s", target->nr_pids, threads ? "threads" : "processes");
	return xasprintf("%s %d", threads ? "thread" : "process", target->pids[0]);
}

static void draw_name(struct canvas *canvas, const struct view *view, const struct listing_row *row,
		      int width)
{
	const int indent = MIN((int)row->depth * 2, width / 2);
	char *title = title_of(view, row->owner, !row->depth);
	char *text = xasprintf("%s%s", title, row->owner->removed ? " (gone)" : "");

	canvas_print(canvas, "%*s ", indent + 1, row->folded ? "+" : row->has_children ? "-" : "");
	canvas_field(canvas, text, width - indent - 2);
	free(text);
	free(title);
}

/* In a pipe the name comes last, so that the figures are fields for awk. */
static void draw_path(struct canvas *canvas, const struct view *view, const struct owner *owner)
{
	char *title = title_of(view, owner, true);
	const bool named = owner->kind == OWNER_CGROUP && strcmp(title, owner->name);

	canvas_cell(canvas, "", 2);
	canvas_put(canvas, named ? owner->name : title);
	if (named)
		canvas_print(canvas, " (%s)", title);
	if (owner->removed)
		canvas_print(canvas, " (gone)");
	free(title);
}

static void draw_headings(struct canvas *canvas, const struct view *view,
			  const struct layout *layout, const struct heat *heat)
{
	const struct listing *list = &view->list;
	const char *name = view->processes ? "PROCESS" : view->target->nr_pids ? "THREAD" : "CGROUP";

	canvas_pen(canvas, list->sort ? PEN_HEADING : PEN_SORTED);
	if (canvas->height)
		canvas_print(canvas, "  %-*s", layout->name_width - 2, name);
	for (size_t i = 0; i < layout->nr_columns; i++) {
		const struct listing_column *column = &list->columns[layout->column[i]];
		const bool sorts = layout->column[i] == list->sort;

		canvas_pen(canvas, sorts ? PEN_SORTED : PEN_HEADING);
		canvas_print(canvas, "%*s", column->width, column->heading);
	}
	canvas_pen(canvas, PEN_HEADING);
	if (heat)
		heat_draw_headings(canvas, heat);
	if (!canvas->height)
		canvas_print(canvas, "  %s", name);
	canvas_end_line(canvas);
}

static void draw_verdict(struct canvas *canvas, const struct view *view, const struct owner *owner,
			 int width)
{
	const char *word = verdicts_word(&view->verdicts, owner);

	canvas_cell(canvas, word ?: canvas->height ? "" : "none", width);
}

static void draw_row(struct canvas *canvas, const struct view *view, const struct layout *layout,
		     const struct heat *heat, const struct listing_row *row, bool selected)
{
	const struct listing *list = &view->list;
	const uint64_t *figure = row->owner->total[SPAN_INTERVAL].sum->figure;
	const bool active = figure[FIGURE_TIME] || figure[FIGURE_WAIT];
	char text[COLUMN_TEXT_SIZE];

	canvas_pen(canvas, selected ? PEN_SELECTED : active ? PEN_PLAIN : PEN_DIM);
	if (canvas->height)
		draw_name(canvas, view, row, layout->name_width);
	for (size_t i = 0; i < layout->nr_columns; i++) {
		const struct listing_column *column = &list->columns[layout->column[i]];
		const double value = column_value(column, list->reading, row->owner);

		if (column->kind == COLUMN_VERDICT)
			draw_verdict(canvas, view, row->owner, column->width);
		else
			canvas_cell(canvas, column_text(column, value, text), column->width);
	}
	if (heat)
		heat_draw_row(canvas, heat, row->owner);
	if (!canvas->height)
		draw_path(canvas, view, row->owner);
	canvas_end_line(canvas);
}

static void draw_table(struct canvas *canvas, struct view *view, size_t lines)
{
	const struct listing *list = &view->list;
	struct layout layout = lay_out(list, canvas->width);
	const struct heat *heat = NULL;
	struct heat map;

	if (view->page == PAGE_CPUS) {
		const int names = MAX(MIN(canvas->width * 3 / 8, MAX_NAME_WIDTH), 4);
		const int used = names + list->columns[CPU_COLUMN].width;

		layout = (struct layout){ names, 1, { CPU_COLUMN } };
		map = heat_lay_out(list->reading, canvas->width ? canvas->width - used : INT_MAX);
		heat = &map;
	}
	view->page_rows = lines;
	view->first_row = MIN(view->first_row, list->nr_rows - MIN(lines, list->nr_rows));
	view->first_row = MIN(view->first_row, view->selected);
	if (view->selected >= view->first_row + lines)
		view->first_row = view->selected + 1 - lines;
	draw_headings(canvas, view, &layout, heat);
	for (size_t i = view->first_row; i < MIN(list->nr_rows, view->first_row + lines); i++)
		draw_row(canvas, view, &layout, heat, &list->rows[i], i == view->selected);
}

static const struct owner *find_sampled(const struct view *view)
{
	const struct reading *reading = view->list.reading;

	for (size_t i = 0; i < reading->nr_owners; i++)
		if (reading->owners[i]->kind == view->sampled.kind &&
		    reading->owners[i]->id == view->sampled.id)
			return reading->owners[i];
	return NULL;
}

static void draw_sampled_row(struct canvas *canvas, const struct view *view)
{
	const struct layout layout = lay_out(&view->list, canvas->width);
	const struct listing_row row = { .owner = find_sampled(view) };

	draw_headings(canvas, view, &layout, NULL);
	if (row.owner)
		draw_row(canvas, view, &layout, NULL, &row, false);
	else
		canvas_line(canvas, PEN_DIM, "  (gone)");
}

static void draw_functions(struct canvas *canvas, struct view *view)
{
	const struct ranking *ranking = functions_ranking(view->functions);
	size_t lines = BATCH_FUNCTIONS, shown = 0;

	canvas_line(canvas, PEN_PLAIN, "%s", "");
	canvas_line(canvas, PEN_HEADING, " SHARE%% SAMPLES  %-*s FUNCTION",
		    OBJECT_WIDTH, "OBJECT");
	if (canvas->height)
		lines = MAX(canvas->height - FOOTER_LINES - canvas->line, 0);
	if (view->page == PAGE_FUNCTIONS)
		view->page_rows = lines;
	while (shown < ranking->nr && ranking->functions[shown]->weight)
		shown++;
	view->first_function = MIN(view->first_function, shown - MIN(lines, shown));
	for (size_t i = view->first_function; i < MIN(shown, view->first_function + lines); i++) {
		const struct function *function = ranking->functions[i];
		const double share = 100 * function->weight / ranking->weight;

		canvas_pen(canvas, share >= 10 ? PEN_BOLD : PEN_PLAIN);
		canvas_print(canvas, "%7.1f %7" PRIu64 "  ", share, function->samples);
		canvas_field(canvas, function->symbol->object, OBJECT_WIDTH);
		canvas_print(canvas, " %s", function->symbol->name);
		canvas_end_line(canvas);
	}
	if (!shown && lines)
		canvas_line(canvas, PEN_DIM, "  no samples yet");
}

/* How much of @text fits into @width, up to a space if there is one. */
static int wrap_at(const char *text, int width)
{
	int length = strnlen(text, MAX(width, 1));

	for (int space = length; text[length] && space > 0; space--)
		if (text[space] == ' ')
			return space;
	while ((text[length] & 0xc0) == 0x80)
		length++;
	return length;
}

/* Wraps the answer, and draws @lines of it from @first on. Returns how many it has. */
static size_t draw_answer(struct canvas *canvas, const char *answer, size_t first, size_t lines)
{
	char *copy = xstrdup(answer);
	size_t count = 0;

	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && rest;) {
		const int indent = strspn(line, " ");

		line += indent;
		do {
			const int length = wrap_at(line, canvas->width - indent);

			if (count >= first && count - first < lines)
				canvas_line(canvas, indent ? PEN_PLAIN : PEN_BOLD, "%*s%.*s",
					    indent, "", length, line);
			line += length + (line[length] == ' ');
			count++;
		} while (*line);
	}
	free(copy);
	return count;
}

static void draw_why(struct canvas *canvas, struct view *view, size_t lines)
{
	const size_t count = draw_answer(canvas, view->answer, 0, 0);

	view->page_rows = lines;
	view->first_line = MIN(view->first_line, count - MIN(lines, count));
	canvas_line(canvas, PEN_PLAIN, "%s", "");
	draw_answer(canvas, view->answer, view->first_line, lines);
}

static const char *clock_of(const struct date_text *date)
{
	return strchr(date->text, ' ') + 1;
}

static void draw_range(struct canvas *canvas, const struct reading *reading)
{
	const int64_t length = reading->until - reading->since;
	const int64_t counted = reading->elapsed[SPAN_INTERVAL];
	const struct date_text until = date_plain(reading->until);

	canvas_print(canvas, "  %s to %s", date_plain(reading->since).text,
		     length < NSEC_PER_DAY ? clock_of(&until) : until.text);
	if (!counted)
		canvas_print(canvas, "  not counted for %s", date_length(length).text);
	else if (llabs(counted - length) > length / 50)
		canvas_print(canvas, "  %s counted", date_length(counted).text);
	else
		canvas_print(canvas, "  %u CPU%s", reading->cpus.nr,
			     reading->cpus.nr == 1 ? "" : "s");
}

static void draw_title(struct canvas *canvas, const struct view *view)
{
	const struct reading *reading = view->list.reading;
	const struct date_text now = date_plain(reading->until);
	const size_t count = reading->nr_owners - view_lists_tasks(view);
	const char *noun = view->processes ? "process" : view->target->nr_pids ? "thread" : "cgroup";
	bool cut_off = false;

	for (size_t i = 0; i < reading->nr_owners; i++)
		cut_off |= reading->owners[i]->cut_off;
	canvas_pen(canvas, PEN_BOLD);
	canvas_print(canvas, "cgperf top");
	canvas_pen(canvas, PEN_PLAIN);
	if (reading->is_past)
		draw_range(canvas, reading);
	else
		canvas_print(canvas, "  %s  %u CPU%s  %zu %s%s  over %.1f s",
			     clock_of(&now), reading->cpus.nr, reading->cpus.nr == 1 ? "" : "s",
			     count, noun, count == 1 ? "" : view->processes ? "es" : "s",
			     reading->elapsed[SPAN_INTERVAL] / 1e9);
	if (*view->list.filter)
		canvas_print(canvas, "  filter: %s", view->list.filter);
	canvas_line(canvas, PEN_WARM, "%s%s%s", reading->fallback ? "  no module" : "",
		    reading->degradations ? "  degraded" : "", cut_off ? "  tree cut short" : "");
}

static void draw_parts(struct canvas *canvas, const char *heading,
		       const struct divided_figure *whole)
{
	size_t count;
	struct wait_part *parts = wait_parts(whole, FOOTER_CULPRITS, true, &count);

	if (count)
		canvas_print(canvas, "%s%s ", canvas->column ? "; " : "", heading);
	for (size_t i = 0; i < count; i++) {
		char *name = label_shorten(parts[i].name, MAX(canvas->width / 3, MIN_NAME_WIDTH));

		canvas_print(canvas, "%s%s %.0f%%", i ? ", " : "", name,
			     MIN(percent(parts[i].time, whole->time), 100));
		free(name);
		free(parts[i].name);
	}
	free(parts);
}

/* One line is too short for all, so the longest kind of wait comes first. */
static void draw_relations(struct canvas *canvas, const struct owner *owner)
{
	const struct share *share = &owner->total[SPAN_INTERVAL];
	uint64_t left[NR_FIGURES];

	memcpy(left, share->sum->figure, sizeof(left));
	for (;;) {
		const struct relation_info *longest = NULL;

		for (const struct relation_info *r = relations; r < relations + NR_RELATIONS; r++)
			if (r->view && left[r->part_of] > (longest ? left[longest->part_of] : 0))
				longest = r;
		if (!longest)
			return;
		draw_parts(canvas, longest->name_heading ?: "waited for",
			   &(struct divided_figure){ longest->part_of, left[longest->part_of],
						     left[FIGURE_THROTTLED], share->waits,
						     owner->id });
		left[longest->part_of] = 0;
	}
}

/* On two lines. */
static void draw_message(struct canvas *canvas, const char *message)
{
	int first = strnlen(message, canvas->width);

	while (first && message[first] && message[first] != ' ')
		first--;
	canvas_line(canvas, PEN_WARM, "%.*s", first, message);
	canvas_line(canvas, PEN_WARM, "%s", message + first + (message[first] == ' '));
}

static void draw_footer(struct canvas *canvas, const struct view *view)
{
	const struct listing *list = &view->list;
	const struct owner *owner = list->nr_rows ? list->rows[view->selected].owner : NULL;
	const struct ranking *ranking = view->functions ? functions_ranking(view->functions) : NULL;

	if (view->page == PAGE_FUNCTIONS)
		owner = find_sampled(view);
	while (canvas->line < canvas->height - FOOTER_LINES)
		canvas_line(canvas, PEN_PLAIN, "%s", "");
	canvas_pen(canvas, PEN_BOLD);
	if (owner && owner->kind == OWNER_CGROUP && !view->message)
		canvas_field(canvas, owner->name, canvas->width);
	if (view->message) {
		draw_message(canvas, view->message);
	} else {
		canvas_end_line(canvas);
		if (ranking)
			canvas_print(canvas, "%" PRIu64 " samples of %s, %" PRIu64 " lost",
				     ranking->samples, ranking->event, ranking->lost);
		else if (owner && owner->kind == OWNER_CGROUP && !view->processes &&
			 owner->total[SPAN_INTERVAL].waits)
			draw_relations(canvas, owner);
		canvas_end_line(canvas);
	}
	if (view->typing)
		canvas_line(canvas, PEN_HEADING, " filter: %s_", list->filter);
	else if (view->typing_time)
		canvas_line(canvas, PEN_HEADING, " go to: %s_", view->time);
	else if (view->opening)
		canvas_line(canvas, PEN_HEADING, " opening %s ...", view->opening->path);
	else if (view->page == PAGE_WHY)
		canvas_line(canvas, PEN_HEADING, " Esc back  %s? help  q quit",
			    view->replay ? "t T step  n N incident  " : "");
	else if (view->replay)
		canvas_line(canvas, PEN_HEADING,
			    " t T step  p %s  g go to  m peak  n N incident  w why  ? help  q quit",
			    view->replay->playing ? "pause" : "play");
	else if (view->page == PAGE_FUNCTIONS)
		canvas_line(canvas, PEN_HEADING, " Esc back  ? help  q quit");
	else if (view_lists_tasks(view))
		canvas_line(canvas, PEN_HEADING,
			    " Enter functions  %s< > sort  / filter  ? help  q quit",
			    view->processes ? "Esc back  " : "");
	else
		canvas_line(canvas, PEN_HEADING,
			    " w why  Enter processes  c %s  < > sort  / filter  Space fold  ? help  q quit",
			    view->page == PAGE_CPUS ? "tree" : "CPUs");
}

static void draw_graph(struct canvas *canvas, const struct view *view)
{
	const struct listing *list = &view->list;

	while (canvas->line < canvas->height - FOOTER_LINES - GRAPH_LINES)
		canvas_line(canvas, PEN_PLAIN, "%s", "");
	graph_draw(&view->replay->graph, canvas, &list->columns[list->sort ?: CPU_COLUMN],
		   list->nr_rows ? list->rows[view->selected].owner : NULL, list->reading);
}

static void draw_help(struct canvas *canvas, bool replay)
{
	canvas_line(canvas, PEN_HEADING, " Help: any key goes back");
	for (size_t i = 0; i < (replay ? ARRAY_SIZE(replay_help) : ARRAY_SIZE(help)); i++)
		canvas_line(canvas, PEN_PLAIN, " %s", (replay ? replay_help : help)[i]);
	canvas_line(canvas, PEN_PLAIN,
		    " VERDICT    what held it back, as cgperf why names it; ? if in doubt");
	canvas_line(canvas, PEN_PLAIN, " MEMORY     bytes in use, the page cache included");
	for (const struct figure_info *f = figures; f < figures + NR_FIGURES; f++)
		if (f->heading)
			canvas_line(canvas, PEN_PLAIN, " %-10s %s", f->heading, f->column_help);
	canvas_line(canvas, PEN_PLAIN, " P99        99 of 100 waits were shorter than this");
	canvas_line(canvas, PEN_PLAIN, " IPC        instructions per cycle");
	canvas_line(canvas, PEN_PLAIN, " -          not counted");
}

char *frame_draw(struct view *view, int width, int height)
{
	const bool graph = view->replay && height >= MIN_GRAPH_HEIGHT;
	const int body = MAX(height - 2 - FOOTER_LINES - (graph ? GRAPH_LINES + 1 : 0), 1);
	struct canvas canvas;

	if (view->opened)
		return frame_draw(view->opened, width, height);
	canvas_open(&canvas, width, height);
	draw_title(&canvas, view);
	if (view->help) {
		draw_help(&canvas, view->replay);
		return canvas_close(&canvas);
	}
	if (view->page == PAGE_FUNCTIONS)
		draw_sampled_row(&canvas, view);
	else if (view->page == PAGE_WHY)
		draw_why(&canvas, view, body);
	else if (height)
		draw_table(&canvas, view, view->functions ? MAX(body * 2 / 5, 1) : body);
	else
		draw_table(&canvas, view, MAX(view->list.nr_rows, 1));
	if (view->functions)
		draw_functions(&canvas, view);
	if (graph)
		draw_graph(&canvas, view);
	if (height)
		draw_footer(&canvas, view);
	return canvas_close(&canvas);
}
