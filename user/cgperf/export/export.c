// SPDX-License-Identifier: GPL-2.0
/* cgperf export: its options, and its three ways out: HTTP, a textfile and once. */
#include <errno.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "command.h"
#include "count/count.h"
#include "export/http.h"
#include "export/metrics.h"
#include "export/textfile.h"
#include "target/run.h"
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
	int64_t interval_ms;
	unsigned int depth;
	struct regexes include, exclude;
	struct metrics_options metrics;
	struct cgperf_events *events;
	struct target target;
	struct counting *counting;
	struct recent_calls recent;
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

/* A module that refuses us is an error at the start, but one that is missing may come later. */
static void start_counting(struct exporter *exporter)
{
	struct count_options options = {
		.target = &exporter->target, .events = exporter->events, .all_figures = true,
		.per_cpu = exporter->metrics.per_cpu ? CPUS_APART : CPUS_TOGETHER,
		.per_region = exporter->metrics.recent,
		.detail = exporter->no_waits ? FROM_ANY_SOURCE : FROM_MODULE_DEPENDENCIES,
		.fallback = FALLBACK_NONE, .forget_removed = true, .for_export = true,
		.tree = true, .shows = shows, .context = exporter,
	};

	exporter->counting = count_open(&options);
	options.fallback = FALLBACK_FILES;
	if (!exporter->counting && errno == ENOENT)
		exporter->counting = count_open(&options);
	if (!exporter->counting)
		die("%s", cgperf_reason());
	count_warn(exporter->counting);
}

static void write_metrics(FILE *out, void *context)
{
	struct exporter *exporter = context;
	const struct reading *reading = count_read(exporter->counting);

	if (count_renew(exporter->counting))
		reading = count_read(exporter->counting);
	if (reading)
		recent_calls_add(&exporter->recent, reading, monotonic_ms());
	metrics_write(out, reading, &exporter->metrics);
}

/* Returns false if a signal asks to stop. */
static bool pause_for(int64_t ms)
{
	return run_wait(NULL, monotonic_ns() + ms * NSEC_PER_MSEC, NULL, 0) != WAKE_OVER;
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
		exporter->interval_ms = option_msec("--interval", arg, 1);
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
	{ "interval", 'I', "TIME", 0, "For --textfile (15s) or --once (1s)", 1 },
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
	start_counting(&exporter);

	if (exporter.once)
		status = write_once(&exporter);
	else if (exporter.textfile)
		status = keep_textfile(&exporter);
	else
		http_serve(listener, write_metrics, &exporter);

	count_close(exporter.counting);
	recent_calls_free(&exporter.recent);
	target_free(&exporter.target);
	cgperf_events_free(exporter.events);
	regexes_free(&exporter.include);
	regexes_free(&exporter.exclude);
	return status;
}
