// SPDX-License-Identifier: GPL-2.0
/*
 * Divides a cgroup's thread time among the causes, and keeps those that matter.
 *
 * "Its time" is all that it did not spend idle: running, waiting for a CPU, blocked, and waiting
 * for replies. Each cause is a share of that. So 41 ms in a run queue are no verdict on a proxy
 * that waited three seconds for its backend. A cgroup that is nearly idle cannot lose much, so its
 * time is taken to be at least a tenth of the wall time.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "judge/causes.h"
#include "judge/judge.h"

#define LEAST_SHARE	0.1
#define LEAST_SPENT	0.1
/* Waits for a CPU that are shorter on average are those of tasks that hand work to each other. */
#define SHORT_WAIT	NSEC_PER_MSEC
/* One wait as long as this matters even if it is a small share. */
#define LONG_WAIT	(100 * NSEC_PER_MSEC)
#define MAX_PEERS	64	/* that are judged for one diagnosis */

static const struct cause {
	const char *name;
	double least;		/* of the wall time, beside LEAST_SHARE of its time */
	bool is_event;		/* one is enough, and it comes first */
	bool is_queueing;	/* it is made of waits in a run queue */
	void (*blame)(const struct judging *judging, struct finding *finding);
} causes[NR_CAUSES + 1] = {
	[VERDICT_NEIGHBOR]	= { "neighbor", .least = 0.02, .is_queueing = true },
	[VERDICT_QUOTA]		= { "quota", .least = 0.005, .blame = blame_quota },
	[VERDICT_ITSELF]	= { "itself", .least = 0.1, .is_queueing = true, .blame = blame_itself },
	[VERDICT_INTERRUPTS]	= { "interrupts", .least = 0.05 },
	[VERDICT_STEAL]		= { "steal", .least = 0.05 },
	[VERDICT_MEMORY]	= { "memory", .least = 0.02, .blame = blame_memory },
	[VERDICT_IO]		= { "io", .least = 0.02, .blame = blame_disk },
	[VERDICT_STOPPED]	= { "stopped", .least = 0.02 },
	[VERDICT_OOM]		= { "oom", .is_event = true },
	[VERDICT_PIDS]		= { "pids", .is_event = true },
	[VERDICT_LOCK]		= { "lock", .least = 0.02 },
	[VERDICT_DEPENDENCY]	= { "dependency", .least = 0.02 },
	[VERDICT_UNEXPLAINED]	= { "unexplained", .least = 0.1 },
	[VERDICT_NONE]		= { .name = "none" },
};

const char *verdict_name(enum verdict verdict)
{
	return causes[verdict].name;
}

bool verdict_is_event(enum verdict verdict)
{
	return causes[verdict].is_event;
}

/* Whether the cause made nearly all of a long wait. */
static bool made_long_wait(const struct judging *judging, const struct finding *finding)
{
	const struct diagnosis *d = judging->d;
	const uint64_t longest = MIN(judging->account->longest_wait, judging->elapsed);

	return finding->verdict <= VERDICT_QUOTA && longest >= LONG_WAIT &&
	       finding->time >= 0.8 * longest && finding->time >= judging->elapsed / 100 &&
	       2 * finding->time > d->state[STATE_WAITING] + d->state[STATE_THROTTLED];
}

static bool matters(const struct judging *judging, const struct finding *finding)
{
	const struct cause *cause = &causes[finding->verdict];
	const uint64_t switches = figure_of_victim(judging, FIGURE_SWITCHES);
	const uint64_t time = finding->time;

	if (cause->is_event)
		return finding->count;
	if (made_long_wait(judging, finding))
		return true;
	if (cause->is_queueing && time < MANY_WAITS * judging->elapsed &&
	    judging->d->state[STATE_WAITING] < switches * SHORT_WAIT)
		return false;
	/* A sleep that is so much longer, and was not seen into, may well be the real cause. */
	if (cause->is_queueing && !diagnosis_has(judging->d, FIGURE_WAIT) &&
	    time < judging->gaps[GAP_SLEEP] / 3)
		return false;
	return time && time >= LEAST_SHARE * judging->d->spent &&
	       time >= cause->least * judging->elapsed;
}

/* The largest gap from @first to @last, with the time of them all. */
static struct finding gap_among(const struct judging *judging, enum gap first, enum gap last)
{
	struct finding finding = { .verdict = VERDICT_UNEXPLAINED, .gap = first };

	for (enum gap gap = first; gap <= last; gap++) {
		finding.time += judging->gaps[gap];
		if (judging->gaps[gap] > judging->gaps[finding.gap])
			finding.gap = gap;
	}
	return finding;
}

/* "Nothing held it back" needs an account without a gap. */
static void add_doubt(const struct judging *judging)
{
	struct diagnosis *d = judging->d;

	for (enum gap gap = GAP_ASYNC_IO; !d->nr_findings && gap <= GAP_SLEEP; gap++) {
		struct finding finding = gap_among(judging, gap, gap);

		if ((gap == GAP_PEER || gap == GAP_LOOP) && judging->gap_peer)
			finding_add_party(&finding, judging->gap_peer, finding.time);
		if (matters(judging, &finding))
			d->findings[d->nr_findings++] = finding;
	}
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return verdict_is_event(b->verdict) - verdict_is_event(a->verdict) ?:
	       (a->time < b->time) - (a->time > b->time) ?: (int)a->verdict - (int)b->verdict;
}

