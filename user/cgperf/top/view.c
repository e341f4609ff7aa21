// SPDX-License-Identifier: GPL-2.0
/* Moves the selection, sorts, folds and filters as keys come. */
#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "top/view.h"

#define KEY_ESCAPE 27
#define KEY_DELETE 127

static void select_row(struct view *view, long row)
{
	const struct listing *list = &view->list;

	view->selected = MAX(MIN(row, (long)list->nr_rows - 1), 0);
	if (!list->nr_rows)
		return;
	view->selected_kind = list->rows[view->selected].owner->kind;
	view->selected_id = list->rows[view->selected].owner->id;
}

/* The selection follows its owner, and stays in place if that is gone. */
static void arrange(struct view *view)
{
	struct listing *list = &view->list;

	listing_arrange(list);
	for (size_t i = 0; i < list->nr_rows; i++) {
		if (list->rows[i].owner->kind == view->selected_kind &&
		    list->rows[i].owner->id == view->selected_id) {
			view->selected = i;
			break;
		}
	}
	select_row(view, view->selected);
}

/* A history has other columns where the module was missing. The same one goes on sorting. */
static void choose_columns(struct view *view)
{
	struct listing *list = &view->list;
	const struct listing_column sort = list->columns ? list->columns[list->sort] :
							   (struct listing_column){};

	free(list->columns);
	list->columns = columns_of(list->reading, view->events_given, &list->nr_columns);
	if (!view->batch && !view->events_given)
		columns_put_times_first(list->columns, list->nr_columns);
	list->sort = CPU_COLUMN;
	for (size_t i = 0; i < list->nr_columns; i++)
		if (list->columns[i].kind == sort.kind && list->columns[i].index == sort.index)
			list->sort = i;
}

static void tell_reason(struct view *view)
{
	free(view->message);
	view->message = xstrdup(cgperf_reason());
}

static void close_opened(struct view *view)
{
	if (view->opened)
		view_free(view->opened);
	free(view->opened);
	view->opened = NULL;
}

static void update_opened(struct view *view)
{
	const struct reading *reading = count_read(view->opened->processes->session);

	if (reading) {
		view_update(view->opened, reading);
		return;
	}
	tell_reason(view);
	close_opened(view);
}

void view_update(struct view *view, const struct reading *reading)
{
	view->list.reading = reading;
	choose_columns(view);
	arrange(view);
	if (view->functions)
		functions_end_interval(view->functions);
	if (view->opened)
		update_opened(view);
}

void view_moved(struct view *view, const char *problem)
{
	if (!problem) {
		view_update(view, view->replay->reading);
		return;
	}
	free(view->message);
	view->message = xstrdup(problem);
	view->replay->playing = false;
}

static bool sample(struct view *view, const struct owner *owner)
{
	if (view->functions && view->sampled.kind == owner->kind && view->sampled.id == owner->id)
		return true;
	/* First the old, since an ordinary user may lock only one set of rings. */
	functions_close(view->functions);
	view->functions = functions_open(view->target, owner, view->frequency);
	view->sampled = (struct owner){ .kind = owner->kind, .id = owner->id };
	view->first_function = 0;
	if (!view->functions)
		tell_reason(view);
	return view->functions;
}

void view_sample_tasks(struct view *view)
{
	if (view_lists_tasks(view)) {
		sample(view, view->list.reading->owners[0]);
	} else {
		functions_close(view->functions);
		view->functions = NULL;
	}
}

bool view_enter(struct view *view)
{
	if (!view->list.nr_rows || !sample(view, view->list.rows[view->selected].owner))
		return false;
	view->page_before = view->page;
	view->page = PAGE_FUNCTIONS;
	return true;
}

bool view_open(struct view *view)
{
	const struct listing *list = &view->list;
	struct processes *processes;

	if (!list->nr_rows)
		return false;
	processes = processes_open(list->rows[view->selected].owner->name, view->target->cpu_list,
				   view->events);
	if (!processes) {
		tell_reason(view);
		return false;
	}
	view->opened = xcalloc(1, sizeof(*view->opened));
	*view->opened = (struct view){
		.target = &processes->target, .processes = processes, .frequency = view->frequency,
		.events_given = view->events_given, .batch = view->batch,
		/* So that the same column sorts, if processes have it. */
		.list.columns = xcalloc(1, sizeof(*list->columns)),
	};
	*view->opened->list.columns = list->columns[list->sort];
	update_opened(view);
	if (view->opened)
		view_sample_tasks(view->opened);
	return view->opened;
}

/* False once the text is complete. */
static bool type(char *text, size_t size, int key)
{
	size_t length = strlen(text);

	if (key == KEY_ESCAPE)
		length = 0;
	else if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b')
		while (length && (text[--length] & 0xc0) == 0x80)
			;
	else if (key >= ' ' && key <= 0xff && length < size - 1)
		text[length++] = key;
	text[length] = '\0';
	return key != '\n' && key != KEY_ENTER && key != KEY_ESCAPE;
}

