/* SPDX-License-Identifier: GPL-2.0 */
/* The container or pod that a cgroup stands for. */
#ifndef CGPERF_TARGET_CONTAINER_H
#define CGPERF_TARGET_CONTAINER_H

#include "target/runtime.h"

typedef void container_source(struct container *container, const char *cgroup_path, void *context);

/* How well a name fits a cgroup, the best last. */
enum match {
	MATCH_NONE,
	MATCH_ID,
	MATCH_STATIC_POD,	/* the start of its name, which goes on with that of the node */
	MATCH_WORKLOAD,
	MATCH_POD,		/* without the namespace */
	MATCH_NAME,
};

/* From now on names come from @source, which fills in a zeroed struct, and not from this host. */
void container_set_source(container_source *source, void *context);
/* Never fails: all is NULL for a cgroup that is neither a container nor a pod. */
void container_identify(struct container *container, const char *cgroup_path);
/* The same for the container or pod that the cgroup is or lies in. Returns the path below that. */
const char *container_enclosing(struct container *container, const char *cgroup_path);
struct container container_copy(const struct container *container);
void container_free(struct container *container);
/* How @name fits the @container at @path. Of an id it takes @min_prefix digits or more. */
enum match container_match(const struct container *container, const char *path, const char *name,
			   size_t min_prefix);
/* Its label with the workload in place of the pod, as "shop/cart/app". NULL outside a pod. */
char *container_workload_label(const struct container *container);

/* A cgroup's container or pod if it is one, or else @otherwise. Allocated. */
char *container_label(const char *path, const char *otherwise);
/* The same, and for a cgroup inside one such as "box/system.slice/nginx.service". */
char *container_long_label(const char *path, const char *otherwise);

#endif
