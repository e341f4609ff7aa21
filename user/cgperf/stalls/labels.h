/* SPDX-License-Identifier: GPL-2.0 */
/* What people call a cgroup: its container or pod, or else its path. */
#ifndef CGPERF_STALLS_LABELS_H
#define CGPERF_STALLS_LABELS_H

/* @path may be NULL. The result is good until the next call. */
const char *cgroup_label(const char *path);

#endif
