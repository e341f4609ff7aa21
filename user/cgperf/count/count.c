// SPDX-License-Identifier: GPL-2.0
/* Chooses a source, changes it if need be, and keeps the time of the intervals. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/message.h"
#include "count/cgroupfs.h"
#include "count/controllers.h"
#include "count/count.h"
#include "count/run_delay.h"
#include "count/source.h"
#include "count/task_times.h"
#include "internal/reason.h"
#include "target/old_kernel.h"
#include "target/target.h"
#include "target/tree.h"

#define NO_KPROBES "the module cannot see the prctl on a kernel without CONFIG_KPROBES"
#define NO_THROTTLES \
	"the module has no kprobes, so throttled time comes from cpu.stat, and a cgroup whose " \
	"cpu.max runs out has no neighbours named; see 'cgperf doctor'"

struct counting {
	struct count_options options;
	struct cgperf_cpus *cpus;
	struct totals totals;
	struct cgroup_tree *trees;	/* one for each of the target's cgroups, or NULL */
	struct source *source;		/* NULL after a failure */
	struct cgroupfs *cgroupfs;	/* or NULL, like the next three */
	struct task_times *task_times;
	struct controllers *controllers;
	struct run_delay *run_delay;
	char *notice;
	int64_t collected;		/* see count_time() */
	bool interval_ended;
	bool clock_checked;
	bool resumed;	/* the last collect was thrown away */
	bool failing;	/* count_renew() has said so */
};

static void open_trees(struct counting *counting)
{
	const struct target *target = counting->options.target;

	if (counting->trees || count_is_per_task(&counting->options))
		return;
	counting->trees = xcalloc(target->nr_cgroups, sizeof(*counting->trees));
	for (size_t i = 0; i < target->nr_cgroups; i++)
		cgroup_tree_open(&counting->trees[i], &counting->totals.cgroups,
				 &target->cgroups[i]);
	totals_update_cgroups(&counting->totals);
}

/* Finds the cgroups that have come or gone without the source's telling. */
static void refresh_cgroups(struct counting *counting)
{
	const struct target *target = counting->options.target;

	for (size_t i = 0; i < target->nr_cgroups; i++) {
		if (cgroup_is_removed(target->cgroups[i].fd))
			cgroup_table_end(&counting->totals.cgroups, target->cgroups[i].id);
		if (counting->trees)
			cgroup_tree_refresh(&counting->trees[i], counting->source->tells_who_ran);
	}
	totals_update_cgroups(&counting->totals);
}

static void close_source(struct counting *counting)
{
	if (counting->source)
		counting->source->close(counting->source);
	cgroupfs_close(counting->cgroupfs);
	task_times_close(counting->task_times);
	controllers_close(counting->controllers);
	run_delay_close(counting->run_delay);
	free(counting->notice);
	counting->source = NULL;
	counting->cgroupfs = NULL;
	counting->task_times = NULL;
	counting->controllers = NULL;
	counting->run_delay = NULL;
	counting->notice = NULL;
}

static void begin_interval(struct counting *counting)
{
	if (counting->interval_ended)
		totals_next_interval(&counting->totals);
	counting->interval_ended = false;
}

/*
 * Sources never stop. What they count while counting is disabled is thrown away.
 *
 * Reading a source can take a while. So a span starts when its first reading was asked for, and
 * ends when its last was complete. That way no CPU has more time in it than the span is long.
 */
static int collect(struct counting *counting)
{
	struct source *source = counting->source;
	uint64_t *elapsed = counting->totals.reading.elapsed;
	const uint64_t asked = source->asked, answered = source->answered;
	uint64_t before;
	int err;

	begin_interval(counting);
	if (!source->tells_who_ran)
		refresh_cgroups(counting);
	before = monotonic_ns();
	source->asked = before;
	source->answered = before;
	err = source->collect(source);
	if (err) {
		close_source(counting);
		return err;
	}
	/* In a time namespace, the module's clock is not ours. */
	counting->collected = MIN(MAX(source->answered, before), (uint64_t)monotonic_ns());
	if (source->tells_who_ran)
		refresh_cgroups(counting);
	if (counting->cgroupfs)
		cgroupfs_collect(counting->cgroupfs);
	if (counting->task_times)
		task_times_collect(counting->task_times);
	totals_scale(&counting->totals);
	/* These two go by who has been active. */
	if (counting->run_delay)
		run_delay_collect(counting->run_delay);
	if (counting->controllers) {
		controllers_collect(counting->controllers);
		totals_scale(&counting->totals);
	}
	for (int span = 0; counting->totals.enabled && span < NR_SPANS; span++)
		elapsed[span] += source->answered -
				 (counting->resumed || !elapsed[span] ? asked : answered);
	counting->resumed = !counting->totals.enabled;
	return 0;
}

