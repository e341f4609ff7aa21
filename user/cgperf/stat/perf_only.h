/* SPDX-License-Identifier: GPL-2.0 */
/* Options that only perf stat has are refused by name. */
#ifndef CGPERF_STAT_PERF_ONLY_H
#define CGPERF_STAT_PERF_ONLY_H

#include <argp.h>

extern const struct argp perf_only_argp;

#endif
