// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "output/sheet.h"
#include "target/target.h"

void sheet_init(struct sheet *sheet, const struct sheet_view *view)
{
	*sheet = (struct sheet){ .view = view, .stamp = -1 };
}

static void add_value(struct cell *cell, double value)
{
	cell->value += value;
	cell->squares += value * value;
}

static void add_row(struct sheet_row **rowp, const struct reading *reading,
		    const struct tally *total, const struct tally *own)
{
	struct sheet_row *row = *rowp;

	if (!row)
		row = xcalloc(1, sizeof(*row) + reading->nr_events * sizeof(*row->cell));
	*rowp = row;
	row->time += total->time;
	row->left_out += total->left_out;
	row->wait += total->wait;
	row->calls += total->calls;
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const enum count_state state = count_state(reading, total, i);
		const double scale = reading->events[i]->scale;
		struct cell *cell = &row->cell[i];

		cell->enabled += total->count[i].enabled;
		cell->running += total->count[i].running;
		if (state != COUNT_COUNTED) {
			cell->state = state;
			cell->missed++;
			continue;
		}
		add_value(cell, total->count[i].value * scale);
		cell->own += own ? own->count[i].value * scale : 0;
	}
}

/* One tally for each place where something happened. */
static struct tally **sum_by_place(const struct sheet *sheet, const struct share *share)
{
	struct tally **sums = xcalloc(sheet->places.count, sizeof(*sums));
	const unsigned int nr_events = sheet->reading->nr_events;

	for (unsigned int i = 0; i < share->nr_cpus; i++) {
		const int place = sheet->places.of_cpu[share->cpus[i].cpu];

		if (place < 0)
			continue;
		sums[place] = sums[place] ?: tally_new(nr_events);
		tally_add(sums[place], share->cpus[i].tally, nr_events);
	}
	return sums;
}

static void add_places(const struct sheet *sheet, struct entry *entry, const struct owner *owner,
		       enum span span)
{
	struct tally **total = sum_by_place(sheet, &owner->total[span]);
	struct tally **own = sum_by_place(sheet, &owner->own[span]);

	entry->at = entry->at ?: xcalloc(sheet->places.limit, sizeof(*entry->at));
	for (size_t i = 0; i < sheet->places.count; i++) {
		if (total[i])
			add_row(&entry->at[i], sheet->reading, total[i], own[i]);
		free(total[i]);
		free(own[i]);
	}
	free(total);
	free(own);
}

static char *name_of(const struct sheet_view *view, const struct owner *owner)
{
	if (owner->kind == OWNER_THREAD)
		return xasprintf("%s-%" PRIu64, owner->id ? owner->name : "[exited]", owner->id);
	if (owner->kind != OWNER_CGROUP)
		return xstrdup(owner->name);
	if (owner->named >= 0 && !view->tree && !view->shows)
		return xstrdup(view->target->cgroups[owner->named].name);
	return xstrdup(owner->name + (owner->name[0] == '/' && owner->name[1]));
}

/* The entry that an earlier run made for the owner, or a new one at @next. Moves @next past it. */
static struct entry *find_entry(struct sheet *sheet, const struct owner *owner,
				const struct entry *parent, size_t *next)
{
	char *name = name_of(sheet->view, owner);
	struct entry *entry;

	for (size_t n = 0; sheet->runs > 1 && n < sheet->nr_entries; n++) {
		const size_t i = (*next + n) % sheet->nr_entries;

		entry = sheet->entries[i];
		if (entry->last_run != sheet->runs && entry->kind == owner->kind &&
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
	array_push(sheet->entries, sheet->nr_entries);
	memmove(sheet->entries + *next + 1, sheet->entries + *next,
		(sheet->nr_entries - 1 - *next) * sizeof(entry));
	sheet->entries[(*next)++] = entry;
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

void sheet_add(struct sheet *sheet, const struct reading *reading, enum span span)
{
	const struct sheet_view *view = sheet->view;
	struct tally *nothing = tally_new(reading->nr_events);
	struct entry *entry = NULL;
	size_t next = 0;

	sheet->runs++;
	sheet->reading = reading;
	sheet->degraded |= reading->degraded;
	sheet->enable_came_first |= reading->enable_came_first;
	add_value(&sheet->elapsed, reading->elapsed[span] / 1e9);
	add_row(&sheet->idle, reading, nothing, NULL);
	free(nothing);
	if (view->places)
		places_add(&sheet->places, view->places, reading->cpus);
	for (size_t i = 0; i < reading->nr_owners; i++) {
		const struct owner *owner = reading->owners[i];
		const struct owner *cgroup = owner->kind == OWNER_REGION ? owner->parent : owner;

		/* A pattern is matched under the root, which is in the reading whatever it says. */
		if (view->shows && !cgroup->depth && !view->shows(cgroup->name, 0, view->context))
			continue;
		entry = find_entry(sheet, owner, find_parent(owner, entry), &next);
		entry->id = owner->id;
		entry->last_run = sheet->runs;
		entry->removed = owner->removed;
		entry->degraded |= owner->degraded;
		entry->waits = view->neighbors ? owner->waits[span] : NULL;
		add_row(&entry->total, reading, owner->total[span].sum, owner->own[span].sum);
		if (view->places)
			add_places(sheet, entry, owner, span);
	}
}

static void finish_cell(struct cell *cell, unsigned int runs)
{
	const unsigned int n = runs - cell->missed;

	cell->enabled /= runs;
	cell->running /= runs;
	if (!n)
		return;
	cell->state = COUNT_COUNTED;
	cell->value /= n;
	cell->own /= n;
	if (n > 1) {
		const double spread = fmax(cell->squares / n - cell->value * cell->value, 0);

		cell->variance = percent(sqrt(spread / (n - 1)), cell->value);
	}
}

static void finish_row(const struct sheet *sheet, const struct entry *entry, struct sheet_row *row)
{
	if (!row)
		return;
	row->time /= sheet->runs;
	row->left_out /= sheet->runs;
	row->wait /= sheet->runs;
	row->calls /= sheet->runs;
	for (unsigned int i = 0; i < sheet->reading->nr_events; i++)
		finish_cell(&row->cell[i], sheet->runs);
	metric_derive(sheet, entry, row);
}

void sheet_finish(struct sheet *sheet)
{
	finish_cell(&sheet->elapsed, sheet->runs);
	sheet->user /= sheet->runs;
	sheet->system /= sheet->runs;
	finish_row(sheet, NULL, sheet->idle);
	for (size_t i = 0; i < sheet->nr_entries; i++) {
		const struct entry *entry = sheet->entries[i];

		finish_row(sheet, entry, entry->total);
		for (size_t place = 0; place < sheet->places.count; place++)
			finish_row(sheet, entry, entry->at[place]);
	}
}

void sheet_free(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->nr_entries; i++) {
		struct entry *entry = sheet->entries[i];

		for (size_t place = 0; place < sheet->places.count; place++)
			free(entry->at[place]);
		free(entry->at);
		free(entry->total);
		free(entry->name);
		free(entry->path);
		free(entry);
	}
	free(sheet->entries);
	free(sheet->idle);
	places_free(&sheet->places);
}
