// SPDX-License-Identifier: GPL-2.0
/* Chooses whose cpu.stat is sampled. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/date.h"
#include "gather/quotas.h"
#include "log/survey.h"

#define TURN		(4900 * NSEC_PER_MSEC)
/* So many are sampled at a time, and so long after its last turn a cgroup's next is due. */
#define MAX_THROTTLED	3
#define THROTTLED_REST	(30 * NSEC_PER_SEC)
#define MAX_OTHERS	1
#define OTHERS_REST	(10 * NSEC_PER_MIN)

struct survey {
	struct quotas *quotas;
	struct hash rests[2];	/* by whether it was throttled, then by path: until when it rests */
};

struct survey *survey_open(void)
{
	struct survey *survey = xcalloc(1, sizeof(*survey));

	survey->quotas = quotas_open();
	survey->rests[0].value_size = sizeof(int64_t);
	survey->rests[1].value_size = sizeof(int64_t);
	return survey;
}

static void end_rests(struct hash *rests, int64_t now)
{
	for (int64_t *until = hash_next(rests, NULL), *next; until; until = next) {
		next = hash_next(rests, until);
		if (*until <= now)
			hash_remove(rests, until);
	}
}

/* False if there is no room. */
static bool give_turn(struct survey *survey, const char *path, bool is_throttled, int64_t rest)
{
	struct hash *rests = &survey->rests[is_throttled];

	if (hash_find(rests, path, strlen(path)))
		return true;
	if (!quotas_add(survey->quotas, path, is_throttled ? MAX_THROTTLED : MAX_OTHERS, true))
		return false;
	*(int64_t *)hash_get(rests, path, strlen(path)) = monotonic_ns() + rest;
	return true;
}

static void note_peaks(const struct survey *survey, const struct reading *reading)
{
	struct demand demand;
	const char *path;
	uint64_t period;

	for (size_t n = 0; (path = quotas_demand(survey->quotas, n, &demand, &period)); n++)
		for (size_t i = 0; demand.time && i < reading->nr_owners; i++)
			if (!strcmp(reading->owners[i]->name, path))
				owner_note_peak(reading->owners[i],
						demand.at_least ? PEAK_HIDDEN_DEMAND : PEAK_DEMAND,
						demand_quota(&demand) * 1000 / period);
}

/* Those that have a limit come first. The others must use a hundredth of a CPU to be worth it. */
static void choose_others(struct survey *survey, const struct evidence *part)
{
	/* All must get a turn before the first is due again, and a turn takes whole intervals. */
	const int64_t round = part->nr_accounts * roundup(TURN, part->elapsed ?: 1) / MAX_OTHERS;

	for (int limited = 1; limited >= 0; limited--) {
		for (size_t i = 0; i < part->nr_accounts; i++) {
			const struct account *account = part->accounts[i];

			if (!account->parent || account->removed ||
			    account->total[FIGURE_TIME] <= (limited ? 0 : part->elapsed / 100) ||
			    hash_find(&survey->rests[false], account->path,
				      strlen(account->path)) ||
			    (limited ? !account_quota(account) : account->has_children))
				continue;
			if (!give_turn(survey, account->path, false, MAX(round, OTHERS_REST)))
				return;
		}
	}
}

void survey_update(struct survey *survey, const struct reading *reading, struct evidence *part,
		   const struct diagnosis *diagnoses, size_t count)
{
	note_peaks(survey, reading);
	quotas_note(survey->quotas, part);
	quotas_drop_older(survey->quotas, TURN);
	end_rests(&survey->rests[false], monotonic_ns());
	end_rests(&survey->rests[true], monotonic_ns());
	for (const struct diagnosis *d = diagnoses; count--; d++)
		array_for_each(f, d->findings, d->nr_findings)
			if (f->verdict == VERDICT_QUOTA && f->culprit)
				give_turn(survey, f->culprit, true, THROTTLED_REST);
	choose_others(survey, part);
}

void survey_close(struct survey *survey)
{
	quotas_close(survey->quotas);
	hash_free(&survey->rests[false]);
	hash_free(&survey->rests[true]);
	free(survey);
}
