/* SPDX-License-Identifier: GPL-2.0 */
/* The names that container runtimes have given to ids. */
#ifndef CGPERF_TARGET_RUNTIME_H
#define CGPERF_TARGET_RUNTIME_H

#include <stdbool.h>
#include <sys/types.h>

#define CONTAINER_ID_LENGTH 64
/* A pod's pause container. The second is its name for CRI-O, and no real container can have it. */
#define SANDBOX_NAME		"sandbox"
#define SANDBOX_RESERVED_NAME	"POD"

/* What runs in a cgroup, as its runtime names it. Untrusted text; NULL where it does not apply. */
struct container {
	char *id;		/* a container's, in hex */
	char *name;		/* a container's, within its pod if it has one */
	char *pod;
	char *namespace;
	/* For people: "web", "namespace/pod", "namespace/pod/web" or a short id. */
	char *label;
	bool is_sandbox;
};

/*
 * These fill in the names that the container runtimes' files give, and leave the rest alone.
 * @owner is the user whose engines are asked: 0, or that of a rootless container.
 */
void runtime_name_container(struct container *container, uid_t owner);
void runtime_name_pod(struct container *container, const char *pod_uid);
/* Whether the kubelet has linked the log of this container, which it does just after the start. */
bool runtime_has_log(const char *id);
/* Whether the kubelet has begun to make a container called @name in the pod of @container. */
bool runtime_pod_has(const struct container *container, const char *pod_uid, const char *name);
/* The runtimes' lists are read once and kept; call this once a round to see new containers. */
void container_expire(void);

#endif
