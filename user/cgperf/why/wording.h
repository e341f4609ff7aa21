/* SPDX-License-Identifier: GPL-2.0 */
/* A finding in words. All results are allocated, and all but the first are escaped. */
#ifndef CGPERF_WHY_WORDING_H
#define CGPERF_WHY_WORDING_H

#include "why/diagnosis.h"

/* A cgroup as people know it: its container, or else its path. */
char *word_cgroup(const char *path);
/* What held it back: "a neighbour, batch", "the cpu.max of pod". */
char *word_cause(const struct diagnosis *diagnosis, const struct finding *finding);
/* Sentences, one to a line: how much was lost, and who is responsible. */
char *word_finding(const struct diagnosis *diagnosis, const struct finding *finding);
/* One sentence: what to change. */
char *word_advice(const struct diagnosis *diagnosis, const struct finding *finding);
/* One sentence: how the cgroup's time divided. */
char *word_times(const struct diagnosis *diagnosis);

/* A quota as Kubernetes has it, in thousandths of a CPU. */
static inline uint64_t millicores(uint64_t quota, uint64_t period)
{
	return (quota * 1000 + period - 1) / period;
}

#endif
