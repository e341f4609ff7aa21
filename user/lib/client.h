/* SPDX-License-Identifier: LGPL-2.1 */
/* What a connection to the module holds. */
#ifndef CGPERF_CLIENT_H
#define CGPERF_CLIENT_H

#include "decode.h"
#include "internal/hotplug.h"
#include "netlink.h"

/* The counters that an observer lends. Events of the module's own figures take no slot. */
struct counters {
	struct event_slots *events;
	char **unsupported;		/* for each event: why it is not counted, or NULL */
	unsigned int nr_events, nr_slots;
	uint32_t *cpu_mask;		/* as CGPERF_A_CPUS; NULL for all */
	unsigned int mask_words;
	struct hotplug hotplug;
	uint64_t failures;		/* times that a CPU got no counters */
};

struct cgperf {
	pthread_mutex_t lock;		/* of @netlink and @counters, against the hotplug thread */
	struct counters counters;
	bool observing;
	struct cgperf_info info;
	struct dump dump;
	int stall_fd;			/* the eventfd, or -1 while no stalls are watched */
	struct stall_dump stalls;
	struct netlink netlink;
};

int cgperf_lend_plan(struct counters *counters, const struct cgperf_cpus *cpus,
		     const struct cgperf_events *events);
int cgperf_lend_start(struct cgperf *cgperf);
void cgperf_lend_free(struct counters *counters);

#endif
