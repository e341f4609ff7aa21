// SPDX-License-Identifier: GPL-2.0
/* Picks the stalls of a range, a target and a region from the history. */
#include <stdlib.h>
#include <string.h>

#include "cli/date.h"
#include "cli/message.h"
#include "history/stall_search.h"
#include "history/stalls.h"

/* Nothing is printed during a transaction: a reader that waits for its pager holds the logger up. */
#define ROWS_AT_ONCE	256
/* A stall that ends while an interval is being read is stored with the next. */
#define LATE_NS		(10 * NSEC_PER_SEC)

static bool is_asked(const struct stall_search *search, int64_t time)
{
	const struct row *asked = &search->past->asked;

	return time > asked->since && time <= asked->until;
}

/* By its path or its last name, as the module has it. */
static bool is_called(const char *path, const char *wanted)
{
	const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
	char escaped[CGPERF_NAME_MAX + 1];

	return !*wanted || !strcmp(path, wanted) || !strcmp(last, wanted) ||
	       !strcmp(last, cgperf_region_escape(escaped, wanted));
}

static void take_stall(const struct stall *stall, void *context)
{
	const struct stall_search *search = context;
	struct stall_feed *feed = search->feed;

	if (is_asked(search, stall->time) && (int64_t)stall->length > feed->over &&
	    stall->is_call == !!feed->region &&
	    is_called(stall->region ?: "", feed->region ?: "") &&
	    past_target_has(search->past, search->target, stall->thread.cgroup))
		feed->visit(stall, feed->context);
}

/* It cannot be told how many of them were asked for, so all count if any may have been. */
static void take_left_out(const struct left_out *left, void *context)
{
	const struct stall_search *search = context;
	struct stall_feed *feed = search->feed;

	if (!is_asked(search, row_middle(search->row)) || (int64_t)left->longest <= feed->over ||
	    left->is_call != !!feed->region ||
	    (left->cgroup && !past_target_has(search->past, search->target, left->cgroup)))
		return;
	feed->dropped.count += left->count;
	feed->dropped.time += left->time;
}

static void visit_row(struct stall_search *search, const struct row *row, const void *data,
		      size_t size)
{
	struct stall_visitor visitor = { take_stall, take_left_out, search, 0 };
	struct past *past = search->past;
	const int64_t overlap = MIN(row->until, past->asked.until) -
				MAX(row->since, past->asked.since);

	search->row = row;
	past->position = row->last;
	if (!stalls_decode(&past->catalog, data, size, &visitor))
		row_damaged(&past->store, row);
	if (overlap > 0) {
		search->watched += overlap;
		search->over = MAX(search->over, (int64_t)visitor.over);
	}
}

/* Returns the position to go on from, or 0 at the end. */
static int64_t visit_some(struct stall_search *search, int64_t first, int64_t last)
{
	struct past *past = search->past;
	void *data[ROWS_AT_ONCE];
	size_t size[ROWS_AT_ONCE];
	struct row_list rows = {};

	store_begin(&past->store);
	catalog_load(&past->catalog, &past->store, first, last);
	rows_list(&past->store, &rows, STALL_LEVEL, first, last, ROWS_AT_ONCE);
	for (size_t i = 0; i < rows.nr; i++)
		data[i] = row_read(&past->store, &rows.row[i], &size[i]);
	store_commit(&past->store);
	for (size_t i = 0; i < rows.nr; i++) {
		visit_row(search, &rows.row[i], data[i], size[i]);
		free(data[i]);
	}
	first = rows_bounds(&rows).last;
	free(rows.row);
	return first;
}

void stall_search_open(struct stall_search *search, struct past *past, const struct target *target,
		       struct stall_feed *feed)
{
	struct row rows;

	store_begin(&past->store);
	rows = rows_between(&past->store, past->asked.since, past->asked.until + LATE_NS);
	store_commit(&past->store);
	feed->over = MAX(feed->over, 0);
	feed->why_dropped = "were not kept";
	*search = (struct stall_search){ past, target, feed, rows.first, rows.last, .over = feed->over };
}

bool stall_search_next(struct stall_search *search)
{
	const struct row *asked = &search->past->asked;
	const int64_t length = asked->until - asked->since;

	search->first = visit_some(search, search->first, search->last);
	if (search->first)
		return true;
	if (!search->watched)
		die("the history has no stalls from %s to %s: %s", date_plain(asked->since).text,
		    date_plain(asked->until).text,
		    "'cgperf log' did not run, lacked the module, had --no-stalls, or needed the room");
	if (search->watched + length / 50 + NSEC_PER_SEC / 10 < length)
		warning("the history has the stalls of only %s of this range",
			date_length(search->watched).text);
	if (search->feed->over && search->over > search->feed->over)
		warning("the history has only stalls over %g ms; 'cgperf log --over' sets that",
			search->over / 1e6);
	search->feed->over = search->over;
	return false;
}
