/* SPDX-License-Identifier: LGPL-2.1 */
/* The four sources of event names: the perf ABI, PMUs in sysfs, tracefs and libpfm4. */
#ifndef CGPERF_INTERNAL_NAMES_H
#define CGPERF_INTERNAL_NAMES_H

/* @note is an alias or a description, or "". A result other than 0 ends the walk. */
typedef int cgperf_name_fn(const char *name, const char *kind, const char *note, void *context);

int cgperf_generic_walk(cgperf_name_fn *visit, void *context);
int cgperf_pmu_walk(cgperf_name_fn *visit, void *context);
/* Those that match "SYSTEM:NAME", both globs. */
int cgperf_tracepoint_walk(const char *pattern, cgperf_name_fn *visit, void *context);
int cgperf_vendor_walk(cgperf_name_fn *visit, void *context);

#endif
