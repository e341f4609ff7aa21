/* SPDX-License-Identifier: GPL-2.0 */
/* An open cgroup, with its id and its path. */
#ifndef CGPERF_TARGET_CGROUP_H
#define CGPERF_TARGET_CGROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Paths are relative to the cgroup namespace, as in /proc/PID/cgroup: "/", "/a/b". */
struct cgroup {
	uint64_t id;
	int fd;		/* its directory */
	char *path;
	char *name;	/* what the user typed, if that was a path; or else the path */
	bool is_alias;	/* it was not a path */
	bool is_replica;	/* its name stood for several */
};

/* Opens a path, however it is spelled ("a", "/a/", "/sys/fs/cgroup/a"); 0 or -errno. */
int cgroup_open_path(struct cgroup *cgroup, const char *path);
/* The topmost cgroup that can be seen. */
void cgroup_open_root(struct cgroup *cgroup);
void cgroup_close(struct cgroup *cgroup);
/* What follows @top in @path, "" or "/...", or NULL if it is not below it. */
const char *path_below(const char *path, const char *top);
/* Whether the cgroup whose directory is open as @fd has been removed. */
bool cgroup_is_removed(int fd);
/* A small file of the cgroup whose directory is @fd. False, and "", if it cannot be read. */
bool cgroup_read(int fd, const char *file, char *text, size_t size);
/* The number after the first @field in @text, such as "user_usec ". False, and 0, if it lacks that. */
bool cgroup_field(const char *text, const char *field, uint64_t *value);
/* For reading the files of the cgroup whose path is exactly @path; or -1. The caller closes it. */
int cgroup_open_directory(const char *path);
/* The ids in @file, cgroup.procs or cgroup.threads, of the cgroup at @path. Allocated. */
pid_t *cgroup_tasks(const char *path, const char *file, size_t *count);
/* The id of the cgroup @name in the directory @fd, or with "" of that one; 0 if it is gone. */
uint64_t cgroup_id_at(int fd, const char *name);

#endif
