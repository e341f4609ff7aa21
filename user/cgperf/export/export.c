// SPDX-License-Identifier: GPL-2.0
/* cgperf export: its options, and its three ways out: HTTP, a textfile and once. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "command.h"
#include "count/session.h"
#include "export/carry.h"
#include "export/http.h"
#include "export/metrics.h"
#include "export/textfile.h"
#include "target/target.h"

#define ONCE_MS		1000
#define TEXTFILE_MS	15000

struct regexes {
	regex_t *regex;
	size_t nr;
};

struct exporter {
	const char *address, *textfile;
	bool once, no_waits;
	int interval_ms;
	unsigned int depth;
	struct regexes include, exclude;
	struct metrics_options metrics;
	struct cgperf_events *events;
	struct target target;
	struct count_session *session;
	struct carry carry;
	struct recent_calls recent;
	int last_error;
};

static bool regexes_match(const struct regexes *regexes, const char *path)
{
	for (size_t i = 0; i < regexes->nr; i++)
		if (!regexec(&regexes->regex[i], path, 0, NULL, 0))
			return true;
	return false;
}

static void regexes_free(struct regexes *regexes)
{
	while (regexes->nr)
		regfree(&regexes->regex[--regexes->nr]);
	free(regexes->regex);
}

/* The root is always shown, so that the series add up to the machine. */
static bool shows(const char *path, unsigned int depth, void *context)
{
	const struct exporter *exporter = context;

	return !depth || (depth <= exporter->depth && !regexes_match(&exporter->exclude, path) &&
			  (!exporter->include.nr || regexes_match(&exporter->include, path)));
}

static void complain_once(struct exporter *exporter)
{
	const int err = errno;

	if (err != exporter->last_error)
		warning("%s; meanwhile cgperf_module_up is 0, and %s", cgperf_reason(),
			"there are no waits, neighbours or switches");
	exporter->last_error = err;
}

static struct count_session *open_session(struct exporter *exporter, bool need_module)
{
	const struct count_options count_options = {
		.target = &exporter->target,
		.events = exporter->events,
		.all_figures = true,
		.per_cpu = exporter->metrics.per_cpu,
		.per_region = exporter->metrics.recent,
		.tree = true,
		.waits = !exporter->no_waits,
		.need_module = need_module,
		.files_suffice = true,
		.forget_removed = true,
		.live_only = true,
		/* Without the module every cgroup has series, and those must go on. */
		.idle_too = exporter->session,
		.shows = shows,
		.context = exporter,
	};
	struct count_session *session = count_open(&count_options);
	const bool has_events = session && cgperf_events_count(exporter->events);
	const struct reading *reading = has_events ? count_read(session) : NULL;

	for (unsigned int i = 0; reading && i < reading->nr_events; i++)
		if (reading->unsupported[i])
			warning("%s is not supported: %s", reading->events[i].name,
				reading->unsupported[i]);
	return session;
}

static char *make_page(const struct exporter *exporter, const struct reading *reading)
{
	char *page;
	size_t size;
	FILE *out = xopen_memstream(&page, &size);

	metrics_write(out, reading, &exporter->metrics);
	xclose_memstream(out);
	return page;
}

/* Goes on with @next, whose counters start where those of the @last reading stand. */
static void change_session(struct exporter *exporter, const struct reading *last,
			   struct count_session *next)
{
	char *page = make_page(exporter, last);

	carry_take(&exporter->carry, page);
	free(page);
	count_close(exporter->session);
	exporter->session = next;
}

/* Changes to the module as soon as it is there, and away from it if it fails. */
static const struct reading *take_reading(struct exporter *exporter)
{
	const struct reading *reading = count_read(exporter->session);
	struct count_session *next;

	if (reading && !reading->fallback)
		return reading;
	if (!reading)
		complain_once(exporter);
	next = open_session(exporter, reading);
	if (!next && reading) {
		complain_once(exporter);
		return reading;
	}
	if (!next)
		return NULL;
	change_session(exporter, reading ?: count_salvage(exporter->session), next);
	return count_read(exporter->session);
}

static void write_metrics(FILE *out, void *context)
{
	struct exporter *exporter = context;
	const struct reading *reading = take_reading(exporter);
	char *page;

	if (reading)
		recent_calls_add(&exporter->recent, reading, monotonic_ms());
	if (!exporter->carry.series.count) {
		metrics_write(out, reading, &exporter->metrics);
		return;
	}
	page = make_page(exporter, reading);
	carry_write(&exporter->carry, out, page);
	free(page);
}

/* Returns false if a signal asks to stop. */
static bool pause_for(int ms)
{
	struct pollfd signals = { .fd = signals_open(), .events = POLLIN };

	while (!signals_stop_requested() && poll(&signals, 1, ms))
		;
	return !signals_stop_requested();
}

static int write_once(struct exporter *exporter)
{
	pause_for(exporter->interval_ms ?: ONCE_MS);
	if (exporter->textfile)
		return !textfile_replace(exporter->textfile, write_metrics, exporter);
	write_metrics(stdout, exporter);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the metrics: %m");
	return EXIT_SUCCESS;
}

