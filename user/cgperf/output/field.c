// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "output/field.h"
#include "target/container.h"
#include "target/target.h"

struct number table_number(const struct table *table, double value, int decimals)
{
	struct number number;
	char digits[32], *to = number.text;
	int whole;

	snprintf(digits, sizeof(digits), "%.*f", decimals, value);
	whole = strcspn(digits, ".");
	for (int i = 0; digits[i]; i++) {
		if (i && i < whole && (whole - i) % 3 == 0 && !table->plain_numbers)
			*to++ = ',';
		*to++ = digits[i];
	}
	*to = '\0';
	return number;
}

char *table_event_heading(const struct cgperf_event *event)
{
	return xasprintf(*event->unit ? "%s %s" : "%s", event->name, event->unit);
}

char *table_entry_name(const struct table *table, const struct entry *entry)
{
	const struct sheet_view *view = table->sheet->view;
	const char *name = entry->name;

	if (entry->kind == OWNER_MACHINE || entry->kind == OWNER_TASKS || !*name)
		return xstrdup("all");
	if (entry->kind == OWNER_REGION)
		return xasprintf(view->per_thread || view->target->nr_cgroups ? "[%s]" : "%s",
				 name);
	if (entry->kind != OWNER_CGROUP)
		return xstrdup(name);
	if (entry->named >= 0 && view->target->cgroups[entry->named].is_alias)
		name = strrchr(entry->path, '/') + 1;
	if (view->tree && entry->parent)
		name = entry->path + strlen(entry->parent->path) + !!entry->parent->path[1];
	return container_label(entry->path, name);
}

static int indentation(const struct sheet_view *view, const struct entry *entry)
{
	if (!entry->parent || (entry->kind == OWNER_CGROUP && !view->tree))
		return 0;
	return 2 + indentation(view, entry->parent);
}

void table_start_line(struct table *table, const struct entry *entry, const char *heading)
{
	const struct sheet *sheet = table->sheet;
	const struct sheet_view *view = sheet->view;
	const char *mark;
	char *name;

	columns_start_line(&table->columns);
	columns_add(&table->columns, "time", STYLE_KEY | STYLE_DIM,
		    sheet->stamp >= 0 ? "%7.3f" : NULL, sheet->stamp);
	if (!heading)
		heading = view->per_thread ? "thread" : sheet->entries[0]->path ? "cgroup" :
			  view->per_region ? "region" : "";
	mark = entry->degraded ? " (degraded)" : !entry->removed ? "" :
	       entry->path ? " (removed)" : " (exited)";
	name = table_entry_name(table, entry);
	columns_add(&table->columns, heading,
		    STYLE_KEY | STYLE_NAME | STYLE_LEFT | (entry->degraded ? STYLE_ALERT : 0),
		    *heading || sheet->nr_entries > 1 ? "%*s%s%s" : NULL, indentation(view, entry),
		    "", name, mark);
	free(name);
}

void table_add_value(struct table *table, const char *heading, const struct cell *cell,
		     const struct cgperf_event *event)
{
	const struct number number = table_number(table, cell->value, event_decimals(event));

	columns_add(&table->columns, heading, cell->value ? 0 : STYLE_DIM, "%s",
		    cell_excuse(cell) ?: number.text);
}
