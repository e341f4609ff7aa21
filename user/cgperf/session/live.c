// SPDX-License-Identifier: GPL-2.0
/* A session that counts, and watches for stalls, while the time passes. */
#include <stdlib.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "count/count.h"
#include "count/stall_watch.h"
#include "session/live.h"
#include "target/mount.h"

struct live {
	struct session session;
	int64_t start;		/* by CLOCK_MONOTONIC */
	struct counting *counting;
	const struct reading *reading;
	struct stall_watch *watch;
	struct stall_feed *feed;
};

#define live(session) ((struct live *)(session))

static void live_close(struct session *session)
{
	count_close(live(session)->counting);
	stall_watch_close(live(session)->watch);
	free(session);
}

static const char *live_root(const struct session *session)
{
	return cgroup_mount()->root;
}

static bool live_contains(const struct session *session, struct cgroup *named, const char *path)
{
	return path_below(path, named->path);
}

static void live_add_events(struct session *session, struct cgperf_events *events, const char *list)
{
	option_add_events(events, list);
}

static void live_count(struct session *session, const struct count_options *options)
{
	struct count_options with_command = *options;

	count_close(live(session)->counting);
	run_prepare(&session->run, session->target);
	with_command.command = session->run.workload.pid;
	live(session)->counting = count_open(&with_command);
	if (!live(session)->counting)
		die("%s", cgperf_reason());
}

static void live_watch_stalls(struct session *session, struct stall_feed *feed)
{
	if (feed->over < 0)
		feed->over = STALL_DEFAULT_OVER_MS * NSEC_PER_MSEC;
	feed->why_dropped = "were dropped; raise --over";
	run_prepare(&session->run, session->target);
	live(session)->feed = feed;
	live(session)->watch = stall_watch_open(&(struct stall_watch_options){
		.target = session->target, .command = session->run.workload.pid, .over = feed->over,
		.region = feed->region, .slices = feed->slices, .ongoing = true,
	});
	if (!live(session)->watch)
		die("%s", cgperf_reason());
}

static void live_start(struct session *session, int64_t delay)
{
	run_start(&session->run);
	live(session)->start = monotonic_ns() + delay;
}

static const char *live_notice(const struct session *session)
{
	return count_notice(live(session)->counting);
}

static void live_enable(struct session *session, bool enable)
{
	if (count_enable(live(session)->counting, enable))
		die("%s", cgperf_reason());
}

static int64_t live_time(const struct session *session)
{
	return monotonic_ns() - live(session)->start;
}

static enum wake live_wait(struct session *session, int64_t time, struct pollfd *fds, size_t nr_fds)
{
	return run_wait(&session->run, live(session)->start + time, fds, nr_fds);
}

static const struct reading *keep(struct session *session, const struct reading *reading)
{
	if (!reading)
		die("%s", cgperf_reason());
	return live(session)->reading = reading;
}

static const struct reading *live_read(struct session *session)
{
	return keep(session, count_read(live(session)->counting));
}

static const struct reading *live_peek(struct session *session)
{
	return keep(session, count_peek(live(session)->counting));
}

static const struct reading *live_total(struct session *session)
{
	return live(session)->reading;
}

/* The last read comes after the end, so that no stall before it is missed. */
static bool live_feed_stalls(struct session *session, int64_t time)
{
	struct stall_watch *watch = live(session)->watch;
	struct stall_feed *feed = live(session)->feed;
	struct pollfd fd = { .fd = stall_watch_fd(watch), .events = POLLIN };
	const int64_t next = MIN(time, live_time(session) + STALL_WATCH_READ_MS * NSEC_PER_MSEC);
	const bool over =
		live_wait(session, next, &fd, 1) == WAKE_OVER || live_time(session) >= time;

	feed->failed = stall_watch_read(watch, feed->visit, feed->context, &feed->dropped);
	if (feed->failed)
		warning("%s", cgperf_reason());
	if (!over && !feed->failed)
		return true;
	stall_watch_finish(watch, feed->visit, feed->context);
	return false;
}

static const struct session_ops live_ops = {
	.lacks[ABLE_TO_SEEK] = "without --since",
	.close = live_close, .root = live_root, .contains = live_contains,
	.add_events = live_add_events, .count = live_count, .watch_stalls = live_watch_stalls,
	.start = live_start, .notice = live_notice, .enable = live_enable, .time = live_time,
	.wait = live_wait, .read = live_read, .peek = live_peek, .total = live_total,
	.feed_stalls = live_feed_stalls,
};

struct session *live_session_open(void)
{
	struct live *live = xcalloc(1, sizeof(*live));

	live->session.ops = &live_ops;
	return &live->session;
}
