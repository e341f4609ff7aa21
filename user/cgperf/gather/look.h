/* SPDX-License-Identifier: GPL-2.0 */
/* A closer look at the running machine, for the few cgroups that a diagnosis rests on. */
#ifndef CGPERF_GATHER_LOOK_H
#define CGPERF_GATHER_LOOK_H

#include "judge/judge.h"

/*
 * Adds to @evidence, which comes from @reading, what names the culprits of these diagnoses: current
 * settings, who holds the memory, and who holds a file lock. Diagnose again afterwards.
 */
void look_closer(struct evidence *evidence, const struct reading *reading,
		 const struct diagnosis *diagnoses, size_t count);
/* Notes how many threads the cgroup has. */
void look_at_threads(struct account *account);

#endif