static void judge(struct judging *judging)
{
	struct diagnosis *d = judging->d;

	*d = (struct diagnosis){ .evidence = judging->evidence, .account = judging->account };
	measure_cpu(judging);
	measure_memory_and_disk(judging);
	measure_stops(judging);
	measure_peers(judging);
	d->spent = MAX(d->spent, LEAST_SPENT * judging->elapsed + 1);
	d->findings[VERDICT_UNEXPLAINED] = gap_among(judging, GAP_CPU, GAP_LOCK);
	for (enum verdict verdict = 0; verdict < NR_CAUSES; verdict++) {
		struct finding finding = d->findings[verdict];

		finding.verdict = verdict;
		if (!matters(judging, &finding))
			continue;
		if (causes[verdict].blame)
			causes[verdict].blame(judging, &finding);
		if (verdict == VERDICT_UNEXPLAINED)
			d->unexplained = finding.time;
		d->findings[d->nr_findings++] = finding;
	}
	if (d->nr_findings > 1)
		qsort(d->findings, d->nr_findings, sizeof(*d->findings), compare_findings);
	add_doubt(judging);
}

void diagnose(struct diagnosis *d, const struct evidence *evidence, const struct account *account)
{
	unsigned int budget = MAX_PEERS;

	judge(&(struct judging){
		.d = d, .evidence = evidence, .account = account, .elapsed = evidence->elapsed,
		.budget = &budget, .judge = judge,
	});
}

struct root_cause diagnose_root(struct diagnosis *room, const struct diagnosis *d,
				const struct finding *finding)
{
	const struct chain *chain = finding_chain(d, finding);
	const struct hop *last = chain && chain->length ? chain_last(chain) : NULL;

	if (last && evidence_find(d->evidence, last->name)->path) {
		diagnose(room, d->evidence, evidence_find(d->evidence, last->name));
		array_for_each(f, room->findings, room->nr_findings)
			if (f->verdict == last->verdict && !finding_chain(room, f))
				return (struct root_cause){ room, f };
	}
	return (struct root_cause){ d, finding };
}

static int compare_diagnoses(const void *left, const void *right)
{
	const struct diagnosis *a = left, *b = right;
	const double x = diagnosis_severity(a), y = diagnosis_severity(b);

	return verdict_is_event(diagnosis_verdict(b)) - verdict_is_event(diagnosis_verdict(a)) ?:
	       diagnosis_is_minor(a) - diagnosis_is_minor(b) ?: (x < y) - (x > y) ?:
	       cgroup_path_compare(a->account->path, b->account->path);
}

static uint64_t activity(const uint64_t *figure)
{
	return figure[FIGURE_TIME] + figure[FIGURE_WAIT] + figure[FIGURE_DISK_WAIT] +
	       figure[FIGURE_MEMORY_WAIT] + figure[FIGURE_STOPPED] + figure[FIGURE_REPLY_WAIT] +
	       figure[FIGURE_UNANSWERED];
}

/* A parent would only repeat its children, unless most of its time is its own. */
static bool speaks_for_itself(const struct account *account)
{
	return !account->has_children ||
	       (account->parent && 2 * activity(account->own) > activity(account->total));
}

/* Most cgroups of a busy host have lost so little that they need no closer look. */
static bool may_be_held_back(const struct evidence *evidence, const struct account *account)
{
	const uint64_t *figure = account->total;
	uint64_t time = 0;

	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].is_time && f != FIGURE_TIME && f != FIGURE_USER &&
		    f != FIGURE_SYSTEM && f != FIGURE_WOKEN)
			time += figure[f];
	return time >= evidence->elapsed / 200 || figure[FIGURE_OOM_KILLS] || account->is_new ||
	       account->removed || evidence->accounts[0]->total[FIGURE_REFUSED_FORKS] ||
	       !account_has(evidence, account, FIGURE_STOPPED);
}

struct diagnosis *diagnose_all(const struct evidence *evidence, size_t *count)
{
	struct diagnosis *all = NULL, one;

	*count = 0;
	for (size_t i = 0; i < evidence->nr_accounts; i++) {
		if (!speaks_for_itself(evidence->accounts[i]) ||
		    !may_be_held_back(evidence, evidence->accounts[i]))
			continue;
		diagnose(&one, evidence, evidence->accounts[i]);
		if (diagnosis_is_held_back(&one))
			*array_push(all, *count) = one;
	}
	if (all)
		qsort(all, *count, sizeof(*all), compare_diagnoses);
	return all;
}

static void involve(struct hash *paths, const char *path)
{
	if (!is_cgroup_name(path))
		return;
	for (const char *end = strchr(path, '\0'); end; end = memrchr(path, '/', end - path))
		hash_get(paths, path, MAX(end - path, 1));
}

static void involve_findings(const struct diagnosis *d, struct hash *paths)
{
	involve(paths, d->account->path);
	involve(paths, d->lead.name);
	array_for_each(f, d->findings, d->nr_findings) {
		involve(paths, f->culprit);
		for (unsigned int i = 0; i < f->nr_largest; i++)
			involve(paths, f->largest[i].name);
	}
}

void diagnosis_involves(const struct diagnosis *d, struct hash *paths)
{
	struct diagnosis peer;

	involve_findings(d, paths);
	array_for_each(f, d->findings, d->nr_findings) {
		const struct chain *chain = finding_chain(d, f);

		for (unsigned int i = 0; chain && i < chain->length; i++) {
			const struct account *account =
				evidence_find(d->evidence, chain->hop[i].name);

			if (!account->path)
				continue;
			diagnose(&peer, d->evidence, account);
			involve_findings(&peer, paths);
		}
	}
}
