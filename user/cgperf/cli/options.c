// SPDX-License-Identifier: GPL-2.0
/* Runs argp, and checks the values of options. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/message.h"
#include "cli/options.h"

#define OPTION_MSEC_MAX	(366 * NSEC_PER_DAY)
#define MAX_ARGPS	16
#define KEY_USAGE	0x100

static error_t parse_root(int key, char *arg, struct argp_state *state)
{
	if (key == 'h')
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	/* getopt names a bad option by itself; this silences the two lines that argp adds. */
	state->err_stream = NULL;
	return 0;
}

/* The state of options_scan(). argp hands its input only to the topmost parser. */
static struct scan {
	argp_parser_t keep;
	struct argp copies[MAX_ARGPS];
	size_t count;
	bool takes_command;
	int command;		/* the index of its first word, or 0 */
	char *help;
} scan;

static error_t skip_option(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_ARG && scan.takes_command) {
		scan.command = state->next - 1;
		state->next = state->argc;
	}
	return 0;
}

static error_t note_help(int key, char *arg, struct argp_state *state)
{
	if (key != 'h' && key != KEY_USAGE)
		return ARGP_ERR_UNKNOWN;
	scan.help = key == KEY_USAGE ? "--usage" : "--help";
	return 0;
}

/* Copies a tree of parsers into a list, in which only the one to keep has any effect. */
static void copy_parsers(const struct argp *argp)
{
	assert(scan.count < MAX_ARGPS);
	scan.copies[scan.count++] = (struct argp){
		.options = argp->options,
		.parser = scan.keep && argp->parser == scan.keep ? scan.keep : skip_option,
	};
	scan.takes_command |= !strcmp(argp->args_doc ?: "", OPTIONS_COMMAND_DOC);
	for (const struct argp_child *child = argp->children; child && child->argp; child++)
		copy_parsers(child->argp);
}

char *options_scan(const struct argp *argp, int argc, char **argv, argp_parser_t keep)
{
	static const struct argp_option help_options[] = {
		{ .name = "help", .key = 'h' }, { .name = "usage", .key = KEY_USAGE }, {}
	};
	struct argp_child children[MAX_ARGPS + 1] = {};
	const struct argp root = { .options = help_options, .parser = note_help,
				   .children = children };
	bool failed;

	scan = (struct scan){ .keep = keep };
	copy_parsers(argp);
	for (size_t i = 0; i < scan.count; i++)
		children[i].argp = &scan.copies[i];
	failed = argp_parse(&root, argc, argv, ARGP_IN_ORDER | ARGP_SILENT, NULL, NULL);
	/* argp stops at an unknown option, and takes --help for the value in "--since --help". */
	for (int i = 1; i < (scan.command ?: argc) && strcmp(argv[i], "--"); i++) {
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "--usage") ||
		    (failed && (!strcmp(argv[i], "-h") || !strcmp(argv[i], "-?"))))
			return argv[i];
	}
	return scan.help;
}

void options_parse(const struct argp *argp, int argc, char **argv, void *input)
{
	const struct argp_child children[] = { { .argp = argp }, {} };
	const struct argp_option options[] = { { .key = 'h', .flags = OPTION_HIDDEN }, {} };
	const struct argp root = { .options = options, .parser = parse_root, .children = children };
	char *const command = argv[0];
	char name[32], *help[] = { name, options_scan(argp, argc, argv, NULL), NULL };
	int end;

	snprintf(name, sizeof(name), "cgperf %s", command);
	/* Other options are not even looked at, since a bad one would end the program. */
	if (help[1])
		argp_parse(&root, 2, help, 0, NULL, input);
	argv[0] = name;
	if (argp_parse(&root, argc, argv, ARGP_IN_ORDER, &end, input))
		exit(EXIT_FAILURE);
	if (end < argc)
		die("unexpected argument '%s'; see '%s --help'", argv[end], name);
	argv[0] = command;
}

long long option_number(const char *option, const char *arg, long long min, long long max)
{
	long long value;
	char *end;

	errno = 0;
	value = strtoll(arg, &end, 10);
	if (errno || end == arg || *end || value < min || value > max)
		die("%s takes a whole number from %lld to %lld, not '%s'", option, min, max, arg);
	return value;
}

int64_t option_duration(const char *option, const char *arg, enum bare_number bare, int64_t min,
			int64_t max)
{
	int64_t length;

	if (date_parse_duration(arg, bare == BARE_IS_MSEC ? NSEC_PER_MSEC : 0, &length) &&
	    length >= min && length <= max)
		return length;
	die("%s takes %sa time with its unit (ms, s, min, h or d), from %s to %s, not '%s'", option,
	    bare == BARE_IS_MSEC ? "milliseconds or " : "", date_length(min).text,
	    date_length(max).text, arg);
}

int64_t option_msec(const char *option, const char *arg, int min)
{
	const int64_t length = option_duration(option, arg, BARE_IS_MSEC, min * NSEC_PER_MSEC,
					       OPTION_MSEC_MAX);

	if (length % NSEC_PER_MSEC)
		die("%s takes whole milliseconds, not '%s'; for seconds, write a unit as in 1.5s",
		    option, arg);
	return length / NSEC_PER_MSEC;
}

int option_choice(const char *option, const char *arg, const char *const *choices)
{
	char list[256] = "";

	for (int i = 0; choices[i]; i++) {
		const size_t used = strlen(list);

		if (!strcmp(arg, choices[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s",
			 !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
	}
	die("%s takes %s, not '%s'", option, list, arg);
}

void option_regex(const char *option, const char *arg, regex_t *regex)
{
	const int err = regcomp(regex, arg, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	if (!err)
		return;
	regerror(err, regex, cause, sizeof(cause));
	die("%s takes an extended regular expression, and '%s' is none: %s", option, arg, cause);
}

struct cgperf_events *option_new_events(void)
{
	struct cgperf_events *events = cgperf_events_new();

	if (!events)
		die("%s", cgperf_reason());
	return events;
}

void option_add_events(struct cgperf_events *events, const char *list)
{
	if (cgperf_events_add(events, list))
		die("%s", cgperf_reason());
}