/* A disk that fills up later must not end the counting. */
static int keep_textfile(struct exporter *exporter)
{
	bool written = textfile_replace(exporter->textfile, write_metrics, exporter);
	bool going = written;

	while (going) {
		going = pause_for(exporter->interval_ms ?: TEXTFILE_MS);
		written = textfile_replace(exporter->textfile, write_metrics, exporter);
	}
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void check_options(const struct exporter *exporter)
{
	const struct cgperf_events *events = exporter->events;

	if (exporter->address && (exporter->textfile || exporter->once))
		die("--listen cannot be used with --textfile or --once; choose one");
	if (exporter->interval_ms && !exporter->textfile && !exporter->once)
		die("--interval goes with --textfile or --once; over HTTP, each scrape reads anew");
	if (exporter->metrics.histogram && exporter->no_waits)
		die("--histogram is one of waits, so it cannot be used with --no-waits");
	if (exporter->metrics.recent && exporter->no_waits)
		die("--regions needs waits to divide a call, so it cannot be used with --no-waits");
	for (unsigned int i = 0; i < cgperf_events_count(events); i++) {
		const char *name = cgperf_events_get(events, i)->name;

		for (unsigned int j = 0; j < i; j++)
			if (!strcmp(name, cgperf_events_get(events, j)->name))
				die("event %s is named twice; rename one with /name=NAME/", name);
	}
}

enum {
	OPTION_LISTEN = 0x100, OPTION_TEXTFILE, OPTION_ONCE, OPTION_DEPTH, OPTION_INCLUDE,
	OPTION_EXCLUDE, OPTION_HISTOGRAM, OPTION_NO_WAITS, OPTION_REGIONS,
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct exporter *exporter = state->input;

	switch (key) {
	case OPTION_LISTEN:
		exporter->address = arg;
		break;
	case OPTION_TEXTFILE:
		exporter->textfile = arg;
		break;
	case OPTION_ONCE:
		exporter->once = true;
		break;
	case 'I':
		exporter->interval_ms = option_number("--interval", arg, 1, INT_MAX);
		break;
	case OPTION_DEPTH:
		exporter->depth = option_number("--depth", arg, 0, INT_MAX);
		break;
	case OPTION_INCLUDE:
		option_regex("--include", arg,
			     array_push(exporter->include.regex, exporter->include.nr));
		break;
	case OPTION_EXCLUDE:
		option_regex("--exclude", arg,
			     array_push(exporter->exclude.regex, exporter->exclude.nr));
		break;
	case 'e':
		option_add_events(exporter->events, arg);
		break;
	case 'A':
		exporter->metrics.per_cpu = true;
		break;
	case OPTION_HISTOGRAM:
		exporter->metrics.histogram = true;
		break;
	case OPTION_REGIONS:
		exporter->metrics.recent = &exporter->recent;
		break;
	case OPTION_NO_WAITS:
		exporter->no_waits = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option options[] = {
	{ "listen", OPTION_LISTEN, "[HOST:]PORT", 0,
	  "Serve HTTP there, not on " HTTP_DEFAULT_ADDRESS, 1 },
	{ "textfile", OPTION_TEXTFILE, "FILE", 0, "Keep replacing FILE, for node_exporter", 1 },
	{ "once", OPTION_ONCE, NULL, 0, "Count for one interval, print and exit", 1 },
	{ "interval", 'I', "MS", 0, "For --textfile (15000) or --once (1000)", 1 },
	{ "depth", OPTION_DEPTH, "N", 0, "Series only down to N levels below the root", 2 },
	{ "include", OPTION_INCLUDE, "REGEX", 0, "Series only for cgroups whose path matches", 2 },
	{ "exclude", OPTION_EXCLUDE, "REGEX", 0, "No series for cgroups whose path matches", 2 },
	{ "event", 'e', "EVENT,...", 0, "Also export these events", 3 },
	{ "per-cpu", 'A', NULL, 0, "Add the cpu label", 3 },
	{ "histogram", OPTION_HISTOGRAM, NULL, 0, "Also export a histogram of single waits", 3 },
	{ "regions", OPTION_REGIONS, NULL, 0, "Also export the calls of regions and their times", 3 },
	{ "no-waits", OPTION_NO_WAITS, NULL, 0,
	  "Do not measure waits, throttling and neighbours", 3 },
	{}
};

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Export every cgroup's CPU time, waits and counters as Prometheus metrics.",
};

int export_main(int argc, char **argv)
{
	struct exporter exporter = { .depth = UINT_MAX, .events = figure_new_events() };
	int listener = -1, status = EXIT_SUCCESS;

	options_parse(&argp, argc, argv, &exporter);
	check_options(&exporter);
	cgroup_open_root(array_push(exporter.target.cgroups, exporter.target.nr_cgroups));
	target_resolve(&exporter.target);
	signals_open();
	if (!exporter.once && !exporter.textfile)
		listener = http_listen(exporter.address ?: HTTP_DEFAULT_ADDRESS);
	exporter.session = open_session(&exporter, true);
	if (!exporter.session && errno == ENOENT) {
		complain_once(&exporter);
		exporter.session = open_session(&exporter, false);
	}
	if (!exporter.session)
		die("%s", cgperf_reason());

	if (exporter.once)
		status = write_once(&exporter);
	else if (exporter.textfile)
		status = keep_textfile(&exporter);
	else
		http_serve(listener, write_metrics, &exporter);

	count_close(exporter.session);
	hash_free(&exporter.carry.series);
	recent_calls_free(&exporter.recent);
	target_free(&exporter.target);
	cgperf_events_free(exporter.events);
	regexes_free(&exporter.include);
	regexes_free(&exporter.exclude);
	return status;
}
