/* SPDX-License-Identifier: LGPL-2.1 */
/* The module's replies as structs. What a newer module adds is skipped. */
#ifndef CGPERF_DECODE_H
#define CGPERF_DECODE_H

#include <linux/netlink.h>

#include "cgperf.h"

#define NO_SLOT		(-1)

/* Where a row has an event's count, and its running time if that can fall short. */
struct event_slots {
	const struct cgperf_event *event;
	int slot, clock_slot;
};

struct dump {
	const struct event_slots *events;
	unsigned int nr_events;
	struct cgperf_count *counts;	/* room for @nr_events */
	cgperf_visit_fn *visit;
	void *context;
	struct cgperf_summary summary;
	struct cgperf_owner owner;
	char name[256];
};

struct stall_dump {
	cgperf_stall_fn *visit;
	void *context;
	struct cgperf_dropped dropped;
	struct cgperf_slice *slices;	/* of the next stall: room for CGPERF_MAX_SLICES, or NULL */
	unsigned int nr_slices;
};

int cgperf_decode_info(const struct nlmsghdr *reply, void *info);
int cgperf_decode_record(const struct nlmsghdr *reply, void *dump);
int cgperf_decode_stall_record(const struct nlmsghdr *reply, void *stall_dump);

#endif
