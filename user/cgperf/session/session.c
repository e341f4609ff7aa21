// SPDX-License-Identifier: GPL-2.0
/* Passes each call on to the session's kind. */
#include "cli/message.h"
#include "session/session.h"

bool session_is_able(const struct session *session, enum ability ability)
{
	return !session->ops->lacks[ability];
}

void session_need(const struct session *session, enum ability ability, bool given,
		  const char *option)
{
	if (given && !session_is_able(session, ability))
		die("%s cannot be used %s", option, session->ops->lacks[ability]);
}

void session_check_target(const struct session *session)
{
	if (session->ops->check_target)
		session->ops->check_target(session);
}

size_t session_add_root(const struct session *session, struct target *target)
{
	target->lookup = session->target->lookup;
	target->lookup_context = session->target->lookup_context;
	return target_add_cgroup(target, session->ops->root(session));
}

bool session_add_kept_events(struct session *session, struct cgperf_events *events,
			     const enum figure *wanted, size_t nr_wanted, bool counters)
{
	if (session->ops->add_kept_events)
		session->ops->add_kept_events(session, events, wanted, nr_wanted, counters);
	return session->ops->add_kept_events;
}

void session_start(struct session *session, int64_t delay)
{
	if (session->ops->start)
		session->ops->start(session, delay);
}

const char *session_notice(const struct session *session)
{
	return session->ops->notice ? session->ops->notice(session) : NULL;
}

char *session_gaps(struct session *session, const struct time_range *range, bool strict)
{
	return session->ops->gaps ? session->ops->gaps(session, range, strict) : NULL;
}

void session_close(struct session *session)
{
	session->ops->close(session);
}

bool session_contains(const struct session *session, struct cgroup *named, const char *path)
{
	return session->ops->contains(session, named, path);
}

void session_add_events(struct session *session, struct cgperf_events *events, const char *list)
{
	session->ops->add_events(session, events, list);
}

void session_count(struct session *session, const struct count_options *options)
{
	session->ops->count(session, options);
}

void session_watch_stalls(struct session *session, struct stall_feed *feed)
{
	session->ops->watch_stalls(session, feed);
}

void session_enable(struct session *session, bool enable)
{
	session->ops->enable(session, enable);
}

int64_t session_time(const struct session *session)
{
	return session->ops->time(session);
}

enum wake session_wait(struct session *session, int64_t time, struct pollfd *fds, size_t nr_fds)
{
	return session->ops->wait(session, time, fds, nr_fds);
}

const struct reading *session_read(struct session *session)
{
	return session->ops->read(session);
}

const struct reading *session_peek(struct session *session)
{
	return session->ops->peek(session);
}

const struct reading *session_total(struct session *session)
{
	return session->ops->total(session);
}

bool session_feed_stalls(struct session *session, int64_t time)
{
	return session->ops->feed_stalls(session, time);
}

const struct reading *session_seek(struct session *session, int64_t since, int64_t until)
{
	return session->ops->seek(session, since, until);
}

const struct reading *session_seek_to(struct session *session, int64_t time)
{
	return session->ops->seek_to(session, time);
}

const struct reading *session_glance(struct session *session, int64_t since, int64_t until)
{
	return session->ops->glance(session, since, until);
}

struct stored_incident *session_incidents(struct session *session, const struct time_range *range,
					  size_t *count)
{
	return session->ops->incidents(session, range, count);
}

char *session_incident_evidence(struct session *session, const struct stored_incident *incident)
{
	return session->ops->incident_evidence(session, incident);
}

void session_update_whole(struct session *session)
{
	session->ops->update_whole(session);
}
