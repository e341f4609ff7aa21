// SPDX-License-Identifier: GPL-2.0
/* cgperf list: the names that -e takes on this machine. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/json.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "command.h"
#include "count/figure.h"
#include "internal/counter.h"
#include "internal/names.h"

#define NAME_COLUMNS	44
#define KINDS_HELP	"KIND is hardware, software, cache, pmu, tracepoint or vendor."
#define PATTERNS_HELP	"PATTERN is a glob or a part of a name."

struct lister {
	char **patterns;
	size_t nr_patterns;
	bool json;
	int columns;
	size_t shown, untested;
};

/* A kind by its name or perf's, a glob, or a part of a name. */
static bool matches(const char *pattern, const char *name, const char *kind)
{
	static const char *const kinds[][2] = {
		{ "hardware", "hw" }, { "software", "sw" }, { "cache", "hwcache" },
		{ "pmu", "pmu" }, { "tracepoint", "tracepoint" }, { "vendor", "pfm" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(pattern, kinds[i][0]) || !strcmp(pattern, kinds[i][1]))
			return !strcmp(kind, kinds[i][0]);
	return !fnmatch(pattern, name, FNM_CASEFOLD) || strcasestr(name, pattern);
}

/* Only trying tells whether this machine has a generic event. */
static bool can_count(struct lister *lister, const char *name)
{
	struct cgperf_events *events = option_new_events();
	int err = -ENOENT;

	option_add_events(events, name);
	for (size_t i = 0; i < cgperf_events_count(events) && cgperf_counter_unsupported(err); i++)
		err = cgperf_counter_try(cgperf_events_get(events, i));
	cgperf_events_free(events);
	lister->untested += err && !cgperf_counter_unsupported(err);
	return !err;
}

static void print_line(const char *name, const char *kind, const char *note, int columns)
{
	const bool generic = !strcmp(kind, "hardware") || !strcmp(kind, "software");
	int used = printf("%-*s ", NAME_COLUMNS, name);

	if (!*note) {
		puts(kind);
		return;
	}
	used += printf("%-10s %s", kind, generic ? "also " : "");
	printf("%.*s\n", !columns ? -1 : columns > used ? columns - used : 0, note);
}

static int show(const char *name, const char *kind, const char *note, void *context)
{
	struct lister *lister = context;
	bool wanted = !lister->nr_patterns;

	for (size_t i = 0; !wanted && i < lister->nr_patterns; i++)
		wanted = matches(lister->patterns[i], name, kind);
	if (!wanted ||
	    ((!strcmp(kind, "hardware") || !strcmp(kind, "cache")) && !can_count(lister, name)))
		return 0;
	lister->shown++;
	if (lister->json) {
		struct json json = { .out = stdout };

		json_begin(&json, NULL, '{');
		json_put_text(&json, "event", name);
		json_put_text(&json, "kind", kind);
		json_put_text(&json, "note", note);
		json_end_line(&json);
	} else {
		print_line(name, kind, note, lister->columns);
	}
	return ferror(stdout);
}

/* Those that the library's lists lack. */
static int walk_figures(struct lister *lister)
{
	for (const struct figure_info *f = figures; f < figures + NR_FIGURES; f++)
		if (f->is_event && !f->in_library && show(f->name, "software", "", lister))
			return 1;
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct lister *lister = state->input;

	if (key == 'j')
		lister->json = true;
	else if (key == ARGP_KEY_ARG)
		*array_push(lister->patterns, lister->nr_patterns) = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ .name = "json", .key = 'j', .doc = "Print one JSON object for each event" },
	{}
};

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[KIND|PATTERN...]",
	.doc = "Show the events that this machine can count.\v" KINDS_HELP "\n" PATTERNS_HELP,
};

static const struct refusal refusals[] = {
	{ "d:desc no-desc v:long-desc details deprecated debug unit cputype raw-dump",
	  "use perf list for that" },
	{ "o:output", "redirect the output" },
	{}
};

int list_main(int argc, char **argv)
{
	struct lister lister = { .columns = terminal_columns(stdout) };

	options_parse_refusing(&argp, refusals, argc, argv, &lister);
	if (cgperf_generic_walk(show, &lister) || walk_figures(&lister) ||
	    cgperf_pmu_walk(show, &lister) || cgperf_vendor_walk(show, &lister) ||
	    cgperf_tracepoint_walk("*", show, &lister) || fflush(stdout))
		die("cannot write the list: %m");
	if (lister.untested)
		warning("hardware events are left out: %s", cgperf_reason());
	else if (!lister.shown)
		warning("no event of this machine matches");
	free(lister.patterns);
	return lister.shown ? EXIT_SUCCESS : EXIT_FAILURE;
}
