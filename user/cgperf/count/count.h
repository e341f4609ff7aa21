/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts on the running machine. It uses the module where it can, and stock perf events and cgroup
 * files where it cannot; all give the same reading. Failures leave their text in cgperf_reason().
 */
#ifndef CGPERF_COUNT_COUNT_H
#define CGPERF_COUNT_COUNT_H

#include "count/options.h"
#include "count/reading.h"

struct counting;

/* Counting has begun on return; for a command that is itself the target, it begins at its exec. */
struct counting *count_open(const struct count_options *options);
/* One line to be said once, on a terminal: what the source lacks, and the cure. Or NULL. */
const char *count_notice(const struct counting *counting);
/* Prints that line, and one for each event that is not supported. */
void count_warn(const struct counting *counting);
/* Stops or resumes counting, for --control and -D. */
int count_enable(struct counting *counting, bool enable);
/* Ends an interval. The reading is good until the next call of any function here. */
const struct reading *count_read(struct counting *counting);
/* The same in the middle of a run: removed cgroups keep their blame, as they may be made again. */
const struct reading *count_peek(struct counting *counting);
/*
 * When the last reading ended or counting began, on the monotonic clock. On a crowded machine that
 * can be seconds before the call returned.
 */
int64_t count_time(const struct counting *counting);
/*
 * For a program that runs for good; call it after each read. It takes up the module once that is
 * there, starts again after a failure, and says so. The totals go on, without the time in between.
 * True if the source has changed, which ends the last reading.
 */
bool count_renew(struct counting *counting);
void count_close(struct counting *counting);

#endif
