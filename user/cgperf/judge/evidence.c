// SPDX-License-Identifier: GPL-2.0
/* Fills evidence from readings, adds it up, and looks things up in it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "judge/evidence.h"
#include "target/cgroup.h"
#include "target/settings.h"

/* In a sum over a long time, any further parties of one relation count as the unknown one. */
#define MAX_PARTIES 64

const char *evidence_text(struct evidence *evidence, const char *text)
{
	return text ? hash_intern(&evidence->texts, text) : NULL;
}

const struct account *evidence_find(const struct evidence *evidence, const char *path)
{
	static const struct account unknown;
	const struct account *account =
		path ? hash_find(&evidence->by_path, path, strlen(path) + 1) : NULL;

	return account ?: &unknown;
}

struct account *evidence_get(struct evidence *evidence, const char *path)
{
	struct account *account;

	evidence->by_path.value_size = sizeof(*account);
	account = hash_get(&evidence->by_path, path, strlen(path) + 1);
	if (!account->path)
		*array_push(evidence->accounts, evidence->nr_accounts) = account;
	account->path = hash_key(&evidence->by_path, account);
	return account;
}

void evidence_free(struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->nr_accounts; i++) {
		for (enum relation relation = 0; relation < NR_RELATIONS; relation++)
			free(evidence->accounts[i]->parties[relation].party);
		free(evidence->accounts[i]->processes);
	}
	free(evidence->accounts);
	hash_free(&evidence->by_path);
	hash_free(&evidence->texts);
	*evidence = (struct evidence){};
}

void parties_add(struct parties *parties, const char *name, uint64_t amount, uint64_t count)
{
	size_t i = 0;

	while (i < parties->nr && parties->party[i].name != name)
		i++;
	if (i == parties->nr && i >= MAX_PARTIES && name) {
		parties_add(parties, NULL, amount, count);
		return;
	}
	if (i == parties->nr)
		array_push(parties->party, parties->nr)->name = name;
	parties->party[i].amount += amount;
	parties->party[i].count += count;
}

static int compare_parties(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return (a->amount < b->amount) - (a->amount > b->amount) ?:
	       strcmp(a->name ?: "", b->name ?: "");
}

void parties_sort(struct parties *parties)
{
	if (parties->nr > 1)
		qsort(parties->party, parties->nr, sizeof(*parties->party), compare_parties);
}

struct party parties_find(const struct parties *parties, const char *name)
{
	for (size_t i = 0; name && i < parties->nr; i++)
		if (parties->party[i].name && !strcmp(parties->party[i].name, name))
			return parties->party[i];
	return (struct party){};
}

const struct process_note *account_process(const struct account *account, const char *cgroup)
{
	for (size_t i = 0; cgroup && i < account->nr_processes; i++)
		if (!strcmp(account->processes[i].cgroup, cgroup))
			return &account->processes[i];
	return NULL;
}

void account_note_process(struct evidence *evidence, struct account *account,
			  const struct process_note *note)
{
	struct process_note *copy = (struct process_note *)account_process(account, note->cgroup) ?:
				    array_push(account->processes, account->nr_processes);

	*copy = *note;
	copy->cgroup = evidence_text(evidence, note->cgroup);
	copy->name = evidence_text(evidence, note->name);
	copy->other_cpus = evidence_text(evidence, note->other_cpus);
}

void evidence_begin(struct evidence *evidence, const struct reading *reading, enum span span)
{
	evidence->elapsed = reading->elapsed[span];
	evidence->until = reading->until;
	evidence->since = reading->is_past ? reading->since :
					     reading->until - (int64_t)evidence->elapsed;
	for (enum figure f = 0; f < NR_FIGURES; f++) {
		evidence->counted |= reading->counted[f] ? FIGURE_BIT(f) : 0;
		evidence->partial |= reading->partial[f] ? FIGURE_BIT(f) : 0;
	}
	evidence->nr_cpus = reading->cpus.nr;
	evidence->source = evidence_text(evidence, reading->source);
	evidence->is_past = reading->is_past;
	evidence->throttles_unseen = reading->throttles_unseen;
	evidence->degraded = reading->degradations;
}

static void add_relations(struct evidence *evidence, struct account *account,
			  const struct waits *waits)
{
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct blame *blame = &waits->blame[relation];

		for (unsigned int i = 0; i < blame->nr; i++)
			parties_add(&account->parties[relation],
				    evidence_text(evidence, blame->culprits[i].cgroup->path),
				    blame->culprits[i].time, blame->culprits[i].count);
	}
}

