/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Without the module, adds to a tree's counts what /proc has: each thread's wait for a CPU, and for
 * the root the machine's time in interrupts and steal. Pressure cannot give those waits, as it is
 * a share of the wall time however many threads wait.
 */
#ifndef CGPERF_COUNT_RUN_DELAY_H
#define CGPERF_COUNT_RUN_DELAY_H

#include "count/totals.h"

struct run_delay;

struct run_delay *run_delay_open(struct totals *totals);
/* After the source's counts have been scaled. */
void run_delay_collect(struct run_delay *delay);
void run_delay_close(struct run_delay *delay);

#endif
