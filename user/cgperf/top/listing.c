// SPDX-License-Identifier: GPL-2.0
/* Chooses the columns, works out their values, and turns a reading's owners into rows. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "target/container.h"
#include "top/listing.h"

#define LEAST_SHOWN 0.05	/* less is printed as 0.0 */

/* One for each owner, under one more that stands for no owner. */
struct listing_node {
	const struct owner *owner;
	struct listing_node *parent, *first_child, *sibling;
	double key;
	char *title;	/* only to sort by */
	bool wanted;
};

/* The index of a supported event, whatever its modifiers, or -1. */
static int find_event(const struct reading *reading, const char *name)
{
	for (unsigned int i = 0; i < reading->nr_events; i++) {
		const char *found = reading->events[i].name;

		if (!reading->unsupported[i] && strcspn(found, ":") == strlen(name) &&
		    !strncmp(found, name, strlen(name)))
			return i;
	}
	return -1;
}

static struct listing_column event_column(const char *name, unsigned int event)
{
	struct listing_column column = { .kind = COLUMN_EVENT, .key = name, .index = event };
	size_t length = 0;

	for (; name[length] && length < sizeof(column.heading) - sizeof("/s"); length++)
		column.heading[length] = isgraph(name[length] & 0xff) ? toupper(name[length]) : '?';
	strcpy(column.heading + length, "/s");
	column.width = MAX(length + sizeof("/s"), 8);
	return column;
}

static void add_figures(struct listing_column **columns, size_t *count,
			const struct reading *reading, enum figure from, enum figure to)
{
	for (enum figure f = from; f < to; f++) {
		struct listing_column *column;

		if (!figures[f].heading || !reading->counted[f])
			continue;
		column = array_push(*columns, *count);
		*column = (struct listing_column){ .kind = COLUMN_FIGURE, .key = figures[f].key,
						   .index = f };
		snprintf(column->heading, sizeof(column->heading), "%s", figures[f].heading);
		column->width = MAX(strlen(column->heading) + 1, 7);
		if (f == FIGURE_WAIT)
			*array_push(*columns, *count) =
				(struct listing_column){ COLUMN_P99, "p99", "P99", 7, f, 0 };
	}
}

struct listing_column *columns_of(const struct reading *reading, bool all_events, size_t *count)
{
	const int instructions = find_event(reading, "instructions");
	const int cycles = find_event(reading, "cycles");
	const bool waits = reading->counted[FIGURE_WAIT];
	struct listing_column *columns = NULL;

	*count = 0;
	*array_push(columns, *count) = (struct listing_column){ .key = "name" };
	add_figures(&columns, count, reading, 0, waits ? FIGURE_SWITCHES : FIGURE_THROTTLED);
	add_figures(&columns, count, reading, FIGURE_SWITCHES, FIGURE_SWITCHES + 1);
	if (instructions >= 0 && cycles >= 0)
		*array_push(columns, *count) = (struct listing_column){ COLUMN_IPC, "ipc", "IPC", 6,
								       instructions, cycles };
	for (unsigned int i = 0; i < reading->nr_events; i++)
		if (all_events || !reading->unsupported[i])
			*array_push(columns, *count) = event_column(reading->events[i].name, i);
	/* Further figures come last, so that the fields of --batch keep their numbers. */
	add_figures(&columns, count, reading, FIGURE_SWITCHES + 1, NR_FIGURES);
	if (!waits)
		add_figures(&columns, count, reading, FIGURE_THROTTLED, FIGURE_THROTTLED + 1);
	return columns;
}

void columns_add_cgroups(struct listing_column **columns, size_t *count)
{
	*array_push(*columns, *count) = (struct listing_column){ COLUMN_MEMORY, "memory", "MEMORY", 7, 0, 0 };
	*array_push(*columns, *count) = (struct listing_column){ COLUMN_VERDICT, NULL, "VERDICT", 12, 0, 0 };
}

