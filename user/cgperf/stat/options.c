// SPDX-License-Identifier: GPL-2.0
/* Parses stat's options, and refuses those that do not go together. */
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"
#include "internal/counter.h"
#include "session/open.h"
#include "stat/options.h"

#define UNPAIRED (-1)

enum {
	OPTION_FOR_EACH = 0x100, OPTION_PER_CORE, OPTION_PER_SOCKET, OPTION_PER_NODE,
	OPTION_PER_DIE, OPTION_PER_CLUSTER, OPTION_PER_CACHE, OPTION_NO_MERGE,
	OPTION_INTERVAL_COUNT, OPTION_TIMEOUT, OPTION_CONTROL, OPTION_LOG_FD, FIRST_FLAG = 0x1000
};

/* The key of an option that only sets a bool. */
#define FLAG(member) (FIRST_FLAG + offsetof(struct stat_options, member))

static const struct argp_option argp_options[] = {
	{ NULL, 0, NULL, 0, "Events:", 2 },
	{ "event", 'e', "EVENT,...", 0, "What to count; 'cgperf list' shows the choice", 0 },
	{ "detailed", 'd', NULL, 0, "Add cache events; up to three times", 0 },
	{ "null", 'n', NULL, 0, "Count no default events, and only take the time", 0 },
	{ "no-merge", OPTION_NO_MERGE, NULL, 0, "Show the events of each PMU apart, as always", 0 },
	{ NULL, 'G', "NAME,...", 0, "Pair cgroups with the events before them, as perf does", 0 },

	{ NULL, 0, NULL, 0, "Break the counts down:", 3 },
	{ "for-each-cgroup", OPTION_FOR_EACH, "PATTERN,...", 0,
	  "By the cgroups that match, new ones too", 0 },
	{ "tree", FLAG(view.tree), NULL, 0,
	  "By every cgroup below, with its own and its total share", 0 },
	{ "no-aggr", 'A', NULL, 0, "By CPU", 0 },
	{ "per-core", OPTION_PER_CORE, NULL, 0, "By core", 0 },
	{ "per-cluster", OPTION_PER_CLUSTER, NULL, 0, "By cluster of cores", 0 },
	{ "per-cache", OPTION_PER_CACHE, "LEVEL", OPTION_ARG_OPTIONAL,
	  "By the last level of cache, or by L1 to L4", 0 },
	{ "per-die", OPTION_PER_DIE, NULL, 0, "By die", 0 },
	{ "per-socket", OPTION_PER_SOCKET, NULL, 0, "By socket", 0 },
	{ "per-node", OPTION_PER_NODE, NULL, 0, "By NUMA node", 0 },
	{ "per-thread", FLAG(view.per_thread), NULL, 0, "By thread, those that exited too", 0 },
	{ "per-process", FLAG(view.per_process), NULL, 0, "By process, likewise", 0 },
	{ "per-region", FLAG(view.per_region), NULL, 0, "By the regions that programs name", 0 },
	{ "neighbors", FLAG(view.neighbors), NULL, 0, "Show who kept the target waiting", 0 },
	{ "dependencies", FLAG(view.dependencies), NULL, 0,
	  "Show whose replies and locks the target waited for", 0 },

	{ NULL, 0, NULL, 0, "When to count:", 4 },
	{ "interval-print", 'I', "TIME", 0, "Print the differences at this interval", 0 },
	{ "interval-count", OPTION_INTERVAL_COUNT, "N", 0, "Stop after N intervals", 0 },
	{ "summary", FLAG(summary), NULL, 0, "Print the totals after the intervals", 0 },
	{ "timeout", OPTION_TIMEOUT, "TIME", 0, "Stop after this time", 0 },
	{ "delay", 'D', "TIME", 0, "Start counting this late; -1 waits for --control", 0 },
	{ "repeat", 'r', "N", 0, "Run the command N times and print the mean; 0 is for ever", 0 },
	{ "control", OPTION_CONTROL, "SPEC", 0,
	  "Take enable, disable and ping from fifo:CTL[,ACK] or fd:N[,M]", 0 },

	{ NULL, 0, NULL, 0, "Output:", 5 },
	{ "field-separator", 'x', "SEP", 0, "Print CSV", 0 },
	{ "json-output", 'j', NULL, 0, "Print JSON, one object per line", 0 },
	{ "output", 'o', "FILE", 0, "Write to FILE instead of standard error", 0 },
	{ "append", FLAG(append), NULL, 0, "Add to that file", 0 },
	{ "log-fd", OPTION_LOG_FD, "N", 0, "Write to this descriptor", 0 },
	{ "big-num", 'B', NULL, 0, "Group thousands in the table (the default)", 0 },
	{ "no-big-num", FLAG(plain_numbers), NULL, 0, "Do not group them", 0 },
	{ "strict", FLAG(strict), NULL, 0,
	  "Fail on a fallback, a degraded figure or an event that was not counted", 0 },
	{}
};

