/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A bar for bytes read, on standard error if that is a terminal and the work
 * has taken half a second. With a @total of 0 it shows only the amount.
 */
#ifndef CGPERF_CLI_PROGRESS_H
#define CGPERF_CLI_PROGRESS_H

#include <stdint.h>

void progress_show(uint64_t done, uint64_t total);
void progress_hide(void);

#endif
