// SPDX-License-Identifier: GPL-2.0
/* Keeps the owners of a reading, scales their counts, and adds them up. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/sorted.h"
#include "count/totals.h"
#include "internal/counter.h"
#include "target/target.h"

/*
 * An owner's raw counts on one CPU, signed, until they are scaled. That must wait until all of its
 * descendants are in: a short-lived one may never have had a counter, and could not be scaled.
 */
struct unscaled {
	int cpu;
	bool changed;
	struct counts *total, *own;	/* after each, the time that scale_count() carries */
};

void totals_init(struct totals *totals, const struct count_options *options)
{
	const unsigned int nr = cgperf_events_count(options->events);

	*totals = (struct totals){
		.reading.nr_events = nr,
		.reading.events = xcalloc(nr, sizeof(struct cgperf_event)),
		.reading.unsupported = xcalloc(nr, sizeof(char *)),
		.options = options,
		.step = counts_new(nr),
		.scaled = counts_new(nr),
	};
	for (unsigned int i = 0; i < nr; i++)
		totals->reading.events[i] = *cgperf_events_get(options->events, i);
}

void totals_set_figure(struct totals *totals, enum figure figure, const char *lack)
{
	totals->reading.counted[figure] = !lack;
	for (unsigned int i = 0; lack && i < totals->reading.nr_events; i++)
		if (figure_of(&totals->reading.events[i]) == figure)
			totals_unsupported(totals, i, lack);
}

bool totals_names_figure(const struct totals *totals, enum figure figure)
{
	for (unsigned int i = 0; i < totals->reading.nr_events; i++)
		if (figure_of(&totals->reading.events[i]) == figure)
			return true;
	return false;
}

void totals_unsupported(struct totals *totals, unsigned int event, const char *reason)
{
	if (!totals->reading.unsupported[event])
		totals->reading.unsupported[event] = hash_intern(&totals->texts, reason);
}

void totals_user_only(struct totals *totals, unsigned int event)
{
	const char *name = cgperf_events_get(totals->options->events, event)->name;
	char *marked = xasprintf("%s%s", name, strchr(name, '/') ? "u" : ":u");

	totals->reading.events[event].name = hash_intern(&totals->texts, marked);
	free(marked);
}

void totals_add_cpu(struct totals *totals, int cpu)
{
	sorted_at(totals->reading.cpus.cpu, totals->reading.cpus.nr, cpu);
}

static bool has_own(const struct totals *totals, const struct owner *owner)
{
	return totals->options->tree && owner->kind == OWNER_CGROUP;
}

/* Leaves out the own shares where they are only copies of the totals. */
#define for_each_share(s, totals, owner, step)						\
	for (struct share *s = (owner)->shares;						\
	     s < (owner)->shares + NR_SPANS * (1 + has_own(totals, owner)); s += (step))

struct owner *totals_open(struct totals *totals, enum owner_kind kind, uint64_t id,
			  const char *name, struct owner *parent)
{
	struct owner *owner = xcalloc(1, sizeof(*owner));

	*owner = (struct owner){
		.kind = kind, .id = id, .name = xstrdup(name), .named = -1,
		.parent = parent && !parent->hidden ? parent : NULL,
		.group = parent ? parent->group : 0, .serial = totals->next_serial++,
	};
	for_each_share(share, totals, owner, 1) {
		share->sum = counts_new(totals->reading.nr_events);
		if (totals->reading.counted[FIGURE_WAIT] && kind != OWNER_REGION &&
		    (share >= owner->own) == totals->options->live_only)
			share->waits = xcalloc(1, sizeof(*share->waits));
		if (totals->reading.calls_timed && kind == OWNER_REGION)
			share->calls = xcalloc(1, sizeof(*share->calls));
	}
	totals->nr_regions += kind == OWNER_REGION;
	*array_push(totals->owners, totals->nr_owners) = owner;
	totals->sorted = false;
	return owner;
}

