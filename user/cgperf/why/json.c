// SPDX-License-Identifier: GPL-2.0
/* Prints a diagnosis as JSON. What was not measured is null. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/text.h"
#include "output/results.h"
#include "why/json.h"
#include "why/wording.h"

static void put_text(FILE *out, const char *before, const char *text)
{
	fputs(before, out);
	if (text)
		text_put_json(out, text);
	else
		fputs("null", out);
}

static void put_msec(FILE *out, const char *key, uint64_t ns, bool known)
{
	if (known)
		fprintf(out, ", \"%s\": %.3f", key, ns / 1e6);
	else
		fprintf(out, ", \"%s\": null", key);
}

static void put_advice(FILE *out, const struct diagnosis *d, const struct finding *finding)
{
	char *advice = finding ? word_advice(d, finding) : NULL;

	put_text(out, ", \"advice\": ", advice);
	free(advice);
}

static void put_parties(FILE *out, const struct diagnosis *d, const struct finding *finding)
{
	const struct busiest busiest = diagnosis_busiest(d, finding);

	fprintf(out, ", \"%s\": [", finding->verdict == VERDICT_NEIGHBOR ? "behind" : "spent_by");
	for (unsigned int i = 0; i < finding->nr_parties; i++) {
		put_text(out, i ? ", {\"cgroup\": " : "{\"cgroup\": ", finding->parties[i].path);
		put_msec(out, "msec", finding->parties[i].time, true);
		putc('}', out);
	}
	fputs("], \"process\": ", out);
	put_text(out, busiest.process ? "{\"comm\": " : "",
		 busiest.process ? busiest.process->name : NULL);
	if (busiest.process)
		fprintf(out, ", \"pid\": %d, \"count\": %u, \"percent\": %.1f}",
			busiest.process->pid, busiest.count, 100 * busiest.share);
}

static void put_demand(FILE *out, const struct cgroup_facts *limit)
{
	const uint64_t quota = demand_quota(&limit->demand);

	put_msec(out, "demand_msec", limit->demand.time, quota);
	if (!quota) {
		fputs(", \"at_least\": null, \"cpu_max\": null, \"kubernetes_limit\": null", out);
		return;
	}
	fprintf(out, ", \"at_least\": %s, \"cpu_max\": \"%" PRIu64 " %" PRIu64 "\"",
		limit->demand.at_least ? "true" : "false", quota / 1000, limit->period / 1000);
	fprintf(out, ", \"kubernetes_limit\": \"%" PRIu64 "m\"", millicores(quota, limit->period));
}

static void put_finding(FILE *out, const struct diagnosis *d, const struct finding *finding)
{
	put_text(out, "{\"cause\": ", verdict_names[finding->verdict]);
	put_text(out, ", \"culprit\": ", finding->culprit);
	put_msec(out, "msec", finding->time, true);
	fprintf(out, ", \"percent\": %.1f", percent(finding->time, d->wanted));
	if (finding->verdict <= VERDICT_ITSELF)
		put_parties(out, d, finding);
	if (finding->verdict == VERDICT_QUOTA)
		put_demand(out, evidence_find(d->evidence, finding->culprit));
	if (finding->verdict == VERDICT_IO)
		put_text(out, ", \"heaviest_user\": ", finding->disk_rival);
	put_advice(out, d, finding);
	putc('}', out);
}

void diagnosis_print_json(FILE *out, const struct diagnosis *d)
{
	static const struct {
		const char *key;
		enum figure figure;
	} times[] = {
		{ "run_msec", FIGURE_TIME }, { "user_msec", FIGURE_USER },
		{ "system_msec", FIGURE_SYSTEM }, { "wait_msec", FIGURE_WAIT },
		{ "throttled_msec", FIGURE_THROTTLED }, { "cpu_stall_msec", FIGURE_CPU_STALL },
		{ "memory_stall_msec", FIGURE_MEMORY_STALL }, { "io_stall_msec", FIGURE_IO_STALL },
	};
	const struct finding *first = d->nr_findings ? d->findings : NULL;

	put_text(out, "{\"cgroup\": ", d->owner->name);
	put_text(out, ", \"verdict\": ", verdict_names[diagnosis_verdict(d)]);
	put_text(out, ", \"culprit\": ", first ? first->culprit : NULL);
	fputs(", \"causes\": [", out);
	for (unsigned int i = 0; i < d->nr_findings; i++) {
		fputs(i ? ", " : "", out);
		put_finding(out, d, &d->findings[i]);
	}
	putc(']', out);
	put_advice(out, d, first);
	fprintf(out, ", \"lost_percent\": %.1f", 100 * diagnosis_severity(d));
	put_msec(out, "elapsed_msec", d->reading->elapsed[SPAN_RUN], true);
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		put_msec(out, times[i].key, diagnosis_figure(d, times[i].figure),
			 diagnosis_has(d, times[i].figure));
	put_msec(out, "unexplained_msec", d->unexplained, true);
	put_text(out, ", \"source\": ", d->reading->source);
	fputs("}\n", out);
}
