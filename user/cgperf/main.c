// SPDX-License-Identifier: GPL-2.0
/* Picks the command. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "command.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "why", why_main, "say what holds a cgroup back, and what to change" },
	{ "stat", stat_main, "count time and events for cgroups, processes or a command" },
	{ "top", top_main, "watch the cgroup tree live" },
	{ "stalls", stalls_main, "report each long wait or slow call, and what ran meanwhile" },
	{ "log", log_main, "keep a history, for the option --since" },
	{ "size", size_main, "say which CPU request and limit each container should have" },
	{ "record", record_main, "sample into a perf.data file" },
	{ "report", report_main, "show where the samples of a recording fell" },
	{ "diff", diff_main, "compare two recordings" },
	{ "export", export_main, "serve Prometheus metrics" },
	{ "enable", enable_main, "label a thread, process or cgroup as enabled" },
	{ "disable", disable_main, "label a thread, process or cgroup as disabled" },
	{ "list", list_main, "show the events that this machine can count" },
	{ "doctor", doctor_main, "check the set-up and say how to mend it" },
	{}
};

/* perf's other commands, each with a space on both sides, and what to use instead. */
static const struct {
	const char *names, *cure;
} perf_commands[] = {
	{ " script annotate evlist inject data archive buildid-list buildid-cache ",
	  "it opens the files of 'cgperf record'" },
	{ " sched timechart kwork ", "'cgperf stalls' or 'cgperf stat --neighbors' may do" },
	{ " lock ", "for sleeps, 'cgperf record --off-cpu' may do" },
	{ " mem c2c kmem kvm ", "'cgperf report' opens what it records" },
	{ " probe ", "'cgperf record -e' takes the probes that it adds" },
	{ " trace ftrace ", "'cgperf record -e' takes tracepoints" },
	{ " check config test ", "'cgperf doctor' checks cgperf's set-up" },
	{ " bench daemon iostat kallsyms ", "cgperf has nothing like it" },
	{}
};

static void refuse_perf_command(const char *name)
{
	char word[32];

	snprintf(word, sizeof(word), " %s ", name);
	for (size_t i = 0; perf_commands[i].names && !strchr(name, ' '); i++)
		if (strstr(perf_commands[i].names, word))
			die("perf's command '%s' is not supported; use perf %s: %s", name, name,
			    perf_commands[i].cure);
}

static void usage(FILE *out)
{
	fputs("Usage: cgperf COMMAND [OPTION...]\n\n", out);
	for (const struct command *c = commands; c->name; c++)
		fprintf(out, "  %-8s %s\n", c->name, c->summary);
	fputs("\n'cgperf COMMAND --help' lists a command's options; --version prints the version.\n",
	      out);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		usage(stderr);
		return EXIT_FAILURE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
		puts("cgperf " CGPERF_VERSION);
		return EXIT_SUCCESS;
	}
	for (const struct command *c = commands; c->name; c++)
		if (!strcmp(argv[1], c->name))
			return c->run(argc - 1, argv + 1);
	refuse_perf_command(argv[1]);
	die("no command '%s'; 'cgperf --help' lists them", argv[1]);
}
