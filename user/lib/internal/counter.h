/* SPDX-License-Identifier: LGPL-2.1 */
/* Stock perf events that count. */
#ifndef CGPERF_INTERNAL_COUNTER_H
#define CGPERF_INTERNAL_COUNTER_H

#include <cgperf.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct counter_values {
	uint64_t count, enabled, running;
};

/*
 * perf_event_open() with a reason. If only user space may be counted and @event leaves that open,
 * it changes @attr to do so.
 */
int cgperf_counter_open(const struct cgperf_event *event, struct perf_event_attr *attr, int pid,
			int cpu, int group, unsigned long flags);
/* Whether that error means that the machine lacks the event, so that others may still count. */
bool cgperf_counter_unsupported(int err);
bool cgperf_counter_is_on(const struct cgperf_event *event, int cpu);
int cgperf_counter_read(int fd, struct counter_values *values);
/* What it would have counted, had it run for all the time that it was enabled. */
uint64_t cgperf_counter_scale(uint64_t count, uint64_t enabled, uint64_t running);

#endif
