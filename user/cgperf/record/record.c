// SPDX-License-Identifier: GPL-2.0
/* cgperf record: samples a target into a perf.data file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/options.h"
#include "cli/signals.h"
#include "command.h"
#include "perfdata/build_id.h"
#include "record/archive.h"
#include "record/writer.h"
#include "sample/sampler.h"
#include "target/workload.h"

#define DEFAULT_STACK_BYTES 8192
#define MAX_STACK_BYTES 65528
/* A new mapping's file must be opened while its process lives. */
#define DRAIN_MS 50

struct recorder {
	struct target target;
	struct cgperf_events *asked;
	struct sampling sampling;
	const char *region;
	const char *path;	/* NULL for standard output */
	struct writer writer;
	struct archive *archive;
	struct sampler_totals totals;
};

enum { OPTION_CALL_GRAPH = 0x100, OPTION_REGION };

static const struct argp_option options[] = {
	{ "event", 'e', "EVENTS", 0, "Sample these (default: cycles, or else cpu-clock)", 0 },
	{ "freq", 'F', "HZ", 0, "Samples per second and CPU, or 'max' (default: 4000)", 0 },
	{ "count", 'c', "N", 0, "Take one sample every N events", 0 },
	{ "output", 'o', "FILE", 0, "Write to FILE, or with - to a pipe (default: perf.data)", 0 },
	{ NULL, 'g', NULL, 0, "Record call chains; the same as --call-graph fp", 0 },
	{ "call-graph", OPTION_CALL_GRAPH, "HOW", 0,
	  "fp follows frame pointers; dwarf[,BYTES] copies the stack for unwinding", 0 },
	{ "region", OPTION_REGION, "NAME", 0, "Keep only the samples taken inside this region", 0 },
	{}
};

static void parse_call_graph(struct sampling *sampling, const char *arg)
{
	const char *bytes = strncmp(arg, "dwarf,", 6) ? NULL : arg + 6;

	if (!bytes && strcmp(arg, "dwarf") && strcmp(arg, "fp"))
		die("--call-graph takes fp, dwarf or dwarf,BYTES, not '%s'", arg);
	sampling->call_graph = strcmp(arg, "fp") ? CALL_GRAPH_DWARF : CALL_GRAPH_FP;
	sampling->stack_bytes = DEFAULT_STACK_BYTES;
	if (bytes)
		sampling->stack_bytes = option_number("dwarf,BYTES", bytes, 8, MAX_STACK_BYTES);
	sampling->stack_bytes = roundup(sampling->stack_bytes, 8);
}

static uint64_t parse_frequency(const char *arg)
{
	const uint64_t most = sample_max_frequency();
	const uint64_t asked = strcmp(arg, "max") ? (uint64_t)option_number("-F", arg, 1, INT_MAX) :
						    most;

	if (asked > most)
		warning("sampling at %" PRIu64 " Hz: see kernel.perf_event_max_sample_rate", most);
	return asked;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct recorder *recorder = state->input;
	struct sampling *sampling = &recorder->sampling;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &recorder->target;
		break;
	case 'e':
		option_add_events(recorder->asked, arg);
		break;
	case 'F':
		sampling->frequency = parse_frequency(arg);
		break;
	case 'c':
		sampling->period = option_number("-c", arg, 1, LLONG_MAX);
		break;
	case 'o':
		recorder->path = strcmp(arg, "-") ? arg : NULL;
		break;
	case 'g':
		sampling->call_graph = sampling->call_graph ?: CALL_GRAPH_FP;
		break;
	case OPTION_CALL_GRAPH:
		parse_call_graph(sampling, arg);
		break;
	case OPTION_REGION:
		recorder->region = arg;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_child children[] = { { &target_command_argp, 0, NULL, 0 }, {} };
static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Sample cgroups, processes or a command into a perf.data file.",
	.children = children,
};

static void check_options(struct recorder *recorder)
{
	const struct target *target = &recorder->target;

	if (target->kind == TARGET_NONE)
		die("nothing to record: give a command, --cgroup, -p, -t or -a");
	if (recorder->sampling.frequency && recorder->sampling.period)
		die("-F and -c both set the rate: give one of them");
	if (recorder->region && !*recorder->region)
		die("--region takes the name of a region");
	if (!recorder->path && isatty(STDOUT_FILENO))
		die("-o - writes binary data: pipe it to 'cgperf report -i -'");
}

