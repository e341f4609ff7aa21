/* SPDX-License-Identifier: GPL-2.0 */
/* One column of top over time, from the history: a bar for each equal part of a range. */
#ifndef CGPERF_TOP_GRAPH_H
#define CGPERF_TOP_GRAPH_H

#include "session/session.h"
#include "top/canvas.h"
#include "top/listing.h"

#define GRAPH_LINES 5

/* It has the values of all cgroups, so that moving the selection reads nothing. */
struct graph {
	struct session *session;
	int64_t since, until;	/* the range that is wanted */
	struct graph_shape {
		int64_t since, until;
		int nr_bars;
		struct listing_column column;
	} shape;		/* that @bars were worked out for */
	struct hash bars;	/* by cgroup id: a float for each, NAN if it was not counted */
	bool *has_incident;	/* for each bar */
};

/* Whether an incident is marked: it is no minor one, and lies in the cgroups that are shown. */
bool graph_marks(const struct session *session, const struct stored_incident *incident);

void graph_close(struct graph *graph);
/* Marks the time that @shown covers. */
void graph_draw(struct graph *graph, struct canvas *canvas, const struct listing_column *column,
		const struct owner *owner, const struct reading *shown);

/* These are about the graph as it was last drawn. */
int64_t graph_bar_length(const struct graph *graph);
/* When the cgroup's value was highest, as finely as its highest bar is stored; or -1. */
int64_t graph_peak(struct graph *graph, uint64_t id);

#endif
