// SPDX-License-Identifier: GPL-2.0
/* Chooses what to judge for each cgroup, and ranks the answers by their root causes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answer/answer.h"
#include "cli/text.h"
#include "target/cgroup.h"

/* Evidence that was stored has the bytes of a path that are not UTF-8 escaped. */
static const struct account *find_account(const struct evidence *evidence, const char *path)
{
	const struct account *account = evidence_find(evidence, path);
	char *printable = account->path ? NULL : text_printable(path);

	account = printable ? evidence_find(evidence, printable) : account;
	free(printable);
	return account;
}

static bool is_worth_telling(const struct diagnosis *d)
{
	return diagnosis_is_held_back(d) || (d->nr_findings && d->lead.name);
}

bool episode_diagnose(const struct episode *episode, struct diagnosis *d)
{
	const struct account *account = episode->evidence ?
					find_account(episode->evidence, episode->cgroup) : NULL;

	if (!account || !account->path)
		return false;
	diagnose(d, episode->evidence, account);
	return is_worth_telling(d);
}

/*
 * Without the module, a moment's wait for a CPU does not explain a watch that was mostly slept
 * through. A history is another matter: its episodes are longer, and so is the calm between them.
 */
static bool is_lost_in_sleep(const struct answer *answer)
{
	const struct diagnosis *whole = &answer->whole;

	return !whole->evidence->is_past && diagnosis_verdict(whole) == VERDICT_UNEXPLAINED &&
	       whole->findings[0].gap == GAP_SLEEP &&
	       answer->episodes[0]->kind.verdict == VERDICT_NEIGHBOR &&
	       !answer->episodes[0]->kind.has_culprit;
}

/* Whether the episodes took less than half of the time, and hold most of the loss. */
static bool is_uneven(const struct answer *answer, const struct episodes *episodes)
{
	const struct diagnosis *whole = &answer->whole;
	const struct evidence *evidence = whole->evidence;
	uint64_t covered = 0, lost = 0;
	struct diagnosis d;

	for_each_episode(e, episodes) {
		if (!episode_matters(e) || !path_below(e->cgroup, whole->account->path))
			continue;
		covered += MAX(MIN(e->until, evidence->until) - MAX(e->since, evidence->since), 0);
		lost += episode_diagnose(e, &d) ? diagnosis_lost(&d) : e->badness;
	}
	if (!diagnosis_is_held_back(whole))
		return !is_lost_in_sleep(answer);
	return covered < evidence->elapsed / 2 && lost >= diagnosis_lost(whole) / 2;
}

/*
 * A watch judges together all episodes like the worst. A history judges only that, as days and
 * other settings may lie between two.
 */
static void judge_episodes(struct answer *answer, const struct evidence *evidence)
{
	const struct episode *worst = answer->episodes[0];
	const struct account *account;

	answer->joined = xcalloc(1, sizeof(*answer->joined));
	for (size_t i = 0; i < (evidence->is_past ? 1 : answer->nr_episodes); i++)
		if (episode_kinds_equal(answer->episodes[i]->kind, worst->kind) &&
		    !strcmp(answer->episodes[i]->cgroup, worst->cgroup))
			evidence_add(answer->joined, answer->episodes[i]->evidence, NULL);
	answer->joined->is_past = evidence->is_past;
	if (!evidence->is_past) {
		evidence_copy_notes(answer->joined, evidence);
		evidence_copy_settings(answer->joined, evidence);
	}
	account = find_account(answer->joined, answer->whole.account->path);
	if (account->path)
		diagnose(&answer->judged, answer->joined, account);
	if (account->path && is_worth_telling(&answer->judged))
		return;
	evidence_free(answer->joined);
	free(answer->joined);
	answer->joined = NULL;
	answer->nr_episodes = 0;
}

static void find_episodes(struct answer *answer, struct evidence *evidence,
			  const struct episodes *episodes)
{
	const struct account *account = answer->whole.account;
	struct diagnosis d;

	for_each_episode(e, episodes)
		if (answer->nr_episodes < MAX_TOLD_EPISODES && episode_matters(e) &&
		    path_below(e->cgroup, account->path) && episode_diagnose(e, &d))
			answer->episodes[answer->nr_episodes++] = e;
	if (!answer->nr_episodes)
		return;
	if (is_uneven(answer, episodes)) {
		judge_episodes(answer, evidence);
		return;
	}
	evidence_copy_notes(evidence, answer->episodes[0]->evidence);
	answer->is_minor = answer->episodes[0]->is_minor;
	answer->nr_episodes = 0;
	diagnose(&answer->whole, evidence, account);
}

