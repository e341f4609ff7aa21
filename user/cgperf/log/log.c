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
#include "count/count.h"
#include "history/writer.h"
#include "log/incidents.h"
#include "log/watches.h"
#include "target/connect.h"
#include "target/settings.h"
#include "target/target.h"

/* The settings of a cgroup that is active are read this often. */
#define SETTINGS_MS 60000

struct logger {
	const char *path;
	int64_t interval;
	struct history_limits limits;
	uint64_t over;
	bool no_stalls;
	struct cgperf_events *events;
	struct target target;
	struct counting *counting;
	struct watches watches;
	struct incidents *incidents;
	struct writer *writer;
};

enum { OPTION_HISTORY = 0x100, OPTION_KEEP, OPTION_MAX_SIZE, OPTION_OVER, OPTION_NO_STALLS };

static const struct argp_option options[] = {
	{ "history", OPTION_HISTORY, "FILE", 0, "Write there, not to " HISTORY_PATH, 0 },
	{ "interval", 'I', "TIME", 0, "Time between readings (default: 5s)", 0 },
	{ "keep", OPTION_KEEP, "TIME", 0, "Keep this much logged time (default: 7d)", 0 },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", 0, "Never take more of the disk (default: 1G)", 0 },
	{ "event", 'e', "EVENT,...", 0, "Also keep these counters", 0 },
	{ "over", OPTION_OVER, "TIME", 0, "Keep waits and calls longer than this (default: 10ms)", 0 },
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
		logger->interval = option_duration("-I", arg, BARE_IS_MSEC, 10 * NSEC_PER_MSEC,
						   NSEC_PER_HOUR);
		break;
	case OPTION_KEEP:
		logger->limits.keep = option_duration("--keep", arg, BARE_IS_REFUSED,
						      20 * NSEC_PER_MSEC, DATE_MAX);
		break;
	case OPTION_MAX_SIZE:
		logger->limits.max_size = parse_size(arg);
		break;
	case 'e':
		option_add_events(logger->events, arg);
		break;
	case OPTION_OVER:
		logger->over = option_duration("--over", arg, BARE_IS_MSEC, 0, NSEC_PER_HOUR);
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
	.doc = "Keep a history of every cgroup, for size, and for --since of why, stat, top and stalls.",
};

static struct moment moment_at(int64_t steady)
{
	return (struct moment){ date_of_boot() + steady, steady };
}

static bool module_is_loaded(void)
{
	struct cgperf *cgperf = module_connect();

	cgperf_close(cgperf);
	return cgperf;
}

static void open_watches(struct logger *logger)
{
	if (!logger->no_stalls && !logger->watches.watch[0] && module_is_loaded())
		watches_open(&logger->watches, logger->over, logger->interval);
}

/* Intervals end on multiples of their length, so that a round time is the border of two. */
static bool wait_for_tick(struct logger *logger)
{
	int64_t left = logger->interval - date_now() % logger->interval;

	if (left < logger->interval / 4)
		left += logger->interval;
	return watches_wait(&logger->watches, monotonic_ns() + left);
}

static void read_settings(const struct reading *reading)
{
	const int64_t now_ms = monotonic_ms();

	for (size_t i = 0; i < reading->nr_owners; i++) {
		struct cgroup_node *cgroup = reading->owners[i]->cgroup;

		if ((!cgroup->settings || now_ms - cgroup->settings_read_ms >= SETTINGS_MS) &&
		    owner_is_active(reading->owners[i], SPAN_INTERVAL))
			settings_read(cgroup);
	}
}

/* If nothing could be counted, the history gets a gap. */
static void store_interval(struct logger *logger)
{
	struct stall_batch *stalls = watches_read(&logger->watches);
	const struct reading *reading = count_read(logger->counting);
	const struct moment now = moment_at(count_time(logger->counting));

	if (reading) {
		read_settings(reading);
		incidents_add(logger->incidents, reading, logger->writer);
		history_add(logger->writer, reading, stalls, now);
	}
	if (stalls)
		stall_batch_clear(stalls);
}

static void log_until_stopped(struct logger *logger)
{
	history_begin(logger->writer, moment_at(count_time(logger->counting)));
	open_watches(logger);
	while (wait_for_tick(logger)) {
		if (!history_is_ready(logger->writer))
			continue;
		store_interval(logger);
		if (count_renew(logger->counting))
			history_begin(logger->writer, moment_at(count_time(logger->counting)));
		open_watches(logger);
	}
	store_interval(logger);
	watches_close(&logger->watches);
}

int log_main(int argc, char **argv)
{
	struct logger logger = {
		.path = HISTORY_PATH, .interval = 5 * NSEC_PER_SEC, .events = figure_new_events(),
		.limits = { .keep = 7 * NSEC_PER_DAY, .max_size = 1 << 30 },
		.over = STALL_DEFAULT_OVER_MS * NSEC_PER_MSEC,
	};
	bool written;

	options_parse(&argp, argc, argv, &logger);
	cgroup_open_root(array_push(logger.target.cgroups, logger.target.nr_cgroups));
	target_resolve(&logger.target);
	signals_open();
	if (!strcmp(logger.path, HISTORY_PATH) && mkdir(HISTORY_FOLDER, 0700) && errno != EEXIST)
		die("cannot make " HISTORY_FOLDER ": %m; --history names another file");
	logger.writer = history_open(logger.path, &logger.limits, moment_at(monotonic_ns()));
	logger.counting = count_open(&(struct count_options){
		.target = &logger.target, .events = logger.events, .tree = true,
		.detail = FROM_MODULE_DEPENDENCIES, .evidence = true,
		.all_figures = true, .forget_removed = true, .fallback = FALLBACK_FILES,
	});
	if (!logger.counting)
		die("%s", cgperf_reason());
	count_warn(logger.counting);
	logger.incidents = incidents_open(true);
	log_until_stopped(&logger);
	incidents_close(logger.incidents);
	count_close(logger.counting);
	written = history_close(logger.writer);
	target_free(&logger.target);
	cgperf_events_free(logger.events);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