static const struct refusal refusals[] = {
	{ "all-kernel", "add :k to the events" },
	{ "all-user", "add :u to the events" },
	{ "bpf-counters", "leave it out: the module shares counters by itself" },
	{ "cputype pmu-filter", "name the PMU, as in -e cpu_core/cycles/" },
	{ "g:group", "put braces round the events" },
	{ "interval-clear", "try 'cgperf top'" },
	{ "pfm-events", "give the names to -e" },
	{ "q:quiet", "use -o /dev/null" },
	{ "scale", "leave it out: counts are always scaled" },
	{ "S:sync", "run sync first" },
	{ "v:verbose", "'cgperf doctor' explains the set-up" },
	{ "b:bpf-prog M:metrics T:transaction affinity no-affinity bpf-attr-map filter\n"
	  "hide-zero-events hybrid-merge iostat metric-no-group metric-no-merge\n"
	  "metric-no-threshold metric-only no-csv-summary no-scale percore-show-thread post pre\n"
	  "record-tpebs smi-cost table td-level topdown tpebs-mode", "use perf stat for that" },
	{}
};

/* The n-th name goes with the n-th event, and a first name that is alone with all so far. */
static void pair(struct stat_options *o, const char *list)
{
	const unsigned int nr_events = cgperf_events_count(o->events);
	char *name;

	while ((name = target_next_name(&list))) {
		if (nr_events && o->nr_pairs == nr_events)
			die("-G has no event left for '%s'; use --cgroup for all events", name);
		if (nr_events)
			*array_push(o->pairs, o->nr_pairs) =
				*name ? (int)target_add_cgroup(&o->target, name) : UNPAIRED;
		else if (*name)
			target_add_name(&o->target, name);
		free(name);
	}
	if (o->nr_pairs == 1 && nr_events > 1)
		o->pair_all = nr_events;
}

static void add_names_or_pattern(struct stat_options *o, const char *list)
{
	if (pattern_is_meant(list)) {
		pattern_add(&o->pattern, list);
		return;
	}
	for (char *name; (name = target_next_name(&list)); free(name))
		target_add_name(&o->target, *name ? name : "/");
}

static void set_places(struct print_options *view, enum place_kind kind)
{
	if (view->places && view->places != kind)
		die("choose one of -A, --per-core, --per-cluster, --per-cache, --per-die, %s",
		    "--per-socket and --per-node");
	view->places = kind;
}

