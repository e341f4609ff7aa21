/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds to a tree's counts what the memory, pids and io controllers have counted: kills, refusals,
 * limits that were hit, the memory in use, and the use of each disk.
 */
#ifndef CGPERF_COUNT_CONTROLLERS_H
#define CGPERF_COUNT_CONTROLLERS_H

#include "count/totals.h"

struct controllers;

struct controllers *controllers_open(struct totals *totals);
/* After the source's counts have been scaled. Only the files of active cgroups are read. */
void controllers_collect(struct controllers *controllers);
void controllers_close(struct controllers *controllers);

#endif
