/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What held a cgroup back. This reads no file and no clock: it is a function of a reading of the
 * whole tree, over SPAN_RUN, and of the evidence. Its result points into both.
 */
#ifndef CGPERF_WHY_DIAGNOSIS_H
#define CGPERF_WHY_DIAGNOSIS_H

#include "why/evidence.h"

enum verdict {
	VERDICT_NEIGHBOR,
	VERDICT_QUOTA,
	VERDICT_ITSELF,
	VERDICT_MEMORY,
	VERDICT_IO,
	VERDICT_NONE,
};

#define NR_FINDINGS	VERDICT_NONE
#define MAX_PARTIES	3

extern const char *const verdict_names[];

struct party {
	const char *path;	/* NULL for what lies outside the cgroup namespace */
	uint64_t time;
};

/* One cause. */
struct finding {
	enum verdict verdict;
	uint64_t time;		/* that was lost to it */
	const char *culprit;	/* the neighbour, or the cgroup whose limit it is; or NULL */

	/* The largest neighbours, or those who ran most under the quota or within the cgroup. */
	struct party parties[MAX_PARTIES];
	unsigned int nr_parties;
	uint64_t parties_time;	/* the unlisted ones included */

	enum memory_kind memory_kind;	/* the limit, if there is a culprit */
	enum io_kind io_kind;		/* likewise */
	dev_t device;			/* with that limit, or that it used most; or 0 */
	const char *disk_rival;		/* another cgroup, which used that disk more */
};

struct diagnosis {
	const struct reading *reading;
	const struct evidence *evidence;
	const struct owner *owner;
	uint64_t wait;		/* for a CPU, throttles included */
	uint64_t wanted;	/* the time that it ran, waited and stalled */
	uint64_t unexplained;	/* a wait that is large enough to matter, and has no known cause */
	struct finding findings[NR_FINDINGS];	/* those that matter, largest first */
	unsigned int nr_findings;
};

/* A process, or several of one name that have exited. */
struct busiest {
	const struct process_use *process;	/* NULL if none is known */
	unsigned int count;
	double share;				/* of the time of the party's processes */
};

void diagnose(struct diagnosis *diagnosis, const struct reading *reading,
	      const struct evidence *evidence, const struct owner *owner);
/* The cgroups that were held back, the worst first. Allocated. */
struct diagnosis *diagnose_all(const struct reading *reading, const struct evidence *evidence,
			       size_t *count);
/* The share of its time that the cgroup lost; one that is mostly idle cannot lose much. */
double diagnosis_severity(const struct diagnosis *diagnosis);
/* In the finding's first party. For a neighbour, only the CPUs that the victim used count. */
struct busiest diagnosis_busiest(const struct diagnosis *diagnosis, const struct finding *finding);

static inline enum verdict diagnosis_verdict(const struct diagnosis *diagnosis)
{
	return diagnosis->nr_findings ? diagnosis->findings[0].verdict : VERDICT_NONE;
}

static inline bool diagnosis_has(const struct diagnosis *diagnosis, enum figure figure)
{
	return figure_is_counted(diagnosis->reading, diagnosis->owner, figure);
}

static inline uint64_t diagnosis_figure(const struct diagnosis *diagnosis, enum figure figure)
{
	return diagnosis_has(diagnosis, figure) ?
	       diagnosis->owner->total[SPAN_RUN].sum->figure[figure] : 0;
}

#endif
