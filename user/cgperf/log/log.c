// SPDX-License-Identifier: GPL-2.0
/* cgperf log: reads the whole tree at each interval, and hands the reading to the history. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/date.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "command.h"
#include "count/session.h"
#include "history/writer.h"
#include "log/watches.h"
#include "target/target.h"

struct logger {
	const char *path;
	int64_t interval;
	struct history_limits limits;
	uint64_t over;
	bool no_stalls;
	struct cgperf_events *events;
	struct target target;
	struct count_session *session;
	struct watches watches;
	struct writer *writer;
	bool held_up;
};

enum { OPTION_HISTORY = 0x100, OPTION_KEEP, OPTION_MAX_SIZE, OPTION_OVER, OPTION_NO_STALLS };

static const struct argp_option options[] = {
	{ "history", OPTION_HISTORY, "FILE", 0, "Write there, not to " HISTORY_PATH, 0 },
	{ "interval", 'I', "MS", 0, "Time between readings (default: 5000)", 0 },
	{ "keep", OPTION_KEEP, "TIME", 0, "Drop what is older (default: 7d)", 0 },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", 0, "Never take more of the disk (default: 1G)", 0 },
	{ "event", 'e', "EVENT,...", 0, "Also keep these counters", 0 },
	{ "over", OPTION_OVER, "MS", 0, "Keep waits and calls longer than this (default: 10)", 0 },
	{ "no-stalls", OPTION_NO_STALLS, NULL, 0, "Keep no single waits or calls", 0 },
	{}
};

/* All of "2G", "2 GB" and "2GiB" are powers of two, as in journald.conf. */
static int64_t parse_size(const char *arg)
{
	static const char units[] = "KkMmGgTt";
	char *end;
	double size = strtod(arg, &end);
	const char *unit;

	end += strspn(end, " ");
	unit = *end ? strchr(units, *end) : NULL;
	if (unit)
		size *= 1LL << 10 * ((unit - units) / 2 + 1);
	end += !!unit;
	if ((*end && strcasecmp(end, "B") && strcasecmp(end, "iB")) ||
	    !(size >= MIN_HISTORY_SIZE && size <= 1LL << 40))
		die("--max-size takes a size from 1M to 1T, such as 500M, not '%s'", arg);
	return size;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct logger *logger = state->input;

	switch (key) {
	case OPTION_HISTORY:
		logger->path = arg;
		break;
	case 'I':
		logger->interval = option_number("-I", arg, 10, 3600000) * NSEC_PER_MSEC;
		break;
	case OPTION_KEEP:
		if (!date_parse_length(arg, &logger->limits.keep))
			die("--keep takes a time with its unit, such as 12h, 30d or 1y, not '%s'", arg);
		break;
	case OPTION_MAX_SIZE:
		logger->limits.max_size = parse_size(arg);
		break;
	case 'e':
		option_add_events(logger->events, arg);
		break;
	case OPTION_OVER:
		logger->over = option_time("--over", arg);
		break;
	case OPTION_NO_STALLS:
		logger->no_stalls = true;
		break;
	case ARGP_KEY_END:
		if (logger->limits.keep < 2 * logger->interval)
			die("--keep must be at least two intervals, which is %s",
			    date_length(2 * logger->interval).text);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Keep a history of every cgroup, for the option --since of stat, top, why and stalls.",
};

static struct moment moment_now(void)
{
	struct timespec steady;

	clock_gettime(CLOCK_BOOTTIME, &steady);
	return (struct moment){ date_now(), steady.tv_sec * NSEC_PER_SEC + steady.tv_nsec };
}

static bool module_is_loaded(void)
{
	struct cgperf *cgperf = cgperf_open();

	cgperf_close(cgperf);
	return cgperf;
}

static void open_session(struct logger *logger)
{
	watches_close(&logger->watches);
	count_close(logger->session);
	logger->session = count_open(&(struct count_options){
		.target = &logger->target, .events = logger->events,
		.tree = true, .waits = true, .all_figures = true, .forget_removed = true,
		.files_suffice = true,
	});
	if (!logger->session)
		die("%s", cgperf_reason());
	history_begin(logger->writer, moment_now());
	if (!logger->no_stalls && module_is_loaded())
		watches_open(&logger->watches, logger->over, logger->interval);
}

/* Intervals end on multiples of their length, so that a round time is the border of two. */
static bool wait_for_tick(struct logger *logger)
{
	int64_t left = logger->interval - date_now() % logger->interval, deadline;

	if (left < logger->interval / 4)
		left += logger->interval;
	deadline = monotonic_ns() + left;
	for (; left > 0 && !signals_stop_requested(); left = deadline - monotonic_ns())
		watches_wait(&logger->watches, signals_open(), left);
	return !signals_stop_requested();
}

static void say_what_is_missing(const struct logger *logger, const struct reading *reading)
{
	if (count_notice(logger->session))
		warning("%s", count_notice(logger->session));
	for (unsigned int i = 0; i < reading->nr_events; i++)
		if (reading->unsupported[i])
			warning("%s is not supported: %s", reading->events[i].name,
				reading->unsupported[i]);
}

static bool is_held_up(struct logger *logger)
{
	const bool held_up = !history_is_ready(logger->writer);

	if (held_up && !logger->held_up)
		warning("a program that reads %s is stuck; this interval lasts until it goes on",
			logger->path);
	logger->held_up = held_up;
	return held_up;
}

/* Returns when the session should be opened anew, or false when asked to stop. */
static bool log_session(struct logger *logger)
{
	const bool had_module = module_is_loaded();

	for (bool first = true; ; first = false) {
		const struct reading *reading;
		struct stall_batch *stalls;
		bool going;

		do
			going = wait_for_tick(logger);
		while (going && is_held_up(logger));
		stalls = watches_read(&logger->watches);
		reading = count_read(logger->session);
		if (!reading) {
			warning("%s; the history will have a gap", cgperf_reason());
			return going;
		}
		history_add(logger->writer, reading, stalls, moment_now());
		if (stalls)
			stall_batch_clear(stalls);
		if (first)
			say_what_is_missing(logger, reading);
		if (!going || (reading->fallback && !had_module && module_is_loaded()))
			return going;
	}
}

int log_main(int argc, char **argv)
{
	struct logger logger = {
		.path = HISTORY_PATH, .interval = 5 * NSEC_PER_SEC, .events = figure_new_events(),
		.limits = { .keep = 7 * NSEC_PER_DAY, .max_size = 1 << 30 },
		.over = STALL_DEFAULT_OVER_MS * NSEC_PER_MSEC,
	};

	options_parse(&argp, argc, argv, &logger);
	cgroup_open_root(array_push(logger.target.cgroups, logger.target.nr_cgroups));
	target_resolve(&logger.target);
	signals_open();
	if (!strcmp(logger.path, HISTORY_PATH) && mkdir(HISTORY_FOLDER, 0700) && errno != EEXIST)
		die("cannot make " HISTORY_FOLDER ": %m; --history names another file");
	logger.writer = history_open(logger.path, &logger.limits, moment_now());
	do
		open_session(&logger);
	while (log_session(&logger));
	watches_close(&logger.watches);
	count_close(logger.session);
	history_close(logger.writer);
	target_free(&logger.target);
	cgperf_events_free(logger.events);
	return EXIT_SUCCESS;
}
