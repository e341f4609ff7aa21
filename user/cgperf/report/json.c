// SPDX-License-Identifier: GPL-2.0
/* Prints one JSON object for each row. */
#include <inttypes.h>
#include <string.h>

#include "report/print.h"

static const char *prefixed(char key[32], const char *prefix, const char *name)
{
	stpcpy(stpcpy(key, prefix), name);
	return key;
}

/* The percentage is made of integers, whose format no locale changes. */
void put_weight(struct json *json, const char *prefix, struct weight weight, struct weight total)
{
	const double percent = weight_percent(weight, total);
	const unsigned int hundredths = percent < 100 ? 100 * percent + 0.5 : 10000;
	char key[32];

	json_put(json, prefixed(key, prefix, "samples"), "%" PRIu64, weight.samples);
	json_put(json, prefixed(key, prefix, "period"), "%" PRIu64, weight.period);
	json_put(json, prefixed(key, prefix, "overhead"), "%u.%02u", hundredths / 100,
		 hundredths % 100);
}

void put_sort_key(struct json *json, enum key key, const char *value)
{
	if (value && key_is_number(key))
		json_put(json, key_names[key], "%s", value);
	else
		json_put_text(json, key_names[key], value);
}

/* A flat list with depths, because parsers limit how deep JSON may nest. */
static void put_branches(struct json *json, const struct call *call, struct weight total, int depth)
{
	for (size_t i = 0; i < call->nr_branches; i++) {
		json_begin(json, NULL, '{');
		json_put(json, "depth", "%d", depth);
		json_put_text(json, "symbol", call->branches[i].name);
		put_weight(json, "", call->branches[i].weight, total);
		json_end(json, '}');
		put_branches(json, &call->branches[i], total, depth + 1);
	}
}

static void put_tree(struct json *json, const char *key, struct call root, struct weight total)
{
	json_begin(json, key, '[');
	put_branches(json, &root, total, 1);
	json_end(json, ']');
	calls_free(&root);
}

static void put_row(FILE *out, const struct profile *profile, const struct row *row)
{
	const struct profile_event *event = &profile->events[row->context->event];
	const struct query *query = profile->query;
	struct json json = { .out = out };

	json_begin(&json, NULL, '{');
	json_put_text(&json, "event", event->name);
	for (size_t i = 0; i < query->nr_keys; i++)
		put_sort_key(&json, query->keys[i], row_value(row, query->keys[i]));
	if (query_has(query, KEY_SYMBOL))
		json_put_bool(&json, "kernel", row->symbol->kernel);
	put_weight(&json, "", row->self, event->whole);
	if (query->children)
		put_weight(&json, "children-", row->children, event->whole);
	json_put(&json, "total-samples", "%" PRIu64, event->total.samples);
	json_put(&json, "lost-samples", "%" PRIu64, profile->lost);
	if (query->callers)
		put_tree(&json, "callers", row_tree(profile, row, TO_CALLERS), event->whole);
	if (query->callees)
		put_tree(&json, "callees", row_tree(profile, row, TO_CALLEES), event->whole);
	json_end_line(&json);
}

void print_json(FILE *out, const struct rows *rows, size_t event)
{
	for (size_t i = 0; i < rows->count; i++)
		if (event == ALL_EVENTS || event == rows->sorted[i]->context->event)
			put_row(out, rows->profile, rows->sorted[i]);
}
