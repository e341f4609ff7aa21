// SPDX-License-Identifier: GPL-2.0
/* What keeps a runnable thread from its work: others, quotas, interrupts and steal. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "judge/causes.h"
#include "judge/saturate.h"

/* With more neighbours than this, each that has less than such a part goes by its parent. */
#define MAX_NEIGHBORS	8
/* Without the module, interrupts of this share of the machine's work may be anybody's loss. */
#define MANY_INTERRUPTS	0.15
/* A task can overrun its quota by up to a tick. */
#define OVERRUN		(10 * NSEC_PER_MSEC)

static void add_runners(const struct judging *judging, struct finding *finding, const char *top)
{
	for_each_in_subtree(account, judging->evidence, top)
		finding_add_party(finding, (*account)->path, (*account)->own[FIGURE_TIME]);
}

void blame_quota(const struct judging *judging, struct finding *finding)
{
	finding->limit = "cpu.max";
	if (finding->culprit)
		add_runners(judging, finding, finding->culprit);
}

void blame_itself(const struct judging *judging, struct finding *finding)
{
	add_runners(judging, finding, judging->account->path);
}

/* The parent of a small neighbour, if the evidence has it and it is not the root; or else @name. */
static const char *group_of(const struct judging *judging, const struct party *party, uint64_t all)
{
	const struct account *parent = evidence_find(judging->evidence, party->name)->parent;

	return party->amount <= all / MAX_NEIGHBORS && parent && parent->parent ? parent->path :
										  party->name;
}

static bool is_partner(const struct judging *judging, const char *name)
{
	const struct account *other = evidence_find(judging->evidence, name);

	return other->path && !paths_are_related(name, judging->account->path) &&
	       (sends_requests_to(other, judging->account->path) ||
		sends_requests_to(judging->account, name));
}

/*
 * A client and its server on one CPU wait behind each other at each request, while the other works
 * on that same request. Returns that time, or 0 if it is too much to be only that.
 */
static uint64_t time_behind_partners(const struct judging *judging)
{
	const uint64_t requests = 2 * figure_of_victim(judging, FIGURE_TIME) +
				  figure_of_victim(judging, FIGURE_REPLY_WAIT);
	uint64_t time = 0;

	for_each_party(party, &judging->account->parties[RELATION_NEIGHBOR])
		time += is_partner(judging, party->name) ? party->amount : 0;
	return time < MIN(MANY_WAITS * judging->elapsed, requests) ? time : 0;
}

/* Returns the time behind the cgroup's own threads. */
static uint64_t find_neighbors(struct judging *judging, struct finding *finding,
			       bool spare_partners)
{
	const struct parties *blamed = &judging->account->parties[RELATION_NEIGHBOR];
	const uint64_t behind_irq = figure_of_victim(judging, FIGURE_BEHIND_IRQ);
	uint64_t itself = 0, all = 0;
	struct parties others = {};

	for (size_t i = 0; i < blamed->nr; i++)
		all += blamed->party[i].amount;
	for_each_party(party, blamed) {
		const bool is_root = party->name && !strcmp(party->name, "/");
		const char *name =
			blamed->nr > MAX_NEIGHBORS ? group_of(judging, party, all) : party->name;
		const uint64_t time = less(party->amount, is_root ? behind_irq : 0);

		if (party->name && path_below(party->name, judging->account->path))
			itself += time;
		else if (!spare_partners || !is_partner(judging, party->name))
			parties_add(&others, evidence_find(judging->evidence, name)->path ?: name,
				    time, 0);
	}
	for (size_t i = 0; i < others.nr; i++)
		finding_add_party(finding, others.party[i].name, others.party[i].amount);
	free(others.party);
	finding->time = finding->total;
	finding->culprit = finding->largest[0].name;
	finding->is_kernel =
		finding->culprit && !strcmp(finding->culprit, "/") &&
		2 * figure_of_victim(judging, FIGURE_BEHIND_KERNEL) > finding->largest[0].amount;
	return itself;
}

