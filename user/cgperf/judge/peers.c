// SPDX-License-Identifier: GPL-2.0
/*
 * Waits for other cgroups and machines. Every client waits for its server, so that alone is no
 * cause.
 *
 *  - A local server is to blame for as much of the wait as it was held back itself, or for all of
 *    it if it worked for long on each reply. One that did neither is serving a long poll.
 *  - A server elsewhere is to blame if its replies are slow. Nothing more can be said of it.
 *  - A request without an answer may be a stream that goes one way. It counts only against a server
 *    that was held back nearly all the time.
 *  - Whoever held a lock is to blame for it.
 *  - Whoever ended any other sleep may as well be a client, and is only ever a lead.
 */
#include <string.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "judge/causes.h"
#include "judge/saturate.h"

#define SLOW_REPLY	(20 * NSEC_PER_MSEC)
/* A busy server that takes longer than this for each reply is more likely serving a long poll. */
#define LONG_POLL	NSEC_PER_SEC
#define NEARLY_ALL	0.8
/* Of each relation only so many peers are judged, and none that took less of the wall time. */
#define MAX_JUDGED	4
#define LEAST_WAITED	0.02

static bool is_waiting_for_us(const struct judging *judging, const char *path)
{
	while ((judging = judging->waiter))
		if (path_below(path, judging->account->path))
			return true;
	return false;
}

static bool is_own(const struct judging *judging, const char *name)
{
	return is_cgroup_name(name) && path_below(name, judging->account->path);
}

/* False if the evidence has nothing on it, or the chain has become too long. */
static bool judge_peer(struct judging *judging, const char *name, struct diagnosis *peer)
{
	const struct account *account = evidence_find(judging->evidence, name);

	if (!account->path || !*judging->budget || judging->hops + 1 >= MAX_HOPS)
		return false;
	--*judging->budget;
	judging->judge(&(struct judging){
		.d = peer, .evidence = judging->evidence, .account = account,
		.elapsed = judging->elapsed, .waiter = judging, .hops = judging->hops + 1,
		.budget = judging->budget, .judge = judging->judge,
	});
	return true;
}

static struct hop hop_of(const char *name, const struct diagnosis *peer)
{
	if (!peer || !peer->nr_findings)
		return (struct hop){ .name = name,
				     .verdict = peer ? VERDICT_NONE : VERDICT_UNEXPLAINED };
	return (struct hop){
		name, peer->findings[0].culprit, peer->findings[0].verdict,
		MIN((double)peer->findings[0].time / peer->spent, 1),
	};
}

/*
 * Gives the peer @time of the finding. The one with the most is the culprit, and begins the chain.
 */
static void blame_peer(struct finding *finding, struct chain *chain, const struct party *waited,
		       const struct diagnosis *peer, uint64_t time)
{
	const struct chain *rest =
		peer && peer->nr_findings ? finding_chain(peer, peer->findings) : NULL;

	finding_add_party(finding, waited->name, time);
	finding->time += time;
	if (!time || finding->largest[0].name != waited->name)
		return;
	finding->culprit = waited->name;
	finding->peer_time = waited->amount;
	finding->count = waited->count;
	chain->length = 0;
	chain->hop[chain->length++] = hop_of(waited->name, peer);
	for (unsigned int i = 0; rest && i < rest->length && chain->length < MAX_HOPS; i++)
		chain->hop[chain->length++] = rest->hop[i];
}

static void note_gap(struct judging *judging, enum gap gap, const char *name, uint64_t time)
{
	if (time <= MAX(judging->gaps[GAP_PEER], judging->gaps[GAP_LOOP]))
		return;
	judging->gaps[GAP_PEER] = 0;
	judging->gaps[GAP_LOOP] = 0;
	judging->gaps[gap] = time;
	judging->gap_peer = name;
}

/* The part of @wait for its replies that a local server is to blame for. */
static uint64_t blame_for_replies(const struct diagnosis *server, const struct party *replies,
				  uint64_t wait, uint64_t elapsed)
{
	const uint64_t each = replies->amount / MAX(replies->count, 1);

	if (diagnosis_lost(server))
		return MIN(saturate(wait * diagnosis_severity(server)), diagnosis_lost(server));
	return each >= SLOW_REPLY && each < LONG_POLL &&
	       server->state[STATE_RUNNING] >= MIN(wait, elapsed) / 2 ? wait : 0;
}

