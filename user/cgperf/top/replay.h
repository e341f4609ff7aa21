/* SPDX-License-Identifier: GPL-2.0 */
/* top in a session that can seek: which time it shows, and how it moves. Times are in nanoseconds. */
#ifndef CGPERF_TOP_REPLAY_H
#define CGPERF_TOP_REPLAY_H

#include "top/graph.h"

struct replay {
	struct session *session;
	const struct reading *reading;	/* good until the replay moves */
	int64_t step;			/* what a frame covers, or 0 for one stored interval */
	int64_t since, until;		/* the frame's place; the next begins at @until */
	bool playing;
	struct graph graph;
	struct stored_incident incident;	/* that it last went to */
};

/* It shows the start of the range that was asked for. */
void replay_open(struct replay *replay, struct session *session, int64_t step);
void replay_close(struct replay *replay);

/* These return NULL, or why they did not move. The text is good until the next call. */
const char *replay_go(struct replay *replay, int64_t time);
/* To a time as it was typed. A bare time of day, "+5min" and "-1h" count from the frame. */
const char *replay_go_to_text(struct replay *replay, const char *text);
/* By a frame or, with @far, by a bar of the graph. */
const char *replay_forward(struct replay *replay, bool far);
const char *replay_back(struct replay *replay, bool far);
/* To the start of the next incident, or of the one before. */
const char *replay_to_incident(struct replay *replay, bool forward);

/* Whether the frame is the last of the range that was asked for. */
bool replay_at_end(const struct replay *replay);
/* Gives the graph a quarter of its range, or four times as much, around the frame. */
void replay_zoom(struct replay *replay, bool in);

#endif
