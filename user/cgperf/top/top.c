// SPDX-License-Identifier: GPL-2.0
/* cgperf top: its options, and the loop that reads and draws. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"
#include "cli/signals.h"
#include "command.h"
#include "sample/event.h"
#include "session/open.h"
#include "target/connect.h"
#include "target/container.h"
#include "top/frame.h"
#include "top/screen.h"

#define DEFAULT_EVENTS "page-faults,cycles,instructions"
#define DEFAULT_INTERVAL_MS 1000
#define FIRST_FRAME_MS 250
#define PLAY_MS 400
/* How often it takes samples, and looks whether the terminal or the view has changed. */
#define TICK_MS 100

struct top {
	struct target target;
	struct cgperf_events *events;
	int64_t interval_ms;	/* 0 until it is known */
	long long frames;	/* that are left; negative for no end */
	const char *sort;
	enum page page;
	bool page_given;
	struct session *session;
	struct replay replay;	/* if that can seek */
	struct view view;
};

enum { OPTION_FILTER = 0x100, OPTION_VIEW };

static const struct argp_option options[] = {
	{ "event", 'e', "EVENTS", 0, "Counters to show (default: " DEFAULT_EVENTS ")", 0 },
	{ "interval", 'I', "TIME", 0, "Time between frames (default: 1s)", 0 },
	{ "frames", 'n', "N", 0, "Exit after N frames", 0 },
	{ "freq", 'F', "HZ", 0, "Show functions, sampled this often (default: 997), or 'max'", 0 },
	{ NULL, 'G', "NAME,...", 0, "The same as --cgroup", 0 },
	{ "batch", 'b', NULL, 0, "Print plain frames; the default without a terminal", 0 },
	{ "sort", 's', "KEY", 0,
	  "name, a figure such as cpu (the default) or wait, p99, memory, ipc or an event", 0 },
	{ "filter", OPTION_FILTER, "TEXT", 0, "Only rows whose path or name holds TEXT", 0 },
	{ "view", OPTION_VIEW, "VIEW", 0,
	  "Start with tree (the default), cpus, processes or functions", 0 },
	{}
};

static const struct refusal refusals[] = {
	{ "d:delay", "-I takes the time between frames" },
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
		session_add_events(top->session, top->events, arg);
		top->view.events_given = true;
		break;
	case 'I':
		top->interval_ms = option_msec("-I", arg, 10);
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
	{ .argp = &session_argp, .header = SESSION_HEADER },
	{}
};
static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Watch the cgroup tree, a process or a thread live. The key ? gives help.",
	.children = children,
};

/* Debian's kernel.perf_event_paranoid of 3 refuses all events, even to CAP_PERFMON. */
static bool may_open_events(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
	};
	const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	return fd >= 0 && !close(fd);
}

static void open_session(struct top *top)
{
	struct session *session = top->session;
	struct target *target = &top->target;
	const bool tasks = target->nr_pids;

	session_check_target(session);
	session_need(session, ABLE_TO_SAMPLE, top->page != PAGE_TREE || top->view.frequency,
		     "--view and -F");
	if (!tasks && !target->nr_cgroups)
		session_add_root(session, target);
	target_resolve(target);
	target->gate = GATE_IGNORE;
	if (tasks && (top->page == PAGE_CPUS || top->page == PAGE_PROCESSES))
		die("--view %s is for cgroups; leave out -p and -t",
		    top->page == PAGE_CPUS ? "cpus" : "processes");
	if (!top->view.events_given &&
	    !session_add_kept_events(session, top->events, NULL, 0, true) && may_open_events())
		option_add_events(top->events, DEFAULT_EVENTS);
	session_count(session, &(struct count_options){
		.target = target, .events = top->events, .all_figures = true,
		.tree = !tasks, .per_thread = tasks, .evidence = !tasks,
		.detail = tasks ? FROM_ANY_SOURCE : FROM_MODULE_DEPENDENCIES,
		.per_cpu = tasks ? CPUS_TOGETHER : CPUS_TIME_APART, .fallback = FALLBACK_FILES,
		.without_blame = tasks, .forget_removed = true, .keeps_files_open = true,
	});
	session_start(session, 0);
	if (session_is_able(session, ABLE_TO_SEEK)) {
		replay_open(&top->replay, session, top->interval_ms * NSEC_PER_MSEC);
		top->view.replay = &top->replay;
	}
	top->interval_ms = top->interval_ms ?: DEFAULT_INTERVAL_MS;
}

static void read_interval(struct top *top)
{
	container_expire();
	view_update(&top->view,
		    top->view.replay ? top->replay.reading : session_read(top->session));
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
	notice = session_notice(top->session);
	if (top->page == PAGE_CPUS && list->reading->no_cpus)
		die("--view cpus needs the module, or the right to open perf events");
	for (list->sort = 0; list->sort < list->nr_columns; list->sort++) {
		const char *key = list->columns[list->sort].key;

		if (key && !strcmp(key, top->sort))
			break;
		if (key)
			snprintf(keys + strlen(keys), sizeof(keys) - strlen(keys), " %s", key);
	}
	if (list->sort == list->nr_columns)
		die("no column '%s' to sort by; %s", top->sort, notice ?: keys);
	if (notice && top->view.batch && (isatty(STDERR_FILENO) || module_is_of_other_release()))
		warning("%s", notice);
	else if (notice && !top->view.batch)
		view->message = xstrdup(notice);
	if (top->page == PAGE_TREE || top->page == PAGE_CPUS) {
		view->page = top->page;
		view_sample_tasks(view);
	} else if (!(top->page == PAGE_PROCESSES ? view_open_now(view) : view_enter(view))) {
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

/* By the real clock, also in a replay. False means quit. */
static bool wait_until(struct top *top, int64_t deadline_ms, bool keys)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	struct run run = { .target = &top->target };

	do {
		const bool ticks = keys || (top->view.opened ?: &top->view)->functions;
		const int64_t next_ms =
			ticks ? MIN(monotonic_ms() + TICK_MS, deadline_ms) : deadline_ms;

		if (run_wait(&run, next_ms * NSEC_PER_MSEC, &input, keys) == WAKE_OVER)
			return !signals_stop_requested();
		if (input.revents & (POLLHUP | POLLERR) || (keys && !screen_take_keys(&top->view)))
			return false;
		if (view_tick(&top->view))
			show_frame(top);
	} while (monotonic_ms() < deadline_ms);
	return true;
}

static void run(struct top *top)
{
	const int64_t first_ms = top->view.batch ? top->interval_ms :
						   MIN(top->interval_ms, FIRST_FRAME_MS);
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
		/* Frames come at a steady rate, but those that were missed are not made up for. */
		deadline = MAX(deadline + top->interval_ms, monotonic_ms() + top->interval_ms / 2);
	}
}

/* A terminal waits for keys, and stops playing where the range ends. */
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

	top.session = session_open(&argp, argc, argv, &top.target);
	options_parse_refusing(&argp, refusals, argc, argv, &top);
	top.view.batch |= !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	signals_open();
	open_session(&top);
	open_view(&top);
	if (!top.view.batch)
		screen_open();
	if (top.view.replay)
		run_replay(&top);
	else
		run(&top);
	view_free(&top.view);
	replay_close(&top.replay);
	session_close(top.session);
	cgperf_events_free(top.events);
	target_free(&top.target);
	return EXIT_SUCCESS;
}
