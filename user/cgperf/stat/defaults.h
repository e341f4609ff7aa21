/* SPDX-License-Identifier: GPL-2.0 */
/* The events that perf stat counts when it is given none, and those of -d. */
#ifndef CGPERF_STAT_DEFAULTS_H
#define CGPERF_STAT_DEFAULTS_H

#include <cgperf.h>

/* For whole CPUs, perf takes cpu-clock where it takes task-clock otherwise. */
void defaults_add(struct cgperf_events *events, bool cpu_clock);
/* All that -d, -dd or -ddd add, for a @level of 1 to 3. */
void defaults_add_details(struct cgperf_events *events, unsigned int level);

#endif