/*
 * cpu.stat tells of a throttle only when it ends. One that has spent its quota may be in one, which
 * lasts until the overrun is paid off: for a small quota, that takes several periods.
 */
static uint64_t throttled_time(const struct judging *judging, const struct account *account)
{
	const uint64_t quota = account_quota(account);
	const double period = account_period(account);
	const double spent = account->total[FIGURE_TIME] + (quota < OVERRUN ? OVERRUN : 0);
	const bool is_spent = quota && spent * period >= 0.8 * quota * (judging->elapsed - period);

	return account->own[FIGURE_THROTTLED] +
	       (is_spent ? saturate(period * howmany(OVERRUN, quota)) : 0);
}

/*
 * Finds the quota in the throttled times of cpu.stat. Those are sums over CPUs, and cover all below
 * their cgroup, so they count only up to @held_back, the time for which the victim got no CPU.
 */
static uint64_t find_quota(const struct judging *judging, struct finding *finding,
			   uint64_t held_back)
{
	size_t count;
	const struct account **relatives =
		relatives_of(judging->evidence, judging->account, &count);
	uint64_t most = 0, sum = 0;

	for (size_t i = 0; i < count; i++) {
		const uint64_t time = MIN(throttled_time(judging, relatives[i]), held_back - sum);

		if (time > most && !finding->time)
			finding->culprit = relatives[i]->path;
		most = MAX(most, time);
		sum += time;
	}
	free(relatives);
	return sum;
}

static void divide_by_blame(struct judging *judging)
{
	const struct parties *quotas = &judging->account->parties[RELATION_QUOTA];
	struct finding *findings = judging->d->findings, *quota = &findings[VERDICT_QUOTA];
	const uint64_t wait = figure_of_victim(judging, FIGURE_WAIT);
	const uint64_t partners = time_behind_partners(judging);
	struct finding *neighbor = &findings[VERDICT_NEIGHBOR];
	uint64_t left;

	findings[VERDICT_ITSELF].time = find_neighbors(judging, neighbor, partners);
	for (size_t i = 0; i < quotas->nr; i++)
		quota->time += quotas->party[i].amount;
	quota->culprit = quotas->nr ? quotas->party[0].name : NULL;
	if (!judging->evidence->throttles_unseen &&
	    !(judging->evidence->partial & FIGURE_BIT(FIGURE_WAIT)))
		quota->time =
			MAX(quota->time, MIN(figure_of_victim(judging, FIGURE_THROTTLED), wait));
	left = less(wait, neighbor->time + partners + findings[VERDICT_ITSELF].time + quota->time +
			  figure_of_victim(judging, FIGURE_BEHIND_IRQ));
	/* Without kprobes a throttle is unattributed, and only cpu.stat tells of it. */
	if (!quota->culprit && (judging->evidence->throttles_unseen || quota->time ||
				!diagnosis_has(judging->d, FIGURE_THROTTLED))) {
		left += quota->time;
		quota->time = 0;
		quota->time = find_quota(judging, quota, left);
		left -= quota->time;
	}
	judging->gaps[GAP_CPU] = left;
	judging->d->state[STATE_THROTTLED] = quota->time;
	judging->d->state[STATE_WAITING] = less(wait, quota->time);
}

/*
 * For the time without the module. The threads' run delay says how long they waited, and pressure
 * what for: it is "full" while no task of the cgroup holds the CPU, and then a quota or a neighbour
 * is the cause. For the rest it is the cgroup itself.
 */
