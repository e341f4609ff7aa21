// SPDX-License-Identifier: GPL-2.0
/* cgperf diff: shows how the shares of a profile have changed between two recordings. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/refuse.h"
#include "cli/text.h"
#include "command.h"
#include "output/columns.h"
#include "report/changes.h"
#include "report/print.h"
#include "report/query.h"

struct diff {
	const char *paths[NR_SIDES];
	size_t nr_paths;
	bool json;
	struct query query;
};

enum { OPTION_CPU = 0x100 };

static const struct argp_option options[] = {
	{ "json", 'j', 0, 0, "one JSON object for each row, instead of the table", 0 },
	{ 0, 0, 0, 0, "Which samples:", 1 },
	{ "comms", 'C', "NAME,...", 0, "those of threads with these names", 0 },
	{ "cpu", OPTION_CPU, "LIST", 0, "those of these CPUs", 0 },
	{ 0, 0, 0, 0, "Rows (by default one for each dso and symbol):", 2 },
	{}
};

static const struct refusal refusals[] = {
	{ "c:compute F:formula p:period t:field-separator o:order b:baseline-only",
	  "-j has the samples and the event count of both sides" },
	{ "D:dump-raw-trace m:modules v:verbose cycles-hist kallsyms stream symfs",
	  "use perf diff for that; it opens the same files" },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct diff *diff = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &diff->query;
		break;
	case 'j':
		diff->json = true;
		break;
	case 'C':
		filter_add_names(&diff->query.filter.comms, arg);
		break;
	case OPTION_CPU:
		filter_add_cpus(&diff->query.filter, arg);
		break;
	case ARGP_KEY_ARG:
		if (diff->nr_paths == NR_SIDES)
			die("diff compares two recordings, and '%s' is a third", arg);
		diff->paths[diff->nr_paths++] = arg;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void parse_options(struct diff *diff, int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &query_argp }, {} };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "[[OLD] NEW]",
		.doc = "Compare two recordings (by default perf.data.old and perf.data).",
		.children = children,
	};
	struct query *query = &diff->query;

	options_parse_refusing(&argp, refusals, argc, argv, diff);
	if (diff->nr_paths < NR_SIDES) {
		diff->paths[NEW] = diff->nr_paths ? diff->paths[OLD] : "perf.data";
		diff->paths[OLD] = "perf.data.old";
	}
	for (enum side side = OLD; side < NR_SIDES; side++)
		if (strcmp(diff->paths[side], "-") && access(diff->paths[side], R_OK))
			die("cannot open %s: %m; name two recordings: cgperf diff OLD NEW",
			    diff->paths[side]);
	if (query_has(query, KEY_PARENT))
		die("diff has no --parent to sort by; try --children");
	if (!query->nr_keys)
		query_add_keys(query, "dso,symbol");
	query->chains = query->children;
	query->merge_by_name = true;
}

static void print_heading(const struct changes *changes)
{
	const struct weight old = changes->events[OLD]->total, new = changes->events[NEW]->total;

	fputs("# ", stdout);
	text_put(stdout, changes->events[NEW]->name);
	printf(": %" PRIu64 " -> %" PRIu64 " samples, event count %" PRIu64 " -> %" PRIu64,
	       old.samples, new.samples, old.period, new.period);
	if (old.period)
		printf(" (%+.2f%%)", weight_percent(new, old) - 100);
	putchar('\n');
}

static void print_changes(const struct changes *changes)
{
	const struct query *query = changes->query;
	struct columns columns;

	columns_init(&columns, stdout);
	columns.limit = 0; /* a name cut short could be another function's */
	for (size_t row = 0; row < changes->count; row++) {
		const struct change *change = changes->sorted[row];

		columns_start_line(&columns);
		for (enum side side = OLD; side < NR_SIDES; side++)
			columns_add(&columns, query->quiet ? "" : side == OLD ? "Old" : "New", 0,
				    change->weight[side].samples ? "%.2f%%" : "-",
				    change->percent[side]);
		columns_add(&columns, query->quiet ? "" : "Delta", 0, "%+.2f%%",
			    change_delta(change));
		for (size_t i = 0; i < query->nr_keys; i++)
			columns_add(&columns, query->quiet ? "" : key_titles[query->keys[i]],
				    key_is_number(query->keys[i]) ? 0 : STYLE_LEFT, "%s",
				    change->values[i] ?: "-");
	}
	if (!query->quiet)
		print_heading(changes);
	columns_print(&columns);
	columns_clear(&columns);
}

