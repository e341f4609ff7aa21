/* SPDX-License-Identifier: GPL-2.0 */
/* The names that container runtimes have given to ids. */
#ifndef CGPERF_TARGET_RUNTIME_H
#define CGPERF_TARGET_RUNTIME_H

#include <sys/types.h>

#define CONTAINER_ID_LENGTH 64

struct container;

/*
 * These fill in the names that the container runtimes' files give, and leave the rest alone.
 * @owner is the user whose slice holds the container, for rootless runtimes.
 */
void runtime_name_container(struct container *container, uid_t owner);
void runtime_name_pod(struct container *container, const char *pod_uid);

#endif
