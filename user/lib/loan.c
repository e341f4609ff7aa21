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

static unsigned int group_end(const struct loan *loan, unsigned int leader)
{
	unsigned int end = leader + 1;

	while (end < loan->nr_events && loan->placements[end].event->leader == leader)
		end++;
	return end;
}

/* A group that takes turns on a PMU gets a clock, which tells how long it ran for each owner. */
static void plan_group(struct loan *loan, unsigned int leader, unsigned int end)
{
	bool takes_turns = false;

	for (unsigned int i = leader; i < end; i++) {
		struct placement *place = &loan->placements[i];
		const bool lent = place->event->figure == CGPERF_FIGURE_COUNTER;

		place->slot = lent ? (int)loan->nr_slots++ : NO_SLOT;
		takes_turns |= lent && place->event->attr->type != PERF_TYPE_SOFTWARE &&
			       place->event->attr->type != PERF_TYPE_TRACEPOINT;
	}
	for (unsigned int i = leader; i < end; i++)
		loan->placements[i].clock_slot = takes_turns ? (int)loan->nr_slots : NO_SLOT;
	loan->nr_slots += takes_turns;
}

static int give_up(struct loan *loan, unsigned int index, const char *reason)
{
	loan->unsupported[index] = strdup(reason);
	return loan->unsupported[index] ? 0 : cgperf_no_memory();
}

int cgperf_loan_plan(struct loan *loan, const struct cgperf_cpus *cpus,
		     const struct cgperf_events *events)
{
	const unsigned int nr = events ? cgperf_events_count(events) : 0;
	int err = 0;

	loan->placements = calloc(nr + 1, sizeof(*loan->placements));
	loan->unsupported = calloc(nr + 1, sizeof(*loan->unsupported));
	if (cpus) {
		loan->mask_words = (cpus->nr ? cpus->cpu[cpus->nr - 1] / 32 : 0) + 1;
		loan->cpu_mask = calloc(loan->mask_words, sizeof(*loan->cpu_mask));
	}
	if (!loan->placements || !loan->unsupported || (cpus && !loan->cpu_mask))
		return cgperf_no_memory();
	for (unsigned int i = 0; cpus && i < cpus->nr; i++)
		loan->cpu_mask[cpus->cpu[i] / 32] |= 1U << cpus->cpu[i] % 32;

	loan->nr_events = nr;
	for (unsigned int i = 0; !err && i < nr; i++) {
		loan->placements[i].event = cgperf_events_get(events, i);
		if (loan->placements[i].event->figure == CGPERF_FIGURE_CGROUP_SWITCHES)
			err = give_up(loan, i, "the module counts context-switches instead");
	}
	for (unsigned int i = 0; !err && i < nr; i = group_end(loan, i))
		plan_group(loan, i, group_end(loan, i));
	return err;
}

/* One CPU's counters, by slot. */
struct offer {
	struct cgperf *cgperf;
	int cpu;
	int *fds;
	unsigned int culprit;	/* the event that could not be opened or lent */
};

static int open_slot(struct offer *offer, const struct cgperf_event *event, int slot, int *leader)
{
	struct perf_event_attr attr = *event->attr;
	int fd;

	attr.disabled = *leader < 0;
	fd = cgperf_counter_open(event, &attr, -1, offer->cpu, *leader, 0);
	if (fd < 0)
		return fd;
	offer->fds[slot] = fd;
	if (*leader < 0)
		*leader = fd;
	return 0;
}

static int open_group(struct offer *offer, unsigned int first, unsigned int end)
{
	const struct loan *loan = &offer->cgperf->loan;
	const int clock_slot = loan->placements[first].clock_slot;
	int leader = -1, err = 0;

	for (unsigned int i = first; !err && i < end; i++) {
		const struct placement *place = &loan->placements[i];

		if (place->slot == NO_SLOT || loan->unsupported[i] ||
		    !cgperf_counter_is_on(place->event, offer->cpu))
			continue;
		offer->culprit = i;
		err = open_slot(offer, place->event, place->slot, &leader);
	}
	if (err || leader < 0)
		return err;
	if (clock_slot != NO_SLOT)
		err = open_slot(offer, &group_clock, clock_slot, &leader);
	if (!err && ioctl(leader, PERF_EVENT_IOC_ENABLE))
		err = cgperf_fail(errno, "cannot enable a counter: %m");
	return err;
}

