// SPDX-License-Identifier: GPL-2.0
/* Chooses a source, and keeps the time of the intervals. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "cli/message.h"
#include "count/cgroupfs.h"
#include "count/session.h"
#include "count/source.h"
#include "count/task_times.h"
#include "internal/reason.h"
#include "target/old_kernel.h"
#include "target/target.h"

#define NO_KPROBES "the module cannot see the prctl on a kernel without CONFIG_KPROBES"

struct count_session {
	struct count_options options;
	struct cgperf_cpus *cpus;
	struct totals totals;
	struct source *source;
	struct cgroupfs *cgroupfs;	/* or NULL, like the next */
	struct task_times *task_times;
	char *notice;
	bool interval_ended;
	bool clock_checked;
	bool resumed;	/* the last collect was thrown away */
};

/*
 * Sources never stop. What they count while the session is disabled is thrown away. A span runs
 * from the asking of its first figures to the answer of its last, so no CPU's time exceeds it.
 */
static int collect(struct count_session *session)
{
	struct source *source = session->source;
	uint64_t *elapsed = session->totals.reading.elapsed;
	const uint64_t asked = source->asked, answered = source->answered;
	int err;

	if (session->interval_ended)
		totals_next_interval(&session->totals);
	session->interval_ended = false;
	source->asked = monotonic_ns();
	source->answered = source->asked;
	err = source->collect(source);
	if (err)
		return err;
	if (session->cgroupfs)
		cgroupfs_collect(session->cgroupfs);
	if (session->task_times)
		task_times_collect(session->task_times);
	totals_scale(&session->totals);
	for (int span = 0; session->totals.enabled && span < NR_SPANS; span++)
		elapsed[span] += source->answered -
				 (session->resumed || !elapsed[span] ? asked : answered);
	session->resumed = !session->totals.enabled;
	return 0;
}

static int choose_cpus(struct count_session *session)
{
	const char *list = session->options.target->cpu_list;
	struct cgperf_cpus *online;

	session->cpus = list ? cgperf_cpus_parse(list) : cgperf_cpus_possible();
	online = session->cpus ? cgperf_cpus_online() : NULL;
	if (!online)
		return -errno;
	for (unsigned int i = 0; i < online->nr; i++)
		if (cgperf_cpus_index(session->cpus, online->cpu[i]) >= 0)
			totals_add_cpu(&session->totals, online->cpu[i]);
	cgperf_cpus_free(online);
	return 0;
}

/* Whether an event is a figure from @source. */
static bool names_figure_from(const struct reading *reading, enum figure_source source)
{
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const enum figure f = figure_of(&reading->events[i]);

		if (f != NO_FIGURE && figures[f].source == source)
			return true;
	}
	return false;
}

static int open_stock(struct count_session *session)
{
	session->source = stock_open(&session->totals, session->cpus);
	return session->source ? 0 : -errno;
}

/* Stock events add to the files only where counters or single CPUs are asked for. */
static int open_stock_or_files(struct count_session *session)
{
	struct totals *totals = &session->totals;
	bool needs_events = session->options.per_cpu;
	int err;

	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		needs_events |= !!totals->reading.events[i].attr;
	if (needs_events && !open_stock(session))
		return 0;
	totals_free(totals);
	totals_init(totals, &session->options);
	totals->reading.fallback = true;
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (totals->reading.events[i].attr)
			totals_unsupported(totals, i, cgperf_reason());
	cgperf_cpus_free(session->cpus);
	err = choose_cpus(session);
	if (!err)
		session->source = stock_open(totals, NULL);
	return err;
}

