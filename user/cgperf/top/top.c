// SPDX-License-Identifier: GPL-2.0
/* cgperf top: its options, and the loop that reads and draws. */
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"
#include "cli/signals.h"
#include "command.h"
#include "count/session.h"
#include "sample/event.h"
#include "target/container.h"
#include "top/frame.h"
#include "top/screen.h"

#define DEFAULT_EVENTS "page-faults,cycles,instructions"
#define DEFAULT_INTERVAL_MS 1000
#define FIRST_FRAME_MS 250
#define PLAY_MS 400

struct top {
	struct target target;
	struct cgperf_events *events;
	int interval_ms;	/* 0 until it is known */
	long long frames;	/* that are left; negative for no end */
	const char *sort;
	enum page page;
	bool page_given;
	struct count_session *session;	/* for the present */
	struct past *past;		/* or else these two */
	struct replay replay;
	struct view view;
};

enum { OPTION_FILTER = 0x100, OPTION_VIEW };

static const struct argp_option options[] = {
	{ "event", 'e', "EVENTS", 0, "Counters to show (default: " DEFAULT_EVENTS ")", 0 },
	{ "interval", 'I', "MS", 0, "Time between frames (default: 1000)", 0 },
	{ "frames", 'n', "N", 0, "Exit after N frames", 0 },
	{ "freq", 'F', "HZ", 0, "Show functions, sampled this often (default: 997), or 'max'", 0 },
	{ NULL, 'G', "NAME,...", 0, "The same as --cgroup", 0 },
	{ "batch", 'b', NULL, 0, "Print plain frames; the default without a terminal", 0 },
	{ "sort", 's', "KEY", 0,
	  "name, a figure such as cpu (the default) or wait, p99, ipc or an event", 0 },
	{ "filter", OPTION_FILTER, "TEXT", 0, "Only rows whose path or name holds TEXT", 0 },
	{ "view", OPTION_VIEW, "VIEW", 0,
	  "Start with tree (the default), cpus, processes or functions", 0 },
	{}
};

static const struct refusal refusals[] = {
	{ "d:delay", "-I takes the time between frames, in ms" },
	{ "c:count", "use -F" },
	{ "stdio", "use --batch" },
	{ "u:uid", "name the user's slice, as in --cgroup user-1000.slice" },
	{ "r:realtime", "run cgperf under chrt" },
	{ "all-cgroups tui show-nr-samples force no-bpf-event", "leave it out" },
	{ "g:call-graph children comms dsos symbols fields percent-limit percentage max-stack\n"
	  "K:hide_kernel_symbols U:hide_user_symbols m:mmap-pages i:no-inherit",
	  "use 'cgperf record' and 'cgperf report'" },
	{ "D:dump-symtab E:entries f:count-filter H:hierarchy j:branch-filter k:vmlinux\n"
	  "M:disassembler-style v:verbose w:column-widths z:zero addr2line asm-raw branch-any\n"
	  "branch-history demangle-kernel group group-sort-idx ignore-callees ignore-vmlinux\n"
	  "kallsyms namespaces num-thread-synthesize objdump overwrite pfm-events prefix\n"
	  "prefix-strip proc-map-timeout raw-trace show-on-off-events show-total-period source\n"
	  "stitch-lbr switch-off switch-on sym-annotate", "use perf top for that" },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const char *const pages[] = { "tree", "cpus", "functions", "processes", NULL };
	struct top *top = state->input;
	struct listing *list = &top->view.list;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &top->target;
		break;
	case 'e':
		past_add_events(top->past, top->events, arg);
		top->view.events_given = true;
		break;
	case 'I':
		top->interval_ms = option_number("-I", arg, 10, INT_MAX);
		break;
	case 'n':
		top->frames = option_number("-n", arg, 1, LLONG_MAX);
		break;
	case 'F':
		top->view.frequency = sample_parse_frequency(arg);
		break;
	case 'G':
		target_add_cgroups(&top->target, arg);
		break;
	case 'b':
		top->view.batch = true;
		break;
	case 's':
		top->sort = arg;
		break;
	case OPTION_FILTER:
		if (strlen(arg) >= sizeof(list->filter))
			die("--filter takes at most %zu bytes", sizeof(list->filter) - 1);
		strcpy(list->filter, arg);
		break;
	case OPTION_VIEW:
		top->page = option_choice("--view", arg, pages);
		top->page_given = true;
		break;
	case ARGP_KEY_END:
		/* -p and -t have their functions below the threads. */
		if (top->view.frequency && !top->page_given && !top->target.nr_pids)
			top->page = PAGE_FUNCTIONS;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_child children[] = {
	{ .argp = &target_argp },
	{ .argp = &past_argp, .header = "The past, as 'cgperf log' has kept it:" },
	{}
};
static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Watch the cgroup tree, a process or a thread live. The key ? gives help.",
	.children = children,
};

static void open_session(struct top *top)
{
	struct target *target = &top->target;
	const bool tasks = target->nr_pids;

	top->interval_ms = top->interval_ms ?: DEFAULT_INTERVAL_MS;
	if (!tasks && !target->nr_cgroups)
		cgroup_open_root(array_push(target->cgroups, target->nr_cgroups));
	target_resolve(target);
	target->gate = GATE_IGNORE;
	if (tasks && (top->page == PAGE_CPUS || top->page == PAGE_PROCESSES))
		die("--view %s is for cgroups; leave out -p and -t",
		    top->page == PAGE_CPUS ? "cpus" : "processes");
	if (!top->view.events_given)
		option_add_events(top->events, DEFAULT_EVENTS);
	top->session = count_open(&(struct count_options){
		.target = target, .events = top->events,
		.tree = !tasks, .per_cpu = !tasks, .waits = !tasks, .per_thread = tasks,
		.all_figures = true, .only_time_per_cpu = true, .blame_on_request = true,
		.forget_removed = true, .files_suffice = true,
	});
	if (!top->session)
		die("%s", cgperf_reason());
}

