// SPDX-License-Identifier: LGPL-2.1
/*
 * Lending counters to the module. It holds their files, so the descriptors are closed at once and
 * only one CPU's are open at a time. They are opened on threads of their own, because the stock
 * prctl disables the events that the calling thread opened.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client.h"
#include "internal/counter.h"
#include "internal/fds.h"
#include "internal/reason.h"

static const struct perf_event_attr clock_attr = {
	.size = sizeof(clock_attr),
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_CPU_CLOCK,
};

static const struct cgperf_event group_clock = { .name = "cpu-clock", .attr = &clock_attr };

static unsigned int group_end(const struct counters *counters, unsigned int leader)
{
	unsigned int end = leader + 1;

	while (end < counters->nr_events && counters->events[end].event->leader == leader)
		end++;
	return end;
}

/* A group that can be multiplexed gets a clock, which tells how long it ran for each owner. */
static void plan_group(struct counters *counters, unsigned int leader, unsigned int end)
{
	bool multiplexed = false;

	for (unsigned int i = leader; i < end; i++) {
		struct event_slots *slots = &counters->events[i];
		const bool lent = slots->event->figure == CGPERF_FIGURE_COUNTER;

		slots->slot = lent ? (int)counters->nr_slots++ : NO_SLOT;
		multiplexed |= lent && slots->event->attr->type != PERF_TYPE_SOFTWARE &&
			       slots->event->attr->type != PERF_TYPE_TRACEPOINT;
	}
	for (unsigned int i = leader; i < end; i++)
		counters->events[i].clock_slot = multiplexed ? (int)counters->nr_slots : NO_SLOT;
	counters->nr_slots += multiplexed;
}

static int mark_unsupported(struct counters *counters, unsigned int index, const char *reason)
{
	counters->unsupported[index] = strdup(reason);
	return counters->unsupported[index] ? 0 : cgperf_no_memory();
}

int cgperf_lend_plan(struct counters *counters, const struct cgperf_cpus *cpus,
		     const struct cgperf_events *events)
{
	const unsigned int nr = events ? cgperf_events_count(events) : 0;
	int err = 0;

	counters->events = calloc(nr + 1, sizeof(*counters->events));
	counters->unsupported = calloc(nr + 1, sizeof(*counters->unsupported));
	if (cpus) {
		counters->mask_words = (cpus->nr ? cpus->cpu[cpus->nr - 1] / 32 : 0) + 1;
		counters->cpu_mask = calloc(counters->mask_words, sizeof(*counters->cpu_mask));
	}
	if (!counters->events || !counters->unsupported || (cpus && !counters->cpu_mask))
		return cgperf_no_memory();
	for (unsigned int i = 0; cpus && i < cpus->nr; i++)
		counters->cpu_mask[cpus->cpu[i] / 32] |= 1U << cpus->cpu[i] % 32;

	counters->nr_events = nr;
	for (unsigned int i = 0; !err && i < nr; i++) {
		counters->events[i].event = cgperf_events_get(events, i);
		if (counters->events[i].event->figure == CGPERF_FIGURE_CGROUP_SWITCHES)
			err = mark_unsupported(counters, i,
					       "the module counts context-switches instead");
	}
	for (unsigned int i = 0; !err && i < nr; i = group_end(counters, i))
		plan_group(counters, i, group_end(counters, i));
	return err;
}

/* One CPU's counters, by slot. */
struct cpu_fds {
	struct cgperf *cgperf;
	int cpu;
	int *fds;
	unsigned int failed;	/* the event that could not be opened or lent; else nr_events */
};

static int open_slot(struct cpu_fds *set, const struct cgperf_event *event, int slot, int *leader)
{
	struct perf_event_attr attr = *event->attr;
	int fd;

	attr.disabled = *leader < 0;
	fd = cgperf_counter_open(event, &attr, -1, set->cpu, *leader, 0);
	if (fd < 0)
		return fd;
	set->fds[slot] = fd;
	if (*leader < 0)
		*leader = fd;
	return 0;
}

static int open_group(struct cpu_fds *set, unsigned int first, unsigned int end)
{
	const struct counters *counters = &set->cgperf->counters;
	const int clock_slot = counters->events[first].clock_slot;
	int leader = -1, err = 0;

	for (unsigned int i = first; !err && i < end; i++) {
		const struct event_slots *slots = &counters->events[i];

		if (slots->slot == NO_SLOT || counters->unsupported[i] ||
		    !cgperf_counter_is_on(slots->event, set->cpu))
			continue;
		set->failed = i;
		err = open_slot(set, slots->event, slots->slot, &leader);
	}
	if (err || leader < 0)
		return err;
	if (clock_slot != NO_SLOT)
		err = open_slot(set, &group_clock, clock_slot, &leader);
	if (!err && ioctl(leader, PERF_EVENT_IOC_ENABLE))
		err = cgperf_fail(errno, "cannot enable a counter: %m");
	return err;
}

