// SPDX-License-Identifier: GPL-2.0
/* Moves through the whole history, and keeps the frame's time within the graph. */
#include "cli/date.h"
#include "top/replay.h"

#define ZOOM		4
#define MIN_GRAPH_NS	NSEC_PER_SEC

static void place_graph(struct replay *replay, int64_t length)
{
	const struct row *whole = &replay->recall.past->whole;
	const int64_t since = (replay->since + replay->until - length) / 2;

	replay->graph.since = MAX(MIN(since, whole->until - length), whole->since);
	replay->graph.until = MIN(replay->graph.since + length, whole->until);
}

/* A gap is one frame, however long. @time lies in the frame that begins at @since. */
static void show(struct replay *replay, int64_t since, int64_t time)
{
	const struct graph *graph = &replay->graph;
	const struct reading *reading = NULL;

	replay->since = since;
	replay->until = since + replay->step;
	if (replay->step)
		reading = recall_read(&replay->recall, replay->since, replay->until);
	if (!reading || !reading->elapsed[SPAN_RUN]) {
		reading = recall_at(&replay->recall, time);
		replay->since = time;
		replay->until = time + 1;
	}
	replay->reading = reading;
	replay->since = MIN(replay->since, reading->since);
	replay->until = MAX(replay->until, reading->until);
	if (replay->until <= graph->since || replay->since >= graph->until)
		place_graph(replay, graph->until - graph->since);
}

void replay_open(struct replay *replay, struct past *past, const struct count_options *options,
		 int64_t step)
{
	const int64_t since = MAX(past->asked.since, past->whole.since);

	*replay = (struct replay){ .step = step };
	recall_open(&replay->recall, past, options);
	graph_open(&replay->graph, past, options);
	replay->graph.since = since;
	replay_go(replay, since);
}

void replay_close(struct replay *replay)
{
	recall_close(&replay->recall);
	graph_close(&replay->graph);
}

/* The logger may have gone on since the history was opened. */
static const char *check_time(struct replay *replay, int64_t time)
{
	struct past *past = replay->recall.past;
	static char problem[128];

	if (time >= past->whole.until) {
		store_begin(&past->store);
		past->whole = rows_between(&past->store, 0, INT64_MAX);
		store_commit(&past->store);
	}
	if (time >= past->whole.since && time < past->whole.until)
		return NULL;
	snprintf(problem, sizeof(problem), "the history runs from %s to %s",
		 date_plain(past->whole.since).text, date_plain(past->whole.until).text);
	return problem;
}

/* Intervals end just after round times, and 03:00 means the one that begins then. */
const char *replay_go(struct replay *replay, int64_t time)
{
	const char *problem = check_time(replay, time);

	if (problem)
		return problem;
	show(replay, time, time);
	if (!replay->step && replay->until - time < MIN((time - replay->since) / 4, NSEC_PER_SEC))
		replay_forward(replay, false);
	return NULL;
}

const char *replay_go_to_text(struct replay *replay, const char *text)
{
	const int64_t now = *text == '+' || *text == '-' ? replay->since : date_now();
	const int64_t end = replay->recall.past->whole.until;
	int64_t time, later;
	const char *problem = date_parse(text, now, -1, &time);

	if (problem)
		return problem;
	/* Only a bare time of day depends on what it must come after. */
	date_parse(text, now, time, &later);
	if (later != time)
		date_parse(text, MIN(replay->since + NSEC_PER_DAY / 2, end), -1, &time);
	return replay_go(replay, time);
}

const char *replay_forward(struct replay *replay, bool far)
{
	const int64_t bar = far ? graph_bar_length(&replay->graph) : 0;
	const char *problem = check_time(replay, replay->until);
	const int64_t time = MAX(MIN(replay->since + bar, replay->recall.past->whole.until - 1),
				 replay->until);

	if (!problem)
		show(replay, time, time);
	return problem;
}

const char *replay_back(struct replay *replay, bool far)
{
	const int64_t bar = far ? graph_bar_length(&replay->graph) : 0;
	const char *problem = check_time(replay, replay->since - 1);
	const int64_t end = MIN(MAX(replay->until - bar, replay->recall.past->whole.since + 1),
				replay->since);

	if (!problem)
		show(replay, end - replay->step, end - 1);
	return problem;
}

bool replay_at_end(const struct replay *replay)
{
	const struct past *past = replay->recall.past;
	const struct reading *reading = replay->reading;
	const int64_t slack = MIN((reading->until - reading->since) / 4, NSEC_PER_SEC);

	return replay->until >= past->whole.until || replay->until + slack >= past->asked.until;
}

void replay_zoom(struct replay *replay, bool in)
{
	const int64_t length = replay->graph.until - replay->graph.since;

	place_graph(replay, in ? MAX(length / ZOOM, MIN_GRAPH_NS) :
				 MIN(length, DATE_MAX / ZOOM) * ZOOM);
}