static int fall_back(struct count_session *session, int err)
{
	const struct count_options *options = &session->options;

	if (err != -ENOENT && err != -EPERM && err != -EUSERS)
		return err;
	if (options->per_region && !options->files_suffice)
		return cgperf_fail(-err, "regions cannot be told apart: %s", cgperf_reason());
	if (options->per_process || (options->per_thread && options->target->nr_cgroups))
		return cgperf_fail(-err, "%s cannot be told apart: %s", options->per_process ?
				   "processes" : "a cgroup's threads", cgperf_reason());
	if (target_needs_gate(options->target))
		return cgperf_fail(-err, "the gate cannot be honoured: %s", cgperf_reason());
	if (options->need_module || session->totals.reading.source)
		return err;
	session->totals.reading.fallback = true;
	if (options->files_suffice && !target_is_tasks(options->target) &&
	    !options->target->cpu_list) {
		session->notice = xasprintf("%s; the module would add waits and neighbours",
					    cgperf_reason());
		return open_stock_or_files(session);
	}
	session->notice = xasprintf("%s; stock events %s", cgperf_reason(),
				    target_is_tasks(options->target) ?
				    "cannot honour the gate, and count what a prctl disables" :
				    "cost more, show no waits and find new cgroups late");
	return open_stock(session);
}

static int open_source(struct count_session *session)
{
	const struct count_options *options = &session->options;
	const struct target *target = options->target;
	uint32_t features;

	session->options.waits |= names_figure_from(&session->totals.reading, FROM_MODULE_WAITS);
	/* Whole CPUs have no owners to tell apart, and their counts include idle time. */
	if (target->kind == TARGET_SYSTEM && target->gate == GATE_IGNORE && !options->waits &&
	    !options->per_region && !names_figure_from(&session->totals.reading, FROM_MODULE))
		return open_stock(session);
	session->source = module_open(&session->totals, session->cpus, &features);
	if (!session->source)
		return fall_back(session, -errno);
	if (features & CGPERF_FEATURE_PRCTL || target->gate == GATE_IGNORE)
		return 0;
	if (target_needs_gate(target))
		return cgperf_fail(EOPNOTSUPP, "the gate cannot be honoured: %s", NO_KPROBES);
	session->notice = xstrdup("the gate is not honoured: " NO_KPROBES);
	return 0;
}

static int open_files(struct count_session *session)
{
	const struct count_options *options = &session->options;
	struct totals *totals = &session->totals;

	if (target_is_tasks(options->target))
		session->task_times = task_times_open(totals);
	else
		session->cgroupfs = cgroupfs_open(totals);
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (options->per_cpu && !options->only_time_per_cpu &&
		    event_is_from_files(&totals->reading.events[i]))
			totals_unsupported(totals, i,
					   "the kernel keeps it for all CPUs together; leave out -A");
	return 0;
}

struct count_session *count_open(const struct count_options *options)
{
	struct count_session *session = xcalloc(1, sizeof(*session));
	int err;

	session->options = *options;
	totals_init(&session->totals, &session->options);
	err = choose_cpus(session) ?: open_source(session) ?: open_files(session) ?:
	      collect(session);
	session->totals.enabled = !options->disabled;
	if (!err)
		return session;
	count_close(session);
	errno = -err;
	return NULL;
}

const char *count_notice(const struct count_session *session)
{
	return session->notice;
}

int count_enable(struct count_session *session, bool enable)
{
	const int err = enable == session->totals.enabled ? 0 : collect(session);

	if (!err)
		session->totals.enabled = enable;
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

static void check_cpu_clock(struct count_session *session)
{
	const struct reading *reading = &session->totals.reading;

	if (session->clock_checked || !rests_on_cpu_clock(reading, session->options.target))
		return;
	session->clock_checked = true;
	if (kernel_lacks_clock_update())
		warning("this kernel's cpu-clock loses time, as in Linux 6.16 to 6.17.9, so %s",
			strcmp(reading->source, "stock") ?
			"counts that shared a counter are too high; count fewer events at once" :
			"it is too low; use task-clock");
}

const struct reading *count_read(struct count_session *session)
{
	const int err = collect(session);

	if (err) {
		errno = -err;
		return NULL;
	}
	session->interval_ended = true;
	session->totals.reading.until = date_now();
	totals_reading(&session->totals);
	check_cpu_clock(session);
	return &session->totals.reading;
}

const struct reading *count_salvage(struct count_session *session)
{
	return totals_reading(&session->totals);
}

void count_close(struct count_session *session)
{
	if (!session)
		return;
	if (session->source)
		session->source->close(session->source);
	cgroupfs_close(session->cgroupfs);
	task_times_close(session->task_times);
	totals_free(&session->totals);
	cgperf_cpus_free(session->cpus);
	free(session->notice);
	free(session);
}
