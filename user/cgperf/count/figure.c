// SPDX-License-Identifier: GPL-2.0
/* The table of figures. */
#include <string.h>

#include "cli/options.h"
#include "count/figure.h"
#include "internal/names.h"

#define ROW(member) offsetof(struct cgperf_row, member)

const struct figure_info figures[NR_FIGURES] = {
	[FIGURE_TIME] = {
		.name = "task-clock", .is_event = true, .is_time = true,
		.in_library = CGPERF_FIGURE_TIME, .offset = ROW(time),
		.ratio = "CPUs utilized", .ratio_heading = "CPUs",
		.key = "cpu", .heading = "CPU%",
		.column_help = "time on a CPU; 100 is one whole CPU",
		.metric = "cpu_seconds_total",
		.metric_help = "Time that the cgroup's own tasks were on a CPU.",
	},
	[FIGURE_WAIT] = {
		.name = "wait-time", .is_event = true, .is_time = true,
		.in_library = CGPERF_FIGURE_WAIT, .source = FROM_MODULE_WAITS, .offset = ROW(wait),
		.ratio = "tasks waiting", .ratio_heading = "waiting",
		.key = "wait", .heading = "WAIT%",
		.column_help = "time that its tasks waited for a CPU, on the same scale",
		.metric = "wait_seconds_total",
		.metric_help = "Time that the cgroup's own tasks were runnable but not running.",
	},
	[FIGURE_THROTTLED] = {
		.name = "throttled-time", .is_time = true,
		.source = FROM_MODULE_WAITS, .offset = ROW(wait_throttled),
		.key = "throttled", .heading = "THROT%",
		.column_help = "time held back by its or an ancestor's cpu.max",
		.metric = "throttled_seconds_total", .no_cpu_label = true,
		.metric_help = "The part of the wait that was spent behind cpu.max.",
	},
	[FIGURE_SWITCHES] = {
		.name = "context-switches", .is_event = true,
		.in_library = CGPERF_FIGURE_SWITCHES, .offset = ROW(switches),
		.key = "switches", .heading = "SWITCH/s",
		.column_help = "context switches per second",
		.metric = "context_switches_total",
		.metric_help = "Times that one of the cgroup's own tasks left a CPU.",
	},
	[FIGURE_UNATTRIBUTED] = {
		.name = "unattributed-wait", .is_time = true, .source = FROM_MODULE_WAITS,
		.metric = "unattributed_wait_seconds_total", .no_cpu_label = true,
		.metric_help = "The part of the wait that is neither throttling nor a neighbor's.",
	},
	[FIGURE_LEFT_OUT] = {
		.name = "left-out", .is_time = true,
		.source = FROM_MODULE, .offset = ROW(time), .rows = ROWS_LEFT_OUT,
	},
	[FIGURE_CALLS] = {
		.name = "calls", .source = FROM_MODULE, .offset = ROW(calls), .rows = ROWS_ALL,
	},
	[FIGURE_VOLUNTARY] = {
		.name = "voluntary-switches", .is_event = true, .source = FROM_MODULE,
		.feature = CGPERF_FEATURE_VOLUNTARY, .offset = ROW(voluntary),
		.key = "voluntary-switches", .heading = "VOL/s",
		.column_help = "of those, the ones in which a task went to sleep",
		.metric = "voluntary_switches_total",
		.metric_help = "Times that one of the cgroup's own tasks left a CPU to sleep.",
	},
	[FIGURE_INVOLUNTARY] = {
		.name = "involuntary-switches", .is_event = true, .source = FROM_MODULE,
		.feature = CGPERF_FEATURE_VOLUNTARY, .offset = ROW(switches),
		.minus = ROW(voluntary),
		.key = "involuntary-switches", .heading = "INVOL/s",
		.column_help = "and the ones in which it was still runnable",
		.metric = "involuntary_switches_total",
		.metric_help = "Times that one of the cgroup's own tasks left a CPU while runnable.",
	},
};

static bool name_figure(const char *name, struct cgperf_event *event)
{
	for (enum figure f = 0; f < NR_FIGURES; f++) {
		if (!figures[f].is_event || strcmp(figures[f].name, name))
			continue;
		event->figure = CGPERF_FIRST_EXTENSION + f;
		event->unit = figures[f].is_time ? "msec" : "";
		event->scale = figures[f].is_time ? 1e-6 : 1;
		return true;
	}
	return false;
}

struct cgperf_events *figure_new_events(void)
{
	struct cgperf_events *events = option_new_events();

	cgperf_events_extend(events, name_figure);
	return events;
}

enum figure figure_of(const struct cgperf_event *event)
{
	if (event->figure >= CGPERF_FIRST_EXTENSION)
		return event->figure - CGPERF_FIRST_EXTENSION;
	for (enum figure f = 0; event->figure != CGPERF_FIGURE_COUNTER && f < NR_FIGURES; f++)
		if (figures[f].in_library == event->figure)
			return f;
	return NO_FIGURE;
}

static uint64_t member(const struct cgperf_row *row, size_t offset)
{
	return offset ? *(const uint64_t *)((const char *)row + offset) : 0;
}

void figure_add_row(uint64_t sums[NR_FIGURES], const struct cgperf_row *row, bool let_through)
{
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].rows != (let_through ? ROWS_LEFT_OUT : ROWS_LET_THROUGH))
			sums[f] += member(row, figures[f].offset) - member(row, figures[f].minus);
}
