// SPDX-License-Identifier: GPL-2.0
/* cgperf stalls: hands the session's stalls to the printers. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/file.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "command.h"
#include "stalls/options.h"
#include "stalls/print.h"
#include "stalls/summary.h"
#include "stalls/timeline.h"

struct stalls_run {
	struct stalls_options options;
	FILE *out;
	int out_error;			/* the first errno */
	struct summary summary;
	struct stall_feed feed;
	struct timeline *timeline;	/* or NULL */
};

static void open_outputs(struct stalls_run *run)
{
	const struct stalls_options *o = &run->options;

	run->out = o->output ? file_create_private(o->output) : stdout;
	if (!run->out)
		die("cannot write %s: %m", o->output);
	if (o->timeline)
		run->timeline = timeline_open(o->timeline);
	summary_init(&run->summary, o->region, run->feed.over);
}

static void flush(struct stalls_run *run)
{
	if ((fflush(run->out) || ferror(run->out)) && !run->out_error)
		run->out_error = errno;
}

/*
 * Each wait counts once: when it ends, or else when the watch does. Scripts add up the objects of
 * -j, so the earlier reports of a wait go to standard error unless --ongoing asks for them.
 */
static void take_stall(const struct stall *stall, void *context)
{
	struct stalls_run *run = context;
	const struct stalls_options *o = &run->options;
	const uint64_t dropped = run->feed.dropped.count;
	const bool counts = stall->state != STALL_ONGOING;

	if (counts)
		summary_add(&run->summary, stall);
	if (counts && run->timeline)
		timeline_add(run->timeline, stall, dropped);
	if (o->json && (counts || o->ongoing))
		stall_print_json(run->out, stall, dropped);
	else if (!o->only_summary && stall->state != STALL_UNFINISHED)
		stall_print_text(o->json ? stderr : run->out, stall);
}

/* Tells of those that were dropped since the last call. */
static void take_dropped(struct stalls_run *run)
{
	const struct stalls_dropped *now = &run->feed.dropped, *last = &run->summary.dropped;

	if (now->count > last->count && !run->options.json && !run->options.only_summary)
		fprintf(run->out, "dropped %" PRIu64 " more, of %.3f ms in all\n",
			now->count - last->count, (now->time - last->time) / 1e6);
	run->summary.dropped = *now;
	run->summary.why_dropped = run->feed.why_dropped;
	run->summary.over = run->feed.over;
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

static void announce(const struct stalls_run *run)
{
	const struct stalls_options *o = &run->options;

	if (session_is_able(o->session, ABLE_TO_WAIT) && isatty(STDERR_FILENO) &&
	    !o->target.command && !o->timeout_ms)
		warning("watching for %s over %.10g ms; Ctrl-C ends it with a summary",
			o->region ? "calls" : "waits", run->feed.over / 1e6);
}

/* Returns the command's status, or 0 if we had to stop it. */
static int watch(struct stalls_run *run)
{
	const struct stalls_options *o = &run->options;
	const int64_t end = o->timeout_ms ? o->timeout_ms * NSEC_PER_MSEC : NEVER;

	run->feed = (struct stall_feed){
		.over = o->over, .region = o->region, .slices = o->timeline,
		.visit = take_stall, .context = run,
	};
	session_watch_stalls(o->session, &run->feed);
	open_outputs(run);
	announce(run);
	session_start(o->session, 0);
	for (bool more = true; more && !run->out_error;) {
		more = session_feed_stalls(o->session, end);
		take_dropped(run);
		flush(run);
	}
	return run_stop(&o->session->run) ?: run->feed.failed;
}

int stalls_main(int argc, char **argv)
{
	struct stalls_run run = {};
	int status;

	stalls_options_parse(&run.options, argc, argv);
	status = watch(&run);
	if (!close_outputs(&run))
		status = status ?: EXIT_FAILURE;
	session_close(run.options.session);
	target_free(&run.options.target);
	signals_exit_if_stopped();
	return status;
}
