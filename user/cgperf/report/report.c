// SPDX-License-Identifier: GPL-2.0
/* cgperf report: shows where the samples of a recording fell. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "command.h"
#include "report/print.h"

enum {
	OPTION_CGROUP = 256, OPTION_PID, OPTION_TID, OPTION_CALLERS, OPTION_CALLEES,
	OPTION_CHILDREN, OPTION_FOLDED, OPTION_FLAMEGRAPH,
};

struct report {
	const char *input, *event, *flamegraph;
	bool json, folded;
	regex_t parent;
	struct query query;
};

static const struct argp_option options[] = {
	{ "input", 'i', "FILE", 0, "the recording (default perf.data); - is standard input", 0 },
	{ 0, 0, 0, 0, "Which samples:", 1 },
	{ "event", 'e', "NAME", 0, "those of one event", 0 },
	{ "cgroup", OPTION_CGROUP, "NAME,...", 0, "those of these cgroups and all below them", 0 },
	{ "pid", OPTION_PID, "PID,...", 0, "those of these processes", 0 },
	{ "tid", OPTION_TID, "TID,...", 0, "those of these threads", 0 },
	{ "exclude-other", 'x', 0, 0, "those that have a --parent", 0 },
	{ 0, 0, 0, 0, "Rows:", 2 },
	{ "sort", 's', "KEY,...", 0,
	  "cgroup, comm, pid, tid, cpu, dso, symbol or parent (default comm,dso,symbol)", 0 },
	{ "parent", 'p', "REGEX", 0, "the parent is the innermost function that matches", 0 },
	{ "children", OPTION_CHILDREN, 0, 0, "also charge each sample to all its callers", 0 },
	{ "callers", OPTION_CALLERS, 0, 0, "show who called each row", 0 },
	{ "callees", OPTION_CALLEES, 0, 0, "show what each row called; implies --children", 0 },
	{ 0, 0, 0, 0, "Instead of the table:", 3 },
	{ "json", 'j', 0, 0, "one JSON object for each row", 0 },
	{ "folded", OPTION_FOLDED, 0, 0, "one line for each stack, as in \"a;b;c 12\"", 0 },
	{ "flamegraph", OPTION_FLAMEGRAPH, "FILE", 0, "a flame graph in SVG", 0 },
	{}
};

static void add_keys(struct query *query, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;

	while (rest) {
		const char *name = strsep(&rest, ",");
		const enum key key = !strcmp(name, "sym") ? KEY_SYMBOL :
				     option_choice("--sort", name, key_names);

		if (!query_has(query, key))
			query->keys[query->nr_keys++] = key;
	}
	free(copy);
}

static void set_parent(struct report *report, const char *pattern)
{
	if (report->query.parent)
		regfree(&report->parent);
	option_regex("--parent", pattern, &report->parent);
	report->query.parent = &report->parent;
}

static void finish_options(struct report *report)
{
	struct query *query = &report->query;
	const bool stacks = report->folded || report->flamegraph;

	if (report->json && report->folded)
		die("-j and --folded both write to standard output; choose one");
	if (!query->parent && (query->exclude_other || query_has(query, KEY_PARENT)))
		die("%s needs --parent REGEX", query->exclude_other ? "-x" : "--sort parent");
	if (!query->nr_keys)
		add_keys(query, query->parent && !stacks ? "parent,comm,dso,symbol" :
							   "comm,dso,symbol");
	query->children |= query->callees;
	query->chains = stacks || query->children || query->callers;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct report *report = state->input;
	struct query *query = &report->query;

	switch (key) {
	case 'i':
		report->input = arg;
		break;
	case 'e':
		report->event = arg;
		break;
	case OPTION_CGROUP:
		filter_add_cgroups(&query->filter, arg);
		break;
	case OPTION_PID:
		filter_add_ids(&query->filter.pids, "--pid", arg);
		break;
	case OPTION_TID:
		filter_add_ids(&query->filter.tids, "--tid", arg);
		break;
	case 'x':
		query->exclude_other = true;
		break;
	case 's':
		add_keys(query, arg);
		break;
	case 'p':
		set_parent(report, arg);
		break;
	case OPTION_CHILDREN:
		query->children = true;
		break;
	case OPTION_CALLERS:
		query->callers = true;
		break;
	case OPTION_CALLEES:
		query->callees = true;
		break;
	case 'j':
		report->json = true;
		break;
	case OPTION_FOLDED:
		report->folded = true;
		break;
	case OPTION_FLAMEGRAPH:
		report->flamegraph = arg;
		break;
	case ARGP_KEY_END:
		finish_options(report);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* Without -i, a pipe on standard input is read only where there is no perf.data. */
