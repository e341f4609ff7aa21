/* SPDX-License-Identifier: LGPL-2.1 */
/* Files below /sys, or below $SYSFS_PATH as in perf. Failure sets errno and no reason. */
#ifndef CGPERF_INTERNAL_SYSFS_H
#define CGPERF_INTERNAL_SYSFS_H

/* A small file's text without its last newline, for the caller to free. */
char *cgperf_sysfs_read(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A directory's sorted names, ending in NULL, in one block for the caller to free. */
char **cgperf_sysfs_list(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
