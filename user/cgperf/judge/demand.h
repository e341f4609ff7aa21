/* SPDX-License-Identifier: GPL-2.0 */
/* What a throttled cgroup would have used in one period of its cpu.max, had it been let. */
#ifndef CGPERF_JUDGE_DEMAND_H
#define CGPERF_JUDGE_DEMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SAMPLES_PER_PERIOD 10

/* A cgroup's cpu.stat at one moment, in nanoseconds. */
struct usage_sample {
	int64_t time;
	int64_t used;
	int64_t throttled;	/* summed over CPUs; it grows when a throttle ends */
};

struct demand {
	uint64_t time;		/* in the busiest period; 0 if it did not run */
	unsigned int further_cpus;	/* that it used at once, beyond the first */
	bool was_throttled;	/* or else @time is simply what it used */
	bool at_least;		/* the work never caught up, so there may be more */
};

struct demand demand_find(const struct usage_sample *samples, size_t count, int64_t quota,
			  int64_t period);
/* The quota to advise: the demand with a margin, in whole milliseconds. */
uint64_t demand_quota(const struct demand *demand);

#endif
