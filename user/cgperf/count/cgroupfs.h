/* SPDX-License-Identifier: GPL-2.0 */
/* Adds to a source's counts the figures that the kernel keeps in each cgroup's files. */
#ifndef CGPERF_COUNT_CGROUPFS_H
#define CGPERF_COUNT_CGROUPFS_H

#include "count/totals.h"

#define NO_PRESSURE \
	"the kernel keeps no pressure figures; it needs CONFIG_PSI, and psi=1 on its command line"

struct cgroupfs;

/*
 * Takes on the figures that are asked for and that the source does not count. NULL if there are
 * none. Call it once the source is open. If that @tells_who_ran, the files of the others are not
 * read.
 */
struct cgroupfs *cgroupfs_open(struct totals *totals, bool tells_who_ran);
/* After each collect of the source's. */
void cgroupfs_collect(struct cgroupfs *cgroupfs);
void cgroupfs_close(struct cgroupfs *cgroupfs);

/*
 * Whether the cgroup at @path or one above it has a cpu.max that has ever run out. True also if
 * that cannot be told, as for a @path of NULL.
 */
bool cgroupfs_may_throttle(const char *path);

#endif
