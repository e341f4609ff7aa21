/* SPDX-License-Identifier: LGPL-2.1 */
/* The four sources of event names: the perf ABI, PMUs in sysfs, tracefs and libpfm4. */
#ifndef CGPERF_INTERNAL_NAMES_H
#define CGPERF_INTERNAL_NAMES_H

#include <cgperf.h>

/* @note is an alias or a description, or "". A result other than 0 ends the walk. */
typedef int cgperf_name_fn(const char *name, const char *kind, const char *note, void *context);

int cgperf_generic_walk(cgperf_name_fn *visit, void *context);
int cgperf_pmu_walk(cgperf_name_fn *visit, void *context);
/* Those that match "SYSTEM:NAME", both globs. */
int cgperf_tracepoint_walk(const char *pattern, cgperf_name_fn *visit, void *context);
int cgperf_vendor_walk(cgperf_name_fn *visit, void *context);

/*
 * Lets a list also take the names of figures that the caller works out itself. For such a name,
 * @extension returns true and sets the unit, the scale and a figure from CGPERF_FIRST_EXTENSION on.
 */
#define CGPERF_FIRST_EXTENSION 256
typedef bool cgperf_extension_fn(const char *name, struct cgperf_event *event);
void cgperf_events_extend(struct cgperf_events *events, cgperf_extension_fn *extension);

#endif
