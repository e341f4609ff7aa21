// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/ledger.h"
#include "count/sorted.h"
#include "internal/counter.h"
#include "target/target.h"
#include "target/tree.h"

void ledger_init(struct ledger *ledger, const struct count_options *options)
{
	const unsigned int nr = cgperf_events_count(options->events);
	const struct cgperf_event **events = xcalloc(nr + 1, sizeof(*events));

	*ledger = (struct ledger){
		.options = options,
		.events = xcalloc(nr + 1, sizeof(*ledger->events)),
		.names = xcalloc(nr + 1, sizeof(*ledger->names)),
		.unsupported = xcalloc(nr + 1, sizeof(*ledger->unsupported)),
		.step = tally_new(nr),
		.scaled = tally_new(nr),
	};
	for (unsigned int i = 0; i < nr; i++) {
		ledger->events[i] = *cgperf_events_get(options->events, i);
		events[i] = &ledger->events[i];
	}
	ledger->reading = (struct reading){
		.nr_events = nr,
		.events = events,
		.unsupported = (const char *const *)ledger->unsupported,
		.cpus = &ledger->cpus,
	};
}

void ledger_unsupported(struct ledger *ledger, unsigned int event, const char *reason)
{
	if (!ledger->unsupported[event])
		ledger->unsupported[event] = xstrdup(reason);
}

void ledger_user_only(struct ledger *ledger, unsigned int event)
{
	const char *name = ledger->events[event].name;

	if (ledger->names[event])
		return;
	ledger->names[event] = xasprintf("%s%s", name, strchr(name, '/') ? "u" : ":u");
	ledger->events[event].name = ledger->names[event];
}

void ledger_add_cpu(struct ledger *ledger, int cpu)
{
	sorted_at(ledger->cpus.cpu, ledger->cpus.nr, cpu);
}

static bool has_own(const struct ledger *ledger, const struct account *account)
{
	return ledger->options->tree && account->owner.kind == OWNER_CGROUP;
}

struct account *ledger_open(struct ledger *ledger, enum owner_kind kind, uint64_t id,
			    const char *name, struct account *parent)
{
	struct account *account = xcalloc(1, sizeof(*account));
	struct owner *owner = &account->owner;

	*owner = (struct owner){ .kind = kind, .id = id, .name = xstrdup(name), .named = -1 };
	account->serial = ledger->next_serial++;
	account->parent = parent;
	account->group = parent ? parent->group : 0;
	if (parent && !parent->hidden) {
		owner->parent = &parent->owner;
		owner->depth = parent->owner.depth + 1;
	}
	for (int span = 0; span < NR_SPANS; span++) {
		owner->total[span].sum = tally_new(ledger->reading.nr_events);
		if (has_own(ledger, account))
			owner->own[span].sum = tally_new(ledger->reading.nr_events);
	}
	if (ledger->reading.has_waits && kind != OWNER_REGION) {
		account->waits = xcalloc(1 + has_own(ledger, account), sizeof(*account->waits));
		account->own_waits = has_own(ledger, account) ? account->waits + 1 : NULL;
		for (int span = 0; span < NR_SPANS; span++) {
			owner->waits[span] = &account->waits->spans[span];
			owner->own_waits[span] = &account->waits[!!account->own_waits].spans[span];
		}
	}
	*array_push(ledger->accounts, ledger->nr_accounts) = account;
	ledger->sorted = false;
	return account;
}

struct account *ledger_open_named(struct ledger *ledger, unsigned int index)
{
	const struct count_options *options = ledger->options;
	const struct cgroup *cgroup = &options->target->cgroups[index];
	struct account *account = ledger_open(ledger, OWNER_CGROUP, cgroup->id, cgroup->path, NULL);

	account->owner.named = index;
	account->group = index;
	account->hidden = options->tree && options->shows &&
			  !options->shows(cgroup->path, 0, options->context);
	return account;
}

void ledger_rename(struct account *account, const char *name)
{
	if (!strcmp(account->owner.name, name))
		return;
	free((char *)account->owner.name);
	account->owner.name = xstrdup(name);
}

static void share_free(struct share *share)
{
	for (unsigned int i = 0; i < share->nr_cpus; i++)
		free(share->cpus[i].tally);
	free(share->cpus);
	free(share->sum);
}