/* @most is all the time that replies can count for. Returns how much this server's do. */
static uint64_t measure_server(struct judging *judging, const char *name, uint64_t most)
{
	const struct account *account = judging->account;
	struct diagnosis *d = judging->d, server;
	struct finding *finding = &d->findings[VERDICT_DEPENDENCY];
	struct party replies = parties_find(&account->parties[RELATION_REPLY], name);
	const struct party open = parties_find(&account->parties[RELATION_UNANSWERED], name);
	const uint64_t wait = MIN(replies.amount, most),
		       any_wait = MIN(MAX(wait, open.amount), most);
	const bool is_slow = replies.amount >= replies.count * SLOW_REPLY;
	uint64_t time;

	if (any_wait < LEAST_WAITED * judging->elapsed)
		return wait;
	if (!is_cgroup_name(name) && replies.count && is_slow) {
		blame_peer(finding, &d->reply_chain, &replies, NULL, wait);
		return wait;
	}
	if (!is_cgroup_name(name) || is_waiting_for_us(judging, name)) {
		note_gap(judging, is_cgroup_name(name) ? GAP_LOOP : GAP_PEER, name,
			 is_slow ? any_wait : 0);
		return wait;
	}
	if (!judge_peer(judging, name, &server)) {
		if (evidence_find(judging->evidence, name)->path)
			note_gap(judging, GAP_PEER, name, any_wait);
		else if (any_wait > d->idle_peer.amount)
			d->idle_peer = (struct party){ name, any_wait, replies.count };
		return wait;
	}
	if (any_wait > 2 * wait && diagnosis_severity(&server) >= NEARLY_ALL &&
	    diagnosis_lost(&server) >= NEARLY_ALL * MIN(any_wait, judging->elapsed)) {
		blame_peer(finding, &d->reply_chain, &open, &server, any_wait);
		finding->is_unanswered |= finding->culprit == name;
		return any_wait;
	}
	time = replies.name ? blame_for_replies(&server, &replies, wait, judging->elapsed) : 0;
	if (time)
		blame_peer(finding, &d->reply_chain, &replies, &server, time);
	else if (is_slow && diagnosis_verdict(&server) == VERDICT_UNEXPLAINED)
		note_gap(judging, server.findings[0].gap == GAP_LOOP ? GAP_LOOP : GAP_PEER, name,
			 any_wait);
	else if (is_slow && any_wait > d->idle_peer.amount)
		d->idle_peer = (struct party){ name, any_wait, replies.count };
	finding->is_unanswered &= finding->culprit != name;
	return wait;
}

/* Returns the time that it spent waiting for replies, up to @most. */
static uint64_t measure_replies(struct judging *judging, uint64_t most)
{
	const struct parties *replies = &judging->account->parties[RELATION_REPLY];
	const struct parties *open = &judging->account->parties[RELATION_UNANSWERED];
	struct finding *finding = &judging->d->findings[VERDICT_DEPENDENCY];
	uint64_t spent = 0;

	for (size_t i = 0; i < replies->nr; i++) {
		const struct party *party = &replies->party[i];

		if (is_own(judging, party->name))
			continue;
		if (!party->name)
			note_gap(judging, GAP_PEER, NULL, MIN(party->amount, most));
		spent += party->name && i < MAX_JUDGED ?
				 measure_server(judging, party->name, most) :
				 party->amount;
	}
	for (size_t i = 0; i < MIN(open->nr, 4 * MAX_JUDGED); i++) {
		const char *name = open->party[i].name;

		if (name && !is_own(judging, name) && !parties_find(replies, name).name)
			spent += measure_server(judging, name, most);
	}
	finding->time = MIN(finding->time, most);
	return MIN(spent, most);
}

static void measure_locks(struct judging *judging)
{
	const struct parties *holders = &judging->account->parties[RELATION_LOCK];
	struct diagnosis *d = judging->d, holder;

	for (size_t i = 0; i < holders->nr; i++) {
		const struct party *party = &holders->party[i];

		if (is_own(judging, party->name))
			continue;
		d->state[STATE_LOCK] += party->amount;
		if (!party->name)
			judging->gaps[GAP_LOCK] += party->amount;
		/*
		 * Two that take turns at a lock wait for each other, so the chain must not go back.
		 */
		else if (!is_waiting_for_us(judging, party->name))
			blame_peer(&d->findings[VERDICT_LOCK], &d->lock_chain, party,
				   !i && judge_peer(judging, party->name, &holder) ? &holder : NULL,
				   party->amount);
	}
}

static bool is_client(const struct judging *judging, const char *name)
{
	return sends_requests_to(evidence_find(judging->evidence, name), judging->account->path);
}

static void find_lead(struct judging *judging)
{
	const struct parties *wakers = &judging->account->parties[RELATION_WAKER];
	struct diagnosis *d = judging->d, waker;

	for (size_t i = 0; i < MIN(wakers->nr, MAX_JUDGED) && !d->lead.name; i++) {
		const struct party *party = &wakers->party[i];

		if (party->amount < judging->elapsed / 10 || !party->name ||
		    paths_are_related(party->name, judging->account->path) ||
		    party->name == d->findings[VERDICT_DEPENDENCY].culprit ||
		    is_client(judging, party->name) || is_waiting_for_us(judging, party->name) ||
		    !judge_peer(judging, party->name, &waker) || diagnosis_severity(&waker) < 0.3 ||
		    diagnosis_lost(&waker) < judging->elapsed / 10)
			continue;
		d->lead = hop_of(party->name, &waker);
		d->lead_time = party->amount;
		judging->gaps[GAP_LEAD] = MIN(party->amount, judging->elapsed);
	}
}

/*
 * An event loop has many requests open while it runs, so replies are no state. Beside the states
 * they count for no more than those do, or than the wall time.
 */
void measure_peers(struct judging *judging)
{
	struct diagnosis *d = judging->d;
	uint64_t others;

	measure_locks(judging);
	for (enum state state = 0; state < NR_STATES; state++)
		d->spent += d->state[state];
	others = measure_replies(judging, MAX(d->spent, judging->elapsed));
	find_lead(judging);
	others = MAX(others, judging->gaps[GAP_LEAD]);
	if (!diagnosis_has(d, FIGURE_REPLY_WAIT) && judging->account->threads != 1 &&
	    d->spent < judging->elapsed / 2)
		judging->gaps[GAP_SLEEP] = judging->elapsed - d->spent;
	/* Without the module even waits for a CPU are rough, and must be large beside that. */
	if (!diagnosis_has(d, FIGURE_WAIT))
		others = judging->gaps[GAP_SLEEP];
	d->spent += others;
}
