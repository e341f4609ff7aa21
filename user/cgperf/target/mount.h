/* SPDX-License-Identifier: GPL-2.0 */
/* Where cgroup v2 is mounted. */
#ifndef CGPERF_TARGET_MOUNT_H
#define CGPERF_TARGET_MOUNT_H

#include <stdbool.h>

struct cgroup_mount {
	char *directory;	/* "/sys/fs/cgroup" */
	char *root;		/* the path of the cgroup that is mounted there, mostly "/" */
	bool has_v1;
};

/* Reads a mountinfo file. @mount->directory is NULL if no cgroup2 mount is of use. */
void cgroup_mount_parse(struct cgroup_mount *mount, const char *mountinfo);
/* This process's mount. Where there is none, the second exits with the cause. */
const struct cgroup_mount *cgroup_mount_find(void);
const struct cgroup_mount *cgroup_mount(void);
/* The path in that mount of a cgroup as /proc/PID/cgroup spells it. Allocated; NULL if unknown. */
char *cgroup_path_from_proc(const char *spelled);

#endif