struct account *evidence_add_owner(struct evidence *evidence, const struct reading *reading,
				   const struct owner *owner, enum span span, int64_t recent_ms)
{
	const struct cgroup_node *node = owner->cgroup;
	const struct share *share = &owner->total[span];
	const size_t before = evidence->nr_accounts;
	struct account *account = evidence_get(evidence, owner->name);

	if (evidence->nr_accounts == before)
		return account;
	memcpy(account->total, share->sum->figure, sizeof(account->total));
	memcpy(account->own, owner->own[span].sum->figure, sizeof(account->own));
	account->uncounted = owner->uncounted;
	account->longest_wait = share->peak[PEAK_WAIT];
	account->memory = share->peak[PEAK_MEMORY];
	account->removed = owner->removed;
	for (unsigned int i = 0; i < share->nr_cpus; i++)
		account->cpus_used += !!share->cpus[i].counts->figure[FIGURE_TIME];
	if (share->waits)
		add_relations(evidence, account, share->waits);
	if (!node)
		return account;
	account->has_children = node->has_children;
	account->is_new = !reading->is_past && node->directory_ms > recent_ms;
	account->settings = evidence_text(evidence, node->settings);
	if (reading->is_past || node->settings_changed_ms > recent_ms)
		account->old_settings = evidence_text(evidence, node->first_settings);
	return account;
}

void evidence_from_reading(struct evidence *evidence, const struct reading *reading, enum span span,
			   int64_t recent_ms)
{
	evidence_begin(evidence, reading, span);
	for (size_t i = 0; i < reading->nr_owners; i++) {
		if (!owner_is_active(reading->owners[i], span))
			continue;
		for (const struct owner *owner = reading->owners[i];
		     owner && !evidence_find(evidence, owner->name)->path; owner = owner->parent)
			evidence_add_owner(evidence, reading, owner, span, recent_ms);
	}
	evidence_finish(evidence);
}

/*
 * The part in which an incident is mended belongs to it, but ends with the new settings. So a sum
 * keeps those under which the cgroup lost most, which a running majority vote finds.
 */
static void vote_on_settings(struct evidence *sum, struct account *to, const struct account *from)
{
	const char *settings = evidence_text(sum, from->settings);
	const uint64_t *lost = from->total;
	const uint64_t votes = 1 + lost[FIGURE_WAIT] + lost[FIGURE_THROTTLED] +
			       lost[FIGURE_STOPPED] + lost[FIGURE_DISK_WAIT] +
			       lost[FIGURE_MEMORY_WAIT];

	if (settings == to->settings) {
		to->votes += votes;
	} else if (settings && votes <= to->votes && to->settings) {
		to->votes -= votes;
	} else if (settings) {
		to->votes = to->settings ? votes - to->votes : votes;
		to->settings = settings;
	}
}

/* With @is_later, the notes of @from replace those of @to, but for the settings. */
static void add_notes(struct evidence *evidence, struct account *to, const struct account *from,
		      bool is_later)
{
	const char *settings = evidence_text(evidence, from->settings);

	if (!to->old_settings && (is_later || settings == to->settings))
		to->old_settings = evidence_text(evidence, from->old_settings);
	to->settings = to->settings ?: settings;
	to->is_new |= from->is_new;
	to->memory = MAX(to->memory, from->memory);
	to->cpus_used = MAX(to->cpus_used, from->cpus_used);
	to->threads = is_later ? from->threads ?: to->threads : to->threads ?: from->threads;
	if (from->demand.time > to->demand.time)
		to->demand = from->demand;
	for (size_t i = 0; i < from->nr_processes; i++) {
		const struct process_note *old = account_process(to, from->processes[i].cgroup);

		if (!old || (is_later && (from->processes[i].share || !old->share)))
			account_note_process(evidence, to, &from->processes[i]);
	}
}

static void add_account(struct evidence *sum, const struct account *from)
{
	const size_t before = sum->nr_accounts;
	struct account *to = evidence_get(sum, from->path);

	for (enum figure f = 0; f < NR_FIGURES; f++) {
		to->total[f] += from->total[f];
		to->own[f] += from->own[f];
	}
	to->uncounted = from->uncounted & (sum->nr_accounts > before ? UINT64_MAX : to->uncounted);
	to->longest_wait = MAX(to->longest_wait, from->longest_wait);
	to->removed = from->removed;
	to->has_children |= from->has_children;
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++) {
		const struct parties *parties = &from->parties[relation];

		for (size_t i = 0; i < parties->nr; i++)
			parties_add(&to->parties[relation],
				    evidence_text(sum, parties->party[i].name),
				    parties->party[i].amount, parties->party[i].count);
	}
	vote_on_settings(sum, to, from);
	add_notes(sum, to, from, true);
}

