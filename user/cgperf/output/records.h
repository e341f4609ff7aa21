/* SPDX-License-Identifier: GPL-2.0 */
/* stat's output for programs. */
#ifndef CGPERF_OUTPUT_RECORDS_H
#define CGPERF_OUTPUT_RECORDS_H

#include <stdio.h>

#include "output/results.h"

/* One line for each record, in perf's order: CSV with @separator, or JSON if that is NULL. */
void records_print(FILE *out, const struct results *results, const char *separator);

#endif
