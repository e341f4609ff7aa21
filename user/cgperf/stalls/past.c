// SPDX-License-Identifier: GPL-2.0
/* Picks the stalls of a stretch, a target and a region from the history. */
#include <stdlib.h>
#include <string.h>

#include "cli/date.h"
#include "cli/message.h"
#include "history/stalls.h"
#include "stalls/past.h"

/* Nothing is printed during a transaction: a reader that waits for its pager holds the logger up. */
#define ROWS_AT_ONCE	256
/* A stall that ends while an interval is being read is stored with the next. */
#define LATE_NS		(10 * NSEC_PER_SEC)

struct search {
	const struct stalls_options *options;
	stall_fn *visit;
	void *context;
	struct stalls_dropped *dropped;
	const struct row *row;
	int64_t watched;	/* how much of the stretch the rows cover */
	uint64_t over;		/* the highest threshold among them */
};

static bool is_asked(const struct search *search, int64_t time)
{
	const struct row *asked = &search->options->past->asked;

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
	const struct search *search = context;
	const struct stalls_options *o = search->options;

	if (is_asked(search, stall->time) && stall->length > o->over &&
	    stall->is_call == !!o->region && is_called(stall->region ?: "", o->region ?: "") &&
	    past_target_has(o->past, &o->target, stall->thread.cgroup))
		search->visit(stall, search->context);
}

/* It cannot be told how many of them were asked for, so all count if any may have been. */
static void take_left_out(const struct left_out *left, void *context)
{
	const struct search *search = context;
	const struct stalls_options *o = search->options;

	if (!is_asked(search, row_middle(search->row)) || left->longest <= o->over ||
	    left->is_call != !!o->region ||
	    (left->cgroup && !past_target_has(o->past, &o->target, left->cgroup)))
		return;
	search->dropped->count += left->count;
	search->dropped->time += left->time;
}

static void visit_row(struct search *search, const struct row *row, const void *data, size_t size)
{
	struct stall_visitor visitor = { take_stall, take_left_out, search, 0 };
	struct past *past = search->options->past;
	const int64_t overlap = MIN(row->until, past->asked.until) -
				MAX(row->since, past->asked.since);

	search->row = row;
	past->position = row->last;
	if (!stalls_decode(&past->catalog, data, size, &visitor))
		row_damaged(&past->store, row);
	if (overlap > 0) {
		search->watched += overlap;
		search->over = MAX(search->over, visitor.over);
	}
}

/* Returns the position to go on from, or 0 at the end. */
static int64_t visit_some(struct search *search, int64_t first, int64_t last)
{
	struct past *past = search->options->past;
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

uint64_t stalls_recall(const struct stalls_options *o, struct stalls_dropped *dropped,
		       stall_fn visit, void *context)
{
	struct search search = { o, visit, context, dropped, .over = o->over };
	struct store *store = &o->past->store;
	const struct row *asked = &o->past->asked;
	const int64_t length = asked->until - asked->since;
	struct row range;

	store_begin(store);
	range = rows_between(store, asked->since, asked->until + LATE_NS);
	store_commit(store);
	do
		range.first = visit_some(&search, range.first, range.last);
	while (range.first);
	if (!search.watched)
		die("the history has no stalls from %s to %s: %s", date_plain(asked->since).text,
		    date_plain(asked->until).text,
		    "'cgperf log' did not run, lacked the module, had --no-stalls, or needed the room");
	if (search.watched + length / 50 + NSEC_PER_SEC / 10 < length)
		warning("the history has the stalls of only %s of this stretch",
			date_length(search.watched).text);
	if (o->over && search.over > o->over)
		warning("the history has only stalls over %g ms; 'cgperf log --over' sets that",
			search.over / 1e6);
	return search.over;
}