void evidence_add(struct evidence *sum, const struct evidence *part, const struct hash *paths)
{
	sum->partial |= part->partial | (sum->elapsed ? sum->counted ^ part->counted : 0);
	sum->counted |= part->counted;
	sum->since = sum->elapsed ? MIN(sum->since, part->since) : part->since;
	sum->until = MAX(sum->until, part->until);
	sum->elapsed += part->elapsed;
	sum->nr_cpus = part->nr_cpus;
	sum->machine_memory = part->machine_memory ?: sum->machine_memory;
	sum->source = evidence_text(sum, part->source);
	sum->is_past = part->is_past;
	sum->throttles_unseen |= part->throttles_unseen;
	sum->degraded |= part->degraded;
	for (size_t i = 0; i < part->nr_accounts; i++)
		if (!paths ||
		    hash_find(paths, part->accounts[i]->path, strlen(part->accounts[i]->path)))
			add_account(sum, part->accounts[i]);
	evidence_finish(sum);
}

void evidence_copy_notes(struct evidence *to, const struct evidence *from)
{
	to->machine_memory = to->machine_memory ?: from->machine_memory;
	for (size_t i = 0; i < from->nr_accounts; i++)
		if (from->accounts[i]->memory || evidence_find(to, from->accounts[i]->path)->path)
			add_notes(to, evidence_get(to, from->accounts[i]->path), from->accounts[i],
				  false);
	evidence_finish(to);
}

void evidence_copy_settings(struct evidence *to, const struct evidence *from)
{
	for (size_t i = 0; i < to->nr_accounts; i++) {
		struct account *account = to->accounts[i];
		const char *settings =
			evidence_text(to, evidence_find(from, account->path)->settings);

		if (settings && settings != account->settings) {
			account->old_settings = account->settings;
			account->settings = settings;
		}
	}
}

static int compare_accounts(const void *left, const void *right)
{
	return cgroup_path_compare((*(struct account **)left)->path,
				   (*(struct account **)right)->path);
}

void evidence_finish(struct evidence *evidence)
{
	const struct account *above = NULL;

	if (evidence->nr_accounts)
		qsort(evidence->accounts, evidence->nr_accounts, sizeof(*evidence->accounts),
		      compare_accounts);
	for (size_t i = 0; i < evidence->nr_accounts; i++) {
		struct account *account = evidence->accounts[i];

		while (above && !path_below(account->path, above->path))
			above = above->parent;
		account->parent = above;
		above = account;
		for (enum relation relation = 0; relation < NR_RELATIONS; relation++)
			parties_sort(&account->parties[relation]);
	}
}

struct account *const *evidence_subtree(const struct evidence *evidence, const char *path)
{
	size_t low = 0, high = evidence->nr_accounts;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (cgroup_path_compare(evidence->accounts[middle]->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return evidence->accounts ? evidence->accounts + low : NULL;
}

uint64_t account_setting(const struct account *account, const char *name, const char *field)
{
	return settings_number(account->settings, name, field);
}

uint64_t account_quota(const struct account *account)
{
	return settings_quota(account->settings);
}

uint64_t account_period(const struct account *account)
{
	return settings_period(account->settings);
}

unsigned int account_cpus(const struct evidence *evidence, const struct account *account)
{
	for (; account; account = account->parent) {
		char *list = settings_find(account->settings, "cpuset.cpus.effective", NULL);
		struct cgperf_cpus *cpus = list && *list ? cgperf_cpus_parse(list) : NULL;
		const unsigned int count = cpus ? cpus->nr : 0;

		cgperf_cpus_free(cpus);
		free(list);
		if (count)
			return count;
	}
	return MAX(evidence->nr_cpus, 1);
}

bool sends_requests_to(const struct account *client, const char *server)
{
	for (enum relation relation = RELATION_REPLY; relation <= RELATION_UNANSWERED; relation++)
		for_each_party(party, &client->parties[relation])
			if (is_cgroup_name(party->name) && path_below(party->name, server))
				return true;
	return false;
}

const struct account **relatives_of(const struct evidence *evidence, const struct account *account,
				    size_t *count)
{
	const struct account **relatives = NULL;

	*count = 0;
	for_each_in_subtree(below, evidence, account->path)
		*array_push(relatives, *count) = *below;
	for (const struct account *above = account->parent; above; above = above->parent)
		*array_push(relatives, *count) = above;
	return relatives;
}

bool paths_are_related(const char *a, const char *b)
{
	return path_below(a, b) || path_below(b, a);
}
