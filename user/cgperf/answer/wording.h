/* SPDX-License-Identifier: GPL-2.0 */
/* A finding in words. Names are escaped, so that each sentence stays on its line. */
#ifndef CGPERF_ANSWER_WORDING_H
#define CGPERF_ANSWER_WORDING_H

#include "judge/judge.h"

/* A cgroup as people know it: its container, or else its path; or an address. Not escaped. */
char *word_cgroup(const char *path);
void put_cgroup(FILE *out, const char *before, const char *path);

/* These are allocated. What held it back: "a neighbour, batch", "db, which waited for ...". */
char *word_cause(const struct diagnosis *diagnosis, const struct finding *finding);
/* The same for the verdict, without the middle of a chain. */
char *word_short_cause(const struct diagnosis *diagnosis);
/* Sentences, one to a line: how much was lost, and who is responsible. */
char *word_finding(const struct diagnosis *diagnosis, const struct finding *finding);
/* Sentences on what may have held it back, or was not to blame; or "". */
char *word_leads(const struct diagnosis *diagnosis);
/* A sentence for each setting that changed, and one for the cgroups that are new; or "". */
char *word_changes(const struct diagnosis *diagnosis);
/* One sentence: how the cgroup's time divided. */
char *word_times(const struct diagnosis *diagnosis);

/* Fewer idle CPUs are not worth telling of. */
#define LEAST_IDLE 0.25

/* How many of the machine's CPUs idled on average. */
double idle_cpus(const struct evidence *evidence);
/* The number of threads, if many of them spend a small quota in a burst; or 0. */
unsigned int burst_threads(const struct diagnosis *diagnosis, const struct finding *finding);
uint64_t io_limit_of(const struct account *account, const char *disk, enum io_kind kind);

#endif
