// SPDX-License-Identifier: GPL-2.0
/* Moves through the whole history, and keeps the frame's time within the graph. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/date.h"
#include "top/replay.h"

#define ZOOM		4
#define MIN_GRAPH_NS	NSEC_PER_SEC

static void place_graph(struct replay *replay, int64_t length)
{
	const struct time_range *whole = &replay->session->whole;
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
		reading = session_seek(replay->session, replay->since, replay->until);
	if (!reading || !reading->elapsed[SPAN_RUN]) {
		reading = session_seek_to(replay->session, time);
		replay->since = time;
		replay->until = time + 1;
	}
	replay->reading = reading;
	replay->since = MIN(replay->since, reading->since);
	replay->until = MAX(replay->until, reading->until);
	if (replay->until <= graph->since || replay->since >= graph->until)
		place_graph(replay, graph->until - graph->since);
}

void replay_open(struct replay *replay, struct session *session, int64_t step)
{
	const int64_t since = MAX(session->asked.since, session->whole.since);

	*replay = (struct replay){
		.session = session, .step = step,
		.graph = { .session = session, .since = since, .until = session->asked.until },
	};
	replay_go(replay, since);
}

void replay_close(struct replay *replay)
{
	graph_close(&replay->graph);
	free(replay->incident.cgroup);
}

/* The logger may have gone on since the history was opened. */
static const char *check_time(struct replay *replay, int64_t time)
{
	struct session *session = replay->session;
	static char problem[128];

	if (time >= session->whole.until)
		session_update_whole(session);
	if (time >= session->whole.since && time < session->whole.until)
		return NULL;
	snprintf(problem, sizeof(problem), "the history runs from %s to %s",
		 date_plain(session->whole.since).text, date_plain(session->whole.until).text);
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
	const int64_t end = replay->session->whole.until;
	int64_t time, later;
	const char *problem = date_parse(text, now, -1, &time);

	if (problem)
		return problem;
	/* Only what recurs, such as 03:00 or monday, depends on what it must come after. */
	date_parse(text, now, time, &later);
	if (later != time)
		date_parse(text, MIN(replay->since + NSEC_PER_DAY / 2, end), -1, &time);
	return replay_go(replay, time);
}

const char *replay_forward(struct replay *replay, bool far)
{
	const int64_t bar = far ? graph_bar_length(&replay->graph) : 0;
	const char *problem = check_time(replay, replay->until);
	const int64_t time = MAX(MIN(replay->since + bar, replay->session->whole.until - 1),
				 replay->until);

	if (!problem)
		show(replay, time, time);
	return problem;
}

const char *replay_back(struct replay *replay, bool far)
{
	const int64_t bar = far ? graph_bar_length(&replay->graph) : 0;
	const char *problem = check_time(replay, replay->since - 1);
	const int64_t end = MIN(MAX(replay->until - bar, replay->session->whole.since + 1),
				replay->since);

	if (!problem)
		show(replay, end - replay->step, end - 1);
	return problem;
}

/* A time well inside an incident's first interval. */
static int64_t early_in(const struct stored_incident *incident)
{
	return incident->since + MIN((incident->until - incident->since) / 2, NSEC_PER_SEC / 20);
}

const char *replay_to_incident(struct replay *replay, bool forward)
{
	const struct time_range range = { forward ? replay->until : 0,
					  forward ? DATE_MAX : replay->since };
	const char *problem = forward ? "the history has no later incident" :
					"the history has no earlier incident";
	const struct stored_incident *nearest = NULL;
	size_t count;
	struct stored_incident *all = session_incidents(replay->session, &range, &count);

	/* Of those that begin together, the first in the list is the worst. */
	array_for_each(i, all, count)
		if (graph_marks(replay->session, i) && early_in(i) >= range.since &&
		    early_in(i) < range.until &&
		    (!nearest || (forward ? i->since < nearest->since : i->since > nearest->since)))
			nearest = i;
	if (nearest) {
		problem = replay_go(replay, early_in(nearest));
		free(replay->incident.cgroup);
		replay->incident = *nearest;
		replay->incident.cgroup = xstrdup(nearest->cgroup);
	}
	incidents_free(all, count);
	return problem;
}

bool replay_at_end(const struct replay *replay)
{
	const struct session *session = replay->session;
	const struct reading *reading = replay->reading;
	const int64_t slack = MIN((reading->until - reading->since) / 4, NSEC_PER_SEC);

	return replay->until >= session->whole.until ||
	       replay->until + slack >= session->asked.until;
}

void replay_zoom(struct replay *replay, bool in)
{
	const int64_t length = replay->graph.until - replay->graph.since;

	place_graph(replay, in ? MAX(length / ZOOM, MIN_GRAPH_NS) :
				 MIN(length, DATE_MAX / ZOOM) * ZOOM);
}
