// SPDX-License-Identifier: GPL-2.0
/* The options of cgperf record, and those of perf record that it refuses. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/refuse.h"
#include "record/options.h"

#define DEFAULT_STACK_BYTES 8192
#define MAX_STACK_BYTES 65528
#define MAX_RING_BYTES (1ULL << 30)
#define MAX_COMPRESSION 22

enum {
	OPTION_CALL_GRAPH = 0x100, OPTION_REGION, OPTION_FILTER, OPTION_ALL_CGROUPS,
	OPTION_OFF_CPU, OPTION_REGIONS, OPTION_ALWAYS_SO,
};

#define ALWAYS_SO(name, key) { name, key, NULL, OPTION_HIDDEN, NULL, 0 }

static const struct argp_option argp_options[] = {
	{ "event", 'e', "EVENTS", 0, "Sample these (default: cycles, or else cpu-clock)", 0 },
	{ "filter", OPTION_FILTER, "EXPRESSION", 0, "A filter for the tracepoints before it", 0 },
	{ "freq", 'F', "HZ", 0, "Samples per second and CPU, or 'max' (default: 4000)", 0 },
	{ "count", 'c', "N", 0, "Take one sample every N events", 0 },
	{ "output", 'o', "FILE", 0, "Write to FILE, or with - to a pipe (default: perf.data)", 0 },
	{ NULL, 'g', NULL, 0, "Record call chains; the same as --call-graph fp", 0 },
	{ "call-graph", OPTION_CALL_GRAPH, "HOW", 0,
	  "fp follows frame pointers; dwarf[,BYTES] copies the stack for unwinding", 0 },
	{ "off-cpu", OPTION_OFF_CPU, NULL, 0, "Record where threads sleep, and for how long", 0 },
	{ "region", OPTION_REGION, "NAME", 0, "Keep only the samples taken inside this region", 0 },
	{ "regions", OPTION_REGIONS, NULL, 0, "Name each sample's region, also without a gate", 0 },
	{ NULL, 'G', "NAME,...", 0, "The same as --cgroup", 0 },
	{ "all-cgroups", OPTION_ALL_CGROUPS, NULL, 0, "Name each sample's cgroup, as always", 0 },
	{ "delay", 'D', "TIME", 0, "Begin to sample this long after the start", 0 },
	{ "mmap-pages", 'm', "SIZE", 0, "Each CPU's buffer, in pages or with B, K, M or G", 0 },
	{ "clockid", 'k', "CLOCK", 0, "Take times from this clock, such as monotonic", 0 },
	{ "compression-level", 'z', "LEVEL", OPTION_ARG_OPTIONAL,
	  "Compress with zstd, from 1 (the default) to 22", 0 },
	{ "no-buildid-cache", 'N', NULL, 0, "Keep no copies of the sampled programs", 0 },
	{ "quiet", 'q', NULL, 0, "Print no summary", 0 },
	ALWAYS_SO("timestamp", 'T'),
	ALWAYS_SO("sample-cpu", OPTION_ALWAYS_SO),
	ALWAYS_SO("sample-identifier", OPTION_ALWAYS_SO),
	ALWAYS_SO("buildid-mmap", OPTION_ALWAYS_SO),
	ALWAYS_SO("no-bpf-event", OPTION_ALWAYS_SO),
	{}
};

static const struct refusal refusals[] = {
	{ "all-user", "add :u to the events" },
	{ "all-kernel", "add :k to the events" },
	{ "B:no-buildid", "-N keeps the cache from being filled" },
	{ "u:uid", "name the user's slice, as in --cgroup user-1000.slice" },
	{ "r:realtime", "run cgperf under chrt" },
	{ "v:verbose", "'cgperf doctor' explains the set-up" },
	{ "control", "use --gate only, with 'cgperf enable' and 'cgperf disable'" },
	{ "s:stat running-time", "use 'cgperf stat'" },
	{ "switch-events", "use --off-cpu to see where tasks sleep" },
	{ "exclude-perf", "use --filter 'comm != cgperf'" },
	{ "P:period R:raw-samples", "leave it out: that is recorded wherever it is needed" },
	{ "per-thread buildid-all proc-map-timeout num-thread-synthesize no-buffering",
	  "leave it out" },
	{ "aio threads affinity mmap-flush", "if samples are lost, raise -m" },
	{ "b:branch-any j:branch-filter d:data I:intr-regs n:no-samples S:snapshot W:weight\n"
	  "aux-sample code-page-size data-mmap data-page-size debuginfod dry-run kcore\n"
	  "kernel-callchains user-callchains latency max-size namespaces no-buildid-mmap\n"
	  "off-cpu-thresh overwrite phys-data sample-mem-info setup-filter strict-freq\n"
	  "switch-max-files switch-output switch-output-event synth tail-synthesize\n"
	  "timestamp-boundary timestamp-filename transaction user-regs vmlinux pfm-events group",
	  "use perf record for that; 'cgperf report' opens its files" },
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

/* As in perf, it is rounded up to a power of two. */
static size_t parse_ring_size(const char *arg)
{
	static const char units[] = "BKMG";
	char *end;
	const unsigned long long number = strtoull(arg, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, *end & ~0x20) : NULL;
	const uint64_t scale = unit && *unit ? 1 << 10 * (unit - units) : getpagesize();
	size_t bytes = getpagesize();

	if (!number || (*end && !(unit && *unit)) || number > MAX_RING_BYTES / scale)
		die("-m takes a number of pages, or a size up to 1G such as 8M, not '%s'", arg);
	while (bytes < number * scale)
		bytes *= 2;
	return bytes;
}

