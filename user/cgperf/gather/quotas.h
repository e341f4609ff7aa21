/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples the cpu.stat of cgroups several times in each period of their cpu.max. A thread does it,
 * since a reading of a large tree takes longer than the time between two samples.
 */
#ifndef CGPERF_GATHER_QUOTAS_H
#define CGPERF_GATHER_QUOTAS_H

#include "judge/evidence.h"

struct quotas;

struct quotas *quotas_open(void);
/*
 * False if @most are sampled or, unless @even_unlimited, the cgroup has no quota. One that is
 * sampled already starts over if it has been made again or its quota has changed.
 */
bool quotas_add(struct quotas *quotas, const char *path, size_t most, bool even_unlimited);
/* The demand so far of the sampled cgroup number @index, and its period. NULL past the last. */
const char *quotas_demand(struct quotas *quotas, size_t index, struct demand *demand,
			  uint64_t *period);
/* Notes those demands in the accounts that @evidence has. */
void quotas_note(struct quotas *quotas, struct evidence *evidence);
/* Stops sampling those that were added at least @age nanoseconds ago. */
void quotas_drop_older(struct quotas *quotas, int64_t age);
void quotas_close(struct quotas *quotas);

#endif
