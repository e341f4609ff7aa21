/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which cgroups are sized: those whose settings somebody chooses, such as containers and services.
 */
#ifndef CGPERF_SIZE_SUBJECTS_H
#define CGPERF_SIZE_SUBJECTS_H

#include "size/usage.h"

/*
 * Those that ran in the session's target, or anywhere if that is empty. Allocated. A container that
 * was made anew under its name is there once: as its latest cgroup, with the usage of all.
 */
struct usage **subjects_find(struct usages *usages, const struct session *session, size_t *count);

/* Whether systemd keeps its settings while it has no cgroup. */
bool is_service(const char *path);

#endif
