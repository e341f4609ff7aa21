/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_JUDGE_SATURATE_H
#define CGPERF_JUDGE_SATURATE_H

#include <stdint.h>

/* The figures of a damaged history may multiply to more than an integer holds. */
static inline uint64_t saturate(double value)
{
	if (value >= (double)INT64_MAX)
		return INT64_MAX;
	return value > 0 ? (uint64_t)value : 0;
}

#endif
