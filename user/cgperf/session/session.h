/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session is where stat, top, why and stalls get their figures: the running machine, through the
 * module or without it, or a history. The command line chooses. A command does not ask which it
 * has, only what the session is able to do. Failures end the program.
 *
 * A session has a clock of its own, in nanoseconds from its start. Waiting for a time takes that
 * long on the running machine, and no time at all in a history, so one loop serves both:
 *
 *	session_count(session, &options);
 *	session_start(session, 0);
 *	do {
 *		wake = session_wait(session, session_time(session) + interval, NULL, 0);
 *		reading = session_read(session);
 *		...
 *	} while (wake != WAKE_OVER);
 */
#ifndef CGPERF_SESSION_SESSION_H
#define CGPERF_SESSION_SESSION_H

#include "count/options.h"
#include "count/reading.h"
#include "count/stall.h"
#include "history/incidents.h"
#include "target/run.h"

enum ability {
	ABLE_TO_WAIT,		/* for a timeout, a delay or another program */
	ABLE_TO_SPLIT_CPUS,
	ABLE_TO_SPLIT_TASKS,	/* into processes, threads and regions */
	ABLE_TO_SAMPLE,
	ABLE_TO_TRACE,		/* what the CPUs did around a stall */
	ABLE_TO_SEEK,		/* to any time that it has */
	NR_ABILITIES
};

/* By the wall clock, in nanoseconds. */
struct time_range {
	int64_t since, until;
};

struct session {
	const struct session_ops *ops;
	struct target *target;
	struct run run;
	/* With ABLE_TO_SEEK: what --since and --until say, what --against says or zero, and all. */
	struct time_range asked, against, whole;
};

void session_close(struct session *session);

bool session_is_able(const struct session *session, enum ability ability);
/* Exits if @option was @given, and needs an ability that the session lacks. */
void session_need(const struct session *session, enum ability ability, bool given,
		  const char *option);
/* Likewise for the options of the target. Call it before target_resolve(). */
void session_check_target(const struct session *session);
/* Adds the topmost cgroup to any @target, and returns its index there. */
size_t session_add_root(const struct session *session, struct target *target);
/* Whether @path is or lies in the cgroup that was @named, or in another of the same container. */
bool session_contains(const struct session *session, struct cgroup *named, const char *path);

/* As option_add_events(). */
void session_add_events(struct session *session, struct cgperf_events *events, const char *list);
/*
 * For defaults. If the session has only some events, this adds those of the @nr_wanted figures that
 * it has, and with @counters all its counters. If it can count any, this adds none and returns
 * false.
 */
bool session_add_kept_events(struct session *session, struct cgperf_events *events,
			     const enum figure *wanted, size_t nr_wanted, bool counters);

/* One of these two gets ready, and forks the target's command. The first may be called again. */
void session_count(struct session *session, const struct count_options *options);
void session_watch_stalls(struct session *session, struct stall_feed *feed);
/* Lets the command go, and sets the session's clock to minus @delay. */
void session_start(struct session *session, int64_t delay);
/* One line on what the source lacks, with the cure; or NULL. */
const char *session_notice(const struct session *session);
/* Stops or resumes counting. It needs ABLE_TO_WAIT. */
void session_enable(struct session *session, bool enable);

int64_t session_time(const struct session *session);
/* As run_wait(), up to a time of the session's clock. It may be NEVER. */
enum wake session_wait(struct session *session, int64_t time, struct pollfd *fds, size_t nr_fds);
/*
 * Ends an interval. A history does not split its stored intervals, so its clock may move further,
 * and after the first reading this gives NULL if nothing is left. A reading is good until the next.
 */
const struct reading *session_read(struct session *session);
/* The same in the middle of a run, as count_peek(). */
const struct reading *session_peek(struct session *session);
/* A reading whose SPAN_RUN has all that was read since the start. */
const struct reading *session_total(struct session *session);
/* Waits for some stalls, up to @time, and feeds them. False once the last have been fed. */
bool session_feed_stalls(struct session *session, int64_t time);
/*
 * What the session lacks of a @range of time, allocated; or NULL. Unless @strict, it passes over
 * small gaps. This ends the last reading, unless that was of the same range.
 */
char *session_gaps(struct session *session, const struct time_range *range, bool strict);

/* The rest needs ABLE_TO_SEEK. A range within one stored interval gives all of that. */
const struct reading *session_seek(struct session *session, int64_t since, int64_t until);
/* The finest stored interval, or the whole gap, in which @time lies. */
const struct reading *session_seek_to(struct session *session, int64_t time);
/* As session_seek(), but the last reading of that stays good, and so do the names of containers. */
const struct reading *session_glance(struct session *session, int64_t since, int64_t until);
/* The incidents that the logger found in a range, as incidents_list(), and the evidence of one. */
struct stored_incident *session_incidents(struct session *session, const struct time_range *range,
					  size_t *count);
char *session_incident_evidence(struct session *session, const struct stored_incident *incident);
/* Brings session.whole up to date, as the logger may have gone on. */
void session_update_whole(struct session *session);

/* What each kind of session provides. One that needs an ability which it lacks is NULL. */
struct session_ops {
	const char *lacks[NR_ABILITIES];	/* why it lacks each, or NULL */

	void (*close)(struct session *session);
	void (*check_target)(const struct session *session);	/* or NULL */
	const char *(*root)(const struct session *session);
	bool (*contains)(const struct session *session, struct cgroup *named, const char *path);
	void (*add_events)(struct session *session, struct cgperf_events *events, const char *list);
	/* Or NULL. */
	void (*add_kept_events)(struct session *session, struct cgperf_events *events,
				const enum figure *wanted, size_t nr_wanted, bool counters);

	void (*count)(struct session *session, const struct count_options *options);
	void (*watch_stalls)(struct session *session, struct stall_feed *feed);
	void (*start)(struct session *session, int64_t delay);	/* or NULL */
	const char *(*notice)(const struct session *session);	/* or NULL */
	void (*enable)(struct session *session, bool enable);

	int64_t (*time)(const struct session *session);
	enum wake (*wait)(struct session *session, int64_t time, struct pollfd *fds, size_t nr_fds);
	const struct reading *(*read)(struct session *session);
	const struct reading *(*peek)(struct session *session);
	const struct reading *(*total)(struct session *session);
	bool (*feed_stalls)(struct session *session, int64_t time);
	/* Or NULL. */
	char *(*gaps)(struct session *session, const struct time_range *range, bool strict);

	const struct reading *(*seek)(struct session *session, int64_t since, int64_t until);
	const struct reading *(*seek_to)(struct session *session, int64_t time);
	const struct reading *(*glance)(struct session *session, int64_t since, int64_t until);
	struct stored_incident *(*incidents)(struct session *session,
					     const struct time_range *range, size_t *count);
	char *(*incident_evidence)(struct session *session, const struct stored_incident *incident);
	void (*update_whole)(struct session *session);
};

#endif
