// SPDX-License-Identifier: GPL-2.0
/* A table, then a sentence and a command for each cgroup that needs them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/text.h"
#include "output/columns.h"
#include "size/print.h"
#include "target/container.h"

static void put_limit_advice(FILE *out, const struct sizing *s)
{
	const struct change change = sizing_quota(s, s->limit);
	char *value = change_value(&change);
	const char *quote = s->manager == MANAGER_NONE ? "\"" : "";

	if (s->advice == LIMIT_LOWER)
		fprintf(out, " It has %.0f times the limit that it needs. Lower",
			(double)usage_limit(s->usage) / s->limit);
	else if (s->usage->throttled_at)
		fprintf(out, " It was throttled for %s%s. Raise",
			date_length(s->usage->throttled).text,
			s->at_least ? ", which hid how much it wanted" : "");
	else
		fputs(" It used more than its limit now allows. Raise", out);
	fprintf(out, " %s to %s%s%s%s.", change_name(&change), s->at_least ? "at least " : "",
		quote, value, quote);
	free(value);
}

/* Each sentence has a space before it. Allocated, and empty if there is nothing to say. */
static char *advice_of(const struct usages *usages, const struct sizing *s)
{
	const struct usage *usage = s->usage;
	char *text;
	size_t size;
	FILE *out = xopen_memstream(&text, &size);

	if (s->advice <= LIMIT_LOWER)
		put_limit_advice(out, s);
	if (usage->other_limit) {
		char *name = container_long_label(usage->other_limit, usage->other_limit + 1);

		fprintf(out, " The limit of %s throttled it, so it may want more.", name);
		free(name);
	}
	if (s->manager != MANAGER_KUBERNETES && s->weight != usage->weight)
		fprintf(out, " It waited behind others for %s. Raise its weight to %" PRIu64 ".",
			date_length(usage->behind_others).text, s->weight);
	if (s->manager == MANAGER_KUBERNETES && s->command && s->request != s->old_request)
		fprintf(out, " Its requests.cpu should be %" PRIu64 "m.", s->request);
	if (ftell(out) && s->elapsed < ENOUGH_HISTORY && s->elapsed < usages->elapsed / 2)
		fprintf(out, " It has too little history to be sure: at most %s.",
			date_length(s->elapsed).text);
	xclose_memstream(out);
	return text;
}

static void add_cpus(struct columns *table, const char *heading, const char *prefix, double amount)
{
	columns_add(table, heading, 0, "%s%.2f", prefix, amount / 1e3);
}

/* What it has: "?" if its settings are not known. */
static void add_setting(struct columns *table, const char *heading, const struct usage *usage,
			uint64_t amount)
{
	if (amount)
		add_cpus(table, heading, "", amount);
	else
		columns_add(table, heading, 0, usage->settings ? "none" : "?");
}

static void add_line(struct columns *table, const struct sizing *s)
{
	const struct usage *usage = s->usage;
	const bool in_pod = s->manager == MANAGER_KUBERNETES;

	columns_start_line(table);
	columns_add(table, "NAME", STYLE_LEFT | STYLE_NAME | STYLE_KEY, "%s%s", s->name,
		    usage->removed ? " (gone)" : "");
	add_cpus(table, "MEAN", "", s->mean);
	add_cpus(table, "P95", "", s->p95);
	add_cpus(table, "PEAK", "", s->peak);
	add_cpus(table, "WANTED", "", s->wanted);
	columns_add(table, "THROTTLED", 0, usage->throttled ? "%.1f s" : NULL,
		    usage->throttled / 1e9);
	if (in_pod) {
		/* A weight of 1 stands for any request below 28m. */
		if (!s->old_request && usage->weight == 1 && strstr(usage->path, "burstable"))
			add_cpus(table, "REQUEST", "<", 30);
		else
			add_setting(table, "REQUEST", usage, s->old_request);
		add_cpus(table, "NEEDS", "", s->request);
	} else {
		columns_add(table, "REQUEST", 0, NULL);
		columns_add(table, "NEEDS", 0, NULL);
	}
	columns_add(table, "WEIGHT", 0, !in_pod && usage->weight ? "%" PRIu64 : NULL,
		    usage->weight);
	columns_add(table, "NEEDS", 0, !in_pod && s->weight ? "%" PRIu64 : NULL, s->weight);
	add_setting(table, "LIMIT", usage, usage_limit(usage));
	if (s->limit)
		add_cpus(table, "NEEDS", s->at_least ? ">=" : "", s->limit);
	else
		columns_add(table, "NEEDS", 0, "?");
}

