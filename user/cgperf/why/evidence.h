/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What was seen of the cgroups during a watch, beside the reading: their settings, how often their
 * limits were hit, and their processes. All of it may be missing, as it is for the past.
 */
#ifndef CGPERF_WHY_EVIDENCE_H
#define CGPERF_WHY_EVIDENCE_H

#include <sys/types.h>

#include "count/reading.h"
#include "why/demand.h"

enum io_kind { IO_READ_BYTES, IO_WRITE_BYTES, IO_READS, IO_WRITES, NR_IO_KINDS };
enum memory_kind { MEMORY_HIGH, MEMORY_MAX, NR_MEMORY_KINDS };

struct disk_use {
	dev_t device;
	uint64_t done[NR_IO_KINDS];
	uint64_t limit[NR_IO_KINDS];	/* io.max, for each second; 0 for none */
};

struct process_use {
	const char *name;
	pid_t pid;
	char *cgroup;			/* NULL if it has exited */
	bool real_time;
	const struct share *share;	/* its time, by CPU */
};

/* Times are in nanoseconds. What counts, counts from the start of the watch. */
struct cgroup_facts {
	const char *path;
	uint64_t id;
	uint64_t weight;		/* 0 without the cpu controller */
	uint64_t quota, period;		/* a quota of 0 is none */
	uint64_t throttles;		/* periods in which the quota ran out */
	struct demand demand;
	bool has_full_stall;
	uint64_t full_stall;		/* tasks stalled for a CPU that none of them held */

	uint64_t memory_used;
	struct {
		bool is_set;
		uint64_t bytes, hits;
	} memory_limit[NR_MEMORY_KINDS];
	uint64_t refaulted;		/* bytes that it lost to reclaim and needed again */

	struct disk_use *disks;
	size_t nr_disks;
	struct process_use *processes;	/* only of those that were followed */
	size_t nr_processes;
};

/* Zeroed, it knows nothing. */
struct evidence {
	struct hash by_path;		/* of struct cgroup_facts */
	uint64_t elapsed;
};

/* Never NULL: the facts of a cgroup that is not known are all 0. */
const struct cgroup_facts *evidence_find(const struct evidence *evidence, const char *path);
/* Adds them if they are new. */
struct cgroup_facts *evidence_add(struct evidence *evidence, const char *path);
void evidence_free(struct evidence *evidence);

/* NULL if the cgroup has not used that disk. */
struct disk_use *facts_disk(const struct cgroup_facts *facts, dev_t device);

/* Whether one path is the other, or lies below it. */
bool paths_are_related(const char *a, const char *b);

#endif
