// SPDX-License-Identifier: GPL-2.0
/* Parses the options that report and diff share. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "report/query.h"

enum {
	OPTION_CGROUP = 0x1000, OPTION_PID, OPTION_TID, OPTION_TIME, OPTION_CHILDREN,
	OPTION_NO_CHILDREN, OPTION_PERCENT_LIMIT, OPTION_PERCENTAGE, OPTION_STDIO,
};

static const struct argp_option options[] = {
	{ "event", 'e', "NAME", 0, "those of one event", 1 },
	{ "cgroup", OPTION_CGROUP, "NAME,...", 0, "those of these cgroups and all below them", 1 },
	{ "pid", OPTION_PID, "PID,...", 0, "those of these processes", 1 },
	{ "tid", OPTION_TID, "TID,...", 0, "those of these threads", 1 },
	{ "dsos", 'd', "NAME,...", 0, "those in these objects", 1 },
	{ "symbols", 'S', "NAME,...", 0, "those in these functions", 1 },
	{ "time", OPTION_TIME, "START,STOP", 0, "those between these seconds, or in 0%-10%", 1 },
	{ "sort", 's', "KEY,...", 0,
	  "cgroup, comm, pid, tid, cpu, region, dso, symbol or parent", 2 },
	{ "children", OPTION_CHILDREN, 0, 0, "also charge each sample to all its callers", 2 },
	{ "no-children", OPTION_NO_CHILDREN, 0, 0, "do not; the default", 2 },
	{ "percent-limit", OPTION_PERCENT_LIMIT, "PERCENT", 0, "leave out smaller rows", 2 },
	{ "percentage", OPTION_PERCENTAGE, "HOW", 0,
	  "absolute (the default), or relative to what --comms, --dsos and --symbols leave", 2 },
	{ "quiet", 'q', 0, 0, "print no headings and no warnings", 2 },
	{ "stdio", OPTION_STDIO, 0, 0, "print text, as always", 2 },
	{ "force", 'f', 0, 0, "read a file whoever owns it, as always", 2 },
	{}
};

void query_add_keys(struct query *query, const char *list)
{
	char *copy = xstrdup(list), *rest = copy;

	while (rest) {
		const char *name = strsep(&rest, ",");
		enum key key;

		/* perf takes these for keys, and here they are always columns. */
		if (!strcmp(name, "overhead") || !strcmp(name, "sample"))
			continue;
		key = !strcmp(name, "sym") ? KEY_SYMBOL : option_choice("--sort", name, key_names);
		if (!query_has(query, key))
			query->keys[query->nr_keys++] = key;
	}
	free(copy);
}

double query_parse_percent(const char *option, const char *arg)
{
	char *end;
	const double percent = strtod(arg, &end);

	if (end == arg || (*end && strcmp(end, "%")) || !(percent >= 0 && percent <= 100))
		die("%s takes a percentage from 0 to 100, not '%s'", option, arg);
	return percent;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const char *const percentages[] = { "absolute", "relative", NULL };
	struct query *query = state->input;
	struct filter *filter = &query->filter;

	switch (key) {
	case 'e':
		query->event = arg;
		break;
	case OPTION_CGROUP:
		filter_add_cgroups(filter, arg);
		break;
	case OPTION_PID:
		filter_add_ids(&filter->pids, "--pid", arg);
		break;
	case OPTION_TID:
		filter_add_ids(&filter->tids, "--tid", arg);
		break;
	case 'd':
		filter_add_names(&filter->dsos, arg);
		break;
	case 'S':
		filter_add_names(&filter->symbols, arg);
		break;
	case OPTION_TIME:
		if (!times_parse(&filter->times, arg))
			die("--time takes START,STOP in seconds, or shares such as %s, not '%s'",
			    "0%-10% and 10%/2", arg);
		break;
	case 's':
		query_add_keys(query, arg);
		break;
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		query->children = key == OPTION_CHILDREN;
		query->no_children = !query->children;
		break;
	case OPTION_PERCENT_LIMIT:
		query->min_percent = query_parse_percent("--percent-limit", arg);
		query->min_branch_percent = query->min_percent;
		break;
	case OPTION_PERCENTAGE:
		query->relative = option_choice("--percentage", arg, percentages);
		break;
	case 'q':
		query->quiet = true;
		break;
	case 'f':
	case OPTION_STDIO:
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp query_argp = { .options = options, .parser = parse_option };