static void open_replay(struct top *top)
{
	struct target *target = &top->target;

	past_check_target(target);
	past_refuse(top->page != PAGE_TREE || top->view.frequency, "--view and -F",
		    "the history has neither single CPUs nor functions");
	if (!target->nr_cgroups)
		target_add_cgroup(target, past_root(top->past));
	target_resolve(target);
	if (!top->view.events_given)
		past_add_counters(top->past, top->events);
	replay_open(&top->replay, top->past,
		    &(struct count_options){ .target = target, .events = top->events, .tree = true },
		    top->interval_ms * NSEC_PER_MSEC);
	top->view.replay = &top->replay;
}

static void read_interval(struct top *top)
{
	const struct reading *reading = top->past ? top->replay.reading : count_read(top->session);

	if (!reading)
		die("%s", cgperf_reason());
	container_expire();
	view_update(&top->view, reading);
}

static void open_view(struct top *top)
{
	struct view *view = &top->view;
	struct listing *list = &view->list;
	const char *notice;
	char keys[512] = "there are:";

	view->target = &top->target;
	view->events = top->events;
	read_interval(top);
	notice = top->session ? count_notice(top->session) : NULL;
	if (top->page == PAGE_CPUS && list->reading->no_cpus)
		die("--view cpus needs the module, or the right to open perf events");
	for (list->sort = 0;
	     list->sort < list->nr_columns && strcmp(list->columns[list->sort].key, top->sort);
	     list->sort++)
		snprintf(keys + strlen(keys), sizeof(keys) - strlen(keys), " %s",
			 list->columns[list->sort].key);
	if (list->sort == list->nr_columns)
		die("no column '%s' to sort by; %s", top->sort, notice ?: keys);
	if (notice && top->view.batch && isatty(STDERR_FILENO))
		warning("%s", notice);
	else if (notice && !top->view.batch)
		view->message = xstrdup(notice);
	if (top->page == PAGE_TREE || top->page == PAGE_CPUS) {
		view->page = top->page;
		view_sample_tasks(view);
	} else if (!(top->page == PAGE_PROCESSES ? view_open(view) : view_enter(view))) {
		die("%s", view->message ?: "no row matches --filter");
	}
	view = view->opened ?: view;
	if (view->batch && view->message)
		warning("%s", view->message);
}

static void show_frame(struct top *top)
{
	char *frame;

	if (!top->view.batch) {
		screen_draw(&top->view);
		return;
	}
	frame = frame_draw(&top->view, 0, 0);
	if (puts(frame) == EOF || fflush(stdout))
		die("cannot write to standard output: %m");
	free(frame);
}

/* False means quit. */
static bool wait_until(struct top *top, int64_t deadline, bool keys)
{
	struct pollfd polled[] = { { signals_open(), POLLIN, 0 }, { STDIN_FILENO, POLLIN, 0 } };

	do {
		const struct view *shown;

		poll(polled, 1 + keys, MAX(MIN(deadline - monotonic_ms(), TARGET_POLL_MS), 0));
		if (signals_stop_requested() || polled[1].revents & (POLLHUP | POLLERR) ||
		    (keys && !screen_take_keys(&top->view)))
			return false;
		shown = top->view.opened ?: &top->view;
		if (shown->functions)
			functions_collect(shown->functions);
	} while (monotonic_ms() < deadline && !target_ended(&top->target));
	return true;
}

static void run(struct top *top)
{
	const int first_ms = top->view.batch ? top->interval_ms : MIN(top->interval_ms, FIRST_FRAME_MS);
	int64_t deadline = monotonic_ms() + first_ms;
	bool keys = false;

	while (top->frames-- && wait_until(top, deadline, keys)) {
		read_interval(top);
		show_frame(top);
		keys = !top->view.batch;
		if (target_ended(&top->target)) {
			warning("all that was watched has exited");
			break;
		}
		/* Keeps the beat, but after a stall does not hurry to catch up. */
		deadline = MAX(deadline + top->interval_ms, monotonic_ms() + top->interval_ms / 2);
	}
}

/* A terminal waits for keys, and stops playing where the stretch ends. */
static void run_replay(struct top *top)
{
	struct replay *replay = &top->replay;

	view_moved(&top->view, NULL);
	show_frame(top);
	while (top->view.batch && --top->frames && !replay_at_end(replay) &&
	       !signals_stop_requested()) {
		view_moved(&top->view, replay_forward(replay, false));
		show_frame(top);
	}
	while (!top->view.batch && wait_until(top, monotonic_ms() + PLAY_MS, true)) {
		const bool was_at_end = replay_at_end(replay);

		if (!replay->playing)
			continue;
		view_moved(&top->view, replay_forward(replay, false));
		replay->playing &= was_at_end || !replay_at_end(replay);
		show_frame(top);
	}
}

int top_main(int argc, char **argv)
{
	struct top top = { .events = figure_new_events(), .frames = -1, .sort = "cpu" };

	top.past = past_open(&argp, argc, argv, false, &top.target);
	options_parse_refusing(&argp, refusals, argc, argv, &top);
	top.view.batch |= !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	signals_open();
	if (top.past)
		open_replay(&top);
	else
		open_session(&top);
	open_view(&top);
	if (!top.view.batch)
		screen_open();
	if (top.past)
		run_replay(&top);
	else
		run(&top);
	view_free(&top.view);
	count_close(top.session);
	replay_close(&top.replay);
	cgperf_events_free(top.events);
	target_free(&top.target);
	past_close(top.past);
	return EXIT_SUCCESS;
}
