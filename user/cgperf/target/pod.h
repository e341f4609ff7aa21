/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the name of a pod says about its workload: the Deployment, StatefulSet, DaemonSet, Job or
 * CronJob that made it. Without the API server, the form of the name is all there is to go by.
 */
#ifndef CGPERF_TARGET_POD_H
#define CGPERF_TARGET_POD_H

#include <stdbool.h>
#include <stddef.h>

/* Lengths from the start of a name. All are its full length if it was not generated. */
struct pod_name {
	size_t workload;	/* "cart" of "cart-7d9f8b6c5d-x2x4q" */
	size_t owner;		/* "cart-7d9f8b6c5d": the ReplicaSet or Job, or else the workload */
	size_t replica;		/* up to "x2x4q", or to the "0" of "db-0" */
	bool is_random;		/* the pod that replaces it gets another name */
};

struct pod_name pod_name_parse(const char *pod);
/* Whether the first @length bytes of @name are the name of the pod's workload or owner. */
bool pod_is_of(const char *pod, const char *name, size_t length);

#endif
