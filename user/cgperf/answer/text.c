// SPDX-License-Identifier: GPL-2.0
/* Lays answers out for people. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "answer/advice.h"
#include "answer/print.h"
#include "answer/wording.h"
#include "cli/date.h"
#include "cli/text.h"
#include "output/columns.h"
#include "output/duration.h"
#include "target/cgroup.h"

#define MAX_RANKED	10
#define MAX_SUFFERERS	4
#define MAX_EPISODES	3	/* of a watch */

/* Indents each line of @text, which may be NULL, and frees it. */
static void print_lines(FILE *out, char *text)
{
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
		fprintf(out, "  %s\n", line);
	free(text);
}

static bool lacks_pressure(const struct evidence *evidence)
{
	return !(evidence->counted & FIGURE_BIT(FIGURE_MEMORY_STALL));
}

static void print_verdict(FILE *out, const struct diagnosis *d)
{
	char *cause = diagnosis_is_held_back(d) ? word_cause(d, d->findings) : NULL;

	put_cgroup(out, "", d->account->path);
	if (cause)
		fprintf(out, " was held back by %s.\n", cause);
	else if (d->nr_findings)
		fputs(" may have been held back by something that could not be measured.\n", out);
	else if (lacks_pressure(d->evidence) || !diagnosis_has(d, FIGURE_MEMORY_STALL))
		fputs(" was held back by nothing that could be measured.\n", out);
	else
		fputs(" was held back by nothing.\n", out);
	free(cause);
}

static const char *clock_of(const struct date_text *date)
{
	return strchr(date->text, ' ') + 1;
}

static void print_episodes(FILE *out, const struct answer *answer)
{
	const struct episode *worst = answer->episodes[0];

	if (answer->whole.evidence->is_past) {
		fprintf(out, "  That was from %s", date_plain(worst->since).text);
		fprintf(out, " to %s.\n", date_plain(worst->until).text);
		return;
	}
	fprintf(out, "  Of the %s, that was in %zu episode%s:",
		duration_text(answer->whole.evidence->elapsed).text, answer->nr_episodes,
		answer->nr_episodes > 1 ? "s" : "");
	for (size_t i = 0; i < answer->nr_episodes && i < MAX_EPISODES; i++) {
		const struct episode *episode = answer->episodes[i];
		const struct date_text since = date_precise(episode->since);

		fprintf(out, "%s %s at %s", i ? "," : "",
			duration_text(episode->until - episode->since).text, clock_of(&since));
	}
	fputs(answer->nr_episodes > MAX_EPISODES ? ", and more.\n" : ".\n", out);
}

static void print_answer(FILE *out, const struct answer *answer)
{
	const struct diagnosis *d = &answer->judged;

	print_verdict(out, d);
	if (answer->nr_episodes)
		print_episodes(out, answer);
	print_lines(out, word_times(d));
	for (unsigned int i = 0; i < d->nr_findings; i++) {
		struct advice advice = advise(d, &d->findings[i]);

		print_lines(out, word_finding(d, &d->findings[i]));
		if (advice.text)
			fprintf(out, "  %s\n", advice.text);
		if (advice.command)
			fprintf(out, "    %s\n", advice.command);
		advice_free(&advice);
	}
	print_lines(out, word_leads(d));
	print_lines(out, word_changes(d));
	if (d->account->removed && !diagnosis_has(d, FIGURE_USER) && !d->evidence->is_past)
		fputs("  It was removed meanwhile, and what its files had is not counted.\n", out);
	else if (d->account->uncounted & FIGURE_BIT(FIGURE_MEMORY_STALL) && !d->evidence->is_past &&
		 diagnosis_has(d, FIGURE_USER))
		fputs("  Its pressure was not counted: write 1 to its cgroup.pressure.\n", out);
}

static void add_loss(struct columns *columns, const struct diagnosis *d)
{
	char *name = word_cgroup(d->account->path), *cause = word_short_cause(d);

	columns_add(columns, "cgroup", STYLE_LEFT | STYLE_NAME | STYLE_KEY, "%s", name);
	columns_add(columns, "time lost", 0, diagnosis_lost(d) ? "%.0f%%" : "-",
		    100 * diagnosis_severity(d));
	columns_add(columns, "held back by", STYLE_LEFT | STYLE_NAME, "%s", cause);
	free(cause);
	free(name);
}

/* How many of the answers after @root are of cgroups that waited for it. */
static size_t count_sufferers(const struct answers *answers, const struct answer *root)
{
	const struct answer *next = root + 1;

	while (next < answers->answer + answers->nr &&
	       !strcmp(next->root, root->judged.account->path))
		next++;
	return next - root - 1;
}

/* Allocated. */
static char *list_sufferers(const struct answer *root, size_t count)
{
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	for (size_t i = 1; i <= count && i <= MAX_SUFFERERS; i++)
		put_cgroup(out, i > 1 ? ", " : "", root[i].judged.account->path);
	if (count > MAX_SUFFERERS)
		fprintf(out, " and %zu more", count - MAX_SUFFERERS);
	xclose_memstream(out);
	return text;
}

static void print_ranking(FILE *out, const struct answers *answers)
{
	const struct answer *answer = answers->answer, *end = answer + answers->nr;
	struct columns columns;

	columns_init(&columns, out);
	for (int row = 0; answer < end && row < MAX_RANKED; row++) {
		const size_t count = count_sufferers(answers, answer);
		char *sufferers = list_sufferers(answer, count);

		columns_start_line(&columns);
		add_loss(&columns, &answer->judged);
		columns_add(&columns, "and so were", STYLE_LEFT | STYLE_NAME, count ? "%s" : NULL,
			    sufferers);
		free(sufferers);
		answer += 1 + count;
	}
	columns_print(&columns);
	columns_clear(&columns);
	if (answer < end)
		fprintf(out, "  and %td more, which -j lists\n", end - answer);
	putc('\n', out);
}

