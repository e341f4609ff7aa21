// SPDX-License-Identifier: GPL-2.0
/* cgperf enable and cgperf disable: what the prctl does, from outside. */
#include <cgperf.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/options.h"
#include "command.h"
#include "target/target.h"

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	return 0;
}

static const struct argp_child children[] = { { .argp = &target_argp }, {} };

static const struct argp argp = {
	.parser = parse_option,
	.children = children,
	.doc = "Label threads, processes or cgroups, as prctl(PR_TASK_PERF_EVENTS_ENABLE) and _DISABLE label the calling thread.",
};

static int label(int argc, char **argv, enum cgperf_word word)
{
	const char *verb = word == CGPERF_WORD_ENABLED ? "enable" : "disable";
	struct target target = {};
	int status = EXIT_SUCCESS;
	struct cgperf *cgperf;

	options_parse(&argp, argc, argv, &target);
	target_resolve(&target);
	if (target.kind <= TARGET_SYSTEM || target.cpu_list)
		die("name what to %s with -t, -p or --cgroup; a label holds on all CPUs", verb);
	cgperf = cgperf_open();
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
