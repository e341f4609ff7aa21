/* SPDX-License-Identifier: GPL-2.0 */
/* What is said about one cgroup: its whole time, or the episodes in which its loss lay. */
#ifndef CGPERF_ANSWER_ANSWER_H
#define CGPERF_ANSWER_ANSWER_H

#include "judge/episodes.h"

#define MAX_TOLD_EPISODES 20

struct answer {
	struct diagnosis whole;
	struct diagnosis judged;	/* the verdict's: of @whole, or of @joined */
	struct evidence *joined;	/* of its worst episodes, or NULL */
	/* If its loss was uneven: the worst first, those whose evidence is at hand. */
	const struct episode *episodes[MAX_TOLD_EPISODES];
	size_t nr_episodes;
	bool is_minor;
	double badness;		/* for the ranking */
	const char *root;	/* the cgroup at the end of its chain, or else its own path */
};

struct answers {
	struct answer *answer;
	size_t nr;
	bool ranked;		/* no cgroup was named */
	struct evidence *evidence;
	const struct episodes *episodes;
};

/*
 * Answers for the @nr cgroups at @paths or, with none, for all that were held back, the worst
 * first. @episodes are sorted, and may be NULL. The notes of theirs that bear on the whole go into
 * @evidence.
 */
void answers_find(struct answers *answers, struct evidence *evidence,
		  const struct episodes *episodes, const char *const *paths, size_t nr);
void answers_free(struct answers *answers);

/* The evidence that its verdict rests on. Notes may be added to that. */
static inline struct evidence *answer_evidence(const struct answers *answers,
					       const struct answer *answer)
{
	return answer->joined ?: answers->evidence;
}

/* The diagnosis of an episode's own cgroup. False unless its evidence shows a loss or a lead. */
bool episode_diagnose(const struct episode *episode, struct diagnosis *diagnosis);

#endif
