/* SPDX-License-Identifier: GPL-2.0 */
/* A range of a process's memory, and the file that it maps. */
#ifndef CGPERF_SAMPLE_MAPPING_H
#define CGPERF_SAMPLE_MAPPING_H

#include <sys/types.h>

#include "perfdata/build_id.h"

struct mapping {
	uint64_t start, end, offset;
	uint32_t prot, flags;	/* as for mmap() */
	uint32_t major, minor;
	uint64_t inode, generation;
	struct build_id id;	/* if it is known; it then stands for the four above */
	const char *name;	/* as the kernel's records have it: "//anon" if there is none */
};

/* Parses a line of /proc/PID/maps in place; the name points into it. */
bool mapping_parse(struct mapping *mapping, char *line);
struct mapping mapping_of_record(const struct mmap2_record *record);

/*
 * Opens the very file behind a mapping of thread @tid, in whatever mount namespace, or returns -1.
 * One that was deleted can be opened only with privilege, and while the thread lives.
 */
int mapping_open(const struct mapping *mapping, pid_t tid);

#endif
