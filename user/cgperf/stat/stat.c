// SPDX-License-Identifier: GPL-2.0
/* cgperf stat: keeps the time of the intervals and the runs, and prints the readings. */
#include <stdlib.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "command.h"
#include "stat/against.h"
#include "stat/control.h"
#include "stat/strict.h"

struct stat_run {
	struct stat_options options;
	struct session *session;
	struct log log;
	struct control control;
	struct places places;
	struct results total;
	bool enabled;		/* at any time in this run */
	char *flaw;		/* the first thing that --strict objects to */
};

static void enable(struct stat_run *run, bool on)
{
	session_enable(run->session, on);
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

/* False if the run ended before @time. */
static bool wait_until(struct stat_run *run, int64_t time)
{
	enum wake wake;

	do {
		struct pollfd control = { .fd = run->control.fd, .events = POLLIN };

		wake = session_wait(run->session, time, &control, 1);
		if (control.revents)
			obey(run);
	} while (wake == WAKE_READY);
	return wake == WAKE_DUE;
}

static void print(struct stat_run *run, struct results *results)
{
	results_finish(results);
	log_print(&run->log, results);
	if (run->options.strict && !run->flaw)
		run->flaw = strict_find_flaw_in_results(results);
	results_clear(results);
}

static void print_interval(struct stat_run *run)
{
	const int64_t time = MAX(session_time(run->session), 0);
	const struct reading *reading = session_read(run->session);
	struct results results = {
		.view = &run->options.view, .places = &run->places, .span = SPAN_INTERVAL,
	};

	if (!reading)
		return;
	/* A stored interval says itself when it ended. */
	results.stamp = (reading->is_past ? reading->until - run->session->asked.since : time) / 1e9;
	results_add(&results, reading);
	print(run, &results);
}

static void count(struct stat_run *run)
{
	const struct stat_options *o = &run->options;
	const int64_t interval = o->interval_ms * NSEC_PER_MSEC;
	const int64_t end = o->timeout_ms ? o->timeout_ms * NSEC_PER_MSEC : NEVER;

	if (o->delay_ms > 0 && wait_until(run, 0))
		enable(run, true);
	if (!interval) {
		wait_until(run, end);
		session_read(run->session);
		return;
	}
	for (int64_t printed = 1; ; printed++) {
		/* Ticks lie on a fixed grid, so lateness never adds up. */
		const int64_t ticks = MAX(session_time(run->session), 0) / interval + 1;
		const int64_t tick = MIN(ticks * interval, end);
		const bool going = wait_until(run, tick);

		print_interval(run);
		if (!going || tick == end || printed == o->interval_count)
			return;
	}
}

static void prepare(struct stat_run *run)
{
	const struct stat_options *o = &run->options;

	session_count(run->session, &(struct count_options){
		.target = &o->target,
		.events = o->events,
		.per_cpu = o->view.places ? CPUS_APART : CPUS_TOGETHER,
		.per_thread = o->view.per_thread,
		.per_process = o->view.per_process,
		.per_region = o->view.per_region,
		.tree = o->view.tree || o->view.shows,
		.detail = o->view.dependencies ? FROM_MODULE_DEPENDENCIES :
			  o->view.neighbors ? FROM_MODULE_WAITS : FROM_ANY_SOURCE,
		.disabled = o->delay_ms,
		.fallback = o->strict || view_has_relations(&o->view) ? FALLBACK_NONE : FALLBACK_EVENTS,
		.forget_removed = o->interval_ms && !o->summary,
		.splits_restarts = true,
		.shows = o->view.shows,
		.context = o->view.context,
	});
	run->enabled = !o->delay_ms;
}

static void say_what_is_missing(struct stat_run *run)
{
	char *gaps = session_gaps(run->session, &run->session->asked, run->options.strict);

	log_notice(&run->log, session_notice(run->session));
	if (run->options.strict) {
		run->flaw = gaps;
	} else {
		log_notice(&run->log, gaps);
		free(gaps);
	}
}

/* Returns the command's status, or 0 if we had to stop it. */
static int run_once(struct stat_run *run)
{
	const struct stat_options *o = &run->options;
	const struct rusage *usage = &run->session->run.workload.usage;
	int status;

	session_start(run->session, MAX(o->delay_ms, 0) * NSEC_PER_MSEC);
	log_begin(&run->log);
	count(run);
	status = run_stop(&run->session->run);
	if (o->strict && !run->enabled && !run->flaw)
		run->flaw = xstrdup("counting was never enabled");
	if (o->interval_ms && !o->summary)
		return status;
	results_add(&run->total, session_total(run->session));
	if (o->target.kind == TARGET_COMMAND) {
		run->total.user += usage->ru_utime.tv_sec + usage->ru_utime.tv_usec / 1e6;
		run->total.system += usage->ru_stime.tv_sec + usage->ru_stime.tv_usec / 1e6;
	}
	return status;
}

static int run_all(struct stat_run *run)
{
	const struct stat_options *o = &run->options;

	say_what_is_missing(run);
	run->places.cache_level = o->cache_level;
	run->total = (struct results){ .view = &o->view, .places = &run->places, .span = SPAN_RUN };
	for (int left = o->repeat; ; prepare(run)) {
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
	char *failure = NULL;
	int status = 0;

	stat_options_parse(&run.options, argc, argv);
	run.session = o->session;
	control_open(&run.control, o->control);
	log_open(&run.log, o);
	prepare(&run);
	if (run.session->against.until) {
		log_begin(&run.log);
		failure = against_print(o, &run.log);
	} else {
		status = run_all(&run);
	}
	places_free(&run.places);
	log_close(&run.log);
	stat_options_free(&run.options);
	if (run.flaw)
		warning("--strict: %s", run.flaw);
	if (failure)
		warning("%s", failure);
	status = status ?: run.flaw || failure;
	free(failure);
	free(run.flaw);
	signals_exit_if_stopped();
	return status;
}
