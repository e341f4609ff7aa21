// SPDX-License-Identifier: GPL-2.0
/* Chooses the kind of session from the command line. */
#include "cli/options.h"
#include "session/live.h"
#include "session/open.h"
#include "session/stored.h"

enum { OPTION_SINCE = 0x100, OPTION_UNTIL, OPTION_HISTORY, OPTION_AGAINST };

/* It is filled before the options are parsed in earnest, when a parser has no input yet. */
static struct past_options given;

static error_t note_option(int key, char *arg, struct argp_state *state)
{
	const char **const values[] = { &given.since, &given.until, &given.history,
					&given.against };

	if (key < OPTION_SINCE || key > OPTION_AGAINST)
		return ARGP_ERR_UNKNOWN;
	*values[key - OPTION_SINCE] = arg;
	return 0;
}

static const struct argp_option range_options[] = {
	{ "since", OPTION_SINCE, "TIME", 0,
	  "Answer from the history, from TIME on: 03:00, -10min, monday, '2026-12-26 03:00'", 0 },
	{ "until", OPTION_UNTIL, "TIME", 0, "And up to TIME, not to its end", 0 },
	{ "history", OPTION_HISTORY, "FILE", 0, "Read FILE, not " HISTORY_PATH, 0 },
	{}
};

static const struct argp_option against_options[] = {
	{ "against", OPTION_AGAINST, "TIME", 0, "Compare with a range as long from TIME on", 0 },
	{}
};

const struct argp session_argp = { .options = range_options, .parser = note_option };
const struct argp session_against_argp = { .options = against_options, .parser = note_option };

struct session *session_open(const struct argp *argp, int argc, char **argv, struct target *target)
{
	const bool help = options_scan(argp, argc, argv, note_option);
	const bool past =
		given.since || given.until || given.history || given.against || given.length;
	struct session *session = past && !help ? stored_session_open(&given, target) :
						  live_session_open();

	session->target = target;
	return session;
}

struct session *session_open_past(const struct argp *argp, int argc, char **argv,
				  struct target *target, int64_t length)
{
	given.length = length;
	return session_open(argp, argc, argv, target);
}
