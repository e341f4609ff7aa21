// SPDX-License-Identifier: GPL-2.0
/* cgperf enable and cgperf disable: what the prctl does, from outside. */
#include <cgperf.h>
#include <stdlib.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "command.h"
#include "target/connect.h"
#include "target/target.h"

/* The options of every command that has a target, less those for CPUs. */
static void parse_target(int argc, char **argv, struct target *target)
{
	struct argp argp = target_argp;
	struct argp_option *options = NULL;
	size_t nr = 0;

	for (const struct argp_option *option = argp.options; option->name; option++)
		if (option->key != 'a' && option->key != 'C')
			*array_push(options, nr) = *option;
	*array_push(options, nr) = (struct argp_option){};
	argp.options = options;
	argp.doc = "Label threads, processes or cgroups, as the prctl labels its calling thread.";
	options_parse(&argp, argc, argv, target);
	target_resolve(target);
	free(options);
}

static int label(int argc, char **argv, enum cgperf_word word)
{
	const char *verb = word == CGPERF_WORD_ENABLED ? "enable" : "disable";
	struct target target = {};
	int status = EXIT_SUCCESS;
	struct cgperf *cgperf;

	parse_target(argc, argv, &target);
	if (target.kind == TARGET_NONE)
		die("name what to %s with -t, -p or --cgroup", verb);
	cgperf = module_connect();
	if (!cgperf)
		die("%s", cgperf_reason());

	for (size_t i = 0; i < target.nr_cgroups; i++) {
		if (!cgperf_label(cgperf, CGPERF_CGROUP_FD, target.cgroups[i].fd, word))
			continue;
		warning("cannot %s %s: %s", verb, target.cgroups[i].path, cgperf_reason());
		status = EXIT_FAILURE;
	}
	for (size_t i = 0; i < target.nr_pids; i++) {
		if (!cgperf_label(cgperf, target.kind == TARGET_THREADS ? CGPERF_THREAD :
				  CGPERF_PROCESS, target.pids[i], word))
			continue;
		warning("cannot %s %d: %s", verb, target.pids[i], cgperf_reason());
		status = EXIT_FAILURE;
	}
	cgperf_close(cgperf);
	target_free(&target);
	return status;
}

int enable_main(int argc, char **argv)
{
	return label(argc, argv, CGPERF_WORD_ENABLED);
}

int disable_main(int argc, char **argv)
{
	return label(argc, argv, CGPERF_WORD_DISABLED);
}
