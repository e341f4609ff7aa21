/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a cgroup by the names that people know it by. */
#ifndef CGPERF_TARGET_LOOKUP_H
#define CGPERF_TARGET_LOOKUP_H

#include "target/cgroup.h"

/* Takes a path, a unit, a container's name or id prefix, or namespace/pod. Exits on failure. */
void cgroup_lookup(struct cgroup *cgroup, const char *name);

#endif
