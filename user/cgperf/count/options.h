/* SPDX-License-Identifier: GPL-2.0 */
/* What a counting session is asked for. */
#ifndef CGPERF_COUNT_OPTIONS_H
#define CGPERF_COUNT_OPTIONS_H

#include <cgperf.h>
#include <sys/types.h>

struct target;

/* With live_only, the regions of a cgroup that come after either limit count as one. */
#define MAX_LIVE_REGIONS		1000
#define MAX_LIVE_REGIONS_PER_CGROUP	100
#define OTHER_REGIONS_NAME		"[others]"

/* The target and the events must outlive the session. */
struct count_options {
	const struct target *target;
	pid_t command;		/* for TARGET_COMMAND: forked already, and waiting to exec */
	const struct cgperf_events *events;	/* may be empty */
	bool all_figures;	/* those that no event names too, as far as the source has them */
	bool per_cpu;
	bool only_time_per_cpu;	/* with @per_cpu: the rest may be missing there */
	bool per_thread;	/* for cgroups it needs the module, and excludes @tree */
	bool per_process;	/* likewise, and it always needs the module */
	bool per_region;	/* with @live_only, a region has only its cgroup's own share */
	bool tree;		/* also the cgroups below the target's, those to come included */
	bool waits;		/* wait, histogram, throttling and blame; wait-time implies it */
	bool blame_on_request;	/* see reading.find_blame */
	bool disabled;		/* count nothing until count_enable() */
	bool need_module;	/* fail instead of falling back */
	bool files_suffice;	/* with @all_figures: a fallback can do without perf events */
	bool forget_removed;	/* show a removed cgroup or thread once more, then drop it */
	/*
	 * For a watcher that runs for good, with @forget_removed: leave out cgroups that have not
	 * run, give the last figures of a removed one to its parent, and let no blame fall.
	 */
	bool live_only;
	bool idle_too;		/* with @live_only: leave out no cgroup after all */
	/*
	 * With @tree: which cgroups to show, @depth levels below the target's. The share of one
	 * that is left out goes to the nearest shown above it. NULL shows all.
	 */
	bool (*shows)(const char *path, unsigned int depth, void *context);
	void *context;
};

static inline bool count_is_per_task(const struct count_options *options)
{
	return options->per_thread || options->per_process;
}

#endif
