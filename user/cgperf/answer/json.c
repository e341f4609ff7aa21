// SPDX-License-Identifier: GPL-2.0
/* Prints answers as JSON. What was not measured is null. */
#include <inttypes.h>
#include <sys/param.h>

#include "answer/advice.h"
#include "answer/manager.h"
#include "answer/print.h"
#include "cli/json.h"
#include "judge/saturate.h"
#include "output/results.h"

static void put_msec(struct json *json, const char *key, uint64_t ns, bool known)
{
	json_put(json, key, known ? "%.3f" : NULL, ns / 1e6);
}

static void put_advice(struct json *json, const struct diagnosis *d, const struct finding *finding)
{
	struct advice advice = finding ? advise(d, finding) : (struct advice){};

	json_put_text(json, "advice", advice.text);
	json_put_text(json, "command", advice.command);
	advice_free(&advice);
}

static void put_parties(struct json *json, const char *key, const struct party *parties,
			size_t count)
{
	json_begin(json, key, '[');
	array_for_each(party, parties, count) {
		json_begin(json, NULL, '{');
		json_put_text(json, "cgroup", party->name);
		put_msec(json, "msec", party->amount, true);
		if (party->count)
			json_put(json, "count", "%" PRIu64, party->count);
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void put_process(struct json *json, const struct process_note *process)
{
	if (!process) {
		json_put_text(json, "process", NULL);
		return;
	}
	json_begin(json, "process", '{');
	json_put_text(json, "comm", process->name);
	json_put(json, "pid", "%d", process->pid);
	json_put(json, "count", "%u", process->count);
	json_put(json, "percent", process->share ? "%.1f" : NULL, 100 * process->share);
	json_end(json, '}');
}

static void put_demand(struct json *json, const struct diagnosis *d, const struct finding *finding)
{
	const struct account *limited = evidence_find(d->evidence, finding->culprit);
	const uint64_t period = account_period(limited);
	bool at_least;
	const uint64_t quota = period ? advised_quota(d, finding, &at_least) : 0;

	put_msec(json, "demand_msec", limited->demand.time, limited->demand.was_throttled);
	json_put(json, "at_least", !quota ? NULL : at_least ? "true" : "false");
	json_put(json, "cpu_max", quota ? "\"%" PRIu64 " %" PRIu64 "\"" : NULL, quota / 1000,
		 period / 1000);
	json_put(json, "kubernetes_limit", quota ? "\"%" PRIu64 "m\"" : NULL,
		 quota ? millicores(quota, period) : 0);
}

static void put_finding(struct json *json, const struct diagnosis *d, const struct finding *finding)
{
	const enum verdict verdict = finding->verdict;
	const bool is_time = !verdict_is_event(verdict);

	json_begin(json, NULL, '{');
	json_put_text(json, "cause", verdict_name(verdict));
	json_put_text(json, "culprit", finding->culprit);
	put_msec(json, "msec", finding->time, is_time);
	json_put(json, "percent", is_time ? "%.1f" : NULL,
		 MIN(percent(finding->time, d->spent), 100));
	if (!is_time || finding_chain(d, finding))
		json_put(json, "count", "%" PRIu64, finding->count);
	if (verdict != VERDICT_UNEXPLAINED)
		put_parties(json,
			    verdict == VERDICT_QUOTA || verdict == VERDICT_ITSELF ? "spent_by" :
										    "behind",
			    finding->largest, finding->nr_largest);
	if (verdict <= VERDICT_ITSELF || verdict == VERDICT_STOPPED)
		put_process(json,
			    diagnosis_process(d, finding->largest[0].name ?: d->account->path));
	if (verdict == VERDICT_QUOTA)
		put_demand(json, d, finding);
	if (verdict == VERDICT_IO)
		json_put_text(json, "heaviest_user", finding->largest[0].name);
	put_advice(json, d, finding);
	json_end(json, '}');
}

static void put_chain(struct json *json, const struct chain *chain)
{
	json_begin(json, "chain", '[');
	for (unsigned int i = 0; chain && i < chain->length; i++) {
		json_begin(json, NULL, '{');
		json_put_text(json, "cgroup", chain->hop[i].name);
		json_put_text(json, "verdict", verdict_name(chain->hop[i].verdict));
		json_put_text(json, "culprit", chain->hop[i].culprit);
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void put_leads(struct json *json, const struct diagnosis *d)
{
	json_begin(json, "leads", '[');
	if (d->lead.name) {
		json_begin(json, NULL, '{');
		json_put_text(json, "cgroup", d->lead.name);
		put_msec(json, "msec", d->lead_time, true);
		json_put_text(json, "verdict", verdict_name(d->lead.verdict));
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void put_episodes(struct json *json, const struct answer *answer)
{
	struct diagnosis d;

	json_begin(json, "episodes", '[');
	for (size_t i = 0; i < answer->nr_episodes; i++) {
		const struct episode *episode = answer->episodes[i];

		episode_diagnose(episode, &d);
		if (!i)
			d = answer->judged;
		json_begin(json, NULL, '{');
		json_put(json, "since", "%.3f", episode->since / 1e9);
		json_put(json, "until", "%.3f", episode->until / 1e9);
		json_put_text(json, "verdict", verdict_name(diagnosis_verdict(&d)));
		json_put_text(json, "culprit", d.findings[0].culprit);
		json_put(json, "lost_percent", "%.1f", 100 * diagnosis_severity(&d));
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void put_account(struct json *json, const struct diagnosis *d)
{
	/* Without the module, a state is known if the figure that stands in for it is. */
	static const struct {
		const char *key;
		enum figure figure, stand_in;
	} states[NR_STATES] = {
		{ "running", FIGURE_TIME, FIGURE_TIME },
		{ "interrupted", FIGURE_IRQ, FIGURE_IRQ },
		{ "stolen", FIGURE_STEAL, FIGURE_STEAL },
		{ "waiting", FIGURE_WAIT, FIGURE_RUN_DELAY },
		{ "throttled", FIGURE_WAIT, FIGURE_THROTTLED },
		{ "disk", FIGURE_DISK_WAIT, FIGURE_IO_STALL },
		{ "memory", FIGURE_MEMORY_WAIT, FIGURE_MEMORY_STALL },
		{ "kernel", FIGURE_KERNEL_WAIT, FIGURE_KERNEL_WAIT },
		{ "lock", FIGURE_LOCK_WAIT, FIGURE_LOCK_WAIT },
		{ "stopped", FIGURE_STOPPED, FIGURE_STOPPED },
	};
	const uint64_t threads = d->account->threads;
	double rest = (threads - 1.0) * d->evidence->elapsed;

	json_begin(json, "account", '{');
	for (enum state state = 0; state < NR_STATES; state++) {
		put_msec(json, states[state].key, d->state[state],
			 d->state[state] || diagnosis_has(d, states[state].figure) ||
				 diagnosis_has(d, states[state].stand_in));
		rest -= d->state[state];
	}
	put_msec(json, "asleep", saturate(rest), threads);
	json_end(json, '}');
}

static void put_figures(struct json *json, const struct diagnosis *d)
{
	static const struct {
		const char *key;
		enum figure figure;
	} times[] = {
		{ "run_msec", FIGURE_TIME }, { "user_msec", FIGURE_USER },
		{ "system_msec", FIGURE_SYSTEM }, { "wait_msec", FIGURE_WAIT },
		{ "throttled_msec", FIGURE_THROTTLED }, { "cpu_stall_msec", FIGURE_CPU_STALL },
		{ "memory_stall_msec", FIGURE_MEMORY_STALL }, { "io_stall_msec", FIGURE_IO_STALL },
		{ "reply_wait_msec", FIGURE_REPLY_WAIT },
	};

	put_msec(json, "elapsed_msec", d->evidence->elapsed, true);
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		put_msec(json, times[i].key, diagnosis_figure(d, times[i].figure),
			 diagnosis_has(d, times[i].figure));
	put_msec(json, "unexplained_msec", d->unexplained, true);
	put_account(json, d);
	/* All that the relations say about the cgroup, whether it matters or not. */
	json_begin(json, "relations", '{');
	for (enum relation r = 0; r < NR_RELATIONS; r++)
		if (relations[r].view && diagnosis_has(d, relations[r].part_of))
			put_parties(json, relations[r].name, d->account->parties[r].party,
				    d->account->parties[r].nr);
	json_end(json, '}');
	json_put_text(json, "source", d->evidence->source);
}

static void print_answer(FILE *out, const struct answer *answer)
{
	const struct diagnosis *d = &answer->judged;
	const struct finding *first = d->nr_findings ? d->findings : NULL;
	struct json json = { .out = out };

	json_begin(&json, NULL, '{');
	json_put_text(&json, "cgroup", answer->whole.account->path);
	json_put_text(&json, "verdict", verdict_name(diagnosis_verdict(d)));
	json_put_text(&json, "culprit", first ? first->culprit : NULL);
	json_begin(&json, "causes", '[');
	for (unsigned int i = 0; i < d->nr_findings; i++)
		put_finding(&json, d, &d->findings[i]);
	json_end(&json, ']');
	put_chain(&json, first ? finding_chain(d, first) : NULL);
	put_leads(&json, d);
	put_episodes(&json, answer);
	put_advice(&json, d, first);
	json_put(&json, "lost_percent", "%.1f", 100 * diagnosis_severity(d));
	put_figures(&json, &answer->whole);
	json_end_line(&json);
}

void answers_print_json(FILE *out, const struct answers *answers)
{
	for (size_t i = 0; i < answers->nr; i++)
		print_answer(out, &answers->answer[i]);
}
