// SPDX-License-Identifier: GPL-2.0
/* cgperf why: its options, and the time of the watch. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "command.h"
#include "target/workload.h"
#include "why/answer.h"
#include "why/past.h"
#include "why/watch.h"

#define DEFAULT_TIMEOUT_MS	5000
/* The pause between two looks doubles from the first to the longest. */
#define FIRST_LOOK_MS		200
#define LONGEST_PAUSE_MS	1000

struct why_options {
	struct target target;
	int timeout_ms;
	bool json;
};

enum { OPTION_TIMEOUT = 256, OPTION_CGROUP, OPTION_ENTER };

static const struct argp_option option_list[] = {
	{ "timeout", OPTION_TIMEOUT, "MS", 0,
	  "Watch for this long; the default is 5000, or until the command ends", 0 },
	{ "json", 'j', NULL, 0, "Print one JSON object for each cgroup", 0 },
	{ "cgroup", OPTION_CGROUP, "NAME,...", 0, "The same as giving these names", 0 },
	{ "enter", OPTION_ENTER, NULL, 0, "Start the command inside the cgroup", 0 },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct why_options *options = state->input;

	switch (key) {
	case OPTION_TIMEOUT:
		options->timeout_ms = option_number("--timeout", arg, 1, INT_MAX);
		break;
	case 'j':
		options->json = true;
		break;
	case OPTION_CGROUP:
		target_add_cgroups(&options->target, arg);
		break;
	case OPTION_ENTER:
		options->target.enter = true;
		break;
	case ARGP_KEY_ARG:
		if (!state->quoted || state->next <= state->quoted)
			target_add_cgroups(&options->target, arg);
		else
			target_take_command(&options->target, state);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_child children[] = {
	{ .argp = &past_argp, .header = "The past, as 'cgperf log' has kept it:" },
	{}
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse_option,
	.args_doc = "[NAME...] [-- COMMAND...]",
	.doc = "Say what holds a cgroup back and what to change; with no name, which suffer most.",
	.children = children,
};

/* False if the watch ended before @until_ms. */
static bool wait_until(struct workload *workload, int64_t until_ms)
{
	while (!signals_stop_requested() && !workload_ended(workload)) {
		struct pollfd signals = { .fd = signals_open(), .events = POLLIN };
		const int64_t left_ms = until_ms - monotonic_ms();

		if (left_ms <= 0)
			return true;
		if (poll(&signals, 1, left_ms) < 0 && errno != EINTR)
			die("cannot wait: %m");
	}
	return false;
}

static void keep_watch(const struct why_options *o, struct watch *watch, struct workload *workload)
{
	const int64_t length_ms = o->timeout_ms ?: o->target.command ? INT64_MAX / 2 :
								       DEFAULT_TIMEOUT_MS;
	const int64_t end_ms = monotonic_ms() + length_ms;
	int64_t pause_ms = MIN(FIRST_LOOK_MS, length_ms / 4 + 1);

	while (wait_until(workload, MIN(monotonic_ms() + pause_ms, end_ms)) &&
	       monotonic_ms() < end_ms) {
		watch_look(watch);
		pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS);
	}
}

/* Returns the command's status, or 0 if we had to stop it. */
static int answer_live(const struct why_options *o)
{
	struct workload workload = {};
	const struct evidence *evidence;
	const struct reading *reading;
	struct watch *watch;
	int status;

	signals_open();
	if (o->target.command)
		workload_prepare(&workload, o->target.command, target_entered(&o->target));
	watch = watch_open(&o->target);
	if (watch_notice(watch))
		warning("%s", watch_notice(watch));
	if (o->target.command)
		workload_start(&workload);
	else if (isatty(STDERR_FILENO))
		warning("watching for %g s", (o->timeout_ms ?: DEFAULT_TIMEOUT_MS) / 1e3);
	keep_watch(o, watch, &workload);
	reading = watch_finish(watch, &evidence);
	status = workload_ended(&workload) ? workload.status : 0;
	workload_stop(&workload, SIGTERM);
	answer_print(stdout, &o->target, reading, evidence, o->json);
	watch_close(watch);
	return status;
}

int why_main(int argc, char **argv)
{
	struct why_options options = {};
	struct past *past = past_open(&argp, argc, argv, false, &options.target);
	int status = EXIT_SUCCESS;

	options_parse(&argp, argc, argv, &options);
	if (options.target.enter && (options.target.nr_cgroups != 1 || !options.target.command))
		die("--enter needs exactly one name, and a command to start in that cgroup");
	if (past) {
		past_check_target(&options.target);
		past_refuse(options.timeout_ms, "--timeout", "--since and --until say when");
		answer_past(past, &options.target, options.json);
	} else {
		status = answer_live(&options);
	}
	target_free(&options.target);
	past_close(past);
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		die("cannot write the answer: %m");
	signals_exit_if_stopped();
	return status;
}
