/* SPDX-License-Identifier: GPL-2.0 */
/* The file of metrics for node_exporter's textfile collector. */
#ifndef CGPERF_EXPORT_TEXTFILE_H
#define CGPERF_EXPORT_TEXTFILE_H

#include <stdbool.h>
#include <stdio.h>

/* Replaces @path with what @write writes, at once or not at all. A failure prints one line. */
bool textfile_replace(const char *path, void (*write)(FILE *out, void *context), void *context);

#endif
