/* SPDX-License-Identifier: GPL-2.0 */
/* The monotonic clock, and units of time. */
#ifndef CGPERF_CLI_CLOCK_H
#define CGPERF_CLI_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NSEC_PER_MSEC INT64_C(1000000)
#define NSEC_PER_SEC INT64_C(1000000000)

static inline int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline int64_t monotonic_ms(void)
{
	return monotonic_ns() / NSEC_PER_MSEC;
}

#endif
