/* SPDX-License-Identifier: GPL-2.0 */
/* Stock perf events for a session's events at one site: a CPU, a cgroup on a CPU, or a thread. */
#ifndef CGPERF_COUNT_SITE_H
#define CGPERF_COUNT_SITE_H

#include "count/ledger.h"

struct site {
	int pid, cpu;		/* and @flags, as perf_event_open() takes them */
	unsigned long flags;
	bool reopened;		/* not on the session's thread, so it leaves the ledger alone */
	bool ended;		/* to be read once more */
	struct probe {
		int fd;
		struct cgperf_count last;
	} *probes;		/* one for each event, and one for time and switches */
};

/* How many descriptors a site takes at most. */
unsigned int site_descriptors(const struct ledger *ledger);
/* -ESRCH if the thread or cgroup is gone, -ENODEV if the CPU is offline. */
int site_open(struct site *site, struct ledger *ledger);
void site_end(struct site *site, const struct ledger *ledger);
void site_collect(struct site *site, struct ledger *ledger, struct account *account);
void site_close(struct site *site, const struct ledger *ledger);

#endif
