/* SPDX-License-Identifier: LGPL-2.1 */
#ifndef CGPERF_CLIENT_H
#define CGPERF_CLIENT_H

#include "decode.h"
#include "internal/hotplug.h"
#include "netlink.h"

/* The counters that an observer lends. Events of the module's own figures take no slot. */
struct loan {
	struct placement *placements;	/* for each event */
	char **unsupported;		/* likewise */
	unsigned int nr_events, nr_slots;
	uint32_t *cpu_mask;		/* as CGPERF_A_CPUS; NULL for all */
	unsigned int mask_words;
	struct hotplug hotplug;
	uint64_t failures;
};

struct cgperf {
	pthread_mutex_t lock;		/* of @netlink and @loan, against the hotplug thread */
	struct loan loan;
	bool observing;
	struct cgperf_info info;
	struct dump dump;
	struct netlink netlink;
};

int cgperf_loan_plan(struct loan *loan, const struct cgperf_cpus *cpus,
		     const struct cgperf_events *events);
int cgperf_loan_start(struct cgperf *cgperf);
void cgperf_loan_free(struct loan *loan);

#endif
