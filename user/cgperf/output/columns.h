/* SPDX-License-Identifier: GPL-2.0 */
/* The layout routine of printed tables. */
#ifndef CGPERF_OUTPUT_COLUMNS_H
#define CGPERF_OUTPUT_COLUMNS_H

#include <stdbool.h>
#include <stdio.h>

enum style {
	STYLE_LEFT	= 1 << 0,
	STYLE_CLOSE	= 1 << 1,	/* belongs with the column before it */
	STYLE_NAME	= 1 << 2,	/* is shortened where room is scarce */
	STYLE_KEY	= 1 << 3,	/* is repeated when the columns wrap */
	STYLE_BOLD	= 1 << 4,
	STYLE_DIM	= 1 << 5,
	STYLE_ALERT	= 1 << 6,
	STYLE_FLUSH	= 1 << 7,	/* has no gap before it */
};

/*
 * Lines up text. A column with nothing under its heading is left out, and columns that do not
 * fit the terminal go into a further block.
 */
struct columns {
	FILE *out;
	int limit;		/* the terminal's width, or 0 */
	int widest;		/* if not 0, longer text pushes the rest of its line along */
	bool color;
	struct column *column;
	size_t nr_columns;
	size_t nr_lines;
	size_t next;		/* the column that is filled next */
	size_t since_headings;
};

void columns_init(struct columns *columns, FILE *out);
void columns_start_line(struct columns *columns);
/*
 * Fills the next column of the line, with text that is escaped here. The first call for a column
 * sets its heading and layout; a NULL format leaves it empty on this line.
 */
void columns_add(struct columns *columns, const char *heading, unsigned int style,
		 const char *format, ...) __attribute__((format(printf, 4, 5)));
/* The width that the lines would take without wrapping. */
int columns_width(const struct columns *columns);
/* Prints the lines and drops them. The columns stay as wide, for more lines of the same kind. */
void columns_print(struct columns *columns);
/* Prints one line, or with -1 the headings, for a caller that puts other text between them. */
void columns_print_line(const struct columns *columns, long line);
/* Drops lines and columns. */
void columns_clear(struct columns *columns);

#endif
