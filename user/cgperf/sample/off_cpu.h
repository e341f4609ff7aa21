/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes samples whose period is how long a thread slept. A sample of context-switches gives the
 * stack as the thread leaves its CPU; the kernel's switch records say whether it was preempted,
 * and when it ran again. That may be on another CPU, so the records are first put in time order.
 */
#ifndef CGPERF_SAMPLE_OFF_CPU_H
#define CGPERF_SAMPLE_OFF_CPU_H

#include "sample/describe.h"
#include "sample/event.h"
#include "sample/sleepers.h"

struct off_cpu_totals {
	uint64_t samples;
	uint64_t asleep_ns;
	uint64_t preempted_ns;	/* off the CPU but runnable, which is not in the samples */
	uint64_t dropped;	/* sleeps whose end may have been lost */
};

struct off_cpu;

/* @attr is that of the event which samples the switches. */
struct off_cpu *off_cpu_new(const struct perf_event_attr *attr, struct sink sink);
/* Before anything is fed: a thread has been asleep since the recording began, at @since. */
void off_cpu_add_sleeper(struct off_cpu *off_cpu, const struct sleeper *sleeper, uint64_t id,
			 uint64_t since);
/* Takes that event's samples that have user registers, and all records that are not samples. */
void off_cpu_feed(struct off_cpu *off_cpu, const struct perf_event_header *record);
/* Every ring has been drained once more. */
void off_cpu_end_round(struct off_cpu *off_cpu);
/* Counts the sleeps that still go on until @now. */
struct off_cpu_totals off_cpu_finish(struct off_cpu *off_cpu, uint64_t now);
void off_cpu_free(struct off_cpu *off_cpu);

#endif
