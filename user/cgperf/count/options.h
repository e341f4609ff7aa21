/* SPDX-License-Identifier: GPL-2.0 */
/* What is to be counted. */
#ifndef CGPERF_COUNT_OPTIONS_H
#define CGPERF_COUNT_OPTIONS_H

#include <cgperf.h>
#include <sys/types.h>

#include "count/figure.h"

struct target;

/* With for_export, the regions of a cgroup that come after either limit count as one. */
#define MAX_LIVE_REGIONS		1000
#define MAX_LIVE_REGIONS_PER_CGROUP	100
#define OTHER_REGIONS_NAME		"[others]"

enum count_cpus {
	CPUS_TOGETHER,
	CPUS_APART,
	CPUS_TIME_APART,	/* only the time need be known for each CPU */
	CPUS_TIME_IF_FREE,	/* likewise, unless that would take perf events */
};

/* What to do if the module cannot be used. */
enum count_fallback {
	FALLBACK_EVENTS,	/* use stock perf events */
	/* With @all_figures: use cgroupfs, and events where they add to it. */
	FALLBACK_FILES,
	FALLBACK_NONE,		/* fail */
};

/* The target and the events must outlive the counting. */
struct count_options {
	const struct target *target;
	pid_t command;		/* for TARGET_COMMAND: forked already, and waiting to exec */
	const struct cgperf_events *events;	/* may be empty */
	enum count_cpus per_cpu;
	enum count_fallback fallback;
	bool all_figures;	/* those that no event names too, as far as the source has them */
	bool per_thread;	/* for cgroups it needs the module, and excludes @tree */
	bool per_process;	/* likewise, and it always needs the module */
	bool per_region;	/* with @for_export, a region has only its cgroup's own share */
	bool tree;		/* also the cgroups below the target's, those to come included */
	/* The dearest of the module's figures to count. An event that names one raises it. */
	enum figure_source detail;
	/* With @tree: also what why judges by, and a removed culprit keeps its name in an interval. */
	bool evidence;
	bool without_blame;	/* waits are counted, but not who caused them */
	bool keeps_files_open;	/* those of cgroups that run, which makes frequent reads cheaper */
	bool disabled;		/* count nothing until count_enable() */
	bool splits_restarts;	/* a cgroup that is made again is another one */
	bool forget_removed;	/* show a removed cgroup or thread once more, then drop it */
	/*
	 * With @forget_removed, for figures that are exported as counters and so must never
	 * decrease. A removed cgroup's last figures go to its parent, and it goes on from its old
	 * totals if it is made again.
	 */
	bool for_export;
	/*
	 * With @tree: which cgroups to show, @depth levels below the target's. The share of one
	 * that is left out goes to the nearest shown above it. NULL shows all.
	 */
	bool (*shows)(const char *path, unsigned int depth, void *context);
	void *context;
};

static inline bool count_has_waits(const struct count_options *options)
{
	return options->detail >= FROM_MODULE_WAITS;
}

static inline bool count_is_per_task(const struct count_options *options)
{
	return options->per_thread || options->per_process;
}

#endif
