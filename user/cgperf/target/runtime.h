/* SPDX-License-Identifier: GPL-2.0 */
/* The names that container runtimes have given to ids. */
#ifndef CGPERF_TARGET_RUNTIME_H
#define CGPERF_TARGET_RUNTIME_H

#include <sys/types.h>

#define CONTAINER_ID_LENGTH 64

/* What runs in a cgroup, as its runtime names it. Untrusted text; NULL where it does not apply. */
struct container {
	char *id;		/* a container's, in hex */
	char *name;		/* a container's, within its pod if it has one */
	char *pod;
	char *namespace;
	/* For people: "web", "namespace/pod", "namespace/pod/web" or a short id. */
	char *label;
};

/*
 * These fill in the names that the container runtimes' files give, and leave the rest alone.
 * @owner is the user whose engines are asked: 0, or that of a rootless container.
 */
void runtime_name_container(struct container *container, uid_t owner);
void runtime_name_pod(struct container *container, const char *pod_uid);
/* The runtimes' lists are read once and kept; call this once a round to see new containers. */
void container_expire(void);

#endif
