// SPDX-License-Identifier: GPL-2.0
/* Keeps the evidence of the last intervals. A cgroup is judged only when its row is drawn. */
#include <stdlib.h>
#include <string.h>

#include "answer/print.h"
#include "cli/clock.h"
#include "gather/look.h"
#include "judge/evidence_json.h"
#include "target/cgroup.h"
#include "top/verdicts.h"

void verdicts_add(struct verdicts *verdicts, const struct reading *reading, bool may_explain)
{
	const size_t kept = may_explain && !reading->is_past ? JUDGED_INTERVALS - 1 : 0;
	struct evidence *intervals = verdicts->intervals;

	while (verdicts->nr > kept)
		evidence_free(&intervals[--verdicts->nr]);
	memmove(intervals + 1, intervals, verdicts->nr++ * sizeof(*intervals));
	*intervals = (struct evidence){};
	evidence_from_reading(intervals, reading, SPAN_INTERVAL, verdicts->added_ms ?: INT64_MAX);
	verdicts->added_ms = monotonic_ms();
}

const char *verdicts_word(const struct verdicts *verdicts, const struct owner *owner)
{
	const struct evidence *last = verdicts->intervals;
	const struct account *account = evidence_find(last, owner->name);
	struct diagnosis d;

	if (!last->elapsed)
		return "-";
	if (!account->path)
		return NULL;
	diagnose(&d, last, account);
	if (!d.nr_findings)
		return NULL;
	return diagnosis_is_held_back(&d) ? verdict_name(diagnosis_verdict(&d)) : "?";
}

/* The cgroup may have been idle, and then neither it nor its ancestors are in the evidence. */
static void add_asked(struct evidence *evidence, const struct reading *reading, const char *path)
{
	for (size_t i = 0; i < reading->nr_owners; i++)
		if (path_below(path, reading->owners[i]->name))
			evidence_add_owner(evidence, reading, reading->owners[i], SPAN_INTERVAL, INT64_MAX);
	evidence_get(evidence, path);
	evidence_finish(evidence);
}

static void look_at_machine(struct evidence *evidence, const struct reading *reading,
			    const char *path)
{
	struct account *account = evidence_get(evidence, path);
	struct diagnosis d;

	look_at_threads(account);
	diagnose(&d, evidence, account);
	look_closer(evidence, reading, &d, 1);
}

/* During an incident the logger noted processes and demand, which no interval has. */
static void add_notes_of_incident(struct evidence *evidence, struct session *history,
				  const char *path)
{
	const struct time_range frame = { evidence->since, evidence->until };
	size_t count, i = 0;
	struct stored_incident *all = session_incidents(history, &frame, &count);
	struct evidence stored = {};
	char *text;

	while (i < count && !path_below(all[i].cgroup, path))
		i++;
	text = i < count ? session_incident_evidence(history, &all[i]) : NULL;
	if (text && evidence_from_json(&stored, text))
		evidence_copy_notes(evidence, &stored);
	evidence_free(&stored);
	free(text);
	incidents_free(all, count);
}

static void print_answer(FILE *out, struct evidence *evidence, const char *path)
{
	struct answers answers;

	answers_find(&answers, evidence, NULL, &path, 1);
	answers_print_text(out, &answers);
	if (strcmp(evidence->accounts[0]->path, "/"))
		fputs("top sees only the cgroups that it shows; cgperf why follows a cause beyond them.\n",
		      out);
	answers_free(&answers);
}

char *verdicts_explain(const struct verdicts *verdicts, const struct reading *reading,
		       struct session *history, const char *path)
{
	struct evidence sum = {};
	size_t size;
	char *text;
	FILE *out;

	if (!verdicts->intervals->elapsed)
		return xstrdup("Nothing was counted in this time.\n");
	for (size_t i = verdicts->nr; i--;)
		evidence_add(&sum, &verdicts->intervals[i], NULL);
	add_asked(&sum, reading, path);
	if (history)
		add_notes_of_incident(&sum, history, path);
	else
		look_at_machine(&sum, reading, path);
	out = xopen_memstream(&text, &size);
	print_answer(out, &sum, path);
	xclose_memstream(out);
	evidence_free(&sum);
	return text;
}

void verdicts_free(struct verdicts *verdicts)
{
	while (verdicts->nr)
		evidence_free(&verdicts->intervals[--verdicts->nr]);
}
