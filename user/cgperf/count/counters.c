// SPDX-License-Identifier: GPL-2.0
/* Opens and reads one set of stock perf events. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "count/counters.h"
#include "internal/counter.h"
#include "internal/reason.h"
#include "target/old_kernel.h"
#include "target/target.h"

static const struct perf_event_attr switches_attr = {
	.size = sizeof(switches_attr),
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
};

static const struct cgperf_event switches = { .name = "time and switches", .attr = &switches_attr };

/* The extra counter is opened where the figures are shown, or nothing else tells the time. */
unsigned int counters_descriptors(const struct totals *totals)
{
	bool any = false;

	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		any |= !!totals->reading.events[i].attr;
	return totals->reading.nr_events + (!any || totals->options->all_figures);
}

static int open_counter(struct counters *set, struct totals *totals, unsigned int index, int group)
{
	const bool extra = index == totals->reading.nr_events;
	const struct cgperf_event *event = extra ? &switches : &totals->reading.events[index];
	const struct target *target = totals->options->target;
	struct perf_event_attr attr = *event->attr;
	int fd;

	attr.inherit_thread = target->kind == TARGET_PROCESSES && !kernel_lacks_inherit_thread();
	attr.inherit = target->kind == TARGET_PROCESSES ||
		       (target->kind == TARGET_COMMAND && !target->no_inherit);
	attr.disabled = target->kind == TARGET_COMMAND && group < 0;
	attr.enable_on_exec = attr.disabled;
	fd = cgperf_counter_open(event, &attr, set->pid, set->cpu, group, set->flags);
	if (fd >= 0 && !extra && !set->reopened &&
	    attr.exclude_kernel != event->attr->exclude_kernel)
		totals_user_only(totals, index);
	return fd;
}

/* ENOENT means many things. For a software event, it is the cgroup that is at fault. */
static int explain(const struct counters *set, const struct cgperf_event *event, int err)
{
	if (err != -ENOENT || !set->flags)
		return err;
	if (cgroup_is_removed(set->pid))
		return cgperf_fail(ESRCH, "the cgroup was removed");
	if (event->attr->type != PERF_TYPE_SOFTWARE)
		return err;
	return cgperf_fail(ENOENT, "%s: load the module, or write +cpu to the root's %s",
			   "the cgroup has no perf_event controller", "cgroup.subtree_control");
}

int counters_open(struct counters *set, struct totals *totals)
{
	const unsigned int nr = totals->reading.nr_events, all = counters_descriptors(totals);
	int group = -1;

	set->counter = xcalloc(nr + 1, sizeof(*set->counter));
	for (unsigned int i = 0; i <= nr; i++)
		set->counter[i].fd = -1;
	for (unsigned int i = 0; i < all; i++) {
		const struct cgperf_event *event = i < nr ? &totals->reading.events[i] : &switches;
		int fd;

		if (i == nr || event->leader == i)
			group = -1;
		if (!event->attr || (i < nr && totals->reading.unsupported[i]) ||
		    !cgperf_counter_is_on(event, set->cpu))
			continue;
		fd = explain(set, event, open_counter(set, totals, i, group));
		if (fd >= 0) {
			set->counter[i].fd = fd;
			group = group < 0 ? fd : group;
		} else if (!cgperf_counter_unsupported(fd) || !nr) {
			counters_close(set, totals);
			return fd;
		} else if (i < nr && !set->reopened) {
			totals_unsupported(totals, i, cgperf_reason());
		}
	}
	return 0;
}

void counters_end(struct counters *set, const struct totals *totals)
{
	for (unsigned int i = 0; i <= totals->reading.nr_events; i++)
		if (set->counter[i].fd >= 0)
			ioctl(set->counter[i].fd, PERF_EVENT_IOC_DISABLE);
	set->ended = true;
}

static struct count counter_step(struct counter *counter)
{
	const struct cgperf_count last = counter->last;

	if (counter->fd < 0)
		return (struct count){};
	if (cgperf_counter_read(counter->fd, &counter->last))
		return (struct count){ .enabled = 1 };
	return (struct count){
		.value = counter->last.count - last.count,
		.enabled = counter->last.enabled - last.enabled,
		.running = counter->last.running - last.running,
	};
}

void counters_collect(struct counters *set, struct totals *totals, struct owner *owner)
{
	const unsigned int nr = totals->reading.nr_events;
	const struct count extra = counter_step(&set->counter[nr]);
	struct counts *step = totals->step;

	*step = (struct counts){
		.figure = { [FIGURE_TIME] = extra.running, [FIGURE_SWITCHES] = extra.value },
	};
	for (unsigned int i = 0; i < nr; i++) {
		step->event[i] = counter_step(&set->counter[i]);
		if (set->counter[nr].fd < 0 && step->figure[FIGURE_TIME] < step->event[i].enabled)
			step->figure[FIGURE_TIME] = step->event[i].enabled;
	}
	totals_add(totals, owner, set->cpu, step);
}

void counters_close(struct counters *set, const struct totals *totals)
{
	for (unsigned int i = totals->reading.nr_events + 1; i--;)
		if (set->counter[i].fd >= 0)
			close(set->counter[i].fd);
	free(set->counter);
}
