/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_OUTPUT_GRID_H
#define CGPERF_OUTPUT_GRID_H

#include "output/field.h"

/* For each event, a line for each owner and a column for each CPU. */
void grid_print(struct table *table);

#endif