static void print_change_json(const struct changes *changes, const struct change *change)
{
	const struct query *query = changes->query;
	struct json json = { .out = stdout };

	json_begin(&json, NULL, '{');
	json_put_text(&json, "event", changes->events[NEW]->name);
	for (size_t i = 0; i < query->nr_keys; i++)
		put_sort_key(&json, query->keys[i], change->values[i]);
	put_weight(&json, "old-", change->weight[OLD], changes->events[OLD]->whole);
	put_weight(&json, "new-", change->weight[NEW], changes->events[NEW]->whole);
	json_put(&json, "delta", "%.2f", change_delta(change));
	json_end_line(&json);
}

static void compare(const struct diff *diff, const struct rows *rows, const size_t *events,
		    bool is_first)
{
	struct changes changes;

	changes_make(&changes, rows, events);
	for (size_t i = 0; diff->json && i < changes.count; i++)
		print_change_json(&changes, changes.sorted[i]);
	if (!diff->json && !is_first)
		putchar('\n');
	if (!diff->json)
		print_changes(&changes);
	changes_free(&changes);
}

static bool is_modifiers(const char *text)
{
	return !*text || (*text == ':' && !text[strspn(text, ":ukhpPGH")]);
}

/* The event of that name, or else one that differs in modifiers such as ":u", or ALL_EVENTS. */
static size_t find_event(const struct profile *profile, const char *name)
{
	size_t found = ALL_EVENTS;

	for (size_t i = 0; i < profile->nr_events; i++) {
		const struct profile_event *event = &profile->events[i];
		const size_t stem = strcspn(name, ":");

		if (!event->total.samples)
			continue;
		if (!strcmp(event->name, name))
			return i;
		if (!strncmp(event->name, name, stem) && is_modifiers(event->name + stem) &&
		    is_modifiers(name + stem))
			found = i;
	}
	return found;
}

static void compare_events(const struct diff *diff, const struct rows *rows)
{
	const struct profile *old = rows[OLD].profile, *new = rows[NEW].profile;
	const size_t wanted = input_choose_event(new, false);
	size_t compared = 0;

	for (size_t i = 0; i < new->nr_events; i++) {
		const char *name = new->events[i].name;
		const size_t events[] = { find_event(old, name), i };

		if (events[OLD] == ALL_EVENTS || !new->events[i].total.samples ||
		    (wanted != ALL_EVENTS && wanted != i))
			continue;
		if (strcmp(old->events[events[OLD]].name, name) && !diff->query.quiet)
			warning("comparing %s with %s", old->events[events[OLD]].name, name);
		compare(diff, rows, events, !compared++);
	}
	if (!compared)
		die("%s and %s have samples of no event in common; record both with the same -e",
		    old->name, new->name);
}

int diff_main(int argc, char **argv)
{
	struct profile profiles[NR_SIDES];
	struct rows rows[NR_SIDES];
	struct diff diff = {};

	parse_options(&diff, argc, argv);
	for (enum side side = OLD; side < NR_SIDES; side++) {
		struct profile *profile = &profiles[side];

		*profile = (struct profile){ .query = &diff.query };
		input_read(profile, input_open(profile, diff.paths[side]));
		input_warn(profile);
		rows_make(&rows[side], profile);
	}
	compare_events(&diff, rows);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the comparison: %m");
	for (enum side side = OLD; side < NR_SIDES; side++) {
		rows_free(&rows[side]);
		profile_free(&profiles[side]);
	}
	filter_free(&diff.query.filter);
	return EXIT_SUCCESS;
}
