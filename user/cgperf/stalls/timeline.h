/* SPDX-License-Identifier: GPL-2.0 */
/* What the CPUs did around stalls, as a file of Chrome's trace events, which Perfetto opens. */
#ifndef CGPERF_STALLS_TIMELINE_H
#define CGPERF_STALLS_TIMELINE_H

#include "count/stall.h"

/* Viewers hold a whole trace in memory. Past this size, stalls are left out and counted. */
#define TIMELINE_MAX_MIB 256

struct timeline;

/* Exits if the file cannot be made. */
struct timeline *timeline_open(const char *path);
/* @dropped is as for stall_print_json(). */
void timeline_add(struct timeline *timeline, const struct stall *stall, uint64_t dropped);
/* False, after a warning, if the file could not be written. */
bool timeline_close(struct timeline *timeline);

#endif
