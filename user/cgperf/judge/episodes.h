/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An average hides an incident, so time is also judged in parts. Parts that follow each other and
 * give a cgroup the same verdict are an episode. why finds them as it watches, and the logger as it
 * logs.
 */
#ifndef CGPERF_JUDGE_EPISODES_H
#define CGPERF_JUDGE_EPISODES_H

#include "judge/judge.h"

/* Parts belong together only if they agree in this. */
struct episode_kind {
	enum verdict verdict, root_verdict;
	bool has_culprit;	/* false for all of memory */
};

struct episode {
	char *cgroup;
	int64_t since, until;	/* by the wall clock */
	uint64_t badness;	/* see diagnosis_badness() */
	bool is_minor;
	struct evidence *evidence;	/* of the cgroups involved; NULL if it is not at hand */

	/* While it is being found: */
	struct episode_kind kind;
	uint64_t lost;
	unsigned int nr_parts, last_part;
	bool is_open;		/* the next part can still continue it */
};

/* Starts zeroed. */
struct episodes {
	struct episode *episode;
	size_t nr;
	unsigned int nr_parts;
	struct hash busy_since;	/* by path: since which part a cgroup has been running */
};

#define for_each_episode(e, all) array_for_each(e, (all)->episode, (all)->nr)

static inline bool episode_kinds_equal(struct episode_kind a, struct episode_kind b)
{
	return a.verdict == b.verdict && a.root_verdict == b.root_verdict &&
	       a.has_culprit == b.has_culprit;
}

/* The wall time that it lost, weighted by how large a share of its time that was. */
uint64_t diagnosis_badness(const struct diagnosis *diagnosis);

/* @diagnoses are of the next part, the worst first. At most @most of them get an episode. */
void episodes_add_part(struct episodes *episodes, const struct evidence *part,
		       const struct diagnosis *diagnoses, size_t count, size_t most);
/* Whether it has lost enough to be told of. */
bool episode_matters(const struct episode *episode);
/* Puts the worst first. Of those that have ended, it keeps at most @most that matter. */
void episodes_sort(struct episodes *episodes, size_t most);
void episode_free(struct episode *episode);
void episodes_free(struct episodes *episodes);

#endif
