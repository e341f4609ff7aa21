/* SPDX-License-Identifier: GPL-2.0 */
/* Writes, with a time of 0, the records that the kernel would have written for what exists. */
#ifndef CGPERF_SAMPLE_DESCRIBE_H
#define CGPERF_SAMPLE_DESCRIBE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "cli/hash.h"
#include "perfdata/format.h"

/* A record is good only during the call. */
struct sink {
	void (*take)(void *context, const struct perf_event_header *record);
	void *context;
};

struct describer {
	struct sink sink;
	bool data;		/* also the mappings of files that are not executable */
	struct hash files;	/* struct build_id, by device and inode */
};

void describe_kernel(struct describer *describer);
void describe_thread(struct describer *describer, pid_t pid, pid_t tid, pid_t parent);
/* Its threads and its mappings. A process that is gone is passed over. */
void describe_process(struct describer *describer, pid_t pid);
void describe_cgroup(struct describer *describer, uint64_t id, const char *path);
/* Puts the file's build id, if it can be read, in place of the inode in a record of the kernel's. */
void describe_build_id(struct mmap2_record *record);

#endif
