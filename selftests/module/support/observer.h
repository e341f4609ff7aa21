/* SPDX-License-Identifier: GPL-2.0 */
/* Observers, and the counters that they lend. */
#ifndef OBSERVER_H
#define OBSERVER_H

#include <linux/perf_event.h>

#include "reply.h"

/* Returns the socket. */
int observer_open(const struct attribute *attributes);
#define observe(...) observer_open(ATTRIBUTES(__VA_ARGS__))

/*
 * An observer whose one counter counts units of work(). Unlike time, units are exact
 * however slowly the guest runs.
 */
int observe_units(enum cgperf_owner_kind kind, __u32 flags);

/* These return the descriptor, or -1. */
int event_open(struct perf_event_attr attr, pid_t pid, int cpu, int leader, int flags);
int software_counter(int config, int cpu, int leader);
int unit_counter(int cpu);
__u64 counter_value(int fd);
__u64 tracepoint_id(const char *name);

/* Returns 0 or -errno. */
int lend(int sock, int cpu, const int *fds, size_t nr_fds);

__u64 module_bytes(void);
__u64 module_limit(enum cgperf_limit_attr limit);

#endif
