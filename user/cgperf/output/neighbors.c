// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "output/neighbors.h"
#include "target/container.h"

#define MAX_SHOWN 3

static void add_time(struct table *table, const char *heading, double ns, unsigned int style)
{
	columns_add(&table->columns, heading, ns ? style : STYLE_DIM, "%s",
		    table_number(table, ns / 1e6, 2).text);
}

static void add_neighbor(struct table *table, const struct entry *entry,
			 const struct neighbor *neighbor)
{
	const double share = percent(neighbor->wait, entry->total->wait);
	const char *path = neighbor_name(neighbor);
	char *name = neighbor->id == entry->id ? xstrdup("itself") :
		     container_label(path, path + (path[0] == '/' && path[1]));

	columns_add(&table->columns, "waited behind", STYLE_LEFT | STYLE_NAME, "%3.0f%% %s", share,
		    name);
	free(name);
}

static void add_entry(struct table *table, const struct entry *entry)
{
	const struct waits *waits = entry->waits;

	table_start_line(table, entry, NULL);
	add_time(table, "wait msec", entry->total->wait, 0);
	add_time(table, "p50", waits_percentile(waits, 50), 0);
	add_time(table, "p99", waits_percentile(waits, 99), 0);
	add_time(table, "throttled", waits->throttled, STYLE_ALERT);
	for (unsigned int i = 0; i < MIN(waits->nr_neighbors, MAX_SHOWN); i++) {
		struct columns *columns = &table->columns;

		if (i && percent(waits->neighbor[i].wait, entry->total->wait) < 1)
			break;
		if (i) {
			columns_start_line(columns);
			columns->next = columns->nr_columns - 1;
		}
		add_neighbor(table, entry, &waits->neighbor[i]);
	}
}

void neighbors_print(struct table *table)
{
	const struct sheet *sheet = table->sheet;

	columns_clear(&table->columns);
	for (size_t i = 0; i < sheet->nr_entries; i++)
		if (sheet->entries[i]->waits)
			add_entry(table, sheet->entries[i]);
	columns_print(&table->columns);
	columns_clear(&table->columns);
}
