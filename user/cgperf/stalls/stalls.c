// SPDX-License-Identifier: GPL-2.0
/* cgperf stalls: runs the command, sleeps until there are stalls, and hands them to the printers. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "command.h"
#include "count/stall_watch.h"
#include "stalls/options.h"
#include "stalls/past.h"
#include "stalls/print.h"
#include "stalls/summary.h"
#include "stalls/timeline.h"
#include "target/workload.h"

struct stalls_run {
	struct stalls_options options;
	FILE *out;
	int out_error;			/* the first errno */
	struct summary summary;
	struct stalls_dropped dropped;	/* with the read at hand; not in the summary yet */
	struct timeline *timeline;	/* or NULL */
};

static void open_outputs(struct stalls_run *run)
{
	const struct stalls_options *o = &run->options;

	run->out = o->output ? fopen(o->output, "we") : stdout;
	if (!run->out)
		die("cannot write %s: %m", o->output);
	if (o->timeline)
		run->timeline = timeline_open(o->timeline);
	summary_init(&run->summary, o->region, o->over);
}

static void flush(struct stalls_run *run)
{
	if ((fflush(run->out) || ferror(run->out)) && !run->out_error)
		run->out_error = errno;
}

static void take_stall(const struct stall *stall, void *context)
{
	struct stalls_run *run = context;
	const uint64_t dropped = run->summary.dropped.count + run->dropped.count;

	summary_add(&run->summary, stall);
	if (run->timeline)
		timeline_add(run->timeline, stall, dropped);
	if (run->options.json) {
		stall_print_json(run->out, stall, dropped);
		putc('\n', run->out);
	} else if (!run->options.only_summary) {
		stall_print_text(run->out, stall);
	}
}

static void take_dropped(struct stalls_run *run)
{
	const struct stalls_dropped *dropped = &run->dropped;

	run->summary.dropped.count += dropped->count;
	run->summary.dropped.time += dropped->time;
	if (dropped->count && !run->options.json && !run->options.only_summary)
		fprintf(run->out, "dropped %" PRIu64 " more, of %.3f ms in all\n", dropped->count,
			dropped->time / 1e6);
}

/* With -j, the output holds nothing but the stalls' objects. False if any could not be written. */
static bool close_outputs(struct stalls_run *run)
{
	const struct stalls_options *o = &run->options;
	const bool has_timeline = !run->timeline || timeline_close(run->timeline);

	if (!o->json && !o->only_summary && run->summary.count)
		putc('\n', run->out);
	summary_print(&run->summary, o->json ? stderr : run->out);
	summary_free(&run->summary);
	flush(run);
	if (o->output && fclose(run->out) && !run->out_error)
		run->out_error = errno;
	errno = run->out_error;
	if (!errno || errno == EPIPE)
		return has_timeline;
	warning("cannot write %s: %m", o->output ?: "to standard output");
	return false;
}

static bool is_over(const struct stalls_run *run, struct workload *workload, int64_t end_ms)
{
	const struct target *target = &run->options.target;

	return run->out_error || signals_stop_requested() || workload_ended(workload) ||
	       (!target->command && target_ended(target)) || monotonic_ms() >= end_ms;
}

/* False on failure. The last read comes after the end, so that no stall before it is missed. */
static bool follow(struct stalls_run *run, struct stall_watch *watch, struct workload *workload)
{
	const struct stalls_options *o = &run->options;
	const int64_t end_ms = o->timeout_ms ? monotonic_ms() + o->timeout_ms : INT64_MAX;
	const int64_t longest_ms = o->target.nr_pids ? TARGET_POLL_MS : STALL_WATCH_READ_MS;
	int64_t read_ms = monotonic_ms();

	for (bool over = false; !over;) {
		struct pollfd fds[] = { { .fd = stall_watch_fd(watch), .events = POLLIN },
					{ .fd = signals_open(), .events = POLLIN } };
		const int64_t left_ms = MIN(end_ms - monotonic_ms(), longest_ms);

		if (poll(fds, ARRAY_SIZE(fds), MAX(left_ms, 0)) < 0 && errno != EINTR)
			die("cannot wait: %m");
		over = is_over(run, workload, end_ms);
		if (!over && !fds[0].revents && monotonic_ms() - read_ms < STALL_WATCH_READ_MS)
			continue;
		if (stall_watch_read(watch, take_stall, run, &run->dropped)) {
			warning("%s", cgperf_reason());
			return false;
		}
		read_ms = monotonic_ms();
		take_dropped(run);
		flush(run);
		over |= run->out_error;
	}
	return true;
}

static void announce(const struct stalls_options *o)
{
	if (isatty(STDERR_FILENO) && !o->target.command && !o->timeout_ms)
		warning("watching for %s over %.10g ms; Ctrl-C ends it with a summary",
			o->region ? "calls" : "waits", o->over / 1e6);
}

/* Returns the command's status, or 0 if we had to stop it. */
static int watch_live(struct stalls_run *run)
{
	const struct stalls_options *o = &run->options;
	struct workload workload = {};
	struct stall_watch *watch;
	bool complete;
	int status;

	signals_open();
	if (o->target.command)
		workload_prepare(&workload, o->target.command, target_entered(&o->target));
	watch = stall_watch_open(&(struct stall_watch_options){
		.target = &o->target, .command = workload.pid, .over = o->over,
		.region = o->region, .slices = o->timeline,
	});
	if (!watch)
		die("%s", cgperf_reason());
	open_outputs(run);
	announce(o);
	if (o->target.command)
		workload_start(&workload);
	complete = follow(run, watch, &workload);
	stall_watch_close(watch);
	status = workload_ended(&workload) ? workload.status : 0;
	workload_stop(&workload, SIGTERM);
	return status ?: !complete;
}

static int recall_past(struct stalls_run *run)
{
	open_outputs(run);
	run->summary.is_past = true;
	run->summary.over = stalls_recall(&run->options, &run->summary.dropped, take_stall, run);
	return EXIT_SUCCESS;
}

int stalls_main(int argc, char **argv)
{
	struct stalls_run run = {};
	int status;

	stalls_options_parse(&run.options, argc, argv);
	status = run.options.past ? recall_past(&run) : watch_live(&run);
	if (!close_outputs(&run))
		status = status ?: EXIT_FAILURE;
	target_free(&run.options.target);
	past_close(run.options.past);
	signals_exit_if_stopped();
	return status;
}