static void answer_for(struct answer *answer, const struct answers *answers, const char *path)
{
	const struct diagnosis *d = &answer->judged;

	diagnose(&answer->whole, answers->evidence, evidence_find(answers->evidence, path));
	if (answers->episodes)
		find_episodes(answer, answers->evidence, answers->episodes);
	if (!answer->joined)
		answer->judged = answer->whole;
	answer->is_minor |= answer->joined ? answer->episodes[0]->is_minor : diagnosis_is_minor(d);
	/* A watch ranks by the share that is shown, and what is going on before what is over. */
	if (answers->evidence->is_past)
		answer->badness =
			answer->joined ? answer->episodes[0]->badness : diagnosis_badness(d);
	else
		answer->badness = verdict_is_event(diagnosis_verdict(d)) ? 3 :
				  diagnosis_severity(d) + !answer->joined;
	answer->root = diagnosis_root(d).name;
}

static int compare_answers(const void *left, const void *right)
{
	const struct answer *a = left, *b = right;
	const double x = diagnosis_severity(&a->judged), y = diagnosis_severity(&b->judged);

	return a->is_minor - b->is_minor ?: (a->badness < b->badness) - (a->badness > b->badness) ?:
	       strcmp(a->root, b->root) ?:
	       !!strcmp(a->root, a->judged.account->path) - !!strcmp(b->root, b->judged.account->path) ?:
	       (x < y) - (x > y) ?: cgroup_path_compare(a->judged.account->path, b->judged.account->path);
}

/* A root cause ranks as the worst of those that suffer from it, and they follow it. */
static void rank(struct answers *answers)
{
	struct hash worst = { .value_size = sizeof(struct answer *) };

	if (!answers->nr)
		return;
	qsort(answers->answer, answers->nr, sizeof(*answers->answer), compare_answers);
	array_for_each(answer, answers->answer, answers->nr) {
		const struct answer **first = hash_get(&worst, answer->root, strlen(answer->root));

		*first = *first ?: answer;
		answer->is_minor = (*first)->is_minor;
		answer->badness = (*first)->badness;
	}
	hash_free(&worst);
	qsort(answers->answer, answers->nr, sizeof(*answers->answer), compare_answers);
}

static void answer_free(struct answer *answer)
{
	if (answer->joined)
		evidence_free(answer->joined);
	free(answer->joined);
}

/* Those that the whole time shows to be held back, and those that have an episode. Allocated. */
static const char **find_victims(const struct answers *answers, size_t *nr)
{
	size_t count;
	struct diagnosis *all = diagnose_all(answers->evidence, &count);
	const char **paths = NULL;
	struct hash seen = {};

	*nr = 0;
	for (size_t i = 0; i < count + (answers->episodes ? answers->episodes->nr : 0); i++) {
		const struct episode *episode =
			i < count ? NULL : &answers->episodes->episode[i - count];
		const char *path = episode ? episode->cgroup : all[i].account->path;

		if ((!episode || episode->evidence) && !hash_find(&seen, path, strlen(path))) {
			hash_get(&seen, path, strlen(path));
			*array_push(paths, *nr) = path;
		}
	}
	hash_free(&seen);
	free(all);
	return paths;
}

void answers_find(struct answers *answers, struct evidence *evidence,
		  const struct episodes *episodes, const char *const *paths, size_t nr)
{
	const char **victims = NULL;

	*answers = (struct answers){ .ranked = !nr, .evidence = evidence, .episodes = episodes };
	if (answers->ranked)
		paths = victims = find_victims(answers, &nr);
	for (size_t i = 0; i < nr; i++)
		evidence_get(evidence, paths[i]);
	evidence_finish(evidence);
	for (size_t i = 0; i < nr; i++) {
		struct answer *answer = array_push(answers->answer, answers->nr);

		answer_for(answer, answers, paths[i]);
		if (answers->ranked && !diagnosis_is_held_back(&answer->judged))
			answer_free(&answers->answer[--answers->nr]);
	}
	if (answers->ranked)
		rank(answers);
	free(victims);
}

void answers_free(struct answers *answers)
{
	while (answers->nr)
		answer_free(&answers->answer[--answers->nr]);
	free(answers->answer);
}