static int choose_cpus(struct counting *counting)
{
	const char *list = counting->options.target->cpu_list;
	struct cgperf_cpus *online;

	counting->cpus = list ? cgperf_cpus_parse(list) : cgperf_cpus_possible();
	online = counting->cpus ? cgperf_cpus_online() : NULL;
	if (!online)
		return -errno;
	for (unsigned int i = 0; i < online->nr; i++)
		if (cgperf_cpus_index(counting->cpus, online->cpu[i]) >= 0)
			totals_add_cpu(&counting->totals, online->cpu[i]);
	cgperf_cpus_free(online);
	return 0;
}

/* The dearest source in the module of the figures that the events name. */
static enum figure_source detail_of_events(const struct reading *reading)
{
	enum figure_source detail = FROM_ANY_SOURCE;

	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const enum figure f = figure_of(&reading->events[i]);

		if (f != NO_FIGURE && figures[f].source < FROM_FILES)
			detail = MAX(detail, figures[f].source);
	}
	return detail;
}

static int open_stock(struct counting *counting)
{
	counting->source = stock_open(&counting->totals, counting->cpus);
	return counting->source ? 0 : -errno;
}

/* Stock events add to the files only where counters or single CPUs are asked for. */
static int open_stock_or_files(struct counting *counting)
{
	const enum count_cpus per_cpu = counting->options.per_cpu;
	struct totals *totals = &counting->totals;
	bool needs_events = per_cpu && per_cpu != CPUS_TIME_IF_FREE;

	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		needs_events |= !!totals->reading.events[i].attr;
	if (needs_events && !open_stock(counting))
		return 0;
	counting->source = stock_open(totals, NULL);
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (totals->reading.events[i].attr)
			totals_unsupported(totals, i, cgperf_reason());
	return 0;
}

static int fall_back(struct counting *counting, int err)
{
	const struct count_options *options = &counting->options;

	if (err != -ENOENT && err != -EPERM && err != -EUSERS)
		return err;
	if (options->per_region && options->fallback != FALLBACK_FILES)
		return cgperf_fail(-err, "regions cannot be told apart: %s", cgperf_reason());
	if (options->per_process || (options->per_thread && options->target->nr_cgroups))
		return cgperf_fail(-err, "%s cannot be told apart: %s", options->per_process ?
				   "processes" : "a cgroup's threads", cgperf_reason());
	if (target_needs_gate(options->target))
		return cgperf_fail(-err, "the gate cannot be honoured: %s", cgperf_reason());
	if (options->fallback == FALLBACK_NONE || counting->totals.reading.source)
		return err;
	if (options->fallback == FALLBACK_FILES && !target_is_tasks(options->target) &&
	    !options->target->cpu_list) {
		counting->notice = xasprintf("%s; the module would add waits and neighbours",
					     cgperf_reason());
		err = open_stock_or_files(counting);
	} else {
		counting->notice = xasprintf("%s; stock events %s", cgperf_reason(),
					     target_is_tasks(options->target) ?
					     "cannot honour the gate, and count what a prctl disables" :
					     "cost more, show no waits and find new cgroups late");
		err = open_stock(counting);
	}
	counting->totals.reading.fallback = true;
	return err;
}

static int use_module(struct counting *counting, struct source *module, uint32_t features)
{
	const struct target *target = counting->options.target;

	close_source(counting);
	counting->source = module;
	if (!(features & CGPERF_FEATURE_PRCTL) && target_needs_gate(target))
		return cgperf_fail(EOPNOTSUPP, "the gate cannot be honoured: %s", NO_KPROBES);
	if (!(features & CGPERF_FEATURE_PRCTL) && target->gate != GATE_IGNORE)
		counting->notice = xstrdup("the gate is not honoured: " NO_KPROBES);
	else if (counting->totals.reading.throttles_unseen)
		counting->notice = xstrdup(NO_THROTTLES);
	/* A cgroup's cpu.stat lacks the throttled time of those below it. */
	if (counting->totals.reading.throttles_unseen)
		open_trees(counting);
	return 0;
}

static int open_source(struct counting *counting)
{
	const struct count_options *options = &counting->options;
	const struct target *target = options->target;
	struct source *module;
	uint32_t features;

	/* Whole CPUs have no owners to tell apart, and their counts include idle time. */
	if (target->kind == TARGET_SYSTEM && target->gate == GATE_IGNORE && !options->detail &&
	    !options->per_region)
		return open_stock(counting);
	counting->totals.reading.source = NULL;
	module = module_open(&counting->totals, counting->cpus, &features);
	return module ? use_module(counting, module, features) : fall_back(counting, -errno);
}

/* Opens what adds to the source, and throws away all that was counted until now. */
static int start_source(struct counting *counting)
{
	const struct count_options *options = &counting->options;
	struct totals *totals = &counting->totals;

	if (target_is_tasks(options->target))
		counting->task_times = task_times_open(totals);
	else
		counting->cgroupfs = cgroupfs_open(totals, counting->source->tells_who_ran);
	if (options->evidence)
		counting->controllers = controllers_open(totals);
	if (options->evidence && totals->reading.fallback)
		counting->run_delay = run_delay_open(totals);
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (options->per_cpu == CPUS_APART &&
		    event_is_from_files(&totals->reading.events[i]))
			totals_unsupported(totals, i,
					   "the kernel keeps it for all CPUs together; leave out -A");
	return collect(counting);
}