static void divide_by_pressure(struct judging *judging)
{
	struct diagnosis *d = judging->d;
	struct finding *quota = &d->findings[VERDICT_QUOTA];
	struct finding *neighbor = &d->findings[VERDICT_NEIGHBOR];
	const bool has_full = diagnosis_has(d, FIGURE_FULL_CPU_STALL);
	const uint64_t delay = figure_of_victim(judging, FIGURE_RUN_DELAY);
	uint64_t some = figure_of_victim(judging, FIGURE_CPU_STALL), full, throttled;
	double threads;

	/* Pressure that was also counted beside the module includes the module's waits. */
	if (!(judging->evidence->partial & FIGURE_BIT(FIGURE_CPU_STALL)))
		some = less(some, figure_of_victim(judging, FIGURE_WAIT));
	if (!diagnosis_has(d, FIGURE_CPU_STALL))
		some = MAX(delay, less(figure_of_victim(judging, FIGURE_THROTTLED), quota->time));
	full = has_full ? MIN(figure_of_victim(judging, FIGURE_FULL_CPU_STALL), some) : some;
	throttled = less(find_quota(judging, quota, full + quota->time), quota->time);
	threads = some ? MAX((double)delay / some, 1) : 0;

	quota->time += saturate(threads * throttled);
	d->state[STATE_THROTTLED] += saturate(threads * throttled);
	d->state[STATE_WAITING] += saturate(threads * (some - throttled));
	if (!has_full) {
		judging->gaps[GAP_CPU] += saturate(threads * (some - throttled));
		return;
	}
	d->findings[VERDICT_ITSELF].time += saturate(threads * (some - full));
	neighbor->time += saturate(threads * (full - throttled));
	/* The neighbours that the module saw are no evidence for a much longer time without it. */
	if (neighbor->time > 2 * neighbor->total)
		*neighbor = (struct finding){ .time = neighbor->time };
}

/* Its own packets are its own work. A wait behind ksoftirqd counts as being interrupted. */
static void measure_interrupts(struct judging *judging)
{
	const struct parties *senders = &judging->account->parties[RELATION_SENDER];
	struct finding *finding = &judging->d->findings[VERDICT_INTERRUPTS];
	uint64_t time = less(figure_of_victim(judging, FIGURE_IRQ),
			     figure_of_victim(judging, FIGURE_OWN_IRQ));

	for_each_party(party, senders) {
		if (party->name && path_below(party->name, judging->account->path))
			time = less(time, party->amount);
		else if (party->name)
			finding_add_party(finding, party->name, party->amount);
	}
	if (2 * finding->largest[0].amount > time)
		finding->culprit = finding->largest[0].name;
	else
		finding->nr_largest = 0;
	finding->time = time + figure_of_victim(judging, FIGURE_BEHIND_IRQ);
}

/* What looks like a neighbour may then be ksoftirqd, and what looks like running may be neither. */
static void doubt_interrupts(struct judging *judging)
{
	const struct account *root = judging->evidence->accounts[0];
	struct finding *neighbor = &judging->d->findings[VERDICT_NEIGHBOR];
	const uint64_t irq = root->total[FIGURE_MACHINE_IRQ];

	if (irq < MANY_INTERRUPTS * MAX(root->total[FIGURE_TIME], judging->elapsed))
		return;
	judging->gaps[GAP_INTERRUPTS] = MIN(irq, judging->d->state[STATE_RUNNING]);
	if (neighbor->culprit || neighbor->time > 2 * irq)
		return;
	judging->gaps[GAP_CPU] += neighbor->time;
	neighbor->time = 0;
}

void measure_cpu(struct judging *judging)
{
	struct diagnosis *d = judging->d;
	const uint64_t time = figure_of_victim(judging, FIGURE_TIME);

	d->state[STATE_INTERRUPTED] = MIN(figure_of_victim(judging, FIGURE_IRQ), time);
	d->state[STATE_STOLEN] = MIN(figure_of_victim(judging, FIGURE_STEAL),
				     time - d->state[STATE_INTERRUPTED]);
	d->state[STATE_RUNNING] = time - d->state[STATE_INTERRUPTED] - d->state[STATE_STOLEN];
	d->findings[VERDICT_STEAL].time = d->state[STATE_STOLEN];
	measure_interrupts(judging);
	if (diagnosis_has(d, FIGURE_WAIT))
		divide_by_blame(judging);
	if (!diagnosis_has(d, FIGURE_WAIT) ||
	    judging->evidence->partial & FIGURE_BIT(FIGURE_WAIT)) {
		divide_by_pressure(judging);
		doubt_interrupts(judging);
	}
}
