// SPDX-License-Identifier: GPL-2.0
/* Runs argp, and checks the values of options. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"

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

void options_parse(const struct argp *argp, int argc, char **argv, void *input)
{
	const struct argp_child children[] = { { .argp = argp }, {} };
	const struct argp_option options[] = { { .key = 'h', .flags = OPTION_HIDDEN }, {} };
	const struct argp root = { .options = options, .parser = parse_root, .children = children };
	char *const command = argv[0];
	char name[32];
	int end;

	snprintf(name, sizeof(name), "cgperf %s", command);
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

uint64_t option_time(const char *option, const char *arg)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e6 }, { "ms", 1e6 }, { "us", 1e3 }, { "µs", 1e3 }, { "s", 1e9 } };
	char *end;
	const double value = strtod(arg, &end);

	for (size_t i = 0; end > arg && i < ARRAY_SIZE(units); i++)
		if (!strcmp(end + strspn(end, " "), units[i].name) && value >= 0 &&
		    value * units[i].ns <= 3600e9)
			return value * units[i].ns + 0.5;
	die("%s takes milliseconds up to an hour, such as 10, 0.5, 500us or 2s, not '%s'",
	    option, arg);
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