void sizings_print_text(FILE *out, const struct usages *usages, const struct sizing *sizings,
			size_t count)
{
	struct columns table;

	fprintf(out, "CPUs from %s to %s, in steps of %s:\n", date_plain(usages->since).text,
		date_plain(usages->until).text, date_length(usages->step).text);
	columns_init(&table, out);
	for (size_t i = 0; i < count; i++)
		add_line(&table, &sizings[i]);
	columns_print(&table);
	columns_clear(&table);
	array_for_each(s, sizings, count) {
		char *advice = advice_of(usages, s);

		if (*advice) {
			putc('\n', out);
			text_put(out, s->name);
			putc(':', out);
			text_put(out, advice);
			putc('\n', out);
		}
		if (s->command)
			fprintf(out, "    %s\n", s->command);
		free(advice);
	}
}

static void put_cpu_max(struct json *json, const char *key, uint64_t quota, uint64_t period)
{
	json_put(json, key, quota ? "\"%" PRIu64 " %" PRIu64 "\"" : NULL, quota / 1000,
		 period / 1000);
}

static void put_millicores(struct json *json, const char *key, uint64_t amount)
{
	json_put(json, key, amount ? "\"%" PRIu64 "m\"" : NULL, amount);
}

static void put_sizing(struct json *json, const struct usages *usages, const struct sizing *s)
{
	const struct change quota = sizing_quota(s, s->limit);
	const struct usage *usage = s->usage;
	char *advice = advice_of(usages, s);

	json_put_text(json, "cgroup", usage->path);
	json_put_text(json, "name", s->name);
	json_put(json, "cpus_mean", "%.3f", s->mean / 1e3);
	json_put(json, "cpus_p95", "%.3f", s->p95 / 1e3);
	json_put(json, "cpus_peak", "%.3f", s->peak / 1e3);
	json_put(json, "cpus_wanted", "%.3f", s->wanted / 1e3);
	json_put(json, "throttled_msec", "%.3f", usage->throttled / 1e6);
	put_cpu_max(json, "cpu_max", s->limit ? quota.value : 0, quota.period);
	json_put(json, "cpu_weight",
		 s->weight && s->manager != MANAGER_KUBERNETES ? "%" PRIu64 : NULL, s->weight);
	put_millicores(json, "kubernetes_request", s->request);
	put_millicores(json, "kubernetes_limit", s->limit);
	json_put_bool(json, "at_least", s->at_least);
	put_cpu_max(json, "current_cpu_max", usage->quota, usage->period);
	json_put(json, "current_cpu_weight", usage->weight ? "%" PRIu64 : NULL, usage->weight);
	put_millicores(json, "current_request", s->old_request);
	json_put(json, "history_msec", "%.0f", s->elapsed / 1e6);
	json_put_bool(json, "too_little_history", s->elapsed < ENOUGH_HISTORY);
	json_put_bool(json, "removed", usage->removed);
	json_put_text(json, "advice", *advice ? advice + 1 : NULL);
	json_put_text(json, "command", s->command);
	free(advice);
}

void sizings_print_json(FILE *out, const struct usages *usages, const struct sizing *sizings,
			size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct json json = { .out = out };

		json_begin(&json, NULL, '{');
		put_sizing(&json, usages, &sizings[i]);
		json_end_line(&json);
	}
}
