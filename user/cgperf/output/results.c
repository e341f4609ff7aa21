// SPDX-License-Identifier: GPL-2.0
/* Matches the owners of several runs, and takes means and standard errors. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "output/results.h"
#include "target/target.h"

static void add_value(struct mean *mean, double value)
{
	mean->value += value;
	mean->squares += value * value;
}

static void add_row(struct means **rowp, const struct reading *reading,
		    const struct counts *total, const struct counts *own)
{
	struct means *row = *rowp;

	if (!row)
		row = xcalloc(1, sizeof(*row) + reading->nr_events * sizeof(*row->event));
	*rowp = row;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		row->figure[f] += total->figure[f];
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const enum count_state state = count_state(reading, total, i);
		const double scale = reading->events[i].scale;
		struct mean *mean = &row->event[i];

		mean->enabled += total->event[i].enabled;
		mean->running += total->event[i].running;
		if (state != COUNT_COUNTED) {
			mean->state = state;
			mean->missed++;
			continue;
		}
		add_value(mean, total->event[i].value * scale);
		mean->own += own ? own->event[i].value * scale : 0;
	}
}

/* CPUs are summed by place first, since a place's error is that of its sum. */
static void add_places(const struct results *results, struct entry *entry,
		       const struct owner *owner)
{
	const struct share *shares[] = { &owner->total[results->span], &owner->own[results->span] };
	const unsigned int nr_events = results->reading->nr_events, nr = results->places->count;
	struct counts *(*sums)[2] = xcalloc(nr, sizeof(*sums));

	for (int own = 0; own < 2; own++) {
		for (unsigned int i = 0; i < shares[own]->nr_cpus; i++) {
			const struct cpu_counts *on = &shares[own]->cpus[i];
			const int place = place_of(results->places, results->view->places, on->cpu);

			sums[place][own] = sums[place][own] ?: counts_new(nr_events);
			counts_add(sums[place][own], on->counts, nr_events);
		}
	}
	while (entry->nr_places < nr)
		array_push(entry->at, entry->nr_places);
	for (unsigned int i = 0; i < nr; i++) {
		if (sums[i][0])
			add_row(&entry->at[i], results->reading, sums[i][0], sums[i][1]);
		free(sums[i][0]);
		free(sums[i][1]);
	}
	free(sums);
}

static char *name_of(const struct print_options *view, const struct owner *owner)
{
	if (kind_is_task(owner->kind) && (owner->id || *owner->name))
		return xasprintf("%s-%" PRIu64, owner->name, owner->id);
	if (kind_is_task(owner->kind))
		return xstrdup(view->target->nr_cgroups ? "[others]-0" : "[exited]-0");
	if (owner->kind != OWNER_CGROUP)
		return xstrdup(owner->name);
	if (owner->named >= 0 && !view->tree && !view->shows)
		return xstrdup(view->target->cgroups[owner->named].name);
	return xstrdup(owner->name + (owner->name[0] == '/' && owner->name[1]));
}

/* The entry that an earlier run made for the owner, or a new one at @next. Moves @next past it. */
static struct entry *find_entry(struct results *results, const struct owner *owner,
				const struct entry *parent, size_t *next)
{
	char *name = name_of(results->view, owner);
	struct entry *entry;

	for (size_t n = 0; results->runs > 1 && n < results->nr_entries; n++) {
		const size_t i = (*next + n) % results->nr_entries;

		entry = results->entries[i];
		if (entry->last_run != results->runs && entry->kind == owner->kind &&
		    entry->parent == parent && !strcmp(entry->name, name)) {
			*next = i + 1;
			free(name);
			return entry;
		}
	}
	entry = xcalloc(1, sizeof(*entry));
	*entry = (struct entry){
		.kind = owner->kind, .name = name, .named = owner->named, .parent = parent,
		.path = owner->kind == OWNER_CGROUP ? xstrdup(owner->name) : NULL,
	};
	array_push(results->entries, results->nr_entries);
	memmove(results->entries + *next + 1, results->entries + *next,
		(results->nr_entries - 1 - *next) * sizeof(entry));
	results->entries[(*next)++] = entry;
	return entry;
}

/* Parents come first, so the owner's is on the way up from the entry that was added last. */
static const struct entry *find_parent(const struct owner *owner, const struct entry *last)
{
	const struct owner *parent = owner->parent;

	while (parent && last && !(last->kind == parent->kind && last->id == parent->id))
		last = last->parent;
	return parent ? last : NULL;
}