static void type_time(struct view *view, int key)
{
	view->typing_time = type(view->time, sizeof(view->time), key);
	if (!view->typing_time && *view->time)
		view_moved(view, replay_go_to_text(view->replay, view->time));
}

static long movement(const struct view *view, int key)
{
	if (key == KEY_UP || key == 'k' || key == KEY_DOWN || key == 'j')
		return key == KEY_UP || key == 'k' ? -1 : 1;
	if (key == KEY_PPAGE || key == KEY_NPAGE)
		return key == KEY_PPAGE ? -view->page_rows : view->page_rows;
	return key == KEY_HOME ? -(1 << 30) : key == KEY_END ? 1 << 30 : 0;
}

/* Left on a row that cannot be folded any more goes to its parent. */
static void fold(struct view *view, int key)
{
	const struct listing_row *rows = view->list.rows, *row = &rows[view->selected];
	const struct listing_row *parent = row;

	if (key == KEY_LEFT && (row->folded || !row->has_children)) {
		while (parent > rows && parent->depth >= row->depth)
			parent--;
		select_row(view, parent - rows);
	} else if (row->has_children) {
		listing_fold(&view->list, row->owner->id,
			     key == ' ' ? !row->folded : key == KEY_LEFT);
	}
}

static void table_key(struct view *view, int key)
{
	struct listing *list = &view->list;

	switch (key) {
	case '<':
	case '>':
		list->sort = (list->sort + (key == '>' ? 1 : list->nr_columns - 1)) %
			      list->nr_columns;
		break;
	case '/':
		view->typing = true;
		break;
	case KEY_ESCAPE:
		*list->filter = '\0';
		break;
	case ' ':
	case KEY_LEFT:
	case KEY_RIGHT:
		if (list->nr_rows)
			fold(view, key);
		break;
	case 'c':
		if (list->reading->no_cpus)
			view->message = xstrdup("CPUs need the module, or perf events");
		else if (!view_lists_tasks(view))
			view->page = view->page == PAGE_CPUS ? PAGE_TREE : PAGE_CPUS;
		break;
	case '\n':
	case KEY_ENTER:
		/* Without the module, a cgroup still has its functions. */
		if (view_lists_tasks(view) || !view_open(view))
			view_enter(view);
		break;
	case 'f':
		view_enter(view);
		break;
	default:
		select_row(view, view->selected + movement(view, key));
	}
}

static void replay_key(struct view *view, int key)
{
	struct replay *replay = view->replay;
	int64_t peak;

	switch (key) {
	case 't':
	case ']':
		view_moved(view, replay_forward(replay, key == ']'));
		break;
	case 'T':
	case '[':
		view_moved(view, replay_back(replay, key == '['));
		break;
	case 'p':
		replay->playing = !replay->playing;
		break;
	case 'g':
		view->typing_time = true;
		*view->time = '\0';
		break;
	case 'm':
		peak = graph_peak(&replay->graph, view->selected_id);
		view_moved(view, peak < 0 ? "the graph has no peak" : replay_go(replay, peak));
		break;
	case 'z':
	case 'Z':
		replay_zoom(replay, key == 'z');
		break;
	case 'c':
	case 'f':
	case '\n':
	case KEY_ENTER:
		view->message =
			xstrdup("the history has neither single CPUs nor functions, nor processes");
		break;
	default:
		table_key(view, key);
	}
}

static bool is_back(int key)
{
	return key == KEY_ESCAPE || key == KEY_LEFT || key == KEY_BACKSPACE || key == KEY_DELETE;
}

static void functions_key(struct view *view, int key)
{
	if (is_back(key)) {
		view->page = view->page_before;
		view->first_function = 0;
		view_sample_tasks(view);
	} else {
		view->first_function = MAX((long)view->first_function + movement(view, key), 0);
	}
}

static bool opened_key(struct view *view, int key)
{
	const struct view *opened = view->opened;

	if (!is_back(key) || opened->page != PAGE_TREE || opened->typing || opened->help ||
	    (key == KEY_ESCAPE && *opened->list.filter))
		return view_key(view->opened, key);
	close_opened(view);
	return true;
}

bool view_key(struct view *view, int key)
{
	if (key == KEY_RESIZE)
		return true;
	if (view->opened)
		return opened_key(view, key);
	free(view->message);
	view->message = NULL;
	if (view->typing)
		view->typing = type(view->list.filter, sizeof(view->list.filter), key);
	else if (view->typing_time)
		type_time(view, key);
	else if (view->help || key == '?')
		view->help = !view->help;
	else if (key == 'q')
		return false;
	else if (view->page == PAGE_FUNCTIONS)
		functions_key(view, key);
	else if (view->replay)
		replay_key(view, key);
	else
		table_key(view, key);
	arrange(view);
	return true;
}

void view_free(struct view *view)
{
	close_opened(view);
	functions_close(view->functions);
	processes_close(view->processes);
	listing_free(&view->list);
	free(view->message);
}
