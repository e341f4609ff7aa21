// SPDX-License-Identifier: GPL-2.0
/* cgperf why: its options, and which cgroups it answers for. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "answer/print.h"
#include "cli/date.h"
#include "cli/file.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "command.h"
#include "judge/evidence_json.h"
#include "session/open.h"
#include "why/watch.h"

#define DEFAULT_TIMEOUT_MS	5000
/* The default period of cpu.max. In less, a cgroup that is throttled may not be seen to be. */
#define SHORTEST_MS		100
#define RECORD_VARIABLE		"CGPERF_WHY_RECORD"

struct why_options {
	struct target target;
	int64_t timeout_ms;
	bool json;
};

enum { OPTION_TIMEOUT = 256, OPTION_CGROUP, OPTION_ENTER };

static const struct argp_option option_list[] = {
	{ "timeout", OPTION_TIMEOUT, "TIME", 0,
	  "Watch for this long; the default is 5s, or until the command ends", 0 },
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
		options->timeout_ms = option_msec("--timeout", arg, 1);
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
	{ .argp = &session_argp, .header = SESSION_HEADER },
	{}
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse_option,
	.args_doc = "[NAME...] [-- COMMAND...]",
	.doc = "Say what holds a cgroup back and what to change; with no name, which suffer most.",
	.children = children,
};

static bool is_too_short(uint64_t length, const char *cure)
{
	if (length >= SHORTEST_MS * NSEC_PER_MSEC)
		return false;
	warning("%.3g ms is too short to judge, which takes at least %d ms; %s",
		floor(length / 1e5) / 10, SHORTEST_MS, cure);
	return true;
}

struct paths {
	const char **path;
	size_t nr;
};

/* A container that was made anew has had several cgroups, and each gets its answer. */
static bool add_cgroups(struct paths *found, const struct session *session,
			const struct reading *reading, struct cgroup *named)
{
	const size_t before = found->nr;

	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		if (session_contains(session, named, owner->name) &&
		    !(owner->parent && session_contains(session, named, owner->parent->name)))
			*array_push(found->path, found->nr) = owner->name;
	}
	return found->nr > before;
}

static void __attribute__((noreturn)) die_missing(const struct reading *reading,
						  const struct cgroup *named)
{
	if (reading->is_past)
		die("%s did not exist from %s to %s", named->path, date_plain(reading->since).text,
		    date_plain(reading->until).text);
	die("there are no figures for %s; ask about a cgroup above it", named->path);
}

/* Saves what the first verdict rests on, for a test or a report of a wrong answer. */
static void record_evidence(const struct answers *answers, const char *path)
{
	char *text = evidence_to_json(answers->nr ? answer_evidence(answers, answers->answer) :
						    answers->evidence);
	FILE *out = file_create_private(path);

	if (!out || fputs(text, out) == EOF || fclose(out))
		die("cannot write %s, which " RECORD_VARIABLE " names: %m", path);
	free(text);
}

static void print_answers(const struct answers *answers, bool json)
{
	if (json) {
		answers_print_json(stdout, answers);
		evidence_print_gaps(stderr, "cgperf: ", answers->evidence);
	} else {
		answers_print_text(stdout, answers);
	}
	if (secure_getenv(RECORD_VARIABLE))
		record_evidence(answers, secure_getenv(RECORD_VARIABLE));
}

/* False if there is too little to judge. */
static bool answer(const struct why_options *o, struct session *session, struct watch *watch,
		   const struct reading *reading)
{
	const uint64_t asked = session->asked.until - session->asked.since ?: NEVER;
	char *gaps = session_gaps(session, &session->asked, false);
	struct paths found = {};

	if (gaps && !reading->elapsed[SPAN_RUN])
		die("%s", gaps);
	if (is_too_short(MIN(reading->elapsed[SPAN_RUN], asked), reading->is_past ?
			 "ask about a longer time in which 'cgperf log' ran" :
			 "the watch ended before that")) {
		free(gaps);
		return false;
	}
	/* One of a workload's pods may have lived only at the very edge of the range. */
	array_for_each(named, o->target.cgroups, o->target.nr_cgroups)
		if (!add_cgroups(&found, session, reading, named) && !named->is_replica)
			die_missing(reading, named);
	if (o->target.nr_cgroups && !found.nr)
		die_missing(reading, o->target.cgroups);
	if (gaps)
		warning("%s", gaps);
	print_answers(watch_answer(watch, found.path, found.nr), o->json);
	free(found.path);
	free(gaps);
	return true;
}

/* Returns the command's status, or 0 if we had to stop it; never 0 without an answer. */
static int watch_and_answer(const struct why_options *o, struct session *session,
			    struct watch *watch)
{
	const bool timed = session_is_able(session, ABLE_TO_WAIT) && !o->target.command;
	const int64_t length_ms = o->timeout_ms ?: timed ? DEFAULT_TIMEOUT_MS : 0;
	const struct reading *reading;
	int status;

	if (session_notice(session))
		warning("%s", session_notice(session));
	if (timed && isatty(STDERR_FILENO))
		warning("watching for %g s", length_ms / 1e3);
	session_start(session, 0);
	reading = watch_run(watch, length_ms ? length_ms * NSEC_PER_MSEC : NEVER);
	status = run_stop(&session->run);
	return answer(o, session, watch, reading) ? status : status ?: EXIT_FAILURE;
}

int why_main(int argc, char **argv)
{
	struct why_options options = {};
	struct session *session = session_open(&argp, argc, argv, &options.target);
	int status = EXIT_FAILURE;
	struct watch *watch = NULL;

	options_parse(&argp, argc, argv, &options);
	target_check_enter(&options.target);
	session_check_target(session);
	session_need(session, ABLE_TO_WAIT, options.timeout_ms, "--timeout");
	if (!options.timeout_ms || !is_too_short(options.timeout_ms * NSEC_PER_MSEC,
						 "for seconds, write --timeout 5s")) {
		watch = watch_open(session);
		status = watch_and_answer(&options, session, watch);
	}
	session_close(session);
	if (watch)
		watch_close(watch);
	target_free(&options.target);
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		die("cannot write the answer: %m");
	signals_exit_if_stopped();
	return status;
}
