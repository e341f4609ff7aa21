/* SPDX-License-Identifier: GPL-2.0 */
/* What to change. A cure is offered only if it can work on the host as it is set up. */
#ifndef CGPERF_ANSWER_ADVICE_H
#define CGPERF_ANSWER_ADVICE_H

#include "judge/judge.h"

/* Both are allocated, and either may be NULL. */
struct advice {
	char *text;	/* escaped */
	char *command;	/* for the shell */
};

/* After a wait for another, it is about the root cause. */
struct advice advise(const struct diagnosis *diagnosis, const struct finding *finding);
void advice_free(struct advice *advice);

/* The quota that would have sufficed for a finding of VERDICT_QUOTA, in ns for its period; or 0. */
uint64_t advised_quota(const struct diagnosis *diagnosis, const struct finding *finding,
		       bool *at_least);

#endif
