// SPDX-License-Identifier: GPL-2.0
/* Parses and checks the options of cgperf stalls. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/message.h"
#include "cli/options.h"
#include "session/open.h"
#include "stalls/options.h"

enum {
	OPTION_OVER = 256, OPTION_REGION, OPTION_TIMEOUT, OPTION_TIMELINE, OPTION_ENTER,
	OPTION_ONGOING,
};

static const struct argp_option option_list[] = {
	{ "over", OPTION_OVER, "TIME", 0, "Report what takes longer (default: 10ms)", 0 },
	{ "region", OPTION_REGION, "NAME", 0,
	  "Report slow calls of this region, or with '' of any, in place of waits", 0 },
	{ "timeout", OPTION_TIMEOUT, "TIME", 0, "Stop after this long", 0 },
	{ "json", 'j', NULL, 0, "Print one JSON object for each stall", 0 },
	{ "ongoing", OPTION_ONGOING, NULL, 0, "With -j, also print objects for waits that go on", 0 },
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
		options->over = option_duration("--over", arg, BARE_IS_MSEC, 0, NSEC_PER_HOUR);
		break;
	case OPTION_REGION:
		if (options->region)
			die("--region takes one name; give '' for all regions");
		options->region = arg;
		break;
	case OPTION_TIMEOUT:
		options->timeout_ms = option_msec("--timeout", arg, 1);
		break;
	case 'j':
		options->json = true;
		break;
	case OPTION_ONGOING:
		options->ongoing = true;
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
		{ .argp = &session_argp, .header = SESSION_HEADER },
		{}
	};
	static const struct argp argp = {
		.options = option_list,
		.parser = parse_option,
		.args_doc = OPTIONS_COMMAND_DOC,
		.doc = "Report each long wait for a CPU, or each slow call, and what ran meanwhile.",
		.children = children,
	};

	*options = (struct stalls_options){ .over = -1 };
	options->session = session_open(&argp, argc, argv, &options->target);
	options_parse(&argp, argc, argv, options);
	session_check_target(options->session);
	session_need(options->session, ABLE_TO_WAIT, options->timeout_ms, "--timeout");
	session_need(options->session, ABLE_TO_TRACE, options->timeline, "--timeline");
	if (options->json && options->only_summary)
		die("the summary has no JSON form; leave out -j or --summary");
	if (options->timeline && !strcmp(options->timeline, "-"))
		die("--timeline needs a file, since the stalls go to standard output");
	target_resolve(&options->target);
}
