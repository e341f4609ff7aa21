/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the process behind a finding. Who is to blame is not known at the start, so the processes
 * of a cgroup are followed from when it is first suspected. If that fails, an answer only lacks a
 * process.
 */
#ifndef CGPERF_GATHER_SUSPECTS_H
#define CGPERF_GATHER_SUSPECTS_H

#include "judge/judge.h"

struct suspects;

struct suspects *suspects_open(void);
/* Each takes one of the module's observers. It follows no new one while @most are followed. */
void suspects_add(struct suspects *suspects, const struct diagnosis *diagnosis, size_t most);
/* Call it now and then: the module keeps a bounded number of exited threads between two reads. */
void suspects_read(struct suspects *suspects);
/* Notes the processes as of the last read in the evidence that @diagnosis is of. */
void suspects_note(struct suspects *suspects, struct evidence *evidence,
		   const struct reading *reading, const struct diagnosis *diagnosis);
/*
 * For a budget: stops following a cgroup after @follow nanoseconds. What was found stands until
 * @rest have passed, and then it may be followed again. For a new incident that happens at once.
 */
void suspects_expire(struct suspects *suspects, int64_t follow, int64_t rest);
void suspects_close(struct suspects *suspects);

#endif
