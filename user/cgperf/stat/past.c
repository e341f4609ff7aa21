// SPDX-License-Identifier: GPL-2.0
/* Prints a stretch of the history, whole or step by step. */
#include <stdlib.h>

#include "cli/date.h"
#include "cli/message.h"
#include "history/recall.h"
#include "stat/against.h"
#include "stat/past.h"

static void print(const struct stat_options *o, struct log *log, const struct reading *reading,
		  enum span span)
{
	struct places places = {};
	struct results results = {
		.view = &o->view, .places = &places, .span = span,
		.stamp = (reading->until - o->past->asked.since) / 1e9,
	};

	results_add(&results, reading);
	results_finish(&results);
	log_print(log, &results);
	results_clear(&results);
}

static void print_steps(const struct stat_options *o, struct log *log, struct recall *recall)
{
	const struct row *asked = &o->past->asked;
	int64_t at = asked->since, printed = 0;
	const struct reading *reading;

	while ((!o->interval_count || printed < o->interval_count) &&
	       (reading = recall_step(recall, &at, o->interval_ms * NSEC_PER_MSEC, asked->until))) {
		print(o, log, reading, SPAN_INTERVAL);
		printed++;
	}
	if (!printed)
		print(o, log, recall_read(recall, asked->since, asked->until), SPAN_INTERVAL);
	if (o->summary)
		print(o, log, recall_read(recall, asked->since, at < asked->until ? at : asked->until),
		      SPAN_RUN);
}

static char *find_flaw(const struct reading *reading)
{
	for (unsigned int i = 0; i < reading->nr_events; i++)
		if (reading->unsupported[i])
			return xasprintf("%s is not supported: %s", reading->events[i].name,
					 reading->unsupported[i]);
	return reading->degradations ? xstrdup("some figures are degraded") : NULL;
}

char *stat_past(const struct stat_options *o, struct log *log)
{
	const struct row *asked = &o->past->asked;
	const struct reading *reading;
	struct recall recall;
	char *flaw;

	recall_open(&recall, o->past, &(struct count_options){
		.target = &o->target, .events = o->events, .tree = o->view.tree || o->view.shows,
		.shows = o->view.shows, .context = o->view.context,
	});
	reading = recall_read(&recall, asked->since, asked->until);
	if (o->view.neighbors && !reading->counted[FIGURE_WAIT])
		die("the history has no neighbours for that stretch: the module was not loaded then");
	log_begin(log);
	flaw = recall_caveat(&recall);
	log_notice(log, o->past->against.until || o->strict ? NULL : flaw);
	flaw = flaw ?: find_flaw(reading);
	if (o->past->against.until)
		against_print(o, log, &recall);
	else if (o->interval_ms)
		print_steps(o, log, &recall);
	else
		print(o, log, reading, SPAN_RUN);
	recall_close(&recall);
	if (o->strict)
		return flaw;
	free(flaw);
	return NULL;
}
