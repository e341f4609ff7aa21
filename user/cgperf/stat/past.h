/* SPDX-License-Identifier: GPL-2.0 */
/* stat about the past. */
#ifndef CGPERF_STAT_PAST_H
#define CGPERF_STAT_PAST_H

#include "stat/log.h"

/* Prints what the options ask for. Returns what --strict objects to, allocated, or NULL. */
char *stat_past(const struct stat_options *options, struct log *log);

#endif
