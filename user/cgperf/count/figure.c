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
		.file = "cpu.stat", .field = "usage_usec ", .stands_in = true,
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
		.file = "cpu.stat", .field = "\nthrottled_usec ", .stands_in = true,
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
		.offset = ROW(voluntary),
		.key = "voluntary-switches", .heading = "VOL/s",
		.column_help = "of those, the ones in which a task went to sleep",
		.metric = "voluntary_switches_total",
		.metric_help = "Times that one of the cgroup's own tasks left a CPU to sleep.",
	},
	[FIGURE_INVOLUNTARY] = {
		.name = "involuntary-switches", .is_event = true, .source = FROM_MODULE,
		.offset = ROW(switches), .minus = ROW(voluntary),
		.key = "involuntary-switches", .heading = "INVOL/s",
		.column_help = "and the ones in which it was still runnable",
		.metric = "involuntary_switches_total",
		.metric_help = "Times that one of the cgroup's own tasks left a CPU while runnable.",
	},
	[FIGURE_USER] = {
		.name = "user_time", .is_event = true, .is_time = true, .event_in_ns = true,
		.source = FROM_FILES, .file = "cpu.stat", .field = "user_usec ",
		.ratio = "CPUs utilized", .ratio_heading = "CPUs",
		.key = "user_time", .heading = "USER%", .column_help = "time in user mode",
		.metric = "user_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks ran in user mode.",
	},
	[FIGURE_SYSTEM] = {
		.name = "system_time", .is_event = true, .is_time = true, .event_in_ns = true,
		.source = FROM_FILES, .file = "cpu.stat", .field = "system_usec ",
		.ratio = "CPUs utilized", .ratio_heading = "CPUs",
		.key = "system_time", .heading = "SYS%", .column_help = "time in the kernel",
		.metric = "system_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks ran in the kernel.",
	},
	[FIGURE_CPU_STALL] = {
		.name = "cpu-stall", .is_event = true, .is_time = true, .source = FROM_FILES,
		.file = "cpu.pressure", .field = "total=", .whole_subtree = true, .stands_in = true,
		.ratio = "of the time stalled", .ratio_heading = "stalled",
		.key = "cpu-stall", .heading = "STALL%",
		.column_help = "time in which some task was stalled for a CPU",
		.metric = "subtree_cpu_stall_seconds_total", .no_cpu_label = true,
		.metric_help = "Time in which a task in or below the cgroup stalled for a CPU.",
	},
	[FIGURE_MEMORY_STALL] = {
		.name = "memory-stall", .is_event = true, .is_time = true, .source = FROM_FILES,
		.file = "memory.pressure", .field = "total=", .whole_subtree = true,
		.ratio = "of the time stalled", .ratio_heading = "stalled",
		.key = "memory-stall", .heading = "MEM%",
		.column_help = "time in which some task was stalled on memory",
		.metric = "subtree_memory_stall_seconds_total", .no_cpu_label = true,
		.metric_help = "Time in which a task in or below the cgroup stalled on memory.",
	},
	[FIGURE_IO_STALL] = {
		.name = "io-stall", .is_event = true, .is_time = true, .source = FROM_FILES,
		.file = "io.pressure", .field = "total=", .whole_subtree = true,
		.ratio = "of the time stalled", .ratio_heading = "stalled",
		.key = "io-stall", .heading = "IO%",
		.column_help = "time in which some task was stalled on I/O",
		.metric = "subtree_io_stall_seconds_total", .no_cpu_label = true,
		.metric_help = "Time in which a task in or below the cgroup stalled on I/O.",
	},
	/* Tasks waited for a CPU that none of the cgroup's tasks held. */
	[FIGURE_FULL_CPU_STALL] = {
		.name = "full-cpu-stall", .is_time = true, .source = FROM_FILES,
		.file = "cpu.pressure", .line = "full ", .field = "total=", .whole_subtree = true,
		.stands_in = true,
	},
	[FIGURE_IRQ] = {
		.name = "irq-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_IRQ,
		.ratio = "CPUs utilized", .ratio_heading = "CPUs",
		.key = "irq-time", .heading = "IRQ%",
		.column_help = "the part of CPU% that went to interrupts and softirqs",
		.metric = "irq_seconds_total", .no_cpu_label = true,
		.metric_help = "The part of the CPU time that went to interrupts and softirqs.",
	},
	[FIGURE_STEAL] = {
		.name = "steal-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_STEAL,
		.ratio = "CPUs utilized", .ratio_heading = "CPUs",
		.key = "steal-time", .heading = "STEAL%",
		.column_help = "the part of CPU% in which the hypervisor ran something else",
		.metric = "steal_seconds_total", .no_cpu_label = true,
		.metric_help = "The part of the CPU time that the hypervisor took; an estimate.",
	},
	[FIGURE_DISK_WAIT] = {
		.name = "disk-wait-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_DISK,
		.ratio = "tasks waiting", .ratio_heading = "waiting",
		.key = "disk-wait-time", .heading = "DISK%",
		.column_help = "time that its tasks were blocked on a disk",
		.metric = "disk_wait_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks were blocked on a disk.",
	},
	[FIGURE_MEMORY_WAIT] = {
		.name = "memory-wait-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_MEMORY,
		.ratio = "tasks waiting", .ratio_heading = "waiting",
		.key = "memory-wait-time", .heading = "MEMWAIT%",
		.column_help = "time that its tasks were blocked on memory",
		.metric = "memory_wait_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks were blocked on memory.",
	},
	[FIGURE_KERNEL_WAIT] = {
		.name = "kernel-wait-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_KERNEL,
		.ratio = "tasks waiting", .ratio_heading = "waiting",
		.key = "kernel-wait-time", .heading = "KWAIT%",
		.column_help = "time that its tasks were blocked otherwise in the kernel",
		.metric = "kernel_wait_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks were blocked otherwise in the kernel.",
	},
	[FIGURE_STOPPED] = {
		.name = "stopped-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_STOPPED,
		.ratio = "tasks stopped", .ratio_heading = "stopped",
		.key = "stopped-time", .heading = "STOP%",
		.column_help = "time that its tasks were frozen or stopped",
		.metric = "stopped_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks were frozen or stopped.",
	},
	[FIGURE_LOCK_WAIT] = {
		.name = "lock-wait-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_DEPENDENCIES, .item = CGPERF_ITEM_LOCK,
		.ratio = "tasks waiting", .ratio_heading = "waiting",
		.key = "lock-wait-time", .heading = "LOCK%",
		.column_help = "time that its tasks waited for locks of other cgroups",
		.metric = "lock_wait_seconds_total", .no_cpu_label = true,
		.metric_help = "Time that the cgroup's own tasks waited for locks of other cgroups.",
	},
	[FIGURE_REPLY_WAIT] = {
		.name = "reply-wait-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_DEPENDENCIES, .item = CGPERF_ITEM_REPLY,
		.ratio = "requests open", .ratio_heading = "open",
		.key = "reply-wait-time", .heading = "REPLY%",
		.column_help = "time from its requests to their answers",
		.metric = "reply_wait_seconds_total", .no_cpu_label = true,
		.metric_help = "Time from each of the cgroup's own requests to its answer.",
	},
	[FIGURE_REPLIES] = {
		.name = "replies", .is_event = true,
		.source = FROM_MODULE_DEPENDENCIES, .item = CGPERF_ITEM_REPLIES,
		.key = "replies", .heading = "REPLIES/s",
		.column_help = "answers to its requests per second",
		.metric = "replies_total", .no_cpu_label = true,
		.metric_help = "Answers to the cgroup's own requests.",
	},
	[FIGURE_UNANSWERED] = {
		.name = "unanswered-time", .is_event = true, .is_time = true,
		.source = FROM_MODULE_DEPENDENCIES, .item = CGPERF_ITEM_UNANSWERED,
		.ratio = "requests open", .ratio_heading = "open",
		.key = "unanswered-time", .heading = "OPEN%",
		.column_help = "time for which its requests were found to have no answer yet",
		.metric = "unanswered_seconds_total", .no_cpu_label = true,
		.metric_help = "Time for which the cgroup's own requests were found to be open.",
	},
	[FIGURE_OWN_IRQ] = {
		.name = "own-irq-time", .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_OWN_IRQ,
	},
	[FIGURE_BEHIND_IRQ] = {
		.name = "irq-thread-wait", .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_BEHIND_IRQ,
	},
	[FIGURE_BEHIND_KERNEL] = {
		.name = "kernel-thread-wait", .is_time = true,
		.source = FROM_MODULE_ACCOUNT, .item = CGPERF_ITEM_BEHIND_KERNEL,
	},
	[FIGURE_WOKEN] = {
		.name = "woken-time", .is_time = true,
		.source = FROM_MODULE_DEPENDENCIES, .item = CGPERF_ITEM_WOKEN,
	},
	[FIGURE_OOM_KILLS] = { .name = "oom-kills", .source = FROM_CONTROLLERS },
	[FIGURE_OOMS] = { .name = "ooms", .source = FROM_CONTROLLERS },
	[FIGURE_MEMORY_HIGH_HITS] = { .name = "memory-high-hits", .source = FROM_CONTROLLERS },
	[FIGURE_MEMORY_MAX_HITS] = { .name = "memory-max-hits", .source = FROM_CONTROLLERS },
	[FIGURE_REFAULTED] = { .name = "refaulted-bytes", .source = FROM_CONTROLLERS },
	[FIGURE_REFUSED_FORKS] = { .name = "refused-forks", .source = FROM_CONTROLLERS },
	[FIGURE_READ_BYTES] = { .name = "read-bytes", .source = FROM_CONTROLLERS },
	[FIGURE_WRITTEN_BYTES] = { .name = "written-bytes", .source = FROM_CONTROLLERS },
	[FIGURE_RUN_DELAY] = { .name = "run-delay", .is_time = true, .source = FROM_PROC },
	[FIGURE_MACHINE_IRQ] = { .name = "machine-irq-time", .is_time = true, .source = FROM_PROC },
};

