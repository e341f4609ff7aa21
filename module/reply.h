/* SPDX-License-Identifier: GPL-2.0 */
/* The answers to CGPERF_CMD_READ and CGPERF_CMD_READ_STALLS. */
#ifndef _CGPERF_REPLY_H
#define _CGPERF_REPLY_H

#include "dump.h"
#include "stall.h"
#include "totals.h"

/* What a READ covers. */
struct cgperf_query {
	u64 id;			/* of a cgroup, or 0 for the default */
	struct cgroup *cgroup;	/* held; NULL if only the totals may remember it */
	int cpu;		/* for a sum; -1 is all */
};

int cgperf_reply_sum(struct cgperf_totals *totals, const struct cgperf_query *query,
		     struct sk_buff *skb);
int cgperf_reply_dump(struct cgperf_totals *totals, const struct cgperf_query *query,
		      struct cgperf_dump *dump);
int cgperf_reply_stalls(struct cgperf_stall_watch *watch, struct cgperf_dump *dump);

#endif