/* Where a column stands on a terminal: those of rank 0 come first. */
static int rank_of(const struct listing_column *column)
{
	if (column->kind == COLUMN_P99)
		return 0;
	if (column->kind == COLUMN_MEMORY || column->kind == COLUMN_VERDICT)
		return 1;
	if (column->kind != COLUMN_FIGURE || !figures[column->index].is_time)
		return 3;
	return column->index <= FIGURE_THROTTLED || column->index == FIGURE_CPU_STALL ? 0 : 2;
}

void columns_put_times_first(struct listing_column *columns, size_t count)
{
	for (size_t i = CPU_COLUMN; i < count; i++) {
		const struct listing_column column = columns[i];
		size_t place = i;

		for (; place > CPU_COLUMN && rank_of(&columns[place - 1]) > rank_of(&column); place--)
			columns[place] = columns[place - 1];
		columns[place] = column;
	}
}

/* What never ran caused no events: that is known, though no counter ran for it. */
static double count_of(const struct reading *reading, const struct counts *counts,
		       unsigned int event)
{
	const enum count_state state = count_state(reading, counts, event);
	const bool idle = !counts->event[event].enabled && !counts->figure[FIGURE_TIME];

	if (state == COUNT_COUNTED)
		return counts->event[event].value;
	return state == COUNT_NOT_COUNTED && idle ? 0 : NAN;
}

double column_value(const struct listing_column *column, const struct reading *reading,
		    const struct owner *owner)
{
	const struct share *share = &owner->total[SPAN_INTERVAL];
	const double elapsed = reading->elapsed[SPAN_INTERVAL];
	const unsigned int index = column->index;

	switch (column->kind) {
	case COLUMN_FIGURE:
		if (!figure_is_counted(reading, owner, index))
			return NAN;
		return (figures[index].is_time ? 100.0 : 1e9) * share->sum->figure[index] / elapsed;
	case COLUMN_P99:
		return share->sum->figure[index] ? (double)waits_percentile(share->waits, 99) ?: NAN :
						   NAN;
	case COLUMN_IPC:
		return count_of(reading, share->sum, index) /
		       count_of(reading, share->sum, column->divisor);
	case COLUMN_EVENT:
		return 1e9 * count_of(reading, share->sum, index) * reading->events[index].scale /
		       elapsed;
	case COLUMN_MEMORY:
		return (double)share->peak[PEAK_MEMORY] ?: NAN;
	default:
		return 0;
	}
}

void listing_note_seen(struct listing *list)
{
	const struct reading *reading = list->reading;

	array_for_each(c, list->columns, list->nr_columns)
		for (size_t i = 0; i < reading->nr_owners && listing_is_blank(list, c); i++)
			if (column_value(c, reading, reading->owners[i]) >= LEAST_SHOWN)
				list->seen |= FIGURE_BIT(c->index);
}

bool listing_is_blank(const struct listing *list, const struct listing_column *column)
{
	return column->kind == COLUMN_FIGURE && rank_of(column) &&
	       column->index > FIGURE_SWITCHES && !(list->seen & FIGURE_BIT(column->index));
}

/* A refresh prints thousands of these, and with printf they would be a fifth of its cost. */
static void put_number(char *text, double value, bool with_tenths, const char *unit)
{
	char digits[24], *at = digits + sizeof(digits);
	uint64_t number = MIN(value * (with_tenths ? 10 : 1) + 0.5, 1e18);

	if (with_tenths) {
		*--at = '0' + number % 10;
		*--at = '.';
		number /= 10;
	}
	do
		*--at = '0' + number % 10;
	while (number /= 10);
	strcpy(mempcpy(text, at, digits + sizeof(digits) - at), unit);
}

static void put_scaled(char *text, double value, int base, const char *const *units)
{
	const char *const *unit = units;

	for (; value >= 999.5 && unit[1]; unit++)
		value /= base;
	put_number(text, value, unit > units && value < 99.95, *unit);
}

const char *column_text(const struct listing_column *column, double value,
			char text[COLUMN_TEXT_SIZE])
{
	static const char *const counts[] = { "", "k", "M", "G", "T", NULL };
	static const char *const bytes[] = { "", "K", "M", "G", "T", NULL };
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };

	if (!isfinite(value))
		return "-";
	if (column->kind == COLUMN_IPC)
		snprintf(text, COLUMN_TEXT_SIZE, "%.2f", value);
	else if (column->kind == COLUMN_FIGURE && figures[column->index].is_time)
		put_number(text, value, value < 9999.95, "");
	else if (column->kind == COLUMN_MEMORY)
		put_scaled(text, value, 1024, bytes);
	else
		put_scaled(text, value, 1000, column->kind == COLUMN_P99 ? times : counts);
	return text;
}

