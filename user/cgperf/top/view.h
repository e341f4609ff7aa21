/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows, and what the keys do to it. */
#ifndef CGPERF_TOP_VIEW_H
#define CGPERF_TOP_VIEW_H

#include "top/functions.h"
#include "top/listing.h"
#include "top/memory.h"
#include "top/processes.h"
#include "top/replay.h"
#include "top/verdicts.h"

enum page { PAGE_TREE, PAGE_CPUS, PAGE_FUNCTIONS, PAGE_PROCESSES, PAGE_WHY };

struct view {
	const struct target *target;
	const struct cgperf_events *events;
	struct listing list;
	bool events_given, batch;	/* they decide on the columns */
	struct replay *replay;		/* NULL for the present */
	enum page page, page_before;
	bool help;
	bool typing;		/* the filter */
	bool typing_time;
	char time[64];
	char *message;		/* shown until the next key */

	enum owner_kind selected_kind;
	uint64_t selected_id;
	size_t selected;	/* a row */
	size_t first_row, first_function;	/* on the screen */
	int page_rows;

	unsigned int nr_updates;
	struct verdicts verdicts;
	struct memories memories;
	char *asked, *answer;	/* on PAGE_WHY: a cgroup's path, and what why says of it */
	size_t first_line;	/* of that, on the screen */

	uint64_t frequency;	/* of the samples, or 0 for the default */
	struct functions *functions;
	struct owner sampled;	/* only its kind and id */

	struct processes *opening;	/* those of a cgroup, until there are figures to show */
	struct view *opened;		/* a cgroup's processes, which are shown in place of this */
	struct processes *processes;	/* in that view */
	int64_t not_before_ms;		/* when that view may next be read */
};

void view_update(struct view *view, const struct reading *reading);
/* Shows the replay's frame or, if there is a @problem, says that. */
void view_moved(struct view *view, const char *problem);
/* Shows the functions of the selected row. If it cannot, the message says why. */
bool view_enter(struct view *view);
/* Likewise the processes of the selected cgroup. */
bool view_open_now(struct view *view);
/* Call it several times a second. True if there is something new to draw. */
bool view_tick(struct view *view);
/* Samples the whole of -p, -t or an opened cgroup, to show it below the tasks. */
void view_sample_tasks(struct view *view);
/* Takes a key of ncurses; false means quit. */
bool view_key(struct view *view, int key);
void view_free(struct view *view);

static inline bool view_lists_tasks(const struct view *view)
{
	return view->target->nr_pids || view->processes;
}

#endif
