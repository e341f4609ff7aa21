/* SPDX-License-Identifier: GPL-2.0 */
/* From evidence to a diagnosis. This reads no file and no clock. */
#ifndef CGPERF_JUDGE_JUDGE_H
#define CGPERF_JUDGE_JUDGE_H

#include "judge/diagnosis.h"

struct root_cause {
	const struct diagnosis *d;
	const struct finding *finding;	/* one of that */
};

const char *verdict_name(enum verdict verdict);
/* Whether its findings are a number of events, and no time. */
bool verdict_is_event(enum verdict verdict);

void diagnose(struct diagnosis *diagnosis, const struct evidence *evidence,
	      const struct account *account);
/* The cgroups that were held back, the worst first. Allocated. */
struct diagnosis *diagnose_all(const struct evidence *evidence, size_t *count);
/*
 * What holds back the cgroup at the end of a finding's chain, which is diagnosed in @room.
 * Where that is not known, or there is no chain, a finding is its own cause.
 */
struct root_cause diagnose_root(struct diagnosis *room, const struct diagnosis *diagnosis,
				const struct finding *finding);
/* Adds the paths of all cgroups that it rests on, and of their ancestors, as keys of @paths. */
void diagnosis_involves(const struct diagnosis *diagnosis, struct hash *paths);

#endif
