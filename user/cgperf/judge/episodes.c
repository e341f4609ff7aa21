// SPDX-License-Identifier: GPL-2.0
/* Joins parts into episodes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/date.h"
#include "judge/episodes.h"
#include "judge/saturate.h"

/* A short part is noisy, so it must lose a larger share than a whole watch must. */
#define SHORT_PART	(900 * NSEC_PER_MSEC)
#define SHORT_SHARE	0.3
#define LEAST_LOST	(100 * NSEC_PER_MSEC)
/* A kill or a refused fork is as bad as losing this much time altogether. */
#define EVENT_BADNESS	(5 * NSEC_PER_SEC)
/* One that goes on is cut, so that the older pieces can expire. */
#define LONGEST		NSEC_PER_HOUR
/* It goes on over so many parts in which something else stood out. */
#define MAX_SKIPPED	1

struct busy {
	unsigned int first, last;	/* parts */
};

uint64_t diagnosis_badness(const struct diagnosis *d)
{
	if (verdict_is_event(diagnosis_verdict(d)))
		return EVENT_BADNESS;
	return saturate(diagnosis_severity(d) * MIN(diagnosis_lost(d), d->evidence->elapsed));
}

bool episode_matters(const struct episode *episode)
{
	return !episode->nr_parts || episode->lost >= LEAST_LOST ||
	       verdict_is_event(episode->kind.verdict);
}

static bool is_bad_part(const struct diagnosis *d)
{
	if (!diagnosis_is_held_back(d))
		return false;
	return d->evidence->elapsed >= SHORT_PART || verdict_is_event(diagnosis_verdict(d)) ||
	       (diagnosis_severity(d) >= SHORT_SHARE &&
		diagnosis_lost(d) >= d->evidence->elapsed / 5);
}

static void note_busy(struct episodes *episodes, const struct evidence *part)
{
	struct hash *table = &episodes->busy_since;
	struct busy *busy, *next;

	table->value_size = sizeof(*busy);
	for (size_t i = 0; i < part->nr_accounts; i++) {
		const struct account *account = part->accounts[i];

		if (account->total[FIGURE_TIME] < part->elapsed / 100)
			continue;
		busy = hash_get(table, account->path, strlen(account->path));
		*busy = (struct busy){ busy->first ?: episodes->nr_parts, episodes->nr_parts };
	}
	for (busy = hash_next(table, NULL); busy; busy = next) {
		next = hash_next(table, busy);
		if (busy->last != episodes->nr_parts)
			hash_remove(table, busy);
	}
}

static unsigned int busy_since(const struct episodes *episodes, const char *path)
{
	const struct busy *busy = hash_find(&episodes->busy_since, path, strlen(path));

	return busy ? busy->first : UINT_MAX;
}

/* Two that crowd each other lose about the same. Then the one that came later is the intruder. */
static bool is_intruder(const struct episodes *episodes, const struct diagnosis *d)
{
	const struct account *other = evidence_find(d->evidence, d->findings[0].culprit);
	const char *path = d->account->path;

	if (diagnosis_verdict(d) != VERDICT_NEIGHBOR || !other->path)
		return false;
	return busy_since(episodes, other->path) < busy_since(episodes, path) &&
	       busy_since(episodes, path) != UINT_MAX &&
	       2 * parties_find(&other->parties[RELATION_NEIGHBOR], path).amount >=
		       d->findings[0].time;
}

/* A sleep for memory.high can outlast the part with its hit, and the next then lacks the culprit. */
static struct episode_kind kind_of(const struct diagnosis *d)
{
	return (struct episode_kind){
		diagnosis_verdict(d), diagnosis_root(d).verdict,
		d->findings[0].culprit && diagnosis_verdict(d) != VERDICT_MEMORY,
	};
}

static bool is_continued_by(const struct episode *episode, const struct diagnosis *d)
{
	const int64_t pause = llabs(d->evidence->since - episode->until);

	return episode->is_open && episode_kinds_equal(episode->kind, kind_of(d)) &&
	       !strcmp(episode->cgroup, d->account->path) && episode->evidence->elapsed < LONGEST &&
	       pause < (MAX_SKIPPED + 1) * (int64_t)d->evidence->elapsed;
}

static struct episode *episode_for(struct episodes *episodes, const struct diagnosis *d)
{
	struct episode *episode;

	for_each_episode(open, episodes)
		if (is_continued_by(open, d))
			return open;
	episode = array_push(episodes->episode, episodes->nr);
	*episode = (struct episode){
		.cgroup = xstrdup(d->account->path), .since = d->evidence->since,
		.kind = kind_of(d), .evidence = xcalloc(1, sizeof(*episode->evidence)),
	};
	return episode;
}

static void extend(const struct episodes *episodes, struct episode *episode,
		   const struct diagnosis *d)
{
	struct hash paths = {};
	struct diagnosis whole;

	diagnosis_involves(d, &paths);
	for_each_in_subtree(known, episode->evidence, "/")
		hash_get(&paths, (*known)->path, strlen((*known)->path));
	evidence_add(episode->evidence, d->evidence, &paths);
	hash_free(&paths);
	diagnose(&whole, episode->evidence, evidence_find(episode->evidence, episode->cgroup));
	episode->until = d->evidence->until;
	episode->badness += diagnosis_badness(d);
	episode->lost += diagnosis_lost(d);
	episode->is_minor = diagnosis_is_minor(&whole) || is_intruder(episodes, &whole);
	episode->nr_parts++;
	episode->last_part = episodes->nr_parts;
}

void episodes_add_part(struct episodes *episodes, const struct evidence *part,
		       const struct diagnosis *diagnoses, size_t count, size_t most)
{
	episodes->nr_parts++;
	note_busy(episodes, part);
	for (size_t i = 0; i < count && most; i++) {
		if (!is_bad_part(&diagnoses[i]))
			continue;
		extend(episodes, episode_for(episodes, &diagnoses[i]), &diagnoses[i]);
		most--;
	}
	for_each_episode(episode, episodes)
		episode->is_open = episodes->nr_parts - episode->last_part <= MAX_SKIPPED;
}

static int compare_episodes(const void *left, const void *right)
{
	const struct episode *a = left, *b = right;

	return a->is_minor - b->is_minor ?: (a->badness < b->badness) - (a->badness > b->badness) ?:
	       (a->since > b->since) - (a->since < b->since) ?: strcmp(a->cgroup, b->cgroup);
}

void episode_free(struct episode *episode)
{
	if (episode->evidence)
		evidence_free(episode->evidence);
	free(episode->evidence);
	free(episode->cgroup);
}

void episodes_sort(struct episodes *episodes, size_t most)
{
	size_t kept = 0;

	if (episodes->nr)
		qsort(episodes->episode, episodes->nr, sizeof(*episodes->episode),
		      compare_episodes);
	for (size_t i = 0; i < episodes->nr; i++) {
		struct episode *episode = &episodes->episode[i];

		if (episode->is_open || (episode_matters(episode) && most && most--))
			episodes->episode[kept++] = *episode;
		else
			episode_free(episode);
	}
	episodes->nr = kept;
}

void episodes_free(struct episodes *episodes)
{
	while (episodes->nr)
		episode_free(&episodes->episode[--episodes->nr]);
	free(episodes->episode);
	hash_free(&episodes->busy_since);
}