/* Takes standard output for the recording, so that a command's own goes to standard error. */
static int take_stdout(void)
{
	const int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		die("cannot write to standard output: %m");
	return fd;
}

static void write_record(void *writer, const struct perf_event_header *record)
{
	writer_put(writer, record);
}

static void take_record(void *context, const struct perf_event_header *record)
{
	struct recorder *recorder = context;

	writer_put(&recorder->writer, record);
	if (recorder->archive)
		archive_feed(recorder->archive, record);
}

static void summarize(const struct recorder *recorder, const struct sampler_totals *totals)
{
	const struct writer *writer = &recorder->writer;
	const char *name = recorder->path ?: "standard output";
	const uint64_t gated = totals->samples + totals->left_out;

	errno = writer->error;
	if (errno)
		warning("cannot write %s: %m; it is cut short after %" PRIu64 " bytes", name,
			writer->bytes);
	else
		warning("wrote %" PRIu64 " samples of %s%s to %s (%.1f MB)", totals->samples,
			writer->events->event->name, writer->events->nr > 1 ? " and others" : "",
			name, writer->bytes / 1e6);
	if (totals->left_out)
		warning("%s left out %" PRIu64 " samples (%.1f%%)",
			recorder->region ? "--region" : "the gate", totals->left_out,
			100.0 * totals->left_out / gated);
	if (totals->lost)
		warning("lost %" PRIu64 " samples (%.1f%%) to full buffers; sample less often",
			totals->lost, 100.0 * totals->lost / (gated + totals->lost));
	if (totals->lost_labels || totals->unlabelled)
		warning("lost %" PRIu64 " label changes, and dropped %" PRIu64 " samples for it",
			totals->lost_labels, totals->unlabelled);
	if (totals->throttles)
		warning("the kernel throttled sampling %" PRIu64 " times; sample less often",
			totals->throttles);
}

static void run(struct recorder *recorder, struct sampler *sampler, struct workload *workload)
{
	sampler_start(sampler);
	writer_end_round(&recorder->writer);
	if (recorder->target.command && !recorder->writer.error)
		workload_start(workload);
	writer_publish(recorder->path);
	while (!recorder->writer.error && !signals_stop_requested() && !workload_ended(workload) &&
	       !target_ended(&recorder->target)) {
		sampler_wait(sampler, signals_open(), DRAIN_MS);
		if (sampler_drain(sampler))
			writer_end_round(&recorder->writer);
		if (recorder->archive)
			archive_poll(recorder->archive);
	}
	recorder->totals = sampler_stop(sampler);
	writer_close(&recorder->writer);
}

int record_main(int argc, char **argv)
{
	struct recorder recorder = { .asked = option_new_events(), .path = "perf.data" };
	struct target *target = &recorder.target;
	struct workload workload = {};
	struct sample_events events;
	struct sampler *sampler;
	bool interrupted;
	int output;

	options_parse(&argp, argc, argv, &recorder);
	target_resolve(target);
	check_options(&recorder);
	recorder.sampling.events = recorder.asked;
	output = recorder.path ? -1 : take_stdout();
	signals_open();
	if (target->command)
		workload_prepare(&workload, target->command, target_entered(target));
	if (sample_events_choose(&events, &recorder.sampling))
		die("%s", cgperf_reason());
	sampler = sampler_open(&(struct sampler_options){
		target, &events, workload.pid, recorder.region, { take_record, &recorder }
	});
	if (!sampler)
		die("%s", cgperf_reason());
	if (sampler_notice(sampler) && isatty(STDERR_FILENO))
		warning("%s", sampler_notice(sampler));
	writer_open(&recorder.writer, recorder.path, output, &events, argv);
	if (build_id_cache())
		recorder.archive = archive_new((struct sink){ write_record, &recorder.writer });

	run(&recorder, sampler, &workload);

	interrupted = workload.pid && !signals_stop_requested();
	workload_stop(&workload, signals_stop_requested() ?: SIGTERM);
	summarize(&recorder, &recorder.totals);
	sampler_close(sampler);
	if (recorder.archive)
		archive_finish(recorder.archive);
	sample_events_free(&events);
	cgperf_events_free(recorder.asked);
	target_free(target);
	if (recorder.writer.error)
		return EXIT_FAILURE;
	return interrupted ? EXIT_SUCCESS : workload.status;
}
