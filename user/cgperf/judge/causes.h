/* SPDX-License-Identifier: GPL-2.0 */
/* How each cause is measured, and its culprit found. Only judge.c and these call them. */
#ifndef CGPERF_JUDGE_CAUSES_H
#define CGPERF_JUDGE_CAUSES_H

#include "judge/diagnosis.h"
#include "target/cgroup.h"

/* Waits for a CPU that come with handing work on matter only from this share of the wall time. */
#define MANY_WAITS 0.2

/* A diagnosis in the making. Its findings are still indexed by their verdict. */
struct judging {
	struct diagnosis *d;
	const struct evidence *evidence;
	const struct account *account;
	uint64_t elapsed;
	const struct judging *waiter;	/* the cgroup that waits for this one, or NULL */
	unsigned int hops;		/* from the cgroup that was asked about */
	unsigned int *budget;		/* of further peers to judge */
	void (*judge)(struct judging *judging);	/* for those, with all causes */
	uint64_t gaps[GAP_SLEEP + 1];
	const char *gap_peer;		/* for GAP_PEER and GAP_LOOP */
};

/* Each fills in the states that it is about, and its findings or gaps. */
void measure_cpu(struct judging *judging);
void measure_memory_and_disk(struct judging *judging);
void measure_stops(struct judging *judging);
/* After those. */
void measure_peers(struct judging *judging);

/* These find the culprit of a finding that matters. */
void blame_quota(const struct judging *judging, struct finding *finding);
void blame_itself(const struct judging *judging, struct finding *finding);
void blame_memory(const struct judging *judging, struct finding *finding);
void blame_disk(const struct judging *judging, struct finding *finding);

static inline uint64_t figure_of_victim(const struct judging *judging, enum figure figure)
{
	return diagnosis_figure(judging->d, figure);
}

/* @a less @b, or 0. */
static inline uint64_t less(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

#endif