static void account_free(const struct ledger *ledger, struct account *account)
{
	for (int span = 0; span < NR_SPANS; span++) {
		share_free(&account->owner.total[span]);
		if (has_own(ledger, account))
			share_free(&account->owner.own[span]);
	}
	for (unsigned int i = 0; i < account->nr_meters; i++)
		free(account->meters[i].total);
	if (account->waits)
		wait_book_free(account->waits);
	if (account->own_waits)
		wait_book_free(account->own_waits);
	free(account->waits);
	free(account->meters);
	free((char *)account->owner.name);
	free(account);
}

void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->nr_accounts; i++)
		account_free(ledger, ledger->accounts[i]);
	for (unsigned int i = 0; i < ledger->reading.nr_events; i++) {
		free(ledger->names[i]);
		free(ledger->unsupported[i]);
	}
	free((void *)ledger->reading.events);
	free(ledger->events);
	free(ledger->names);
	free(ledger->unsupported);
	free(ledger->cpus.cpu);
	free(ledger->accounts);
	free(ledger->owners);
	free(ledger->step);
	free(ledger->scaled);
}

static struct meter *meter_on(const struct ledger *ledger, struct account *account, int cpu)
{
	const unsigned int nr = ledger->reading.nr_events;
	const size_t size = tally_size(nr) + nr * sizeof(uint64_t);	/* and the carried times */
	struct meter *meter = sorted_at(account->meters, account->nr_meters, cpu);

	if (!meter->total) {
		meter->total = xcalloc(1 + has_own(ledger, account), size);
		if (has_own(ledger, account))
			meter->own = (void *)((char *)meter->total + size);
	}
	return meter;
}

void ledger_add(struct ledger *ledger, struct account *account, int cpu, const struct tally *step)
{
	const unsigned int nr = ledger->reading.nr_events;
	const struct meter *meter;

	if (!ledger->keeping || account->hidden)
		return;
	meter = meter_on(ledger, account, cpu);
	tally_move(meter->total, step, 1, nr);
	if (!meter->own)
		return;
	tally_move(meter->own, step, 1, nr);
	if (account->owner.parent)
		tally_move(meter_on(ledger, account->parent, cpu)->own, step, -1, nr);
}

/* What is below 0 stays, as a debt: stock events cannot read a parent and its child at once. */
static uint64_t take(uint64_t *pending)
{
	const uint64_t step = (int64_t)*pending > 0 ? *pending : 0;

	*pending -= step;
	return step;
}

/* Time in which an event got no counter is carried, and scaled with the next that it gets. */
static struct count scale(struct count *pending, uint64_t *carried)
{
	struct count count = { .enabled = take(&pending->enabled) };

	count.running = take(&pending->running);
	*carried += count.enabled;
	if (!count.running)
		return count;
	count.value = cgperf_counter_scale(take(&pending->value), *carried, count.running);
	if (count.running > count.enabled && count.enabled)
		count.running = count.enabled;
	*carried = 0;
	return count;
}

static void shares_add(const struct ledger *ledger, struct share shares[NR_SPANS], int cpu)
{
	const unsigned int nr = ledger->reading.nr_events;

	for (struct share *share = shares; share < shares + NR_SPANS; share++) {
		struct cpu_tally *on_cpu;

		tally_add(share->sum, ledger->scaled, nr);
		if (!ledger->options->per_cpu || cpu < 0)
			continue;
		on_cpu = sorted_at(share->cpus, share->nr_cpus, cpu);
		if (!on_cpu->tally)
			on_cpu->tally = tally_new(nr);
		tally_add(on_cpu->tally, ledger->scaled, nr);
	}
}

static void scale_tally(struct ledger *ledger, struct tally *pending)
{
	const unsigned int nr = ledger->reading.nr_events;
	uint64_t *carried = (uint64_t *)pending + tally_words(nr);

	for (size_t i = 0; i < tally_words(0); i++)
		((uint64_t *)ledger->scaled)[i] = take((uint64_t *)pending + i);
	for (unsigned int i = 0; i < nr; i++)
		ledger->scaled->count[i] = scale(&pending->count[i], &carried[i]);
}

