// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "count/site.h"
#include "internal/counter.h"
#include "internal/reason.h"
#include "target/target.h"

static const struct perf_event_attr switches_attr = {
	.size = sizeof(switches_attr),
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
};

static const struct cgperf_event switches = { .name = "time and switches", .attr = &switches_attr };

/* The probe that gives tally.time and .switches: an event's, the extra one, or none. */
static int reference(const struct ledger *ledger)
{
	const int nr = ledger->reading.nr_events;
	bool any = false;

	for (int i = 0; i < nr; i++) {
		const struct cgperf_event *event = &ledger->events[i];

		if (event->figure == CGPERF_FIGURE_SWITCHES && event->leader == (unsigned int)i &&
		    (i + 1 == nr || event[1].leader != event->leader))
			return i;
		any |= !!event->attr;
	}
	return !any || ledger->options->tree ? nr : -1;
}

unsigned int site_descriptors(const struct ledger *ledger)
{
	return ledger->reading.nr_events + (reference(ledger) == (int)ledger->reading.nr_events);
}

static int open_probe(struct site *site, struct ledger *ledger, unsigned int index, int group)
{
	const bool extra = index == ledger->reading.nr_events;
	const struct cgperf_event *event = extra ? &switches : &ledger->events[index];
	const struct target *target = ledger->options->target;
	struct perf_event_attr attr = *event->attr;
	int fd;

	attr.inherit_thread = target->kind == TARGET_PROCESSES;
	attr.inherit = attr.inherit_thread ||
		       (target->kind == TARGET_COMMAND && !target->no_inherit);
	attr.disabled = target->kind == TARGET_COMMAND && group < 0;
	attr.enable_on_exec = attr.disabled;
	fd = cgperf_counter_open(event, &attr, site->pid, site->cpu, group, site->flags);
	if (fd >= 0 && !extra && attr.exclude_kernel != event->attr->exclude_kernel)
		ledger_user_only(ledger, index);
	return fd;
}

/* ENOENT means many things. For a software event, it is the cgroup that is at fault. */
static int explain(const struct site *site, const struct cgperf_event *event, int err)
{
	if (err != -ENOENT || !site->flags)
		return err;
	if (cgroup_is_removed(site->pid))
		return cgperf_fail(ESRCH, "the cgroup was removed");
	if (event->attr->type != PERF_TYPE_SOFTWARE)
		return err;
	return cgperf_fail(ENOENT, "%s: load the module, or write +cpu to the root's %s",
			   "the cgroup has no perf_event controller", "cgroup.subtree_control");
}

int site_open(struct site *site, struct ledger *ledger)
{
	const unsigned int nr = ledger->reading.nr_events, all = site_descriptors(ledger);
	int group = -1;

	site->probes = xcalloc(nr + 1, sizeof(*site->probes));
	for (unsigned int i = 0; i <= nr; i++)
		site->probes[i].fd = -1;
	for (unsigned int i = 0; i < all; i++) {
		const struct cgperf_event *event = i < nr ? &ledger->events[i] : &switches;
		int fd;

		if (i == nr || event->leader == i)
			group = -1;
		if (!event->attr || (i < nr && ledger->unsupported[i]) ||
		    !cgperf_counter_is_on(event, site->cpu))
			continue;
		fd = explain(site, event, open_probe(site, ledger, i, group));
		if (fd >= 0) {
			site->probes[i].fd = fd;
			group = group < 0 ? fd : group;
		} else if (!cgperf_counter_unsupported(fd) || !nr) {
			site_close(site, ledger);
			return fd;
		} else if (i < nr && !site->reopened) {
			ledger_unsupported(ledger, i, cgperf_reason());
		}
	}
	return 0;
}

void site_end(struct site *site, const struct ledger *ledger)
{
	for (unsigned int i = 0; i <= ledger->reading.nr_events; i++)
		if (site->probes[i].fd >= 0)
			ioctl(site->probes[i].fd, PERF_EVENT_IOC_DISABLE);
	site->ended = true;
}

static struct count probe_step(struct probe *probe)
{
	const struct cgperf_count last = probe->last;

	if (probe->fd < 0)
		return (struct count){};
	if (cgperf_counter_read(probe->fd, &probe->last))
		return (struct count){ .enabled = 1 };
	return (struct count){
		.value = probe->last.count - last.count,
		.enabled = probe->last.enabled - last.enabled,
		.running = probe->last.running - last.running,
	};
}

void site_collect(struct site *site, struct ledger *ledger, struct account *account)
{
	const unsigned int nr = ledger->reading.nr_events;
	const struct count extra = probe_step(&site->probes[nr]);
	const int index = reference(ledger);
	struct tally *step = ledger->step;

	memset(step, 0, tally_size(nr));
	for (unsigned int i = 0; i < nr; i++) {
		step->count[i] = probe_step(&site->probes[i]);
		if (index < 0 && step->time < step->count[i].enabled)
			step->time = step->count[i].enabled;
	}
	if (index >= 0) {
		const struct count *count = index < (int)nr ? &step->count[index] : &extra;

		step->time = count->running;
		step->switches = count->value;
	}
	ledger_add(ledger, account, site->cpu, step);
}

void site_close(struct site *site, const struct ledger *ledger)
{
	for (unsigned int i = ledger->reading.nr_events + 1; i--;)
		if (site->probes[i].fd >= 0)
			close(site->probes[i].fd);
	free(site->probes);
}