/* The module's answer to a refused counter. If that is a group's clock, its first event fails. */
static int take_refused(const struct nlmsghdr *reply, void *context)
{
	const struct nlattr *attrs[CGPERF_A_SLOT + 1];
	struct cpu_fds *set = context;
	const struct counters *counters = &set->cgperf->counters;
	int slot;

	cgperf_netlink_index_reply(reply, attrs, CGPERF_A_SLOT);
	slot = cgperf_netlink_number(attrs[CGPERF_A_SLOT]);
	for (unsigned int i = counters->nr_events; attrs[CGPERF_A_SLOT] && i--;)
		if (!counters->unsupported[i] &&
		    (counters->events[i].slot == slot || counters->events[i].clock_slot == slot))
			set->failed = i;
	return 0;
}

static int send_fds(struct cpu_fds *set)
{
	const struct counters *counters = &set->cgperf->counters;
	struct netlink *netlink = &set->cgperf->netlink;
	struct nlmsghdr *message = cgperf_netlink_request(netlink, CGPERF_CMD_LEND,
							  NLM_F_ACK | NLM_F_ECHO);

	mnl_attr_put_u32(message, CGPERF_A_CPU, set->cpu);
	mnl_attr_put(message, CGPERF_A_COUNTER_FDS, counters->nr_slots * sizeof(int), set->fds);
	set->failed = counters->nr_events;
	return cgperf_netlink_call(netlink, take_refused, set);
}

static int open_and_send(struct cpu_fds *set)
{
	const struct counters *counters = &set->cgperf->counters;
	int err = 0;

	memset(set->fds, -1, counters->nr_slots * sizeof(*set->fds));
	for (unsigned int i = 0; !err && i < counters->nr_events; i = group_end(counters, i))
		err = open_group(set, i, group_end(counters, i));
	err = err ?: send_fds(set);
	for (unsigned int slot = counters->nr_slots; slot--;)
		if (set->fds[slot] >= 0)
			close(set->fds[slot]);
	return err;
}

/* The @first_time, events that cannot be counted are marked and left out; later they fail. */
static int lend(struct cgperf *cgperf, int cpu, bool first_time)
{
	struct counters *counters = &cgperf->counters;
	struct cpu_fds set = { .cgperf = cgperf, .cpu = cpu };
	int err;

	if (counters->cpu_mask && ((unsigned int)cpu / 32 >= counters->mask_words ||
				   !(counters->cpu_mask[cpu / 32] & 1U << cpu % 32)))
		return 0;
	set.fds = calloc(counters->nr_slots, sizeof(*set.fds));
	pthread_mutex_lock(&cgperf->lock);
	do {
		err = set.fds ? open_and_send(&set) : cgperf_no_memory();
		if (!first_time || !cgperf_counter_unsupported(err) ||
		    set.failed == counters->nr_events)
			break;
		err = mark_unsupported(counters, set.failed, cgperf_reason());
	} while (!err);
	if (err == -ENODEV)
		err = 0;
	counters->failures += !!err;
	pthread_mutex_unlock(&cgperf->lock);
	free(set.fds);
	return err;
}

static void cpu_came_online(int cpu, void *cgperf)
{
	lend(cgperf, cpu, false);
}

/* cgperf_reason() is per thread, so the lending thread hands its error back in this. */
struct thread_result {
	struct cgperf *cgperf;
	int err;
	char reason[REASON_SIZE];
};

static void *lend_online_cpus(void *argument)
{
	struct cgperf_cpus *online = cgperf_cpus_online();
	struct thread_result *result = argument;

	result->err = online ? 0 : -errno;
	for (unsigned int i = 0; online && !result->err && i < online->nr; i++)
		result->err = lend(result->cgperf, online->cpu[i], true);
	strcpy(result->reason, cgperf_reason());
	cgperf_cpus_free(online);
	return NULL;
}

int cgperf_lend_start(struct cgperf *cgperf)
{
	struct thread_result result = { .cgperf = cgperf };
	struct counters *counters = &cgperf->counters;
	pthread_t thread;
	int err;

	if (!counters->nr_slots)
		return 0;
	err = cgperf_fds_reserve(counters->nr_slots) ?:
	      cgperf_hotplug_start(&counters->hotplug, cpu_came_online, cgperf) ?:
	      cgperf_thread_start(&thread, lend_online_cpus, &result);
	if (err)
		return err;
	pthread_join(thread, NULL);
	return result.err ? cgperf_fail(-result.err, "%s", result.reason) : 0;
}

void cgperf_lend_free(struct counters *counters)
{
	cgperf_hotplug_stop(&counters->hotplug);
	for (unsigned int i = 0; i < counters->nr_events; i++)
		free(counters->unsupported[i]);
	free(counters->unsupported);
	free(counters->events);
	free(counters->cpu_mask);
	*counters = (struct counters){};
}
