// SPDX-License-Identifier: GPL-2.0
/* Keeps the owners of a reading, scales their counts, and adds them up. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/sorted.h"
#include "count/totals.h"
#include "internal/counter.h"
#include "target/target.h"

/* With for_export, so many removed cgroups keep their totals in case that they are made again. */
#define MAX_DORMANT 1024
/* With more addresses than this, all are forgotten: their shares so far become unknown ones. */
#define MAX_PARTIES 4096

/*
 * An owner's raw counts on one CPU, which may be negative for a while. They are scaled only once
 * those of all its descendants have been added: a short-lived one may never have had a counter, and
 * so could not be scaled by itself.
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
	cgroup_table_init(&totals->cgroups, sizeof(struct counted_cgroup));
	totals->cgroups.limits_long_paths = true;
	totals->cgroups.splits_paths = options->splits_restarts;
}

void totals_set_source(struct totals *totals, const char *name)
{
	struct reading *reading = &totals->reading;

	reading->source = name;
	reading->fallback = false;
	reading->no_cpus = false;
	reading->calls_timed = false;
	reading->throttles_unseen = false;
	memset(reading->counted, 0, sizeof(reading->counted));
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		reading->events[i] = *cgperf_events_get(totals->options->events, i);
		reading->unsupported[i] = NULL;
	}
}

static bool has_own(const struct totals *totals, const struct owner *owner)
{
	return totals->options->tree && owner->kind == OWNER_CGROUP;
}

/* Leaves out the own shares where they are only copies of the totals. */
#define for_each_share(s, totals, owner, step)						\
	for (struct share *s = (owner)->shares;						\
	     s < (owner)->shares + NR_SPANS * (1 + has_own(totals, owner)); s += (step))

static void add_room_for_waits(const struct totals *totals, struct owner *owner)
{
	if (!any_relation_is_counted(&totals->reading) || owner->kind == OWNER_REGION)
		return;
	for_each_share(share, totals, owner, 1)
		if (!share->waits && (share >= owner->own) == totals->options->for_export)
			share->waits = xcalloc(1, sizeof(*share->waits));
}

