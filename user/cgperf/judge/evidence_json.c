// SPDX-License-Identifier: GPL-2.0
/* Figures and relations go by their names, and what is 0 is left out. */
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <sys/param.h>

#include "cli/json.h"
#include "judge/evidence_json.h"

/* So large that no sum of them overflows. */
#define MAX_NUMBER (INT64_MAX / 2)

/*
 * A member of a struct that is a number, a flag or a text. A list of them ends with an empty one.
 */
struct member {
	const char *key;
	size_t offset;
	enum { NUMBER, INTEGER, FLAG, TEXT, FIGURE_SET, FIGURE_VALUES } kind;
};

#define MEMBER(type, name, kind) { #name, offsetof(struct type, name), kind }

static const struct member evidence_members[] = {
	MEMBER(evidence, since, NUMBER), MEMBER(evidence, until, NUMBER),
	MEMBER(evidence, elapsed, NUMBER), MEMBER(evidence, counted, FIGURE_SET),
	MEMBER(evidence, partial, FIGURE_SET), MEMBER(evidence, nr_cpus, NUMBER),
	MEMBER(evidence, machine_memory, NUMBER), MEMBER(evidence, source, TEXT),
	MEMBER(evidence, throttles_unseen, FLAG), MEMBER(evidence, degraded, FLAG), {}
};

static const struct member account_members[] = {
	MEMBER(account, total, FIGURE_VALUES), MEMBER(account, own, FIGURE_VALUES),
	MEMBER(account, uncounted, FIGURE_SET), MEMBER(account, longest_wait, NUMBER),
	MEMBER(account, removed, FLAG), MEMBER(account, has_children, FLAG),
	MEMBER(account, settings, TEXT), MEMBER(account, old_settings, TEXT),
	MEMBER(account, is_new, FLAG), MEMBER(account, memory, NUMBER),
	MEMBER(account, cpus_used, NUMBER), MEMBER(account, threads, NUMBER),
	MEMBER(account, demand.time, NUMBER), MEMBER(account, demand.further_cpus, INTEGER),
	MEMBER(account, demand.was_throttled, FLAG), MEMBER(account, demand.at_least, FLAG), {}
};

static const struct member party_members[] = {
	MEMBER(party, name, TEXT), MEMBER(party, amount, NUMBER), MEMBER(party, count, NUMBER), {}
};

static const struct member process_members[] = {
	MEMBER(process_note, cgroup, TEXT), MEMBER(process_note, name, TEXT),
	MEMBER(process_note, pid, INTEGER), MEMBER(process_note, count, INTEGER),
	MEMBER(process_note, threads, INTEGER), MEMBER(process_note, real_time, FLAG),
	MEMBER(process_note, other_cpus, TEXT), {}
};

static void put_number(struct json *json, const char *key, uint64_t number)
{
	if (number)
		json_put(json, key, "%" PRIu64, MIN(number, MAX_NUMBER));
}

static void put_figures(struct json *json, const struct member *member, const uint64_t *at)
{
	const bool is_set = member->kind == FIGURE_SET;

	if (is_set && !*at)
		return;
	json_begin(json, member->key, is_set ? '[' : '{');
	for (enum figure f = 0; f < NR_FIGURES; f++) {
		if (!is_set)
			put_number(json, figures[f].name, at[f]);
		else if (*at & FIGURE_BIT(f))
			json_put_text(json, NULL, figures[f].name);
	}
	json_end(json, is_set ? ']' : '}');
}

static void put_members(struct json *json, const struct member *member, const void *object)
{
	for (; member->key; member++) {
		const void *at = (const char *)object + member->offset;

		if (member->kind == NUMBER)
			put_number(json, member->key, *(const uint64_t *)at);
		else if (member->kind == INTEGER)
			put_number(json, member->key, *(const unsigned int *)at);
		else if (member->kind == FLAG && *(const bool *)at)
			json_put_bool(json, member->key, true);
		else if (member->kind == TEXT && *(const char *const *)at)
			json_put_text(json, member->key, *(const char *const *)at);
		else if (member->kind >= FIGURE_SET)
			put_figures(json, member, at);
	}
}

