/* SPDX-License-Identifier: GPL-2.0 */
/* Adds to a source's counts the figures that the kernel keeps in each cgroup's files. */
#ifndef CGPERF_COUNT_CGROUPFS_H
#define CGPERF_COUNT_CGROUPFS_H

#include "count/totals.h"

struct cgroupfs;

/*
 * Takes on the figures that are asked for and that the source does not count. NULL if there are
 * none. Call it once the source is open.
 */
struct cgroupfs *cgroupfs_open(struct totals *totals);
/* After each collect of the source's. */
void cgroupfs_collect(struct cgroupfs *cgroupfs);
void cgroupfs_close(struct cgroupfs *cgroupfs);

/* A small file of the cgroup whose directory is @fd. False, and "", if it cannot be read. */
bool cgroupfs_read(int fd, const char *file, char *text, size_t size);
/* The number after the first @field in @text, such as "user_usec " or "total=". */
bool cgroupfs_field(const char *text, const char *field, uint64_t *value);

#endif
