/* SPDX-License-Identifier: LGPL-2.1 */
/* Stock perf events that count. */
#ifndef CGPERF_INTERNAL_COUNTER_H
#define CGPERF_INTERNAL_COUNTER_H

#include <cgperf.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* The bare system call, close-on-exec. Returns a descriptor, or -errno with errno set. */
int cgperf_perf_event_open(const struct perf_event_attr *attr, int pid, int cpu, int group,
			   unsigned long flags);

/*
 * The same for counting, with a reason. If only user space may be counted and @event leaves that
 * open, it changes @attr to do so.
 */
int cgperf_counter_open(const struct cgperf_event *event, struct perf_event_attr *attr, int pid,
			int cpu, int group, unsigned long flags);
/* 0 if the calling thread can count @event, or else the error of opening it. */
int cgperf_counter_try(const struct cgperf_event *event);
/* Whether that error means that the machine lacks the event, so that others may still count. */
bool cgperf_counter_unsupported(int err);
bool cgperf_counter_is_on(const struct cgperf_event *event, int cpu);
int cgperf_counter_read(int fd, struct cgperf_count *values);
/* What it would have counted, had it run for all the time that it was enabled. */
uint64_t cgperf_counter_scale(uint64_t count, uint64_t enabled, uint64_t running);

#endif
