/* SPDX-License-Identifier: GPL-2.0 */
/* stat --against: two stretches of the history side by side. */
#ifndef CGPERF_STAT_AGAINST_H
#define CGPERF_STAT_AGAINST_H

#include "history/recall.h"
#include "stat/log.h"

void against_print(const struct stat_options *options, struct log *log, struct recall *recall);

#endif
