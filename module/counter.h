/* SPDX-License-Identifier: GPL-2.0 */
/* Lent counters, and reading them at a context switch. */
#ifndef _CGPERF_COUNTER_H
#define _CGPERF_COUNTER_H

#include <linux/cgperf.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>

#define CGPERF_MAX_COUNTERS 128

enum cgperf_reading {
	CGPERF_READ_COUNT,	/* event->count is always up to date */
	CGPERF_READ_CLOCK,	/* cpu-clock */
	CGPERF_READ_PMU,
	CGPERF_READ_NOTHING,	/* an empty slot */
};

struct cgperf_counter {
	struct perf_event *event;
	u64 last;		/* its value when it was last read */
	enum cgperf_reading reading;
	struct file *file;
};

/* The counters that one observer has lent for one CPU, by slot. */
struct cgperf_counters {
	struct cgperf_counter *end;
	u64 rebased;		/* times that one stepped back */
	struct cgperf_counter slot[];
};

/*
 * Adds to @total what each counter has gained since the last call. Runs on the
 * counters' CPU with interrupts off, which keeps perf from moving them on or
 * off the PMU. @now is local_clock(), which is also what cpu-clock counts.
 */
static __always_inline void cgperf_counters_charge(struct cgperf_counters *counters, u64 *total,
						   u64 now)
{
	struct cgperf_counter *counter = counters->slot;

	do {
		struct perf_event *event = counter->event;
		u64 value;
		s64 step;

		if (likely(counter->reading == CGPERF_READ_COUNT)) {
			value = local64_read(&event->count);
		} else if (counter->reading == CGPERF_READ_CLOCK) {
			value = local64_read(&event->count);
			if (likely(event->oncpu >= 0))
				value += now - local64_read(&event->hw.prev_count);
		} else if (counter->reading == CGPERF_READ_PMU) {
			if (event->oncpu >= 0)
				event->pmu->read(event);
			value = local64_read(&event->count);
		} else {
			continue;
		}

		step = value - counter->last;
		counter->last = value;
		if (likely(step >= 0))
			*total += step;
		else
			WRITE_ONCE(counters->rebased, counters->rebased + 1);
	} while (total++, ++counter != counters->end);
}

struct cgperf_counters *cgperf_counters_borrow(const s32 *fds, unsigned int n, unsigned int cpu,
					       int *refused, struct netlink_ext_ack *extack);
void cgperf_counters_return(struct cgperf_counters *counters);
enum cgperf_counter_state cgperf_counter_state(const struct cgperf_counter *counter);

#endif
