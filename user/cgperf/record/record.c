// SPDX-License-Identifier: GPL-2.0
/* cgperf record: samples a target into a perf.data file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "command.h"
#include "perfdata/build_id.h"
#include "record/archive.h"
#include "record/options.h"
#include "record/writer.h"
#include "sample/sampler.h"
#include "target/connect.h"
#include "target/run.h"

/* A new mapping's file must be opened while its process lives. */
#define DRAIN_NS (50 * NSEC_PER_MSEC)

struct recorder {
	struct record_options options;
	struct writer writer;
	struct archive *archive;
	struct sampler_totals totals;
};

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
	const char *name = recorder->options.path ?: "standard output";
	const uint64_t gated = totals->samples + totals->left_out;

	errno = writer->error;
	if (errno)
		warning("cannot write %s: %m; it is cut short after %" PRIu64 " bytes", name,
			writer->bytes);
	if (recorder->options.quiet)
		return;
	if (!writer->error)
		warning("wrote %" PRIu64 " samples of %s%s to %s (%.1f MB)", totals->samples,
			writer->events->event->name, writer->events->nr > 1 ? " and others" : "",
			name, writer->bytes / 1e6);
	if (writer->events->asked.off_cpu)
		warning("threads slept for %.3f s; another %.3f s, spent preempted, are left out",
			totals->off_cpu.asleep_ns / 1e9, totals->off_cpu.preempted_ns / 1e9);
	if (totals->off_cpu.dropped)
		warning("dropped %" PRIu64 " sleeps whose end may have been lost; raise -m",
			totals->off_cpu.dropped);
	if (totals->left_out)
		warning("%s left out %" PRIu64 " samples (%.1f%%)",
			recorder->options.region ? "--region" : "the gate", totals->left_out,
			100.0 * totals->left_out / gated);
	if (totals->lost)
		warning("lost %" PRIu64 " samples (%.1f%%) to full buffers; raise -m or lower -F",
			totals->lost, 100.0 * totals->lost / (gated + totals->lost));
	if (totals->lost_labels || totals->unlabelled)
		warning("lost %" PRIu64 " label changes, and dropped %" PRIu64 " samples for it",
			totals->lost_labels, totals->unlabelled);
	if (totals->throttles)
		warning("the kernel throttled sampling %" PRIu64 " times; sample less often",
			totals->throttles);
}

static void record(struct recorder *recorder, struct sampler *sampler, struct run *run)
{
	const struct record_options *options = &recorder->options;
	size_t nr_fds;
	struct pollfd *fds = sampler_fds(sampler, &nr_fds);
	int64_t delay_end;

	sampler_start(sampler);
	writer_end_round(&recorder->writer);
	if (!recorder->writer.error)
		run_start(run);
	writer_publish(options->path);
	delay_end = options->delay_ms ? monotonic_ns() + options->delay_ms * NSEC_PER_MSEC : NEVER;
	while (!recorder->writer.error && !target_ended(&options->target) &&
	       run_wait(run, MIN(delay_end, monotonic_ns() + DRAIN_NS), fds, nr_fds) != WAKE_OVER) {
		if (monotonic_ns() >= delay_end) {
			sampler_end_delay(sampler);
			delay_end = NEVER;
		}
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
	struct recorder recorder = {};
	const struct record_options *options = &recorder.options;
	const struct target *target = &options->target;
	struct run run;
	struct sample_events events;
	struct sampler *sampler;
	bool interrupted;
	int output;

	record_options_parse(&recorder.options, argc, argv);
	output = options->path ? -1 : take_stdout();
	run_prepare(&run, target);
	if (sample_events_choose(&events, &options->sampling))
		die("%s", cgperf_reason());
	sampler = sampler_open(&(struct sampler_options){
		target, &events, run.workload.pid, options->region, { take_record, &recorder }
	});
	if (!sampler)
		die("%s", cgperf_reason());
	if (sampler_notice(sampler) && !options->quiet &&
	    (isatty(STDERR_FILENO) || module_is_of_other_release()))
		warning("%s", sampler_notice(sampler));
	recorder.writer = (struct writer){
		.events = &events, .argv = argv, .compression = options->compression
	};
	writer_open(&recorder.writer, options->path, output);
	if (build_id_cache() && !options->no_cache)
		recorder.archive = archive_new((struct sink){ write_record, &recorder.writer });

	record(&recorder, sampler, &run);

	interrupted = run.workload.pid && !signals_stop_requested();
	workload_stop(&run.workload, signals_stop_requested() ?: SIGTERM);
	summarize(&recorder, &recorder.totals);
	sampler_close(sampler);
	if (recorder.archive)
		archive_finish(recorder.archive);
	sample_events_free(&events);
	record_options_free(&recorder.options);
	if (recorder.writer.error)
		return EXIT_FAILURE;
	return interrupted ? EXIT_SUCCESS : run.workload.status;
}
