/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each cgroup had, used and wanted over a range of the history, which is read in steps.
 * Amounts of CPU are in thousandths of one, and times in nanoseconds.
 */
#ifndef CGPERF_SIZE_USAGE_H
#define CGPERF_SIZE_USAGE_H

#include "session/session.h"

/* One step of the range, for one cgroup. */
struct usage_step {
	int64_t since;
	uint64_t elapsed;
	uint64_t used, wanted;	/* times */
};

struct usage {
	const char *path;
	struct usage *parent;		/* NULL for the topmost */
	bool removed, has_children;	/* the first as of the end of the range */

	/* Its last settings. Each is 0 if it is not set, or not known. */
	char *settings;
	uint64_t weight, quota, period;
	unsigned int cpus;		/* that it may use; never 0 */

	struct usage_step *steps;	/* those in which it existed, in order */
	size_t nr_steps;
	uint64_t behind_others;		/* its wait for CPUs that other cgroups had */
	uint64_t throttled;		/* by any limit */
	uint64_t throttled_at;		/* the highest limit of its own that throttled it */
	const char *other_limit;	/* another cgroup whose limit did, or NULL */
	uint64_t peak[NR_PEAKS];

	/* For subjects_find(): */
	uint64_t weight_below;		/* the sum over its children, less 1 for each */
	bool is_covered;		/* it is sized, or lies in one that is */
};

struct usages {
	struct usage **usage;	/* a parent comes before its children */
	size_t nr;
	int64_t since, until;	/* of what was counted */
	uint64_t elapsed, step;
	bool lacks_waits;	/* the module was missing for some of the time */
	struct hash by_path, texts;
};

/* Reads all cgroups in the range that @session was asked about. */
void usages_read(struct usages *usages, struct session *session);
void usages_free(struct usages *usages);
/* Adds the steps and peaks of @from, an earlier cgroup of the same container. */
void usage_merge(struct usage *to, const struct usage *from);

/* Its cpu.max in thousandths of a CPU, or 0. */
uint64_t usage_limit(const struct usage *usage);

#endif
