// SPDX-License-Identifier: GPL-2.0
/* cgperf stat: runs the command, keeps the time, and prints the readings. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "command.h"
#include "count/session.h"
#include "stat/control.h"
#include "stat/log.h"
#include "stat/past.h"
#include "target/workload.h"

#define NEVER	INT64_MAX

struct stat_run {
	struct stat_options options;
	struct log log;
	struct control control;
	struct count_session *session;
	struct workload workload;
	struct places places;
	struct results total;
	int64_t start;		/* of the intervals and the timeout; after any delay */
	bool enabled;		/* at any time in this run */
	char *flaw;		/* the first thing that --strict objects to */
};

static void enable(struct stat_run *run, bool on)
{
	if (count_enable(run->session, on))
		die("%s", cgperf_reason());
	run->enabled |= on;
}

static void obey(struct stat_run *run)
{
	const enum control_command command = control_read(&run->control);

	if (command == CONTROL_ENABLE || command == CONTROL_DISABLE)
		enable(run, command == CONTROL_ENABLE);
	if (command != CONTROL_NONE)
		control_ack(&run->control);
}

/* False if the run ended before @deadline. */
static bool wait_until(struct stat_run *run, int64_t deadline)
{
	const struct target *target = &run->options.target;
	const int64_t longest = target->nr_pids ? TARGET_POLL_MS * NSEC_PER_MSEC :
						  3600 * NSEC_PER_SEC;

	while (!signals_stop_requested() && !workload_ended(&run->workload) &&
	       (target->command || !target_ended(target))) {
		struct pollfd fds[] = { { .fd = signals_open(), .events = POLLIN },
					{ .fd = run->control.fd, .events = POLLIN } };
		int64_t left = deadline - monotonic_ns();
		struct timespec timeout;

		left = MAX(0, MIN(left, longest));
		timeout = (struct timespec){ left / NSEC_PER_SEC, left % NSEC_PER_SEC };
		if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) < 0 && errno != EINTR)
			die("cannot wait: %m");
		if (fds[1].revents)
			obey(run);
		if (monotonic_ns() >= deadline)
			return true;
	}
	return false;
}

static const struct reading *take_reading(struct stat_run *run)
{
	const struct reading *reading = count_read(run->session);

	if (!reading)
		die("%s", cgperf_reason());
	return reading;
}

/* An owner that never ran has nothing to count, and that is no flaw. */
static char *find_flaw(const struct stat_run *run, const struct results *results)
{
	const struct reading *reading = results->reading;

	if (results->degraded)
		return xstrdup("some figures are degraded");
	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];

		for (unsigned int e = 0; e < reading->nr_events; e++) {
			const struct mean *mean = &entry->total->event[e];
			const char *name = reading->events[e].name;

			if (reading->unsupported[e])
				return xasprintf("%s is not supported: %s", name,
						 reading->unsupported[e]);
			if (entry_has(results, entry, e) && mean->missed && mean->enabled)
				return xasprintf("%s was not counted", name);
		}
	}
	return NULL;
}

static void print(struct stat_run *run, struct results *results)
{
	results_finish(results);
	log_print(&run->log, results);
	if (run->options.strict && !run->flaw)
		run->flaw = find_flaw(run, results);
	results_clear(results);
}

static const struct reading *print_interval(struct stat_run *run)
{
	struct results results = {
		.view = &run->options.view, .places = &run->places, .span = SPAN_INTERVAL,
		.stamp = MAX(monotonic_ns() - run->start, 0) / 1e9,
	};
	const struct reading *reading = take_reading(run);

	results_add(&results, reading);
	print(run, &results);
	return reading;
}