struct owner *totals_open_named(struct totals *totals, unsigned int index)
{
	const struct count_options *options = totals->options;
	const struct cgroup *cgroup = &options->target->cgroups[index];
	struct owner *owner = totals_open(totals, OWNER_CGROUP, cgroup->id, cgroup->path, NULL);

	owner->named = index;
	owner->group = index;
	owner->hidden = options->tree && options->shows &&
			!options->shows(cgroup->path, 0, options->context);
	return owner;
}

void owner_rename(struct owner *owner, const char *name)
{
	free(owner->name);
	owner->name = xstrdup(name);
}

static void owner_free(struct totals *totals, struct owner *owner)
{
	totals->nr_regions -= owner->kind == OWNER_REGION;
	for_each_share(share, totals, owner, 1) {
		for (unsigned int i = 0; i < share->nr_cpus; i++)
			free(share->cpus[i].counts);
		if (share->waits)
			waits_clear(share->waits);
		free(share->waits);
		free(share->calls);
		free(share->cpus);
		free(share->sum);
	}
	for (unsigned int i = 0; i < owner->nr_unscaled; i++)
		free(owner->unscaled[i].total);
	free(owner->unscaled);
	free(owner->name);
	free(owner);
}

void totals_free(struct totals *totals)
{
	for (size_t i = 0; i < totals->nr_owners; i++)
		owner_free(totals, totals->owners[i]);
	free(totals->reading.events);
	free(totals->reading.unsupported);
	free(totals->reading.cpus.cpu);
	free(totals->reading.owners);
	hash_free(&totals->texts);
	free(totals->owners);
	free(totals->step);
	free(totals->scaled);
}

static struct unscaled *unscaled_on(const struct totals *totals, struct owner *owner, int cpu)
{
	const unsigned int nr = totals->reading.nr_events;
	const size_t size = counts_size(nr) + nr * sizeof(uint64_t);
	struct unscaled *unscaled = sorted_at(owner->unscaled, owner->nr_unscaled, cpu);

	if (!unscaled->total) {
		unscaled->total = xcalloc(1 + has_own(totals, owner), size);
		if (has_own(totals, owner))
			unscaled->own = (void *)((char *)unscaled->total + size);
	}
	unscaled->changed = true;
	return unscaled;
}

void totals_add(struct totals *totals, struct owner *owner, int cpu, const struct counts *step)
{
	const unsigned int nr = totals->reading.nr_events;
	const struct unscaled *unscaled;

	if (!totals->enabled || owner->hidden)
		return;
	unscaled = unscaled_on(totals, owner, cpu);
	counts_move(unscaled->total, step, 1, nr);
	if (!unscaled->own)
		return;
	counts_move(unscaled->own, step, 1, nr);
	if (owner->parent)
		counts_move(unscaled_on(totals, owner->parent, cpu)->own, step, -1, nr);
}

bool owner_has_news(const struct owner *owner)
{
	for (unsigned int i = 0; i < owner->nr_unscaled; i++)
		if (owner->unscaled[i].changed)
			return true;
	return false;
}

void totals_add_waits(const struct totals *totals, struct owner *owner, const struct waits *step,
		      bool own)
{
	struct waits *waits = owner->total[SPAN_INTERVAL].waits;

	if (!waits && own)
		waits = owner->own[SPAN_INTERVAL].waits;
	if (waits && !owner->hidden)
		waits_add(waits, step, owner_cgroup_id(owner));
}

void totals_add_calls(struct owner *region, const struct call_times *step)
{
	for (enum span span = 0; span < NR_SPANS; span++)
		if (region->total[span].calls)
			call_times_add(region->total[span].calls, step);
}

void totals_pass_on_blame(const struct totals *totals)
{
	for (size_t i = 0; i < totals->nr_owners; i++)
		for_each_share(share, totals, totals->owners[i], 1)
			if (share->waits)
				waits_pass_on_removed(share->waits);
}