static int parse_clock(const char *arg)
{
	static const struct {
		const char *name, *alias;
		int id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	const char *name = strncasecmp(arg, "CLOCK_", 6) ? arg : arg + 6;

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		char number[8];

		snprintf(number, sizeof(number), "%d", clocks[i].id);
		if (!strcasecmp(name, clocks[i].name) || !strcasecmp(name, clocks[i].alias) ||
		    !strcmp(arg, number))
			return clocks[i].id;
	}
	die("-k takes monotonic, monotonic_raw, realtime, boottime or tai, not '%s'", arg);
}

static void add_filter(struct record_options *options, const char *filter)
{
	struct sampling *sampling = &options->sampling;
	const unsigned int count = cgperf_events_count(options->events);

	if (!count)
		die("--filter goes after the -e that names its tracepoint");
	while (sampling->nr_filters < count)
		array_push(sampling->filters, sampling->nr_filters);
	for (unsigned int i = options->last_events; i < count; i++) {
		const struct cgperf_event *event = cgperf_events_get(options->events, i);
		char *earlier = sampling->filters[i];

		if (!event->attr || event->attr->type != PERF_TYPE_TRACEPOINT)
			die("--filter is for tracepoints, and %s is none", event->name);
		sampling->filters[i] = earlier ? xasprintf("(%s) && (%s)", earlier, filter) :
						 xstrdup(filter);
		free(earlier);
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct record_options *options = state->input;
	struct sampling *sampling = &options->sampling;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		break;
	case 'e':
		options->last_events = cgperf_events_count(options->events);
		option_add_events(options->events, arg);
		break;
	case OPTION_FILTER:
		add_filter(options, arg);
		break;
	case 'F':
		sampling->frequency = sample_parse_frequency(arg);
		break;
	case 'c':
		sampling->period = option_number("-c", arg, 1, LLONG_MAX);
		break;
	case 'o':
		options->path = strcmp(arg, "-") ? arg : NULL;
		break;
	case 'g':
		sampling->call_graph = sampling->call_graph ?: CALL_GRAPH_FP;
		break;
	case OPTION_CALL_GRAPH:
		parse_call_graph(sampling, arg);
		break;
	case OPTION_OFF_CPU:
		sampling->off_cpu = true;
		break;
	case OPTION_REGIONS:
		options->sampling.regions = true;
		break;
	case OPTION_REGION:
		options->region = arg;
		break;
	case 'G':
		options->cgroups_by_event = true;
		target_add_cgroups(&options->target, arg);
		break;
	case 'D':
		if (!strcmp(arg, "-1"))
			die("-D -1 needs perf's --control; use --gate only and 'cgperf enable'");
		options->delay_ms = option_msec("-D", arg, 0);
		sampling->delayed = options->delay_ms;
		break;
	case 'm':
		sampling->ring_bytes = parse_ring_size(arg);
		break;
	case 'k':
		sampling->has_clock = true;
		sampling->clock = parse_clock(arg);
		break;
	case 'z':
		options->compression = arg ? option_number("-z", arg, 0, MAX_COMPRESSION) : 1;
		break;
	case 'N':
		options->no_cache = true;
		break;
	case 'q':
		options->quiet = true;
		break;
	case OPTION_ALL_CGROUPS:
	case OPTION_ALWAYS_SO:
	case 'T':
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void check_options(const struct record_options *options)
{
	const struct target *target = &options->target;

	if (target->kind == TARGET_NONE)
		die("nothing to record: give a command, --cgroup, -p, -t or -a");
	if (options->sampling.frequency && options->sampling.period)
		die("-F and -c both set the rate: give one of them");
	if (options->region && !*options->region)
		die("--region takes the name of a region");
	if (!options->path && isatty(STDOUT_FILENO))
		die("-o - writes binary data: pipe it to 'cgperf report -i -'");
	if (options->cgroups_by_event && target->nr_cgroups > 1 &&
	    cgperf_events_count(options->events) > 1)
		die("perf's -G would give each event its own cgroup; %s",
		    "name each event once, and --cgroup samples it in all of them");
}

/* A sleep that outlasts the recording is ended by the clock, so that must be one we can read. */
static void set_off_cpu_defaults(struct sampling *sampling)
{
	sampling->call_graph = sampling->call_graph ?: CALL_GRAPH_FP;
	if (!sampling->has_clock)
		sampling->clock = CLOCK_MONOTONIC;
	sampling->has_clock = true;
}

void record_options_parse(struct record_options *options, int argc, char **argv)
{
	static const struct argp_child children[] = { { &target_command_argp, 0, NULL, 0 }, {} };
	static const struct argp argp = {
		.options = argp_options,
		.parser = parse_option,
		.doc = "Sample cgroups, processes or a command into a perf.data file.",
		.children = children,
	};

	*options = (struct record_options){ .events = option_new_events(), .path = "perf.data" };
	options->sampling.events = options->events;
	options_parse_refusing(&argp, refusals, argc, argv, options);
	target_resolve(&options->target);
	check_options(options);
	if (options->sampling.off_cpu)
		set_off_cpu_defaults(&options->sampling);
}

void record_options_free(struct record_options *options)
{
	for (size_t i = 0; i < options->sampling.nr_filters; i++)
		free(options->sampling.filters[i]);
	free(options->sampling.filters);
	cgperf_events_free(options->events);
	target_free(&options->target);
}
