/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples the cpu.stat of cgroups that have a quota, several times in each period. A thread does
 * it, since a reading of a large tree takes longer than the time between two samples.
 */
#ifndef CGPERF_WHY_QUOTAS_H
#define CGPERF_WHY_QUOTAS_H

#include "why/evidence.h"

struct quotas;

struct quotas *quotas_open(void);
/* Does nothing if the cgroup has no quota, is sampled already, or if @most are. */
void quotas_add(struct quotas *quotas, const char *path, size_t most);
/* Stops, and adds each cgroup's demand to @evidence. */
void quotas_close(struct quotas *quotas, struct evidence *evidence);

#endif
