/* SPDX-License-Identifier: GPL-2.0 */
/* stat --against: two ranges of the history side by side. */
#ifndef CGPERF_STAT_AGAINST_H
#define CGPERF_STAT_AGAINST_H

#include "stat/log.h"

/* Returns why the comparison fails though it was printed, allocated; or NULL. */
char *against_print(const struct stat_options *options, struct log *log);

#endif
