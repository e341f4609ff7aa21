// SPDX-License-Identifier: GPL-2.0
/* Parses and checks the options of cgperf stalls. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "count/stall_watch.h"
#include "stalls/options.h"

enum { OPTION_OVER = 256, OPTION_REGION, OPTION_TIMEOUT, OPTION_TIMELINE, OPTION_ENTER };

static const struct argp_option option_list[] = {
	{ "over", OPTION_OVER, "MS", 0, "Report what takes longer than this; the default is 10", 0 },
	{ "region", OPTION_REGION, "NAME", 0,
	  "Report slow calls of this region, or with '' of any, in place of waits", 0 },
	{ "timeout", OPTION_TIMEOUT, "MS", 0, "Stop after this long", 0 },
	{ "json", 'j', NULL, 0, "Print one JSON object for each stall", 0 },
	{ "summary", 's', NULL, 0, "Print only the summary", 0 },
	{ "output", 'o', "FILE", 0, "Write to this file, not to standard output", 0 },
	{ "timeline", OPTION_TIMELINE, "FILE", 0,
	  "Write what the CPUs did around each stall, for Perfetto", 0 },
	{ "enter", OPTION_ENTER, NULL, 0, "Start the command inside the cgroup", 0 },
	{ "no-inherit", 'i', NULL, 0, "Leave out the command's child tasks", 0 },
	{ NULL, 'G', "NAME,...", 0, "The same as --cgroup", 0 },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct stalls_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		break;
	case OPTION_OVER:
		options->over = option_time("--over", arg);
		break;
	case OPTION_REGION:
		if (options->region)
			die("--region takes one name; give '' for all regions");
		options->region = arg;
		break;
	case OPTION_TIMEOUT:
		options->timeout_ms = option_number("--timeout", arg, 1, INT_MAX);
		break;
	case 'j':
		options->json = true;
		break;
	case 's':
		options->only_summary = true;
		break;
	case 'o':
		options->output = strcmp(arg, "-") ? arg : NULL;
		break;
	case OPTION_TIMELINE:
		options->timeline = arg;
		break;
	case OPTION_ENTER:
		options->target.enter = true;
		break;
	case 'i':
		options->target.no_inherit = true;
		break;
	case 'G':
		target_add_cgroups(&options->target, arg);
		break;
	case ARGP_KEY_ARG:
		target_take_command(&options->target, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void stalls_options_parse(struct stalls_options *options, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &target_argp },
		{ .argp = &past_argp, .header = "The past, as 'cgperf log' has kept it:" },
		{}
	};
	static const struct argp argp = {
		.options = option_list,
		.parser = parse_option,
		.args_doc = "[-- COMMAND...]",
		.doc = "Report each long wait for a CPU, or each slow call, and what ran meanwhile.",
		.children = children,
	};

	*options = (struct stalls_options){ .over = STALL_DEFAULT_OVER_MS * NSEC_PER_MSEC };
	options->past = past_open(&argp, argc, argv, true, &options->target);
	/* In the past, the default is all that was kept. */
	if (options->past)
		options->over = 0;
	options_parse(&argp, argc, argv, options);
	if (options->past) {
		past_check_target(&options->target);
		past_refuse(options->timeout_ms, "--timeout", "--since and --until say when");
		past_refuse(options->timeline, "--timeline", "the history lacks what the CPUs did");
	}
	if (options->json && options->only_summary)
		die("the summary has no JSON form; leave out -j or --summary");
	if (options->timeline && !strcmp(options->timeline, "-"))
		die("--timeline needs a file, since the stalls go to standard output");
	target_resolve(&options->target);
}
