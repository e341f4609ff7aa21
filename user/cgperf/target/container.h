/* SPDX-License-Identifier: GPL-2.0 */
/* The container or pod that a cgroup stands for. */
#ifndef CGPERF_TARGET_CONTAINER_H
#define CGPERF_TARGET_CONTAINER_H

#include "target/runtime.h"

enum match { MATCH_NONE, MATCH_ID, MATCH_NAME };

/* Never fails: all is NULL for a cgroup that is neither a container nor a pod. */
void container_identify(struct container *container, const char *cgroup_path);
void container_free(struct container *container);
/* Whether @name is its label or name, or else @min_prefix digits or more of its id. */
enum match container_match(const struct container *container, const char *name, size_t min_prefix);

/* A cgroup's container or pod if it is one, or else @otherwise. Allocated. */
char *container_label(const char *path, const char *otherwise);

#endif