static int open_input(struct report *report)
{
	struct stat input, output;
	int fd = STDIN_FILENO;

	if (!report->input)
		report->input = access("perf.data", F_OK) && !fstat(fd, &input) &&
				S_ISFIFO(input.st_mode) ? "-" : "perf.data";
	if (strcmp(report->input, "-"))
		fd = open(report->input, O_RDONLY | O_CLOEXEC);
	else
		report->input = "standard input";
	if (fd < 0 || fstat(fd, &input))
		die("cannot open %s: %m; 'cgperf record' makes a recording, and -i names one",
		    report->input);
	if (S_ISDIR(input.st_mode))
		die("%s is a directory; name a file, recorded without perf's --threads",
		    report->input);
	if (report->flamegraph && !stat(report->flamegraph, &output) &&
	    output.st_dev == input.st_dev && output.st_ino == input.st_ino)
		die("--flamegraph would overwrite the recording %s; name another file",
		    report->input);
	return fd;
}

static void warn_of_gaps(const struct report *report, const struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	const struct query *query = &report->query;
	uint64_t recorded = 0, kept = 0;

	for (size_t i = 0; i < profile->nr_events; i++) {
		recorded += profile->events[i].recorded;
		kept += profile->events[i].total.samples;
	}
	if (recorded && query->filter.nr_cgroups && !profile->has_cgroups)
		die("the samples in %s carry no cgroup; give perf record --all-cgroups",
		    report->input);
	if (recording->cut_at)
		warning("%s is cut short at offset %" PRIu64 "; showing the samples up to there",
			report->input, recording->cut_at);
	if (!recorded && recording->unknown_records)
		die("%s has no samples that this version can read, but records of type %u; %s",
		    report->input, recording->unknown_type, "use perf report");
	if (!recorded && recording->has_trace)
		die("%s holds a hardware trace; decode it first with perf inject --itrace",
		    report->input);
	if (recording->unknown_records)
		warning("skipped %" PRIu64 " records that this version does not know (type %u); %s",
			recording->unknown_records, recording->unknown_type,
			"samples or names may be missing, so compare with perf report");
	if (recording->unknown_fields)
		warning("the samples have fields that this version does not know; %s",
			"stacks and cgroups may be wrong, so compare with perf report");
	if (profile->lost)
		warning("%" PRIu64 " samples were lost and %" PRIu64 " kept; record at a lower -F",
			profile->lost, recorded);
	if (!recorded)
		warning("%s has no samples", report->input);
	else if (!kept)
		warning("none of the %" PRIu64 " samples passes the filters", recorded);
	if (recorded && !profile->has_chains && (query->chains || query->parent))
		warning("%s has no call chains; record with -g or --call-graph dwarf",
			report->input);
	machine_warn(profile->machine);
}

/* "cycles" also names "cycles:u". Stacks of different events do not add up, so they need one. */
static size_t choose_event(const struct report *report, const struct profile *profile)
{
	const size_t length = report->event ? strlen(report->event) : 0;
	size_t chosen = ALL_EVENTS, candidates = 0;
	char *names = xstrdup(""), *shorter;

	for (size_t i = 0; i < profile->nr_events; i++) {
		const struct profile_event *event = &profile->events[i];

		if (!report->event ? event->recorded && !candidates++ :
		    !strcmp(event->name, report->event) ||
		    (chosen == ALL_EVENTS && !strncmp(event->name, report->event, length) &&
		     event->name[length] == ':'))
			chosen = i;
		shorter = names;
		names = xasprintf("%.200s%s%s", shorter, i ? ", " : "", event->name);
		free(shorter);
	}
	if (report->event && chosen == ALL_EVENTS)
		die("%s has no event '%s', only %s", report->input, report->event, names);
	free(names);
	if (!report->event && !report->folded && !report->flamegraph)
		return ALL_EVENTS;
	if (candidates > 1)
		warning("showing %s, the first of %zu events; -e chooses another",
			profile->events[chosen].name, candidates);
	return chosen;
}

static void write_flamegraph(const char *path, const struct profile *profile, size_t event)
{
	FILE *out;

	if (event == ALL_EVENTS || !profile->events[event].total.samples)
		die("%s was not written: a flame graph needs samples", path);
	out = fopen(path, "we");
	if (!out)
		die("cannot create %s: %m", path);
	print_flamegraph(out, profile, event);
	if (ferror(out) || fclose(out))
		die("cannot write %s: %m", path);
}

int report_main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Show where the samples of a recording fell.",
	};
	struct report report = {};
	struct profile profile = { .query = &report.query, .recording.progress = progress_show };
	struct rows rows;
	size_t event;

	options_parse(&argp, argc, argv, &report);
	profile_read(&profile, open_input(&report));
	progress_hide();
	if (profile.recording.error)
		die("%s: %s", report.input, profile.recording.error);
	event = choose_event(&report, &profile);
	warn_of_gaps(&report, &profile);

	if (report.flamegraph)
		write_flamegraph(report.flamegraph, &profile, event);
	if (report.folded) {
		print_folded(stdout, &profile, event);
	} else if (report.json || !report.flamegraph) {
		rows_make(&rows, &profile);
		(report.json ? print_json : print_table)(stdout, &rows, event);
		rows_free(&rows);
	}
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the report: %m");

	profile_free(&profile);
	filter_free(&report.query.filter);
	if (report.query.parent)
		regfree(&report.parent);
	return EXIT_SUCCESS;
}