static int send_offer(const struct offer *offer)
{
	struct netlink *netlink = &offer->cgperf->netlink;
	struct nlmsghdr *message = cgperf_netlink_request(netlink, CGPERF_CMD_LEND, 0);

	mnl_attr_put_u32(message, CGPERF_A_CPU, offer->cpu);
	mnl_attr_put(message, CGPERF_A_COUNTER_FDS,
		     offer->cgperf->loan.nr_slots * sizeof(*offer->fds), offer->fds);
	return cgperf_netlink_call(netlink, NULL, NULL);
}

/* Opens and lends the counters of the events before @end. */
static int try_offer(struct offer *offer, unsigned int end)
{
	const struct loan *loan = &offer->cgperf->loan;
	int err = 0;

	memset(offer->fds, -1, loan->nr_slots * sizeof(*offer->fds));
	for (unsigned int i = 0, next; !err && i < end; i = next) {
		next = group_end(loan, i);
		err = open_group(offer, i, next < end ? next : end);
	}
	if (!err) {
		offer->culprit = loan->nr_events;
		err = send_offer(offer);
	}
	for (unsigned int slot = loan->nr_slots; slot--;)
		if (offer->fds[slot] >= 0)
			close(offer->fds[slot]);
	return err;
}

/* The module does not say which counter it refuses, so offer one more each time until it does. */
static int find_refused(struct offer *offer)
{
	const struct loan *loan = &offer->cgperf->loan;

	for (unsigned int i = 0; i < loan->nr_events; i++) {
		const int err = loan->unsupported[i] ? 0 : try_offer(offer, i + 1);

		if (err) {
			offer->culprit = i;
			return err;
		}
	}
	return 0;
}

/* With @sift, events that cannot be counted are given up. */
static int lend(struct cgperf *cgperf, int cpu, bool sift)
{
	struct loan *loan = &cgperf->loan;
	struct offer offer = { .cgperf = cgperf, .cpu = cpu };
	int err;

	if (loan->cpu_mask && ((unsigned int)cpu / 32 >= loan->mask_words ||
			       !(loan->cpu_mask[cpu / 32] & 1U << cpu % 32)))
		return 0;
	offer.fds = calloc(loan->nr_slots, sizeof(*offer.fds));
	pthread_mutex_lock(&cgperf->lock);
	for (;;) {
		err = offer.fds ? try_offer(&offer, loan->nr_events) : cgperf_no_memory();
		if (sift && err == -EINVAL && offer.culprit == loan->nr_events)
			err = find_refused(&offer);
		if (!sift || !cgperf_counter_unsupported(err) || offer.culprit == loan->nr_events)
			break;
		err = give_up(loan, offer.culprit, cgperf_reason());
		if (err)
			break;
	}
	if (err == -ENODEV)
		err = 0;
	loan->failures += !!err;
	pthread_mutex_unlock(&cgperf->lock);
	free(offer.fds);
	return err;
}

static void cpu_came_online(int cpu, void *cgperf)
{
	lend(cgperf, cpu, false);
}

/* Errors are the lending thread's own, so it hands them over. */
struct errand {
	struct cgperf *cgperf;
	int err;
	char *reason;
};

static void *lend_everywhere(void *argument)
{
	struct cgperf_cpus *online = cgperf_cpus_online();
	struct errand *errand = argument;

	errand->err = online ? 0 : -errno;
	for (unsigned int i = 0; online && !errand->err && i < online->nr; i++)
		errand->err = lend(errand->cgperf, online->cpu[i], true);
	errand->reason = errand->err ? strdup(cgperf_reason()) : NULL;
	cgperf_cpus_free(online);
	return NULL;
}

int cgperf_loan_start(struct cgperf *cgperf)
{
	struct errand errand = { .cgperf = cgperf };
	struct loan *loan = &cgperf->loan;
	pthread_t thread;
	int err;

	if (!loan->nr_slots)
		return 0;
	err = cgperf_fds_reserve(loan->nr_slots) ?:
	      cgperf_hotplug_start(&loan->hotplug, cpu_came_online, cgperf) ?:
	      cgperf_thread_start(&thread, lend_everywhere, &errand);
	if (err)
		return err;
	pthread_join(thread, NULL);
	err = errand.err ? cgperf_fail(-errand.err, "%s", errand.reason ?: "out of memory") : 0;
	free(errand.reason);
	return err;
}

void cgperf_loan_free(struct loan *loan)
{
	cgperf_hotplug_stop(&loan->hotplug);
	for (unsigned int i = 0; i < loan->nr_events; i++)
		free(loan->unsupported[i]);
	free(loan->unsupported);
	free(loan->placements);
	free(loan->cpu_mask);
	*loan = (struct loan){};
}
