/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups are named from the root of the hierarchy, which is "". */
#ifndef CGROUP_H
#define CGROUP_H

#include <linux/types.h>
#include <sys/types.h>

#define CGROUPS "/sys/fs/cgroup/"

/* Makes what is missing of the path, and returns the id. */
__u64 cgroup_make(const char *name);
/* 0 if there is none. */
__u64 cgroup_id(const char *name);
/* These return what the system call does. */
int cgroup_mkdir(const char *name);
int cgroup_rmdir(const char *name);
int cgroup_open(const char *name);
/* Returns 0 or -errno. */
int cgroup_move(const char *name, pid_t pid);
/* Waits for its last task to leave. */
void cgroup_remove(const char *name);
void cgroup_remove_all(void);
/* From cpu.stat, in nanoseconds. */
__u64 cgroup_usage(const char *name);
__u64 cgroup_throttled(const char *name);
__u64 cgroups_dying(void);

#endif
