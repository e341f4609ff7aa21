// SPDX-License-Identifier: GPL-2.0
/* Prints one JSON object for each row. */
#include <inttypes.h>

#include "cli/text.h"
#include "report/print.h"

/* The percentage is made of integers, whose format no locale changes. */
void json_put_weight(FILE *out, const char *prefix, struct weight weight, struct weight total)
{
	const double percent = weight_percent(weight, total);
	const unsigned int hundredths = percent < 100 ? 100 * percent + 0.5 : 10000;

	fprintf(out, ", \"%ssamples\": %" PRIu64, prefix, weight.samples);
	fprintf(out, ", \"%speriod\": %" PRIu64, prefix, weight.period);
	fprintf(out, ", \"%soverhead\": %u.%02u", prefix, hundredths / 100, hundredths % 100);
}

void json_put_key(FILE *out, enum key key, const char *value)
{
	fprintf(out, ", \"%s\": ", key_names[key]);
	if (value && !key_is_number(key))
		text_put_json(out, value);
	else
		fputs(value ?: "null", out);
}

/* A flat list with depths, because parsers limit how deep JSON may nest. */
static void put_branches(FILE *out, const struct call *call, struct weight total, int depth)
{
	for (size_t i = 0; i < call->nr_branches; i++) {
		fprintf(out, "%s{\"depth\": %d, \"symbol\": ", i || depth > 1 ? ", " : "", depth);
		text_put_json(out, call->branches[i].name);
		json_put_weight(out, "", call->branches[i].weight, total);
		putc('}', out);
		put_branches(out, &call->branches[i], total, depth + 1);
	}
}

static void put_tree(FILE *out, const char *key, struct call root, struct weight total)
{
	fprintf(out, ", \"%s\": [", key);
	put_branches(out, &root, total, 1);
	putc(']', out);
	calls_free(&root);
}

static void put_row(FILE *out, const struct profile *profile, const struct row *row)
{
	const struct profile_event *event = &profile->events[row->context->event];
	const struct query *query = profile->query;

	fputs("{\"event\": ", out);
	text_put_json(out, event->name);
	for (size_t i = 0; i < query->nr_keys; i++)
		json_put_key(out, query->keys[i], row_value(row, query->keys[i]));
	if (query_has(query, KEY_SYMBOL))
		fprintf(out, ", \"kernel\": %s", row->symbol->kernel ? "true" : "false");
	json_put_weight(out, "", row->self, event->whole);
	if (query->children)
		json_put_weight(out, "children-", row->children, event->whole);
	fprintf(out, ", \"total-samples\": %" PRIu64 ", \"lost-samples\": %" PRIu64,
		event->total.samples, profile->lost);
	if (query->callers)
		put_tree(out, "callers", row_tree(profile, row, TO_CALLERS), event->whole);
	if (query->callees)
		put_tree(out, "callees", row_tree(profile, row, TO_CALLEES), event->whole);
	fputs("}\n", out);
}

void print_json(FILE *out, const struct rows *rows, size_t event)
{
	for (size_t i = 0; i < rows->count; i++)
		if (event == ALL_EVENTS || event == rows->sorted[i]->context->event)
			put_row(out, rows->profile, rows->sorted[i]);
}
