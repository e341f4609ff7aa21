// SPDX-License-Identifier: GPL-2.0
/* Moves the selection, sorts, folds and filters as keys come. */
#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/date.h"
#include "target/cgroup.h"
#include "top/view.h"

#define KEY_ESCAPE 27
#define KEY_DELETE 127
#define NEARBY_ROWS 100
/*
 * --batch prints every row. Beyond the nearby ones, it reads a row's controllers once in so many
 * frames.
 */
#define FAR_ROWS_EVERY 15
/* The first figures of a cgroup's processes cover at least this long. */
#define FIRST_INTERVAL_MS 250

static void select_row(struct view *view, long row)
{
	const struct listing *list = &view->list;

	view->selected = MAX(MIN(row, (long)list->nr_rows - 1), 0);
	if (!list->nr_rows)
		return;
	view->selected_kind = list->rows[view->selected].owner->kind;
	view->selected_id = list->rows[view->selected].owner->id;
}

/* Reading cgroups' files is most of the cost, so only those in or near sight are read. */
static void choose_files(const struct view *view)
{
	const struct listing *list = &view->list;
	const struct listing_column *sort = &list->columns[list->sort];
	const bool sorts_by_file = sort->kind == COLUMN_EVENT ?
		event_is_from_files(&list->reading->events[sort->index]) :
		sort->kind == COLUMN_MEMORY ||
		(sort->kind == COLUMN_FIGURE && figures[sort->index].source == FROM_FILES);
	const bool needs_all = sorts_by_file || view->page == PAGE_WHY || list->reading->fallback ||
			       list->reading->throttles_unseen;
	const size_t margin = MAX(2 * view->page_rows, NEARBY_ROWS);

	for (size_t i = 0; i < list->reading->nr_owners; i++)
		owner_skip_files(list->reading->owners[i], !needs_all);
	for (size_t i = 0; i < list->nr_rows; i++) {
		const struct listing_row *row = &list->rows[i];
		const bool is_near = i + margin >= view->selected && i <= view->selected + margin;

		if (view->batch || is_near)
			owner_skip_files(row->owner, false);
		owner_defer_controllers(row->owner, view->batch && !is_near && !row->has_children &&
					(row->owner->id + view->nr_updates) % FAR_ROWS_EVERY);
	}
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
	choose_files(view);
}

/* A history has other columns where the module was missing. The same one goes on sorting. */
static void choose_columns(struct view *view)
{
	struct listing *list = &view->list;
	const struct listing_column sort = list->columns ? list->columns[list->sort] :
							   (struct listing_column){};

	free(list->columns);
	list->columns = columns_of(list->reading, view->events_given, &list->nr_columns);
	if (!view_lists_tasks(view))
		columns_add_cgroups(&list->columns, &list->nr_columns);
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
	const struct reading *reading = count_read(view->opened->processes->counting);

	if (reading) {
		view_update(view->opened, reading);
		return;
	}
	tell_reason(view);
	close_opened(view);
}

static void update_answer(struct view *view)
{
	free(view->answer);
	view->answer = verdicts_explain(&view->verdicts, view->list.reading,
					view->replay ? view->replay->session : NULL, view->asked);
}

