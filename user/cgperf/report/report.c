// SPDX-License-Identifier: GPL-2.0
/* cgperf report: shows where the samples of a recording fell. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/file.h"
#include "cli/message.h"
#include "command.h"
#include "report/options.h"
#include "report/print.h"

/* Without -i, a pipe on standard input is read only where there is no perf.data. */
static const char *default_input(void)
{
	struct stat status;

	return access("perf.data", F_OK) && !fstat(STDIN_FILENO, &status) &&
	       S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

static void protect_input(int fd, const char *option, const char *path)
{
	struct stat input, output;

	if (path && !fstat(fd, &input) && !stat(path, &output) && output.st_dev == input.st_dev &&
	    output.st_ino == input.st_ino)
		die("%s would overwrite the recording %s; name another file", option, path);
}

static void write_file(const char *path, const struct profile *profile, size_t event,
		       void (*print)(FILE *out, const struct profile *profile, size_t event))
{
	FILE *out;

	if (event == ALL_EVENTS || !profile->events[event].total.samples)
		die("%s was not written: there are no samples for it", path);
	out = file_create_private(path);
	if (!out)
		die("cannot create %s: %m", path);
	print(out, profile, event);
	if (ferror(out) || fclose(out))
		die("cannot write %s: %m", path);
}

/* One sample of time off the CPU may stand for a microsecond or for an hour. */
static bool weighs_by_period(const struct report_options *options, const struct profile *profile,
			     size_t event)
{
	if (options->weighting)
		return options->weighting == BY_PERIOD;
	return event != ALL_EVENTS && event_is_off_cpu(&profile->events[event]);
}

static void show(const struct report_options *options, const struct profile *profile)
{
	const size_t event = input_choose_event(profile, report_needs_stacks(options));
	struct rows rows;

	input_warn(profile);
	if (options->flamegraph)
		write_file(options->flamegraph, profile, event, print_flamegraph);
	if (options->pprof)
		write_file(options->pprof, profile, event, print_pprof);
	if (options->folded) {
		print_folded(stdout, profile, event, weighs_by_period(options, profile, event));
	} else if (options->json || !report_needs_stacks(options)) {
		rows_make(&rows, profile);
		(options->json ? print_json : print_table)(stdout, &rows, event);
		rows_free(&rows);
	}
}

int report_main(int argc, char **argv)
{
	struct report_options options;
	struct profile profile = { .query = &options.query };
	int fd;

	report_options_parse(&options, argc, argv);
	fd = input_open(&profile, options.input ?: default_input());
	protect_input(fd, "--flamegraph", options.flamegraph);
	protect_input(fd, "--pprof", options.pprof);
	input_read(&profile, fd);
	if (options.header)
		print_header(stdout, &profile);
	if (!options.header_only)
		show(&options, &profile);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the report: %m");
	profile_free(&profile);
	report_options_free(&options);
	return EXIT_SUCCESS;
}
