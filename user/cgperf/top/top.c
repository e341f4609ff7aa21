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
#define FIRST_FRAME_MS 250

struct top {
	struct target target;
	struct cgperf_events *events;
	bool events_given;
	int interval_ms;
	long long frames;	/* that are left; negative for no end */
	bool batch;
	const char *sort;
	enum page page;
	bool page_given;
	struct count_session *session;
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
	{ "view", OPTION_VIEW, "VIEW", 0, "Start with tree (the default), cpus or functions", 0 },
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
	static const char *const pages[] = { "tree", "cpus", "functions", NULL };
	struct top *top = state->input;
	struct listing *list = &top->view.list;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &top->target;
		break;
	case 'e':
		option_add_events(top->events, arg);
		top->events_given = true;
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
		top->batch = true;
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

static const struct argp_child children[] = { { &target_argp, 0, NULL, 0 }, {} };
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

	if (!tasks && !target->nr_cgroups)
		cgroup_open_root(array_push(target->cgroups, target->nr_cgroups));
	target_resolve(target);
	target->gate = GATE_IGNORE;
	if (tasks && top->page == PAGE_CPUS)
		die("--view cpus is for cgroups; leave out -p and -t");
	if (!top->events_given)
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

static void read_interval(struct top *top)
{
	const struct reading *reading = count_read(top->session);
	struct listing *list = &top->view.list;

	if (!reading)
		die("%s", cgperf_reason());
	container_expire();
	free(list->columns);
	list->columns = columns_of(reading, top->events_given, &list->nr_columns);
	if (!top->batch && !top->events_given)
		columns_put_times_first(list->columns, list->nr_columns);
	list->sort = MIN(list->sort, list->nr_columns - 1);
	view_update(&top->view, reading);
}

static void open_view(struct top *top)
{
	struct view *view = &top->view;
	struct listing *list = &view->list;
	char keys[512] = "there are:";

	view->target = &top->target;
	read_interval(top);
	if (top->page == PAGE_CPUS && list->reading->no_cpus)
		die("--view cpus needs the module, or the right to open perf events");
	for (; list->sort < list->nr_columns && strcmp(list->columns[list->sort].key, top->sort);
	     list->sort++)
		snprintf(keys + strlen(keys), sizeof(keys) - strlen(keys), " %s",
			 list->columns[list->sort].key);
	if (list->sort == list->nr_columns)
		die("no column '%s' to sort by; %s", top->sort, count_notice(top->session) ?: keys);
	if (count_notice(top->session) && top->batch && isatty(STDERR_FILENO))
		warning("%s", count_notice(top->session));
	else if (count_notice(top->session) && !top->batch)
		view->message = xstrdup(count_notice(top->session));
	if (top->page != PAGE_FUNCTIONS) {
		view->page = top->page;
		view_sample_tasks(view);
	} else if (!view_enter(view)) {
		die("%s", view->message ?: "no row matches --filter");
	}
	if (top->batch && view->message)
		warning("%s", view->message);
}

static void show_frame(struct top *top)
{
	char *frame;

	if (!top->batch) {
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
		poll(polled, 1 + keys, MAX(MIN(deadline - monotonic_ms(), TARGET_POLL_MS), 0));
		if (signals_stop_requested() || polled[1].revents & (POLLHUP | POLLERR) ||
		    (keys && !screen_take_keys(&top->view)))
			return false;
		if (top->view.functions)
			functions_collect(top->view.functions);
	} while (monotonic_ms() < deadline && !target_ended(&top->target));
	return true;
}

static void run(struct top *top)
{
	const int first_ms = top->batch ? top->interval_ms : MIN(top->interval_ms, FIRST_FRAME_MS);
	int64_t deadline = monotonic_ms() + first_ms;
	bool keys = false;

	while (top->frames-- && wait_until(top, deadline, keys)) {
		read_interval(top);
		show_frame(top);
		keys = !top->batch;
		if (target_ended(&top->target)) {
			warning("all that was watched has exited");
			break;
		}
		/* Keeps the beat, but after a stall does not hurry to catch up. */
		deadline = MAX(deadline + top->interval_ms, monotonic_ms() + top->interval_ms / 2);
	}
}

int top_main(int argc, char **argv)
{
	struct top top = {
		.events = figure_new_events(), .interval_ms = 1000, .frames = -1, .sort = "cpu"
	};

	options_parse_refusing(&argp, refusals, argc, argv, &top);
	top.batch |= !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	signals_open();
	open_session(&top);
	open_view(&top);
	if (!top.batch)
		screen_open();
	run(&top);
	view_free(&top.view);
	count_close(top.session);
	cgperf_events_free(top.events);
	target_free(&top.target);
	return EXIT_SUCCESS;
}
