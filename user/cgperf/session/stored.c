// SPDX-License-Identifier: GPL-2.0
/* A session that moves through a history. Its clock starts where the range that was asked for does. */
#include <stdlib.h>
#include <sys/param.h>

#include "cli/date.h"
#include "cli/message.h"
#include "cli/options.h"
#include "history/recall.h"
#include "history/stall_search.h"
#include "session/stored.h"

#define NOT_FOR_THE_PAST "for the past: "

struct stored {
	struct session session;
	struct past *past;
	struct recall recall, glances;
	int64_t read_up_to, waited_up_to;	/* by the wall clock */
	bool has_read;
	struct stall_search stalls;
};

#define stored(session) ((struct stored *)(session))

static void stored_close(struct session *session)
{
	recall_close(&stored(session)->recall);
	recall_close(&stored(session)->glances);
	past_close(stored(session)->past);
	free(session);
}

static void stored_check_target(const struct session *session)
{
	const struct target *target = session->target;

	if (target->command)
		die("a command such as '%s' cannot run in the past; put quotes round a time with spaces",
		    *target->command);
	session_need(session, ABLE_TO_SPLIT_TASKS, target->nr_pids, "-p and -t");
	session_need(session, ABLE_TO_SPLIT_CPUS, target->cpu_list, "-C");
	if (target->gate != GATE_IGNORE)
		die("--gate cannot be used " NOT_FOR_THE_PAST "the history has all time together");
}

static const char *stored_root(const struct session *session)
{
	return past_root(stored(session)->past);
}

static bool stored_contains(const struct session *session, struct cgroup *named, const char *path)
{
	return past_target_has(stored(session)->past,
			       &(struct target){ .cgroups = named, .nr_cgroups = 1 }, path);
}

static void stored_add_events(struct session *session, struct cgperf_events *events,
			      const char *list)
{
	past_add_events(stored(session)->past, events, list);
}

static void stored_add_kept_events(struct session *session, struct cgperf_events *events,
				   const enum figure *wanted, size_t nr_wanted, bool counters)
{
	for (size_t i = 0; i < nr_wanted; i++)
		if (past_has_figure(stored(session)->past, wanted[i]))
			option_add_events(events, figures[wanted[i]].name);
	if (counters)
		past_add_counters(stored(session)->past, events);
}

static const struct reading *stored_seek(struct session *session, int64_t since, int64_t until)
{
	return recall_read(&stored(session)->recall, since, until);
}

static void stored_count(struct session *session, const struct count_options *options)
{
	recall_open(&stored(session)->recall, stored(session)->past, options);
	recall_open(&stored(session)->glances, stored(session)->past, options);
	if (count_has_waits(options) && options->fallback == FALLBACK_NONE &&
	    stored_seek(session, session->asked.since, session->asked.until)->fallback)
		die("the history has no neighbours for that range: the module was not loaded then");
}

static void stored_watch_stalls(struct session *session, struct stall_feed *feed)
{
	stall_search_open(&stored(session)->stalls, stored(session)->past, session->target, feed);
}

static int64_t stored_time(const struct session *session)
{
	return stored(session)->read_up_to - session->asked.since;
}

static enum wake stored_wait(struct session *session, int64_t time, struct pollfd *fds,
			     size_t nr_fds)
{
	stored(session)->waited_up_to = MIN(session->asked.since + time, session->asked.until);
	return stored(session)->waited_up_to < session->asked.until ? WAKE_DUE : WAKE_OVER;
}

static const struct reading *stored_total(struct session *session)
{
	return stored_seek(session, session->asked.since,
			   MIN(stored(session)->read_up_to, session->asked.until));
}

/* A range that holds the middle of no stored interval still gets one reading. */
static const struct reading *stored_read(struct session *session)
{
	struct stored *stored = stored(session);
	const int64_t step = stored->waited_up_to - stored->read_up_to, end = session->asked.until;
	const bool first = !stored->has_read;
	const struct reading *reading = NULL;

	stored->has_read = true;
	if (step > 0 && (!first || stored->waited_up_to < end))
		reading = recall_step(&stored->recall, &stored->read_up_to, step, end);
	if (reading || !first)
		return reading;
	stored->read_up_to = end;
	return stored_total(session);
}

static bool stored_feed_stalls(struct session *session, int64_t time)
{
	return stall_search_next(&stored(session)->stalls);
}

static char *stored_gaps(struct session *session, const struct time_range *range, bool strict)
{
	struct recall *recall = &stored(session)->recall;
	char *caveat;
	int64_t missing;

	stored_seek(session, range->since, range->until);
	caveat = recall_caveat(recall);
	missing = strict && !caveat ? recall_missing(recall) : 0;
	if (!missing)
		return caveat;
	return xasprintf("the history has gaps: %s of this range were not counted",
			 date_length(missing).text);
}

static const struct reading *stored_seek_to(struct session *session, int64_t time)
{
	return recall_at(&stored(session)->recall, time);
}

static const struct reading *stored_glance(struct session *session, int64_t since, int64_t until)
{
	const int64_t position = stored(session)->past->position;
	const struct reading *reading = recall_read(&stored(session)->glances, since, until);

	stored(session)->past->position = position;
	return reading;
}

static struct stored_incident *stored_incidents(struct session *session,
						const struct time_range *range, size_t *count)
{
	return incidents_list(&stored(session)->past->store, range->since, range->until, count);
}

static char *stored_incident_evidence(struct session *session,
				      const struct stored_incident *incident)
{
	return incident_read(&stored(session)->past->store, incident);
}

static struct time_range range_of(const struct row *row)
{
	return (struct time_range){ row->since, row->until };
}

static void stored_update_whole(struct session *session)
{
	struct past *past = stored(session)->past;

	store_begin(&past->store);
	past->whole = rows_between(&past->store, 0, INT64_MAX);
	store_commit(&past->store);
	session->whole = range_of(&past->whole);
}

static const struct session_ops stored_ops = {
	.lacks = {
		[ABLE_TO_WAIT] = NOT_FOR_THE_PAST "--since and --until say when",
		[ABLE_TO_SPLIT_CPUS] = NOT_FOR_THE_PAST "the history has all CPUs together",
		[ABLE_TO_SPLIT_TASKS] = NOT_FOR_THE_PAST "the history has cgroups only; use --cgroup",
		[ABLE_TO_SAMPLE] = NOT_FOR_THE_PAST "the history has neither single CPUs nor functions",
		[ABLE_TO_TRACE] = NOT_FOR_THE_PAST "the history lacks what the CPUs did",
	},
	.close = stored_close, .check_target = stored_check_target, .root = stored_root,
	.contains = stored_contains, .add_events = stored_add_events,
	.add_kept_events = stored_add_kept_events, .count = stored_count,
	.watch_stalls = stored_watch_stalls, .time = stored_time, .wait = stored_wait,
	.read = stored_read, .total = stored_total, .feed_stalls = stored_feed_stalls,
	.gaps = stored_gaps, .seek = stored_seek, .seek_to = stored_seek_to,
	.incidents = stored_incidents, .incident_evidence = stored_incident_evidence,
	.peek = stored_read, .glance = stored_glance, .update_whole = stored_update_whole,
};

struct session *stored_session_open(const struct past_options *options, struct target *target)
{
	struct stored *stored = xcalloc(1, sizeof(*stored));
	struct past *past = past_open(options, target);

	stored->session = (struct session){
		.ops = &stored_ops, .asked = range_of(&past->asked),
		.against = range_of(&past->against), .whole = range_of(&past->whole),
	};
	stored->past = past;
	stored->read_up_to = past->asked.since;
	return &stored->session;
}