struct counting *count_open(const struct count_options *options)
{
	struct counting *counting = xcalloc(1, sizeof(*counting));
	int err;

	counting->options = *options;
	totals_init(&counting->totals, &counting->options);
	counting->options.detail = MAX(options->detail, detail_of_events(&counting->totals.reading));
	if (!count_is_per_task(options))
		totals_add_target(&counting->totals);
	if (options->tree)
		open_trees(counting);
	err = choose_cpus(counting) ?: open_source(counting) ?: start_source(counting);
	counting->totals.enabled = !options->disabled;
	if (!err)
		return counting;
	count_close(counting);
	errno = -err;
	return NULL;
}

int64_t count_time(const struct counting *counting)
{
	return counting->collected;
}

const char *count_notice(const struct counting *counting)
{
	return counting->notice;
}

void count_warn(const struct counting *counting)
{
	const struct reading *reading = &counting->totals.reading;

	if (counting->notice)
		warning("%s", counting->notice);
	for (unsigned int i = 0; i < reading->nr_events; i++)
		if (reading->unsupported[i])
			warning("%s is not supported: %s", reading->events[i].name,
				reading->unsupported[i]);
}

bool count_renew(struct counting *counting)
{
	struct totals *totals = &counting->totals;
	struct source *module = NULL;
	uint32_t features;
	int err;

	if (counting->source && !totals->reading.fallback)
		return false;
	if (counting->source) {
		module = module_open(totals, counting->cpus, &features);
		/* A module that was not even observed has left the totals as they were. */
		if (!module && totals->reading.fallback)
			return false;
	} else if (!counting->failing) {
		warning("%s; the count has a gap until that works again", cgperf_reason());
		counting->failing = true;
	}
	close_source(counting);
	begin_interval(counting);
	counting->options.fallback = FALLBACK_FILES;
	totals->enabled = false;
	err = module ? use_module(counting, module, features) : open_source(counting);
	err = err ?: start_source(counting);
	totals->enabled = true;
	if (err) {
		close_source(counting);
		return true;
	}
	if (counting->failing)
		warning("counting works again");
	counting->failing = false;
	count_warn(counting);
	return true;
}

int count_enable(struct counting *counting, bool enable)
{
	const int err = enable == counting->totals.enabled ? 0 : collect(counting);

	if (!err)
		counting->totals.enabled = enable;
	return err;
}

static bool is_multiplexed(const struct reading *reading, unsigned int event)
{
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct count *count = &reading->owners[i]->total[SPAN_RUN].sum->event[event];

		if (count->running && count->running < count->enabled)
			return true;
	}
	return false;
}

/* The module learns from a cpu-clock in each group how long that had its counters. */
static bool rests_on_cpu_clock(const struct reading *reading, const struct target *target)
{
	const bool stock = !strcmp(reading->source, "stock");

	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct perf_event_attr *attr = reading->events[i].attr;

		if (!attr)
			continue;
		if (!stock && is_multiplexed(reading, i))
			return true;
		if (stock && target->kind != TARGET_SYSTEM && attr->type == PERF_TYPE_SOFTWARE &&
		    attr->config == PERF_COUNT_SW_CPU_CLOCK)
			return true;
	}
	return false;
}

static void check_cpu_clock(struct counting *counting)
{
	const struct reading *reading = &counting->totals.reading;

	if (counting->clock_checked || !rests_on_cpu_clock(reading, counting->options.target))
		return;
	counting->clock_checked = true;
	if (kernel_lacks_clock_update())
		warning("this kernel's cpu-clock loses time, as in Linux 6.16 to 6.17.9, so %s",
			strcmp(reading->source, "stock") ?
			"counts that shared a counter are too high; count fewer events at once" :
			"it is too low; use task-clock");
}

static const struct reading *take_reading(struct counting *counting, bool keeps_blame)
{
	const int err = counting->source ? collect(counting) : -ENOTCONN;

	if (err) {
		errno = -err;
		return NULL;
	}
	counting->interval_ended = true;
	counting->totals.keeps_blame = keeps_blame;
	counting->totals.reading.until = date_of_boot() + counting->collected;
	totals_reading(&counting->totals);
	check_cpu_clock(counting);
	return &counting->totals.reading;
}

const struct reading *count_read(struct counting *counting)
{
	return take_reading(counting, false);
}

const struct reading *count_peek(struct counting *counting)
{
	return take_reading(counting, true);
}

void count_close(struct counting *counting)
{
	if (!counting)
		return;
	close_source(counting);
	for (size_t i = 0; counting->trees && i < counting->options.target->nr_cgroups; i++)
		cgroup_tree_close(&counting->trees[i]);
	free(counting->trees);
	totals_free(&counting->totals);
	cgperf_cpus_free(counting->cpus);
	free(counting);
}
