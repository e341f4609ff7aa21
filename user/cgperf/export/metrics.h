/* SPDX-License-Identifier: GPL-2.0 */
/* A reading as Prometheus metrics. */
#ifndef CGPERF_EXPORT_METRICS_H
#define CGPERF_EXPORT_METRICS_H

#include <stdio.h>

#include "count/reading.h"
#include "export/recent.h"

struct metrics_options {
	bool per_cpu;
	bool histogram;
	const struct recent_calls *recent;	/* NULL for no regions */
};

/* Prometheus's text format. Without a @reading, it only says that the module is not up. */
void metrics_write(FILE *out, const struct reading *reading, const struct metrics_options *options);

#endif