void results_add(struct results *results, const struct reading *reading)
{
	const struct print_options *view = results->view;
	const enum span span = results->span;
	struct counts *nothing = counts_new(reading->nr_events);
	struct entry *entry = NULL;
	size_t next = 0;

	results->runs++;
	results->reading = reading;
	results->degraded |= reading->degradations > 0;
	results->enable_came_first |= reading->enable_came_first;
	add_value(&results->elapsed, reading->elapsed[span] / 1e9);
	add_row(&results->idle, reading, nothing, NULL);
	free(nothing);
	for (unsigned int i = 0; view->places && i < reading->cpus.nr; i++)
		place_of(results->places, view->places, reading->cpus.cpu[i]);
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];

		entry = find_entry(results, owner, find_parent(owner, entry), &next);
		entry->id = owner->id;
		entry->cgroup_id = owner_cgroup_id(owner);
		entry->last_run = results->runs;
		entry->removed = owner->removed;
		entry->lacks_throttled = !figure_is_counted(reading, owner, FIGURE_THROTTLED);
		entry->waits = view_has_relations(view) ? owner->total[span].waits : NULL;
		entry->longest_wait = owner->total[span].peak[PEAK_WAIT];
		if (owner->total[span].calls)
			call_times_add(&entry->calls, owner->total[span].calls);
		add_row(&entry->total, reading, owner->total[span].sum, owner->own[span].sum);
		if (view->places)
			add_places(results, entry, owner);
	}
}

static void finish_mean(struct mean *mean, unsigned int runs)
{
	const unsigned int n = runs - mean->missed;

	mean->enabled /= runs;
	mean->running /= runs;
	if (!n)
		return;
	mean->state = COUNT_COUNTED;
	mean->value /= n;
	mean->own /= n;
	if (n > 1) {
		const double spread = fmax(mean->squares / n - mean->value * mean->value, 0);

		mean->variance = percent(sqrt(spread / (n - 1)), mean->value);
	}
}

static void finish_row(const struct results *results, const struct entry *entry, struct means *row)
{
	const struct reading *reading = results->reading;
	double *counts;

	if (!row)
		return;
	counts = xcalloc(reading->nr_events, sizeof(*counts));
	for (enum figure f = 0; f < NR_FIGURES; f++)
		row->figure[f] /= results->runs;
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		finish_mean(&row->event[i], results->runs);
		counts[i] = entry_has(results, entry, i) && row->event[i].state == COUNT_COUNTED ?
			    row->event[i].value / reading->events[i].scale : NAN;
	}
	for (unsigned int i = 0; i < reading->nr_events; i++)
		row->event[i].metric = metric_derive(reading, counts, i, results->elapsed.value);
	free(counts);
}

static int compare_times(const void *left, const void *right)
{
	const struct entry *a = *(struct entry **)left, *b = *(struct entry **)right;
	const double x = a->total->figure[FIGURE_TIME], y = b->total->figure[FIGURE_TIME];

	return (x < y) - (x > y) ?: (a->id > b->id) - (a->id < b->id);
}

/* A cgroup may have hundreds. The threads of -p keep the order of their ids. */
static void put_busiest_tasks_first(struct results *results)
{
	const struct print_options *view = results->view;

	if (view->per_region || (!view->per_process && !view->target->nr_cgroups))
		return;
	for (size_t first = 0, end; first < results->nr_entries; first = end + 1) {
		for (end = first; end < results->nr_entries; end++)
			if (!kind_is_task(results->entries[end]->kind))
				break;
		qsort(results->entries + first, end - first, sizeof(struct entry *), compare_times);
	}
}

void results_finish(struct results *results)
{
	if (view_is_per_task(results->view))
		put_busiest_tasks_first(results);
	finish_mean(&results->elapsed, results->runs);
	results->user /= results->runs;
	results->system /= results->runs;
	finish_row(results, NULL, results->idle);
	for (size_t i = 0; i < results->nr_entries; i++) {
		const struct entry *entry = results->entries[i];

		finish_row(results, entry, entry->total);
		for (size_t place = 0; place < entry->nr_places; place++)
			finish_row(results, entry, entry->at[place]);
	}
}

void results_clear(struct results *results)
{
	for (size_t i = 0; i < results->nr_entries; i++) {
		struct entry *entry = results->entries[i];

		for (size_t place = 0; place < entry->nr_places; place++)
			free(entry->at[place]);
		free(entry->at);
		free(entry->total);
		free(entry->name);
		free(entry->path);
		free(entry);
	}
	free(results->entries);
	free(results->idle);
	*results = (struct results){ .view = results->view, .places = results->places,
				     .span = results->span };
}