/* Returns the last reading. */
static const struct reading *count(struct stat_run *run)
{
	const struct stat_options *o = &run->options;
	const int64_t interval = o->interval_ms * NSEC_PER_MSEC;
	int64_t end;

	run->start = monotonic_ns() + MAX(o->delay_ms, 0) * NSEC_PER_MSEC;
	end = o->timeout_ms ? run->start + o->timeout_ms * NSEC_PER_MSEC : NEVER;
	if (o->delay_ms > 0 && wait_until(run, run->start))
		enable(run, true);
	if (!interval) {
		wait_until(run, end);
		return take_reading(run);
	}
	for (int64_t printed = 1; ; printed++) {
		/* Ticks lie on a fixed grid, so lateness never adds up. */
		const int64_t ticks = MAX(monotonic_ns() - run->start, 0) / interval + 1;
		const int64_t tick = MIN(run->start + ticks * interval, end);
		const bool going = wait_until(run, tick);
		const struct reading *reading = print_interval(run);

		if (!going || tick == end || printed == o->interval_count)
			return reading;
	}
}

static void open_session(struct stat_run *run)
{
	const struct stat_options *o = &run->options;
	const struct count_options count_options = {
		.target = &o->target,
		.command = run->workload.pid,
		.events = o->events,
		.per_cpu = o->view.places,
		.per_thread = o->view.per_thread,
		.per_process = o->view.per_process,
		.per_region = o->view.per_region,
		.tree = o->view.tree || o->view.shows,
		.waits = o->view.neighbors,
		.disabled = o->delay_ms,
		.need_module = o->strict || o->view.neighbors || o->view.per_region,
		.forget_removed = o->interval_ms && !o->summary,
		.shows = o->view.shows,
		.context = o->view.context,
	};

	run->session = count_open(&count_options);
	if (!run->session)
		die("%s", cgperf_reason());
	run->enabled = !o->delay_ms;
}

/* Returns the command's status, or 0 if we had to stop it. */
static int run_once(struct stat_run *run)
{
	const struct stat_options *o = &run->options;
	const struct reading *reading;
	const bool first = !run->session;
	int status;

	if (!first)
		count_close(run->session);
	if (o->target.command)
		workload_prepare(&run->workload, o->target.command, target_entered(&o->target));
	open_session(run);
	if (first)
		log_notice(&run->log, count_notice(run->session));
	if (o->target.command)
		workload_start(&run->workload);
	log_begin(&run->log);
	reading = count(run);
	status = workload_ended(&run->workload) ? run->workload.status : 0;
	workload_stop(&run->workload, SIGTERM);
	if (o->strict && !run->enabled && !run->flaw)
		run->flaw = xstrdup("counting was never enabled");
	if (o->interval_ms && !o->summary)
		return status;
	results_add(&run->total, reading);
	if (o->target.kind == TARGET_COMMAND) {
		const struct rusage *usage = &run->workload.usage;

		run->total.user += usage->ru_utime.tv_sec + usage->ru_utime.tv_usec / 1e6;
		run->total.system += usage->ru_stime.tv_sec + usage->ru_stime.tv_usec / 1e6;
	}
	return status;
}

static int run_live(struct stat_run *run)
{
	const struct stat_options *o = &run->options;

	signals_open();
	run->places.cache_level = o->cache_level;
	run->total = (struct results){ .view = &o->view, .places = &run->places, .span = SPAN_RUN };
	for (int left = o->repeat; ; ) {
		const int status = run_once(run);
		const bool last = (o->repeat && !--left) || signals_stop_requested() ||
				  target_ended(&o->target);

		if (run->total.runs && (last || !o->repeat))
			print(run, &run->total);
		if (last)
			return status;
	}
}

int stat_main(int argc, char **argv)
{
	struct stat_run run = {};
	const struct stat_options *o = &run.options;
	int status = 0;

	stat_options_parse(&run.options, argc, argv);
	control_open(&run.control, o->control);
	log_open(&run.log, o);
	if (o->past)
		run.flaw = stat_past(o, &run.log);
	else
		status = run_live(&run);
	count_close(run.session);
	places_free(&run.places);
	log_close(&run.log);
	stat_options_free(&run.options);
	if (run.flaw)
		warning("--strict: %s", run.flaw);
	status = status ?: !!run.flaw;
	free(run.flaw);
	signals_exit_if_stopped();
	return status;
}