const char *const peak_names[NR_PEAKS] = {
	"longest-wait", "memory", "millicpus", "demand", "hidden-demand",
};

static bool name_figure(const char *name, struct cgperf_event *event)
{
	for (enum figure f = 0; f < NR_FIGURES; f++) {
		if (!figures[f].is_event || strcmp(figures[f].name, name))
			continue;
		event->figure = CGPERF_FIRST_EXTENSION + f;
		event->unit = figures[f].event_in_ns ? "ns" : figures[f].is_time ? "msec" : "";
		event->scale = figures[f].is_time && !figures[f].event_in_ns ? 1e-6 : 1;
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

bool event_is_from_files(const struct cgperf_event *event)
{
	const enum figure f = figure_of(event);

	return f != NO_FIGURE && figures[f].source == FROM_FILES;
}

bool event_has_own(const struct cgperf_event *event)
{
	const enum figure f = figure_of(event);

	return f == NO_FIGURE || !figures[f].whole_subtree;
}

static uint64_t member(const struct cgperf_row *row, size_t offset)
{
	return offset ? *(const uint64_t *)((const char *)row + offset) : 0;
}

static inline uint64_t value_in(const struct cgperf_row *row, const struct figure_info *figure)
{
	if (figure->source == FROM_MODULE_ACCOUNT || figure->source == FROM_MODULE_DEPENDENCIES)
		return figure->item < row->nr_items ? row->items[figure->item] : 0;
	return member(row, figure->offset) - member(row, figure->minus);
}

void figure_add_row(uint64_t sums[NR_FIGURES], const struct cgperf_row *row, bool let_through)
{
	/* Unrolled, the table is read by the compiler, and a figure costs a load and an add. */
#pragma GCC unroll 64
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].source < FROM_FILES &&
		    figures[f].rows != (let_through ? ROWS_LEFT_OUT : ROWS_LET_THROUGH))
			sums[f] += value_in(row, &figures[f]);
}