static void put_account(struct json *json, const struct account *account)
{
	json_begin(json, NULL, '{');
	json_put_text(json, "path", account->path);
	put_members(json, account_members, account);
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		if (!account->parties[relation].nr)
			continue;
		json_begin(json, relations[relation].name, '[');
		for (size_t i = 0; i < account->parties[relation].nr; i++) {
			json_begin(json, NULL, '{');
			put_members(json, party_members, &account->parties[relation].party[i]);
			json_end(json, '}');
		}
		json_end(json, ']');
	}
	json_begin(json, "processes", '[');
	for (size_t i = 0; i < account->nr_processes; i++) {
		json_begin(json, NULL, '{');
		put_members(json, process_members, &account->processes[i]);
		json_put(json, "share", "%.3f", account->processes[i].share);
		json_end(json, '}');
	}
	json_end(json, ']');
	json_end(json, '}');
}

char *evidence_to_json(const struct evidence *evidence)
{
	char *text;
	size_t size;
	struct json json = { .out = xopen_memstream(&text, &size) };

	json_begin(&json, NULL, '{');
	put_members(&json, evidence_members, evidence);
	json_begin(&json, "accounts", '[');
	for (size_t i = 0; i < evidence->nr_accounts; i++)
		put_account(&json, evidence->accounts[i]);
	json_end(&json, ']');
	json_end_line(&json);
	xclose_memstream(json.out);
	return text;
}

static uint64_t number_of(const json_t *value)
{
	return MIN(MAX(json_integer_value(value), 0), MAX_NUMBER);
}

static void take_figures(const json_t *value, const struct member *member, uint64_t *at)
{
	const json_t *name;
	size_t i;

	for (enum figure f = 0; f < NR_FIGURES; f++) {
		if (member->kind == FIGURE_VALUES)
			at[f] = number_of(json_object_get(value, figures[f].name));
		else
			json_array_foreach(value, i, name)
				if (!strcmp(json_string_value(name) ?: "", figures[f].name))
					*at |= FIGURE_BIT(f);
	}
}

static void take_members(struct evidence *evidence, const json_t *from, const struct member *member,
			 void *object)
{
	for (; member->key; member++) {
		const json_t *value = json_object_get(from, member->key);
		void *at = (char *)object + member->offset;

		if (member->kind == NUMBER)
			*(uint64_t *)at = number_of(value);
		else if (member->kind == INTEGER)
			*(unsigned int *)at = MIN(number_of(value), INT_MAX);
		else if (member->kind == FLAG)
			*(bool *)at = json_is_true(value);
		else if (member->kind == TEXT)
			*(const char **)at = evidence_text(evidence, json_string_value(value));
		else
			take_figures(value, member, at);
	}
}

static void take_account(struct evidence *evidence, const json_t *from, struct account *account)
{
	const json_t *item;
	size_t i;

	take_members(evidence, from, account_members, account);
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		json_array_foreach(json_object_get(from, relations[relation].name), i, item) {
			struct party party;

			take_members(evidence, item, party_members, &party);
			parties_add(&account->parties[relation], party.name, party.amount,
				    party.count);
		}
	}
	json_array_foreach(json_object_get(from, "processes"), i, item) {
		struct process_note note = { .share = json_number_value(
						     json_object_get(item, "share")) };

		take_members(evidence, item, process_members, &note);
		if (note.cgroup && note.name)
			account_note_process(evidence, account, &note);
	}
}

bool evidence_from_json(struct evidence *evidence, const char *text)
{
	json_t *top = json_loads(text, 0, NULL);
	const json_t *item;
	size_t i;

	take_members(evidence, top, evidence_members, evidence);
	json_array_foreach(json_object_get(top, "accounts"), i, item) {
		const char *path = json_string_value(json_object_get(item, "path"));

		if (is_cgroup_name(path))
			take_account(evidence, item, evidence_get(evidence, path));
	}
	json_decref(top);
	evidence_finish(evidence);
	return evidence->elapsed;
}