static void settle(struct ledger *ledger, struct account *account, const struct meter *meter)
{
	scale_tally(ledger, meter->total);
	shares_add(ledger, account->owner.total, meter->cpu);
	if (account->adds_to_parent)
		shares_add(ledger, account->parent->owner.total, meter->cpu);
	if (!meter->own)
		return;
	scale_tally(ledger, meter->own);
	shares_add(ledger, account->owner.own, meter->cpu);
}

void ledger_settle(struct ledger *ledger)
{
	for (size_t i = 0; ledger->keeping && i < ledger->nr_accounts; i++)
		for (unsigned int m = 0; m < ledger->accounts[i]->nr_meters; m++)
			settle(ledger, ledger->accounts[i], &ledger->accounts[i]->meters[m]);
}

/* A region goes right after the account that it belongs to. */
static int compare_accounts(const void *left, const void *right)
{
	const struct account *a = *(struct account **)left, *b = *(struct account **)right;
	const struct account *x = a->owner.kind == OWNER_REGION ? a->parent : a;
	const struct account *y = b->owner.kind == OWNER_REGION ? b->parent : b;
	int order = x->group != y->group ? (int)(x->group - y->group) :
					   (int)x->owner.kind - (int)y->owner.kind;

	if (x == y && (a == x || b == y))
		return (b == y) - (a == x);
	if (x == y)
		return strcmp(a->owner.name, b->owner.name);
	if (!order && x->owner.kind == OWNER_CGROUP)
		order = cgroup_path_compare(x->owner.name, y->owner.name);
	if (!order && x->owner.kind == OWNER_THREAD)
		order = (x->owner.id > y->owner.id) - (x->owner.id < y->owner.id);
	return order ?: x->serial < y->serial ? -1 : 1;
}

static void set_durations(const struct reading *reading, struct share *share, enum span span)
{
	const uint64_t elapsed = reading->elapsed[span];

	for (unsigned int i = 0; i < reading->nr_events; i++)
		if (reading->events[i]->figure == CGPERF_FIGURE_DURATION)
			share->sum->count[i] = (struct count){ elapsed, elapsed, elapsed };
}

const struct reading *ledger_reading(struct ledger *ledger)
{
	struct reading *reading = &ledger->reading;

	if (!ledger->sorted && ledger->nr_accounts)
		qsort(ledger->accounts, ledger->nr_accounts, sizeof(*ledger->accounts),
		      compare_accounts);
	ledger->sorted = true;
	reading->nr_owners = 0;
	reading->degraded |= reading->mishaps > 0;
	for (size_t i = 0; i < ledger->nr_accounts; i++) {
		struct account *account = ledger->accounts[i];
		struct owner *owner = &account->owner;

		for (int span = 0; span < NR_SPANS; span++) {
			if (!has_own(ledger, account))
				owner->own[span] = owner->total[span];
			set_durations(reading, &owner->total[span], span);
			set_durations(reading, &owner->own[span], span);
		}
		if (account->waits)
			wait_book_rank(account->waits, ledger->options->live_only);
		if (account->own_waits)
			wait_book_rank(account->own_waits, ledger->options->live_only);
		owner->degraded = reading->degraded;
		if (!account->hidden)
			*array_push(ledger->owners, reading->nr_owners) = owner;
	}
	reading->owners = ledger->owners;
	return reading;
}

static void share_clear(struct share *share, size_t size)
{
	memset(share->sum, 0, size);
	for (unsigned int i = 0; i < share->nr_cpus; i++)
		memset(share->cpus[i].tally, 0, size);
}

void ledger_next_interval(struct ledger *ledger)
{
	const size_t size = tally_size(ledger->reading.nr_events);
	size_t kept = 0;

	ledger->reading.elapsed[SPAN_INTERVAL] = 0;
	for (size_t i = 0; i < ledger->nr_accounts; i++) {
		struct account *account = ledger->accounts[i];

		if (account->owner.removed && account->owner.named < 0 &&
		    ledger->options->forget_removed) {
			account_free(ledger, account);
			continue;
		}
		share_clear(&account->owner.total[SPAN_INTERVAL], size);
		if (has_own(ledger, account))
			share_clear(&account->owner.own[SPAN_INTERVAL], size);
		if (account->waits)
			wait_book_next_interval(account->waits);
		if (account->own_waits)
			wait_book_next_interval(account->own_waits);
		ledger->accounts[kept++] = account;
	}
	ledger->nr_accounts = kept;
}