void totals_set_figure(struct totals *totals, enum figure figure, const char *lack)
{
	const bool had_relations = any_relation_is_counted(&totals->reading);

	totals->reading.counted[figure] = !lack;
	for (size_t i = 0; !had_relations && !lack && i < totals->nr_owners; i++)
		add_room_for_waits(totals, totals->owners[i]);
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

struct owner *totals_open(struct totals *totals, enum owner_kind kind, uint64_t id,
			  const char *name, struct owner *parent)
{
	struct owner *owner = xcalloc(1, sizeof(*owner));

	*owner = (struct owner){
		.kind = kind, .id = id, .name = xstrdup(name), .named = -1,
		.parent = parent && !parent->hidden ? parent : NULL,
		.group = parent ? parent->group : 0, .serial = totals->next_serial++,
		.regions.value_size = sizeof(owner),
	};
	for_each_share(share, totals, owner, 1) {
		share->sum = counts_new(totals->reading.nr_events);
		if (totals->reading.calls_timed && kind == OWNER_REGION)
			share->calls = xcalloc(1, sizeof(*share->calls));
	}
	add_room_for_waits(totals, owner);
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

struct owner *totals_region(struct totals *totals, struct owner *owner, const char *name)
{
	struct owner **region = hash_find(&owner->regions, name, strlen(name));

	if (region)
		return *region;
	if (totals->options->for_export && (owner->regions.count >= MAX_LIVE_REGIONS_PER_CGROUP ||
					    totals->nr_regions >= MAX_LIVE_REGIONS))
		name = OTHER_REGIONS_NAME;
	region = hash_get(&owner->regions, name, strlen(name));
	return *region = *region ?: totals_open(totals, OWNER_REGION, 0, name, owner);
}

static void attach_owner(struct counted_cgroup *cgroup, struct owner *owner)
{
	cgroup->owner = owner;
	cgroup->node.holds++;
	owner->cgroup = &cgroup->node;
}

void totals_add_target(struct totals *totals)
{
	const struct target *target = totals->options->target;

	for (size_t i = 0; i < target->nr_cgroups; i++) {
		struct counted_cgroup *cgroup = counted(cgroup_table_add(&totals->cgroups,
			target->cgroups[i].id, target->cgroups[i].path));

		cgroup->in_target = true;
		attach_owner(cgroup, totals_open_named(totals, i));
	}
}

struct owner *nearest_owner(const struct cgroup_node *node)
{
	while (node && !counted(node)->owner)
		node = node->parent;
	return node ? counted(node)->owner : NULL;
}

static void place_cgroup(struct totals *totals, struct counted_cgroup *cgroup)
{
	const struct count_options *options = totals->options;
	const struct cgroup_node *node = &cgroup->node;
	const struct counted_cgroup *parent = counted(node->parent);

	cgroup->placed = node->inode;
	if (cgroup->owner || !parent || !parent->in_target)
		return;
	cgroup->in_target = true;
	cgroup->level = parent->level + 1;
	if (options->tree && !(options->for_export && node->removed) &&
	    (!options->shows || options->shows(node->path, cgroup->level, options->context)))
		attach_owner(cgroup, totals_open(totals, OWNER_CGROUP, node->id, node->path,
						 nearest_owner(node)));
}

void totals_update_cgroups(struct totals *totals)
{
	for (size_t i = 0; i < totals->cgroups.nr_nodes; i++) {
		struct counted_cgroup *cgroup = counted(totals->cgroups.nodes[i]);
		struct owner *owner;

		if (cgroup->placed != cgroup->node.inode)
			place_cgroup(totals, cgroup);
		if (cgroup->node.has_hidden && cgroup->in_target)
			nearest_owner(&cgroup->node)->cut_off = true;
		owner = cgroup->owner;
		if (!owner)
			continue;
		/* A parent's owner must not be freed before those of its children. */
		owner->removed = cgroup->node.removed || (owner->parent && owner->parent->removed);
		owner->dormant &= owner->removed;
	}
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
	hash_free(&owner->regions);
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
	hash_free(&totals->parties);
	cgroup_table_free(&totals->cgroups);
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
	owner->touched = true;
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

void totals_add_upwards(struct totals *totals, struct owner *owner, const struct counts *step)
{
	for (; owner; owner = owner->parent)
		totals_add(totals, owner, NO_CPU, step);
}

void totals_add_waits(const struct totals *totals, struct owner *owner, const struct waits *step,
		      bool own)
{
	struct waits *waits = owner->total[SPAN_INTERVAL].waits;

	if (!waits && own)
		waits = owner->own[SPAN_INTERVAL].waits;
	owner->touched = true;
	if (waits && !owner->hidden)
		waits_add(waits, step, owner_cgroup_id(owner));
}

void totals_add_calls(struct owner *region, const struct call_times *step)
{
	region->touched = true;
	for (enum span span = 0; span < NR_SPANS; span++)
		if (region->total[span].calls)
			call_times_add(region->total[span].calls, step);
}

/*
 * A parent and its child are read at different moments, so the difference can be negative. Report
 * 0, and subtract the rest from the next interval.
 */
static uint64_t take(uint64_t *raw)
{
	const uint64_t step = (int64_t)*raw > 0 ? *raw : 0;

	*raw -= step;
	return step;
}

/* If an event had no counter at all, its time is @carried over, and scaled with its next count. */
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
	if (owner->adds_to_parent) {
		add_scaled(totals, owner->parent->total, unscaled->cpu);
		owner->parent->touched = true;
	}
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

/* The module's lists of peers are bounded. What they leave out is shown as the unknown party's. */
static void add_unknown_peers(struct waits *waits, const uint64_t *figure)
{
	for (enum relation r = 0; r < NR_RELATIONS; r++) {
		const uint64_t whole = figure[relations[r].part_of];

		if (whole && relations[r].view == VIEW_DEPENDENCIES &&
		    whole > blame_sum(&waits->blame[r]))
			blame_add(&waits->blame[r], &unknown_cgroup,
				  whole - blame_sum(&waits->blame[r]), 0);
	}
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
	if (!totals->options->without_blame)
		add_unknown_peers(interval, figure);
	if (totals->options->for_export) {
		waits_rank(interval, self);
		waits_export(run, interval, self, totals->reading.elapsed[SPAN_RUN]);
	} else {
		waits_add(run, interval, self);
		waits_rank(run, self);
		waits_rank(interval, self);
	}
}

/* duration_time and the figures from files count all the time, not only while the owner runs. */
static bool covers_span(const struct cgperf_event *event)
{
	return event->figure == CGPERF_FIGURE_DURATION || event_is_from_files(event);
}

static void finish_event(const struct reading *reading, const struct owner *owner,
			 struct share spans[NR_SPANS], unsigned int index)
{
	static const struct count not_counted = { .enabled = 1 };
	const bool duration = reading->events[index].figure == CGPERF_FIGURE_DURATION;
	const enum figure f = figure_of(&reading->events[index]);

	if (!covers_span(&reading->events[index]))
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

static bool forgets_parties(const struct totals *totals)
{
	return totals->parties.count > MAX_PARTIES && !totals->keeps_blame;
}

/* An idle owner costs little here, as there may be thousands. */
static void finish_owner(const struct totals *totals, struct owner *owner, bool has_span_events)
{
	const bool has_removed = (totals->cgroups.nr_ended && !totals->keeps_blame) ||
				 forgets_parties(totals);

	for_each_share(share, totals, owner, 1)
		if (has_removed && share->waits && !totals->options->evidence)
			waits_pass_on_removed(share->waits);
	for_each_share(spans, totals, owner, NR_SPANS) {
		if (spans->waits && owner->touched)
			finish_waits(totals, spans, owner_cgroup_id(owner));
		if (spans->waits && has_removed && totals->options->evidence)
			waits_pass_on_removed(spans[SPAN_RUN].waits);
		if (spans->waits && has_removed && !totals->options->for_export)
			waits_rank(spans[SPAN_RUN].waits, owner_cgroup_id(owner));
		for (unsigned int i = 0; has_span_events && i < totals->reading.nr_events; i++)
			finish_event(&totals->reading, owner, spans, i);
	}
	if (!has_own(totals, owner))
		memcpy(owner->own, owner->total, sizeof(owner->own));
}

static bool is_to_be_forgotten(const struct totals *totals, const struct owner *owner)
{
	return owner->removed && owner->named < 0 && totals->options->forget_removed;
}

const struct reading *totals_reading(struct totals *totals)
{
	struct reading *reading = &totals->reading;
	bool has_span_events = false;
	struct cgroup_node *party;

	if (forgets_parties(totals))
		hash_for_each(&totals->parties, party)
			party->removed = true;
	if (!totals->sorted && totals->nr_owners)
		qsort(totals->owners, totals->nr_owners, sizeof(*totals->owners), compare_owners);
	totals->sorted = true;
	for (unsigned int i = 0; i < reading->nr_events; i++)
		has_span_events |= covers_span(&reading->events[i]);
	reading->owners = xreallocarray(reading->owners, totals->nr_owners, sizeof(struct owner *));
	reading->nr_owners = 0;
	for (size_t i = 0; i < totals->nr_owners; i++) {
		struct owner *owner = totals->owners[i];

		if (owner->kind == OWNER_REGION)
			owner->removed = is_to_be_forgotten(totals, owner->parent);
		finish_owner(totals, owner, has_span_events);
		if (!owner->hidden && !owner->dormant)
			reading->owners[reading->nr_owners++] = owner;
	}
	return reading;
}

static void clear_interval(const struct totals *totals, struct owner *owner)
{
	const size_t size = counts_size(totals->reading.nr_events);

	for_each_share(spans, totals, owner, NR_SPANS) {
		struct share *share = &spans[SPAN_INTERVAL];

		memset(share->sum, 0, size);
		memset(share->peak, 0, sizeof(share->peak));
		for (unsigned int n = 0; n < share->nr_cpus; n++)
			memset(share->cpus[n].counts, 0, size);
		if (share->waits)
			waits_clear(share->waits);
		if (share->calls)
			*share->calls = (struct call_times){};
	}
	owner->touched = false;
}

/* False if it stays, as a dormant one: for as long as anything else holds its node. */
static bool forget_owner(struct totals *totals, struct owner *owner)
{
	struct cgroup_node *node = owner->cgroup;

	if (node && totals->options->for_export && (node->holds > 1 || node->reported)) {
		owner->dormant = true;
		hash_free(&owner->regions);
		return false;
	}
	if (node) {
		counted(node)->owner = NULL;
		node->holds--;
	}
	owner_free(totals, owner);
	return true;
}

void totals_next_interval(struct totals *totals)
{
	size_t kept = 0;

	totals->reading.elapsed[SPAN_INTERVAL] = 0;
	for (size_t i = 0; i < totals->nr_owners; i++) {
		struct owner *owner = totals->owners[i];

		if (is_to_be_forgotten(totals, owner) && forget_owner(totals, owner))
			continue;
		if (owner->touched)
			clear_interval(totals, owner);
		owner->cut_off = false;
		totals->owners[kept++] = owner;
	}
	totals->nr_owners = kept;
	if (forgets_parties(totals))
		hash_free(&totals->parties);
	if (!totals->keeps_blame)
		cgroup_table_prune(&totals->cgroups, totals->options->for_export ? MAX_DORMANT : 0);
}