/* What is below 0 stays, as a debt: stock events cannot read a parent and its child at once. */
static uint64_t take(uint64_t *raw)
{
	const uint64_t step = (int64_t)*raw > 0 ? *raw : 0;

	*raw -= step;
	return step;
}

/* Time in which an event got no counter is carried, and scaled with the next that it gets. */
static struct count scale_count(struct count *raw, uint64_t *carried)
{
	struct count count = { .enabled = take(&raw->enabled) };

	count.running = take(&raw->running);
	*carried += count.enabled;
	if (!count.running)
		return count;
	count.value = cgperf_counter_scale(take(&raw->value), *carried, count.running);
	if (count.running > count.enabled && count.enabled)
		count.running = count.enabled;
	*carried = 0;
	return count;
}

/* Into totals->scaled. An event without a perf event behind it takes its figure's value. */
static void scale_counts(struct totals *totals, struct counts *raw)
{
	const struct reading *reading = &totals->reading;
	uint64_t *carried = (uint64_t *)&raw->event[reading->nr_events];
	struct counts *scaled = totals->scaled;

	for (enum figure f = 0; f < NR_FIGURES; f++)
		scaled->figure[f] = take(&raw->figure[f]);
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const struct cgperf_event *event = &reading->events[i];
		const enum figure f = event->attr ? NO_FIGURE : figure_of(event);
		const uint64_t time = scaled->figure[FIGURE_TIME];

		if (f != NO_FIGURE && reading->counted[f])
			scaled->event[i] = (struct count){ scaled->figure[f], time, time };
		else
			scaled->event[i] = scale_count(&raw->event[i], &carried[i]);
	}
}

static void add_scaled(const struct totals *totals, struct share spans[NR_SPANS], int cpu)
{
	const unsigned int nr = totals->reading.nr_events;

	for (struct share *share = spans; share < spans + NR_SPANS; share++) {
		struct cpu_counts *on_cpu;

		counts_add(share->sum, totals->scaled, nr);
		if (!totals->options->per_cpu || cpu == NO_CPU)
			continue;
		on_cpu = sorted_at(share->cpus, share->nr_cpus, cpu);
		on_cpu->counts = on_cpu->counts ?: counts_new(nr);
		counts_add(on_cpu->counts, totals->scaled, nr);
	}
}

static void scale_owner(struct totals *totals, struct owner *owner, struct unscaled *unscaled)
{
	unscaled->changed = false;
	scale_counts(totals, unscaled->total);
	add_scaled(totals, owner->total, unscaled->cpu);
	if (owner->adds_to_parent)
		add_scaled(totals, owner->parent->total, unscaled->cpu);
	if (!unscaled->own)
		return;
	scale_counts(totals, unscaled->own);
	add_scaled(totals, owner->own, unscaled->cpu);
}

void totals_scale(struct totals *totals)
{
	for (size_t i = 0; i < totals->nr_owners; i++)
		for (unsigned int n = 0; n < totals->owners[i]->nr_unscaled; n++)
			if (totals->owners[i]->unscaled[n].changed)
				scale_owner(totals, totals->owners[i],
					    &totals->owners[i]->unscaled[n]);
}

/* A region goes right after the owner that it belongs to. */
static int compare_owners(const void *left, const void *right)
{
	const struct owner *a = *(struct owner **)left, *b = *(struct owner **)right;
	const struct owner *x = a->kind == OWNER_REGION ? a->parent : a;
	const struct owner *y = b->kind == OWNER_REGION ? b->parent : b;
	int order = (int)(x->group - y->group) ?: (int)x->kind - (int)y->kind;

	if (x == y && (a == x || b == y))
		return (b == y) - (a == x);
	if (x == y)
		return strcmp(a->name, b->name);
	if (!order && x->kind == OWNER_CGROUP)
		order = cgroup_path_compare(x->name, y->name);
	if (!order && kind_is_task(x->kind))
		order = (x->id > y->id) - (x->id < y->id);
	return order ?: x->serial < y->serial ? -1 : 1;
}

