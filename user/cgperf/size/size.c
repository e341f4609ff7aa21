// SPDX-License-Identifier: GPL-2.0
/* cgperf size: its options, the order of its answers, and what they leave in doubt. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/message.h"
#include "cli/options.h"
#include "command.h"
#include "session/open.h"
#include "size/print.h"
#include "size/subjects.h"

#define DEFAULT_RANGE	(7 * NSEC_PER_DAY)
/* A week may have thousands of jobs that have ended, so the table has only the busiest of them. */
#define MAX_GONE	10

struct size_options {
	struct target target;
	bool json;
};

enum { OPTION_CGROUP = 256 };

static const struct argp_option option_list[] = {
	{ "json", 'j', NULL, 0, "Print one JSON object for each container or service", 0 },
	{ "cgroup", OPTION_CGROUP, "NAME,...", 0, "The same as giving these names", 0 },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct size_options *options = state->input;

	if (key == 'j')
		options->json = true;
	else if (key == OPTION_CGROUP || key == ARGP_KEY_ARG)
		target_add_cgroups(&options->target, arg);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_child children[] = {
	{ .argp = &session_argp, .header = "Which part of the history; by default its last week:" },
	{}
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse_option,
	.args_doc = "[NAME...]",
	.doc = "Say which CPU request and limit each container or service should have.",
	.children = children,
};

static bool is_gone(const struct sizing *sizing)
{
	return sizing->usage->removed && !is_service(sizing->usage->path);
}

/* Those whose limit is wrong come first, and those that are gone last. */
static int compare_sizings(const void *left, const void *right)
{
	const struct sizing *a = left, *b = right;
	const int x = is_gone(a) ? LIMIT_UNKNOWN : MIN(a->advice, LIMIT_KEEP);
	const int y = is_gone(b) ? LIMIT_UNKNOWN : MIN(b->advice, LIMIT_KEEP);

	return x - y ?: (a->wanted < b->wanted) - (a->wanted > b->wanted) ?:
	       strcmp(a->name, b->name);
}

static void print_sizings(const struct size_options *options, const struct usages *usages,
			  const struct sizing *sizings, size_t count)
{
	size_t shown = 0, gone = 0;

	while (shown < count && (gone += is_gone(&sizings[shown])) <= MAX_GONE)
		shown++;
	if (options->json)
		sizings_print_json(stdout, usages, sizings, count);
	else
		sizings_print_text(stdout, usages, sizings, shown);
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		die("cannot write the answer: %m");
	if (!options->json && shown < count)
		warning("%zu more cgroups that are gone are left out; -j has all", count - shown);
	if (usages->elapsed < ENOUGH_HISTORY)
		warning("too little history to be sure: %s, where it takes a day to see the busiest hour",
			date_length(usages->elapsed).text);
	if (usages->lacks_waits)
		warning("the module was not always loaded, so waits behind others are missing from what was wanted");
}

static void answer(const struct size_options *options, struct session *session)
{
	struct usage **subjects;
	struct sizing *sizings;
	struct usages usages;
	size_t count;

	usages_read(&usages, session);
	if (!usages.elapsed)
		die("nothing was counted then: 'cgperf log' was not running");
	subjects = subjects_find(&usages, session, &count);
	if (!count)
		die("no container or service ran%s from %s to %s",
		    options->target.nr_cgroups ? " there" : "", date_plain(usages.since).text,
		    date_plain(usages.until).text);
	sizings = xcalloc(count, sizeof(*sizings));
	for (size_t i = 0; i < count; i++)
		sizing_find(&sizings[i], subjects[i]);
	qsort(sizings, count, sizeof(*sizings), compare_sizings);
	print_sizings(options, &usages, sizings, count);
	while (count)
		sizing_free(&sizings[--count]);
	free(sizings);
	free(subjects);
	usages_free(&usages);
}

int size_main(int argc, char **argv)
{
	struct size_options options = {};
	struct session *session =
		session_open_past(&argp, argc, argv, &options.target, DEFAULT_RANGE);

	options_parse(&argp, argc, argv, &options);
	answer(&options, session);
	session_close(session);
	target_free(&options.target);
	return EXIT_SUCCESS;
}
