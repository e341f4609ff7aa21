/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_STAT_PERF_ONLY_H
#define CGPERF_STAT_PERF_ONLY_H

#include <argp.h>

/* Refuses, by name, the options of perf stat that cgperf lacks. */
extern const struct argp perf_only_argp;

#endif
