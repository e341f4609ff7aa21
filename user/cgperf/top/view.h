/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows, and what the keys do to it. */
#ifndef CGPERF_TOP_VIEW_H
#define CGPERF_TOP_VIEW_H

#include "top/functions.h"
#include "top/listing.h"
#include "top/replay.h"

enum page { PAGE_TREE, PAGE_CPUS, PAGE_FUNCTIONS };

struct view {
	const struct target *target;
	struct listing list;
	bool events_given, batch;	/* they decide on the columns */
	struct replay *replay;		/* NULL for the present */
	enum page page, page_before;
	bool help;
	bool typing;		/* the filter */
	bool typing_time;
	char time[64];
	char *message;		/* shown until the next key */

	uint64_t selected_id;
	size_t selected;	/* a row */
	size_t first_row, first_function;	/* on the screen */
	int page_rows;

	uint64_t frequency;	/* of the samples, or 0 for the default */
	struct functions *functions;
	struct owner sampled;	/* only its kind and id */
};

void view_update(struct view *view, const struct reading *reading);
/* Shows the replay's frame or, if there is a @problem, says that. */
void view_moved(struct view *view, const char *problem);
/* Shows the functions of the selected row. If it cannot, the message says why. */
bool view_enter(struct view *view);
/* Samples the whole of -p or -t, to show it below the threads. */
void view_sample_tasks(struct view *view);
/* Takes a key of ncurses; false means quit. */
bool view_key(struct view *view, int key);
void view_free(struct view *view);

#endif