char *cgroup_title(const char *path, bool whole)
{
	const char *slash = strrchr(path, '/');

	return container_label(path, whole || !slash || !slash[1] ? path : slash + 1);
}

static bool matches(const struct owner *owner, const char *filter)
{
	const bool titled = *filter && owner->kind == OWNER_CGROUP;
	char *title = titled ? cgroup_title(owner->name, false) : NULL;
	const bool found = strcasestr(owner->name, filter) || (title && strcasestr(title, filter));

	free(title);
	return found;
}

static int compare_nodes(const void *left, const void *right)
{
	const struct listing_node *a = *(struct listing_node *const *)left;
	const struct listing_node *b = *(struct listing_node *const *)right;

	if (a->key != b->key)
		return a->key < b->key ? 1 : -1;
	return strcmp(a->title ?: a->owner->name, b->title ?: b->owner->name) ?: a < b ? -1 : 1;
}

static size_t find_fold(const struct listing *list, uint64_t id)
{
	size_t i = 0;

	while (i < list->nr_folded && list->folded[i] != id)
		i++;
	return i;
}

void listing_fold(struct listing *list, uint64_t id, bool folded)
{
	const size_t found = find_fold(list, id);

	if (folded && found == list->nr_folded)
		*array_push(list->folded, list->nr_folded) = id;
	else if (!folded && found < list->nr_folded)
		list->folded[found] = list->folded[--list->nr_folded];
}

static void add_rows(struct listing *list, const struct listing_node *parent, unsigned int depth)
{
	for (const struct listing_node *node = parent->first_child; node; node = node->sibling) {
		const bool folded = node->first_child && !*list->filter &&
				    find_fold(list, node->owner->id) < list->nr_folded;

		*array_push(list->rows, list->nr_rows) =
			(struct listing_row){ node->owner, depth, node->first_child, folded };
		if (!folded)
			add_rows(list, node, depth + 1);
	}
}

/* Owners come as a tree is drawn, so a parent is the owner before, or one of its ancestors. */
static struct listing_node *find_parent(struct listing_node *before, const struct owner *owner)
{
	while (before->owner && before->owner != owner->parent)
		before = before->parent;
	return before;
}

void listing_arrange(struct listing *list)
{
	const struct reading *reading = list->reading;
	struct listing_node *nodes = xcalloc(reading->nr_owners + 1, sizeof(*nodes));
	struct listing_node **sorted = xcalloc(reading->nr_owners + 1, sizeof(*sorted));

	for (size_t i = 0; i < reading->nr_owners; i++) {
		struct listing_node *node = &nodes[i + 1];

		node->owner = reading->owners[i];
		node->parent = find_parent(node - 1, node->owner);
		node->key = column_value(&list->columns[list->sort], reading, node->owner);
		node->key = isfinite(node->key) ? node->key : -1;
		if (list->sort == NAME_COLUMN && node->owner->kind == OWNER_CGROUP)
			node->title = cgroup_title(node->owner->name, false);
		sorted[i] = node;
		if (matches(node->owner, list->filter))
			for (; node && !node->wanted; node = node->parent)
				node->wanted = true;
	}
	qsort(sorted, reading->nr_owners, sizeof(*sorted), compare_nodes);
	for (size_t i = reading->nr_owners; i--;) {
		free(sorted[i]->title);
		if (!sorted[i]->wanted)
			continue;
		sorted[i]->sibling = sorted[i]->parent->first_child;
		sorted[i]->parent->first_child = sorted[i];
	}
	list->nr_rows = 0;
	add_rows(list, nodes, 0);
	free(sorted);
	free(nodes);
}

void listing_free(struct listing *list)
{
	free(list->columns);
	free(list->folded);
	free(list->rows);
}