/* Adds the interval's waits to the run's, and finds what is left that nobody is blamed for. */
static void finish_waits(const struct totals *totals, struct share spans[NR_SPANS], uint64_t self)
{
	struct waits *interval = spans[SPAN_INTERVAL].waits, *run = spans[SPAN_RUN].waits;
	const uint64_t *figure = spans[SPAN_INTERVAL].sum->figure;
	const int64_t unthrottled = figure[FIGURE_WAIT] - figure[FIGURE_THROTTLED];

	for (enum span span = 0; span < NR_SPANS; span++)
		spans[span].sum->figure[FIGURE_UNATTRIBUTED] +=
			waits_unattributed(interval, unthrottled);
	if (totals->options->live_only) {
		waits_rank(interval, self);
		waits_export(run, interval, self, totals->reading.elapsed[SPAN_RUN]);
	} else {
		waits_add(run, interval, self);
		waits_rank(run, self);
		waits_rank(interval, self);
	}
}

/* The wall time and what the kernel's files give cover a whole span, and no part of an owner. */
static void finish_event(const struct reading *reading, const struct owner *owner,
			 struct share spans[NR_SPANS], unsigned int index)
{
	static const struct count not_counted = { .enabled = 1 };
	const bool duration = reading->events[index].figure == CGPERF_FIGURE_DURATION;
	const enum figure f = figure_of(&reading->events[index]);

	if (!duration && !event_is_from_files(&reading->events[index]))
		return;
	for (enum span span = 0; span < NR_SPANS; span++) {
		const uint64_t time = reading->elapsed[span];
		struct counts *sum = spans[span].sum;
		const uint64_t value = duration ? time : sum->figure[f];

		if (duration ? owner->kind == OWNER_REGION : !figure_is_counted(reading, owner, f))
			sum->event[index] = not_counted;
		else
			sum->event[index] = (struct count){ value, time, time };
	}
}

static void finish_owner(const struct totals *totals, struct owner *owner)
{
	for_each_share(spans, totals, owner, NR_SPANS) {
		if (spans->waits)
			finish_waits(totals, spans, owner_cgroup_id(owner));
		for (unsigned int i = 0; i < totals->reading.nr_events; i++)
			finish_event(&totals->reading, owner, spans, i);
	}
	if (!has_own(totals, owner))
		memcpy(owner->own, owner->total, sizeof(owner->own));
}

const struct reading *totals_reading(struct totals *totals)
{
	struct reading *reading = &totals->reading;

	if (!totals->sorted && totals->nr_owners)
		qsort(totals->owners, totals->nr_owners, sizeof(*totals->owners), compare_owners);
	totals->sorted = true;
	reading->nr_owners = 0;
	for (size_t i = 0; i < totals->nr_owners; i++) {
		finish_owner(totals, totals->owners[i]);
		if (!totals->owners[i]->hidden)
			*array_push(reading->owners, reading->nr_owners) = totals->owners[i];
	}
	return reading;
}

void totals_next_interval(struct totals *totals)
{
	const size_t size = counts_size(totals->reading.nr_events);
	size_t kept = 0;

	totals->reading.elapsed[SPAN_INTERVAL] = 0;
	for (size_t i = 0; i < totals->nr_owners; i++) {
		struct owner *owner = totals->owners[i];

		if (owner->removed && owner->named < 0 && totals->options->forget_removed) {
			owner_free(totals, owner);
			continue;
		}
		for_each_share(spans, totals, owner, NR_SPANS) {
			const struct share *share = &spans[SPAN_INTERVAL];

			memset(share->sum, 0, size);
			for (unsigned int n = 0; n < share->nr_cpus; n++)
				memset(share->cpus[n].counts, 0, size);
			if (share->waits)
				waits_clear(share->waits);
			if (share->calls)
				*share->calls = (struct call_times){};
		}
		totals->owners[kept++] = owner;
	}
	totals->nr_owners = kept;
}
