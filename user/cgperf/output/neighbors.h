/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_OUTPUT_NEIGHBORS_H
#define CGPERF_OUTPUT_NEIGHBORS_H

#include "output/field.h"

/* For each cgroup: how long it waited, how long a quota held it, and who had its CPU. */
void neighbors_print(struct table *table);

#endif
