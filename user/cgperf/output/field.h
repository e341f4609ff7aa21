/* SPDX-License-Identifier: GPL-2.0 */
/* A table, and the fields that its layouts share. */
#ifndef CGPERF_OUTPUT_FIELD_H
#define CGPERF_OUTPUT_FIELD_H

#include "output/columns.h"
#include "output/sheet.h"

/* The output for people. It lasts for a whole run, so that intervals line up. */
struct table {
	struct columns columns;
	const struct sheet *sheet;
	bool plain_numbers;	/* no commas between thousands */
};

struct number {
	char text[48];
};

struct number table_number(const struct table *table, double value, int decimals);
/* Both allocated. */
char *table_event_heading(const struct cgperf_event *event);
char *table_entry_name(const struct table *table, const struct entry *entry);
/* Starts a line with the time and the entry's name, where they are needed. */
void table_start_line(struct table *table, const struct entry *entry, const char *heading);
void table_add_value(struct table *table, const char *heading, const struct cell *cell,
		     const struct cgperf_event *event);

#endif