static bool is_asked_about(const struct answers *answers, const struct episode *episode)
{
	for (size_t i = 0; !answers->ranked && i < answers->nr; i++)
		if (path_below(episode->cgroup, answers->answer[i].whole.account->path))
			return true;
	return answers->ranked;
}

/* An episode that is asked about, with its diagnosis. */
struct incident {
	const struct episode *episode;
	struct diagnosis d;
	unsigned int nr_sufferers;
	bool is_sufferer;
};

/* An incident that is the root cause of others at the same time stands for those. */
static void find_sufferers(struct incident *all, size_t count)
{
	array_for_each(one, all, count) {
		const struct episode *e = one->episode;
		const char *name = diagnosis_root(&one->d).name;

		if (name == one->d.account->path)
			continue;
		for (struct incident *root = all; root < all + count && !one->is_sufferer; root++) {
			const int64_t shared = MIN(e->until, root->episode->until) -
					       MAX(e->since, root->episode->since);

			one->is_sufferer = !strcmp(root->d.account->path, name) &&
					   2 * shared > e->until - e->since;
			root->nr_sufferers += one->is_sufferer;
		}
	}
}

static void add_incident(struct columns *columns, const struct incident *incident)
{
	const struct episode *e = incident->episode;
	const int64_t seconds = (e->until - e->since + NSEC_PER_SEC / 2) / NSEC_PER_SEC;
	char *changes = word_changes(&incident->d);

	changes[strcspn(changes, "\n")] = '\0';
	columns_start_line(columns);
	columns_add(columns, "from", STYLE_LEFT | STYLE_KEY, "%s", date_plain(e->since).text);
	columns_add(columns, "for", 0, "%s", date_length((seconds ?: 1) * NSEC_PER_SEC).text);
	add_loss(columns, &incident->d);
	columns_add(columns, "and so were", 0, incident->nr_sufferers ? "%u more" : NULL,
		    incident->nr_sufferers);
	columns_add(columns, "what changed", STYLE_LEFT | STYLE_NAME, *changes ? "%s" : NULL,
		    changes);
	free(changes);
}

/* False if there is none. */
static bool print_incidents(FILE *out, const struct answers *answers)
{
	size_t count = 0, shown = 0, more = 0;
	struct incident *all = NULL, one = {};
	struct columns columns;

	for_each_episode(e, answers->episodes) {
		one.episode = e;
		if (!is_asked_about(answers, e) || !episode_matters(e))
			continue;
		if (episode_diagnose(e, &one.d))
			*array_push(all, count) = one;
		else
			more++;
	}
	find_sufferers(all, count);
	columns_init(&columns, out);
	for (size_t i = 0; i < count; i++) {
		if (all[i].is_sufferer)
			continue;
		if (shown++ < MAX_RANKED)
			add_incident(&columns, &all[i]);
		else
			more++;
	}
	if (shown)
		columns_print(&columns);
	columns_clear(&columns);
	if (shown)
		fprintf(out, more ? "  and %zu milder ones\n\n" : "\n", more);
	free(all);
	return shown;
}

void evidence_print_gaps(FILE *out, const char *prefix, const struct evidence *evidence)
{
	if (!(evidence->counted & FIGURE_BIT(FIGURE_WAIT)))
		fprintf(out, "%sWaits were not counted: %s.\n", prefix,
			"the module would name the neighbours, and see waits for other services");
	if (evidence->throttles_unseen)
		fprintf(out, "%sThe module has no kprobes, so %s.\n", prefix,
			"it names no neighbour for a cgroup whose cpu.max runs out, and sees no Unix sockets");
	if (lacks_pressure(evidence))
		fprintf(out, "%sPressure and waits for memory were not counted: %s.\n", prefix,
			"they need CONFIG_PSI, and psi=1 on the kernel's command line");
	if (evidence->degraded)
		fprintf(out, "%sDegraded: %s; see 'cgperf doctor'.\n", prefix, DEGRADED_TEXT);
}

static void print_worst(FILE *out, const struct answers *answers)
{
	const size_t count = count_sufferers(answers, answers->answer);
	char *sufferers = list_sufferers(answers->answer, count);

	print_answer(out, answers->answer);
	if (count)
		fprintf(out, "  That also held back %s.\n", sufferers);
	free(sufferers);
}

void answers_print_text(FILE *out, const struct answers *answers)
{
	const struct evidence *evidence = answers->evidence;
	const bool is_complete = !lacks_pressure(evidence) &&
				 evidence->counted & FIGURE_BIT(FIGURE_REPLY_WAIT);
	bool is_listed = false;

	if (evidence->is_past) {
		fprintf(out, "From %s to %s:\n", date_plain(evidence->since).text,
			date_plain(evidence->until).text);
		is_listed = answers->nr && answers->episodes && print_incidents(out, answers);
	}
	if (!is_listed && answers->ranked && answers->nr > 1)
		print_ranking(out, answers);
	if (!answers->nr)
		fprintf(out, "In %s, nothing%s held any cgroup back.\n",
			duration_text(evidence->elapsed).text,
			is_complete ? "" : " that could be measured");
	else if (answers->ranked)
		print_worst(out, answers);
	for (size_t i = 0; !answers->ranked && i < answers->nr; i++) {
		if (i)
			putc('\n', out);
		print_answer(out, &answers->answer[i]);
	}
	evidence_print_gaps(out, "", evidence);
}