void view_update(struct view *view, const struct reading *reading)
{
	view->list.reading = reading;
	view->nr_updates++;
	if (!view_lists_tasks(view)) {
		memories_fill(&view->memories, reading);
		verdicts_add(&view->verdicts, reading, !view->batch);
	}
	choose_columns(view);
	if (!view->batch)
		listing_note_seen(&view->list);
	arrange(view);
	if (view->page == PAGE_WHY)
		update_answer(view);
	if (view->functions)
		functions_end_interval(view->functions);
	if (view->opened && monotonic_ms() >= view->opened->not_before_ms)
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
	view->functions = functions_open(view->target, owner, view->frequency, !view->batch);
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

static void begin_opening(struct view *view)
{
	const struct listing *list = &view->list;

	if (list->nr_rows && !view->opening)
		view->opening = processes_open(list->rows[view->selected].owner->name,
					       view->target->cpu_list, view->events);
}

static bool finish_opening(struct view *view)
{
	struct processes *processes = view->opening;
	const struct listing *list = &view->list;

	view->opening = NULL;
	job_wait(&processes->opening);
	if (processes->failure) {
		free(view->message);
		view->message = xstrdup(processes->failure);
		processes_close(processes);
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

bool view_open_now(struct view *view)
{
	begin_opening(view);
	return view->opening && finish_opening(view);
}

bool view_tick(struct view *view)
{
	struct functions *functions = (view->opened ?: view)->functions;

	if (functions)
		functions_collect(functions);
	if (!view->opening || job_is_running(&view->opening->opening) ||
	    (view->opening->counting &&
	     monotonic_ms() < view->opening->opened_ms + FIRST_INTERVAL_MS))
		return false;
	/* Without the module, a cgroup still has its functions. */
	if (finish_opening(view))
		view->opened->not_before_ms = monotonic_ms() + FIRST_INTERVAL_MS;
	else if (view->page != PAGE_FUNCTIONS)
		view_enter(view);
	return true;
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

static void ask_why(struct view *view)
{
	if (view_lists_tasks(view) || !view->list.nr_rows)
		return;
	free(view->asked);
	view->asked = xstrdup(view->list.rows[view->selected].owner->name);
	view->page_before = view->page;
	view->page = PAGE_WHY;
	view->first_line = 0;
	update_answer(view);
}

static void table_key(struct view *view, int key)
{
	struct listing *list = &view->list;

	switch (key) {
	case '<':
	case '>':
		do
			list->sort = (list->sort + (key == '>' ? 1 : list->nr_columns - 1)) %
				      list->nr_columns;
		while (!list->columns[list->sort].key);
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
		if (view_lists_tasks(view))
			view_enter(view);
		else
			begin_opening(view);
		break;
	case 'f':
		view_enter(view);
		break;
	case 'w':
		ask_why(view);
		break;
	default:
		select_row(view, view->selected + movement(view, key));
	}
}

static void select_path(struct view *view, const char *path)
{
	for (size_t i = 0; i < view->list.nr_rows; i++)
		if (path_below(path, view->list.rows[i].owner->name))
			select_row(view, i);
}

static void step_to_incident(struct view *view, bool forward)
{
	const struct stored_incident *incident = &view->replay->incident;
	const char *problem = replay_to_incident(view->replay, forward);
	int64_t seconds;

	if (!problem && view->page == PAGE_WHY) {
		free(view->asked);
		view->asked = xstrdup(incident->cgroup);
	}
	view_moved(view, problem);
	if (problem)
		return;
	select_path(view, incident->cgroup);
	seconds = MAX((incident->until - incident->since + NSEC_PER_SEC / 2) / NSEC_PER_SEC, 1);
	view->message = xasprintf("An incident of %s began here: %s was held back.",
				  date_length(seconds * NSEC_PER_SEC).text, incident->cgroup);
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
	case 'n':
	case 'N':
		step_to_incident(view, key == 'n');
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

static void why_key(struct view *view, int key)
{
	if (is_back(key) || key == 'w')
		view->page = view->page_before;
	else if (view->replay && key > 0 && key < KEY_DELETE && strchr("tT[]pgnN", key))
		replay_key(view, key);
	else
		view->first_line = MAX((long)view->first_line + movement(view, key), 0);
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
	else if (view->page == PAGE_WHY)
		why_key(view, key);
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
	processes_close(view->opening);
	processes_close(view->processes);
	listing_free(&view->list);
	verdicts_free(&view->verdicts);
	memories_free(&view->memories);
	free(view->asked);
	free(view->answer);
	free(view->message);
}
