/* SPDX-License-Identifier: LGPL-2.1 */
/* How each source of names turns one into an event. */
#ifndef CGPERF_ENTRY_H
#define CGPERF_ENTRY_H

#include <linux/perf_event.h>

#include "cgperf.h"

#define PMU_DIR "bus/event_source/devices"

/* An event while it is parsed, and as the list keeps it. */
struct event_entry {
	struct cgperf_event event;
	struct perf_event_attr attr;
	struct cgperf_cpus *cpus;
	char *name;
	char unit[32];
	char pmu[64];		/* set along with @cpus */
	bool renamed;		/* by a name= term */
};

/* Each of these returns 0, or -ENOENT without a reason if the name is not one of its own. */
int cgperf_generic_encode(struct event_entry *entry, const char *name);
int cgperf_tracepoint_encode(struct event_entry *entry, const char *name);
int cgperf_vendor_encode(struct event_entry *entry, const char *name);

bool cgperf_pmu_is_core(const char *pmu);
bool cgperf_pmu_has_event(const char *pmu, const char *name);
/* The PMUs of a CPU with several kinds of core, as cgperf_sysfs_list() gives them; or NULL. */
char **cgperf_pmu_hybrid(void);
int cgperf_pmu_type(const char *pmu);	/* -1 if there is none */
/* Ties an event to the CPUs of @pmu, unless it has them all. A generic one keeps its type. */
int cgperf_pmu_bind(struct event_entry *entry, const char *pmu);
/* Applies "event=0x3c,edge,name=x". Without @pmu, only the terms that every event takes. */
int cgperf_pmu_terms(struct event_entry *entry, const char *pmu, const char *terms);

#endif
