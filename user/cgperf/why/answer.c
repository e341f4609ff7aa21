// SPDX-License-Identifier: GPL-2.0
/* Chooses the cgroups to answer for, and lays out the answer for people. */
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/text.h"
#include "output/columns.h"
#include "output/duration.h"
#include "output/results.h"
#include "why/answer.h"
#include "why/json.h"
#include "why/wording.h"

#define MAX_RANKED 10

/* A service that was restarted has had several cgroups of one path. */
static const struct owner *owner_of(const struct reading *reading, const struct cgroup *cgroup)
{
	const struct owner *found = NULL;

	for (size_t i = 0; i < reading->nr_owners; i++)
		if (!strcmp(reading->owners[i]->name, cgroup->path))
			found = reading->owners[i];
	if (!found)
		die("there are no figures for %s; ask about a cgroup above it", cgroup->path);
	return found;
}

struct diagnosis *answer_find(const struct target *target, const struct reading *reading,
			      const struct evidence *evidence, size_t *count)
{
	struct diagnosis *all;

	if (!target->nr_cgroups)
		return diagnose_all(reading, evidence, count);
	*count = target->nr_cgroups;
	all = xcalloc(*count, sizeof(*all));
	for (size_t i = 0; i < *count; i++)
		diagnose(&all[i], reading, evidence, owner_of(reading, &target->cgroups[i]));
	return all;
}

/* Indents each line of @text, and frees it. */
static void print_lines(FILE *out, char *text)
{
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		fprintf(out, "  %s\n", line);
	free(text);
}

static bool lacks_pressure(const struct reading *reading)
{
	return !reading->counted[FIGURE_MEMORY_STALL] || !reading->counted[FIGURE_IO_STALL];
}

static void print_verdict(FILE *out, const struct diagnosis *d)
{
	char *name = word_cgroup(d->owner->name);
	char *cause = d->nr_findings ? word_cause(d, d->findings) : NULL;

	text_put(out, name);
	if (cause)
		fprintf(out, " was held back by %s.\n", cause);
	else if (d->unexplained)
		fputs(" waited for a CPU, but no cause was measured.\n", out);
	else if (lacks_pressure(d->reading) || d->owner->uncounted)
		fputs(" was held back by nothing that could be measured.\n", out);
	else
		fputs(" was held back by nothing.\n", out);
	free(cause);
	free(name);
}

static void print_diagnosis(FILE *out, const struct diagnosis *d)
{
	print_verdict(out, d);
	print_lines(out, word_times(d));
	for (unsigned int i = 0; i < d->nr_findings; i++) {
		print_lines(out, word_finding(d, &d->findings[i]));
		print_lines(out, word_advice(d, &d->findings[i]));
	}
	if (d->unexplained)
		fprintf(out, "  For %.0f%% of its time it waited for a CPU, behind nobody known.\n",
			percent(d->unexplained, d->wanted));
	if (d->owner->removed && d->owner->uncounted)
		fputs("  It was removed meanwhile, and what its files had is not counted.\n", out);
	else if (d->owner->uncounted && !d->reading->is_past)
		fputs("  Its stalls were not counted: write 1 to its cgroup.pressure.\n", out);
}

static void print_ranking(FILE *out, const struct diagnosis *all, size_t count)
{
	struct columns columns;

	columns_init(&columns, out);
	for (const struct diagnosis *d = all; d < all + count && d < all + MAX_RANKED; d++) {
		char *name = word_cgroup(d->owner->name);
		char *cause = d->nr_findings ? word_cause(d, d->findings) : NULL;

		columns_start_line(&columns);
		columns_add(&columns, "cgroup", STYLE_LEFT | STYLE_NAME | STYLE_KEY, "%s", name);
		columns_add(&columns, "time lost", 0, "%.0f%%", 100 * diagnosis_severity(d));
		columns_add(&columns, "held back by", STYLE_LEFT | STYLE_NAME, "%s",
			    cause ?: "a wait whose cause was not measured");
		free(cause);
		free(name);
	}
	columns_print(&columns);
	columns_clear(&columns);
	if (count > MAX_RANKED)
		fprintf(out, "  and %zu more, which -j lists\n", count - MAX_RANKED);
	putc('\n', out);
}

static void print_text(FILE *out, const struct reading *reading, const struct diagnosis *all,
		       size_t count, bool ranked)
{
	if (!count)
		fprintf(out, "In %s, nothing%s held any cgroup back.\n",
			duration_text(reading->elapsed[SPAN_RUN]).text,
			lacks_pressure(reading) ? " that could be measured" : "");
	if (ranked && count > 1) {
		print_ranking(out, all, count);
		count = 1;
	}
	for (size_t i = 0; i < count; i++) {
		if (i)
			putc('\n', out);
		print_diagnosis(out, &all[i]);
	}
}

static void print_gaps(FILE *out, const char *prefix, const struct reading *reading)
{
	if (!reading->counted[FIGURE_WAIT])
		fprintf(out, "%sWaits were not counted: %s.\n", prefix, reading->fallback ?
			"the module would name the neighbours and their processes" :
			"they need the module, and CONFIG_SCHED_INFO");
	if (lacks_pressure(reading))
		fprintf(out, "%sStalls on memory and I/O were not counted: %s.\n", prefix,
			"they need CONFIG_PSI, and psi=1 on the kernel's command line");
	if (reading->degradations)
		fprintf(out, "%sThe module lacked room and charged some time elsewhere; %s.\n",
			prefix, "see 'cgperf doctor'");
}

void answer_print(FILE *out, const struct target *target, const struct reading *reading,
		  const struct evidence *evidence, bool json)
{
	size_t count;
	struct diagnosis *all = answer_find(target, reading, evidence, &count);

	for (size_t i = 0; json && i < count; i++)
		diagnosis_print_json(out, &all[i]);
	if (!json)
		print_text(out, reading, all, count, !target->nr_cgroups);
	print_gaps(json ? stderr : out, json ? "cgperf: " : "", reading);
	free(all);
}
