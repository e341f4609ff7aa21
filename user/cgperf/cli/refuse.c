// SPDX-License-Identifier: GPL-2.0
/* Turns a table of refusals into hidden options of argp. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"

#define FIRST_KEY 0x2000

static struct argp_option *options;
static size_t nr_options;

static error_t refuse(int key, char *arg, struct argp_state *state)
{
	for (const struct argp_option *option = options; option->name; option++) {
		if (option->key == key && key < FIRST_KEY)
			die("perf's option --%s (-%c) is not supported; %s", option->name, key,
			    option->doc);
		if (option->key == key)
			die("perf's option --%s is not supported; %s", option->name, option->doc);
	}
	return ARGP_ERR_UNKNOWN;
}

static error_t pass_input(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = state->input;
	return ARGP_ERR_UNKNOWN;
}

static void add_options(const struct refusal *refusal)
{
	for (const char *at = refusal->options; *at; at += strspn(at, "\n ")) {
		const int key = at[1] == ':' ? *at : FIRST_KEY + (int)nr_options;
		const char *name = at[1] == ':' ? at + 2 : at;

		at = name + strcspn(name, "\n ");
		*array_push(options, nr_options) = (struct argp_option){
			xstrndup(name, at - name), key, "ARG", OPTION_HIDDEN | OPTION_ARG_OPTIONAL,
			refusal->cure, 0
		};
	}
}

void options_parse_refusing(const struct argp *argp, const struct refusal *refusals, int argc,
			    char **argv, void *input)
{
	struct argp refused = { .parser = refuse };
	const struct argp_child children[] = { { .argp = argp }, { .argp = &refused }, {} };

	/* In "-M IPC --help", only a scan that does not know -M looks past IPC. */
	if (options_scan(argp, argc, argv, NULL))
		options_parse(argp, argc, argv, input);
	for (; refusals->options; refusals++)
		add_options(refusals);
	array_push(options, nr_options);
	refused.options = options;
	options_parse(&(struct argp){ .parser = pass_input, .children = children }, argc, argv,
		      input);
	while (nr_options)
		free((char *)options[--nr_options].name);
	free(options);
	options = NULL;
}
