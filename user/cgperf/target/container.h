/* SPDX-License-Identifier: GPL-2.0 */
/* The container or pod that a cgroup stands for. */
#ifndef CGPERF_TARGET_CONTAINER_H
#define CGPERF_TARGET_CONTAINER_H

#include "target/runtime.h"

typedef void container_source(struct container *container, const char *cgroup_path, void *context);

enum match { MATCH_NONE, MATCH_ID, MATCH_NAME };

/* From now on names come from @source, which fills in a zeroed struct, and not from this host. */
void container_set_source(container_source *source, void *context);
/* Never fails: all is NULL for a cgroup that is neither a container nor a pod. */
void container_identify(struct container *container, const char *cgroup_path);
/* The same for the container or pod that the cgroup is or lies in. Returns the path below that. */
const char *container_enclosing(struct container *container, const char *cgroup_path);
void container_free(struct container *container);
/* Whether @name is its label or name, or else @min_prefix digits or more of its id. */
enum match container_match(const struct container *container, const char *name, size_t min_prefix);

/* A cgroup's container or pod if it is one, or else @otherwise. Allocated. */
char *container_label(const char *path, const char *otherwise);
/* The same, and for a cgroup inside one such as "box/system.slice/nginx.service". */
char *container_long_label(const char *path, const char *otherwise);

#endif
