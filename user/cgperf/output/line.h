/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_OUTPUT_LINE_H
#define CGPERF_OUTPUT_LINE_H

#include <stdio.h>

#include "output/sheet.h"

/* One line of CSV or JSON. */
struct line {
	const struct sheet *sheet;
	const struct entry *owner;	/* never a region */
	const struct entry *region;	/* or NULL */
	const struct place *place;	/* or NULL */
	const struct sheet_row *row;
	const struct cell *cell;
	const char *event, *unit;
	int decimals;
	bool has_own;
	const char *neighbor;		/* or NULL */
};

void csv_print(FILE *out, const struct line *line, const char *separator);
void json_print(FILE *out, const struct line *line);

/* All lines of a sheet in perf's order: CSV with @separator, or JSON if that is NULL. */
void lines_print(FILE *out, const struct sheet *sheet, const char *separator);

#endif