static int parse_cache_level(const char *arg)
{
	int level = 0;

	if (arg && (strlen(arg) != 2 || !strchr("Ll", arg[0]) || !strchr("1234", arg[1])))
		die("--per-cache takes L1, L2, L3 or L4, not '%s'", arg);
	if (arg)
		level = arg[1] - '0';
	if (place_cache_id(sched_getcpu(), &(int){ level }) < 0)
		die("sysfs shows no %s cache; try another level, or --per-socket", arg ?: "CPU");
	return level;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *o = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &o->target;
		break;
	case 'e':
		session_add_events(o->session, o->events, arg);
		break;
	case 'd':
		o->detail += o->detail < 3;
		break;
	case 'G':
		pair(o, arg);
		break;
	case OPTION_FOR_EACH:
		add_names_or_pattern(o, arg);
		break;
	case 'A':
		set_places(&o->view, PLACE_CPU);
		break;
	case OPTION_PER_CORE ... OPTION_PER_CLUSTER:
		set_places(&o->view, PLACE_CORE + key - OPTION_PER_CORE);
		break;
	case OPTION_PER_CACHE:
		set_places(&o->view, PLACE_CACHE);
		o->cache_level = parse_cache_level(arg);
		break;
	case 'n':
		o->no_defaults = true;
		break;
	case OPTION_NO_MERGE:
		break;
	case 'I':
		o->interval_ms = option_msec("-I", arg, 1);
		break;
	case OPTION_INTERVAL_COUNT:
		o->interval_count = option_number("--interval-count", arg, 0, INT_MAX);
		break;
	case OPTION_TIMEOUT:
		o->timeout_ms = option_msec("--timeout", arg, 1);
		break;
	case 'D':
		o->delay_ms = strcmp(arg, "-1") ? option_msec("-D", arg, 0) : -1;
		break;
	case 'r':
		o->repeat = option_number("-r", arg, 0, INT_MAX);
		break;
	case OPTION_CONTROL:
		o->control = arg;
		break;
	case 'x':
		if (!*arg || strpbrk(arg, "\"\n"))
			die("-x takes a separator without quotes or newlines, such as -x,");
		o->separator = strcmp(arg, "\\t") ? arg : "\t";
		break;
	case 'j':
		o->json = true;
		break;
	case 'o':
		o->output = strcmp(arg, "-") ? arg : NULL;
		break;
	case OPTION_LOG_FD:
		o->log_fd = option_number("--log-fd", arg, 0, INT_MAX);
		break;
	case 'B':
		o->plain_numbers = false;
		break;
	case FIRST_FLAG ... FIRST_FLAG + sizeof(*o) - 1:
		((bool *)o)[key - FIRST_FLAG] = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_child children[] = {
	{ .argp = &target_command_argp, .header = "What to measure:", .group = 1 },
	{ .argp = &session_argp, .header = SESSION_HEADER, .group = 6 },
	{ .argp = &session_against_argp, .group = 6 },
	{}
};

static const struct argp argp = {
	.options = argp_options,
	.parser = parse,
	.doc = "Count time and events for cgroups, processes, threads or a command.\v\n"
	       "With --cgroup, -a, -p or -t, a command only sets the duration.\n"
	       "Without a command, counting goes on until Ctrl-C or --timeout.",
	.children = children,
};

/* What -d, -dd and -ddd add. */
static const char *const details[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static void add_if_supported(struct cgperf_events *events, const char *name)
{
	struct cgperf_events *trial = option_new_events();

	if (!cgperf_events_add(trial, name) && !cgperf_counter_try(cgperf_events_get(trial, 0)))
		option_add_events(events, name);
	cgperf_events_free(trial);
}

/* perf's set. For whole CPUs, it takes cpu-clock where it takes task-clock otherwise. */
static void add_default_events(struct cgperf_events *events, bool cpu_clock)
{
	option_add_events(events, cpu_clock ? "cpu-clock" : "task-clock");
	option_add_events(events, "context-switches,cpu-migrations,page-faults,cycles");
	add_if_supported(events, "stalled-cycles-frontend");
	add_if_supported(events, "stalled-cycles-backend");
	option_add_events(events, "instructions,branches,branch-misses");
}

static void add_figure_once(struct cgperf_events *events, enum figure figure)
{
	for (unsigned int i = 0; i < cgperf_events_count(events); i++)
		if (figure_of(cgperf_events_get(events, i)) == figure)
			return;
	option_add_events(events, figures[figure].name);
}

static void choose_events(struct stat_options *o)
{
	static const enum figure usual[] = { FIGURE_TIME, FIGURE_WAIT, FIGURE_SWITCHES,
					     FIGURE_MEMORY_STALL, FIGURE_IO_STALL };
	const bool against = o->session->against.until;
	const struct target *t = &o->target;
	const bool named = t->nr_cgroups || t->nr_pids || t->command || o->pattern.count ||
			   o->view.tree || view_has_relations(&o->view);
	const bool cpu_clock = t->all_cpus || t->cpu_list || !named;
	const bool defaults = !cgperf_events_count(o->events) && !o->no_defaults;
	const bool in_cgroup = t->nr_cgroups && view_is_per_task(&o->view);
	const bool records = o->json || o->separator;

	/* A comparison has several columns for each event, and so only the first two. */
	if (defaults && !session_add_kept_events(o->session, o->events, usual,
						 against ? 2 : ARRAY_SIZE(usual), !against))
		add_default_events(o->events, cpu_clock);
	for (unsigned int level = 0; level < o->detail; level++)
		option_add_events(o->events, details[level]);
	/* The tables of neighbours and dependencies have their own columns for these. */
	if (o->view.neighbors ? records : defaults && in_cgroup)
		add_figure_once(o->events, FIGURE_WAIT);
	for (enum figure f = 0; o->view.dependencies && records && f < NR_FIGURES; f++)
		if (figures[f].source == FROM_MODULE_DEPENDENCIES && figures[f].is_event)
			add_figure_once(o->events, f);
}

static const char *relations_option(const struct stat_options *o)
{
	return o->view.dependencies ? "--dependencies" : "--neighbors";
}

/* An event that -G left without a cgroup is counted for the root, under an empty name. */
static void finish_pairs(struct stat_options *o)
{
	struct target *target = &o->target;
	const size_t nr_named = target->nr_cgroups;

	while (o->nr_pairs < cgperf_events_count(o->events)) {
		const int cgroup = o->nr_pairs < o->pair_all ? o->pairs[0] : UNPAIRED;

		*array_push(o->pairs, o->nr_pairs) = cgroup;
	}
	for (size_t i = 0; i < o->nr_pairs; i++)
		if (o->pairs[i] == UNPAIRED)
			o->pairs[i] = session_add_root(o->session, target);
	if (target->nr_cgroups > nr_named)
		*target->cgroups[nr_named].name = '\0';
	for (size_t cgroup = 0; cgroup < nr_named; cgroup++) {
		size_t i = 0;

		while (i < o->nr_pairs && o->pairs[i] != (int)cgroup)
			i++;
		if (i == o->nr_pairs)
			die("-G cannot be used together with --cgroup or --for-each-cgroup");
	}
	if (target->nr_cgroups > 1)
		o->view.pairs = o->pairs;
	if (o->view.pairs && (o->view.tree || view_has_relations(&o->view)))
		die("--tree and %s need --cgroup, not the pairs of -G", relations_option(o));
}

static void choose_cgroups(struct stat_options *o)
{
	struct target *target = &o->target;
	struct print_options *view = &o->view;

	if (o->pattern.count && (target->nr_cgroups || target->enter))
		die("a pattern cannot be used together with --cgroup, -G or --enter");
	if (view->tree && target->nr_pids)
		die("--tree is for cgroups, not for -p or -t");
	if (o->nr_pairs)
		finish_pairs(o);
	if (view_has_relations(view) && !target->nr_cgroups && !o->pattern.count &&
	    !target->nr_pids && (!target->command || target->all_cpus || target->cpu_list))
		view->tree = true;
	if ((view->tree || o->pattern.count) && !target->nr_cgroups && !target->enter)
		session_add_root(o->session, target);
	if (o->pattern.count) {
		o->pattern.subtrees = view->tree;
		view->shows = pattern_shows;
		view->context = &o->pattern;
	}
}

static void check(const struct stat_options *o)
{
	const struct target *target = &o->target;
	const bool tasks = target_is_tasks(target), per_task = view_is_per_task(&o->view);
	const char *split = o->view.per_thread ? "--per-thread" : "--per-process";

	if (o->json && o->separator)
		die("-j and -x cannot be used together");
	if (o->output && o->log_fd >= 0)
		die("-o and --log-fd cannot be used together");
	if (o->interval_count && !o->interval_ms)
		die("--interval-count needs -I");
	if (o->view.places && tasks)
		die("-A, --per-core, --per-socket and their like need -a, -C or a cgroup");
	if (o->view.per_thread && o->view.per_process)
		die("choose one of --per-thread and --per-process");
	if (per_task && (o->view.tree || o->view.shows || o->view.pairs))
		die("%s needs --cgroup, not --tree, a pattern or the pairs of -G", split);
	if (per_task && target->kind == TARGET_SYSTEM)
		die("%s needs --cgroup, -p, -t or a command; for all tasks use --cgroup /", split);
	if (o->view.per_process && o->view.per_region)
		die("regions belong to threads; use --per-region alone or with --per-thread");
	if (o->repeat != 1 && !target->command && !o->timeout_ms && !o->interval_count)
		die("-r needs a command to repeat, or --timeout");
	if (o->repeat > 1 && view_has_relations(&o->view))
		die("%s cannot be averaged over -r; count one longer run", relations_option(o));
	if (o->repeat > 1 && per_task && !target->nr_pids)
		die("%s cannot be averaged over -r, as each run has other threads", split);
}

static void check_session(struct stat_options *o)
{
	const struct session *session = o->session;

	session_check_target(session);
	session_need(session, ABLE_TO_SPLIT_CPUS, o->view.places, "-A and its like");
	session_need(session, ABLE_TO_SPLIT_TASKS, view_is_per_task(&o->view) || o->view.per_region,
		     "a breakdown by task or region");
	session_need(session, ABLE_TO_WAIT,
		     o->timeout_ms || o->delay_ms || o->control || o->repeat != 1,
		     "--timeout, -D, -r and --control");
	if (!session->against.until)
		return;
	if (o->interval_ms || view_has_relations(&o->view) || o->nr_pairs)
		die("--against cannot be used with -I, %s or the pairs of -G", relations_option(o));
	o->view.tree |= !o->target.nr_cgroups && !o->pattern.count && !o->target.all_cpus;
}

/* A program may have the name of one of perf stat's two subcommands. */
static void refuse_subcommand(const char *word)
{
	bool found = false;

	if (strcmp(word, "record") && strcmp(word, "report"))
		return;
	for (const char *at = getenv("PATH"); at && !found; at = strchr(at, ':')) {
		char *path;

		at += *at == ':';
		path = xasprintf("%.*s/%s", (int)strcspn(at, ":"), at, word);
		found = !access(path, X_OK);
		free(path);
	}
	if (!found)
		die("perf's 'stat %s' is not supported; keep counts with -j -o FILE", word);
}

void stat_options_parse(struct stat_options *o, int argc, char **argv)
{
	*o = (struct stat_options){ .events = figure_new_events(), .repeat = 1, .log_fd = -1 };
	refuse_subcommand(argv[1] ?: "");
	o->session = session_open(&argp, argc, argv, &o->target);
	options_parse_refusing(&argp, refusals, argc, argv, o);
	check_session(o);
	choose_events(o);
	choose_cgroups(o);
	target_resolve(&o->target);
	if (o->target.kind == TARGET_NONE)
		o->target.kind = TARGET_SYSTEM;
	check(o);
	o->view.target = &o->target;
	o->view.interval = o->interval_ms;
	o->view.repeated = o->repeat > 1;
}

void stat_options_free(struct stat_options *o)
{
	session_close(o->session);
	target_free(&o->target);
	cgperf_events_free(o->events);
	pattern_free(&o->pattern);
	free(o->pairs);
}
