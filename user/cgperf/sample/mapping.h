/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SAMPLE_MAPPING_H
#define CGPERF_SAMPLE_MAPPING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
	uint64_t start, end, offset;
	uint32_t prot, flags;	/* as for mmap() */
	uint32_t major, minor;
	uint64_t inode;
	const char *name;	/* as the kernel's records have it: "//anon" if there is none */
};

/* Parses a line of /proc/PID/maps in place; the name points into it. */
bool mapping_parse(struct mapping *mapping, char *line);

/*
 * Opens the regular file behind a mapping of thread @tid, in whatever mount namespace. One that
 * is gone can be opened only with privilege. The name may lead to another file by now, so check
 * what was opened. -1 on failure.
 */
int mapping_open(const struct mapping *mapping, pid_t tid);

#endif
