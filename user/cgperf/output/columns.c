// SPDX-License-Identifier: GPL-2.0
/* Measures columns, shortens names, and wraps what does not fit the terminal. */
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/terminal.h"
#include "cli/text.h"
#include "output/columns.h"
#include "output/label.h"

#define HEADINGS_EVERY	24
#define MIN_NAME_WIDTH	20

struct field {
	char *text;
	unsigned int style;
};

struct column {
	struct field heading;
	struct field *field;
	size_t nr_fields;
	int width;		/* 0 while it is empty */
};

void columns_init(struct columns *columns, FILE *out)
{
	*columns = (struct columns){ .out = out, .limit = terminal_columns(out),
				     .color = terminal_has_color(out) };
}

void columns_start_line(struct columns *columns)
{
	columns->nr_lines++;
	columns->next = 0;
}

void columns_add(struct columns *columns, const char *heading, unsigned int style,
		 const char *format, ...)
{
	struct column *column;
	char text[4200] = "";
	va_list args;
	int width;

	if (columns->next == columns->nr_columns)
		array_push(columns->column, columns->nr_columns)->heading =
			(struct field){ text_printable(heading), style };
	column = &columns->column[columns->next++];
	va_start(args, format);
	if (format)
		vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!*text)
		return;
	while (column->nr_fields < columns->nr_lines)
		array_push(column->field, column->nr_fields);
	column->field[columns->nr_lines - 1] = (struct field){ text_printable(text), style };
	if (!column->width) {
		free(column->heading.text);
		column->heading = (struct field){ text_printable(heading), style };
	}
	width = MAX(text_width(column->field[columns->nr_lines - 1].text),
		    text_width(column->heading.text));
	if (columns->widest)
		width = MIN(width, columns->widest);
	if (width > column->width) {
		column->width = width;
		columns->since_headings = 0;
	}
}

static int gap(const struct column *column)
{
	if (column->heading.style & STYLE_FLUSH)
		return 0;
	return column->heading.style & STYLE_CLOSE ? 1 : 2;
}

static int span(const struct column *column)
{
	return column->width ? gap(column) + column->width : 0;
}

int columns_width(const struct columns *columns)
{
	int width = 0;

	for (size_t i = 0; i < columns->nr_columns; i++)
		width += span(&columns->column[i]);
	return width;
}

/* Names are shortened if the table then fits. If it wraps anyway, they get at most half a line. */
static void shorten_names(struct columns *columns)
{
	for (size_t i = 0; i < columns->nr_columns; i++) {
		struct column *column = &columns->column[i];
		const int room = column->width - (columns_width(columns) - columns->limit);

		if (column->heading.style & STYLE_NAME)
			column->width = MIN(column->width,
					    room >= MIN_NAME_WIDTH ? room : columns->limit / 2);
	}
}

/* @owed is blank space that is only written if more text follows. */
static void put(const struct columns *columns, const struct column *column,
		const struct field *field, unsigned int style, int *owed)
{
	const char *color = style & STYLE_ALERT ? "33" : style & STYLE_BOLD ? "1" :
			    style & STYLE_DIM ? "2" : NULL;
	char *text = columns->widest ? xstrdup(field->text) :
				       label_fit(field->text, column->width);
	const int padding = MAX(column->width - text_width(text), 0);
	const bool left = column->heading.style & STYLE_LEFT;

	*owed += gap(column) + (left ? 0 : padding);
	if (*text) {
		fprintf(columns->out, "%*s", *owed, "");
		if (color && columns->color)
			fprintf(columns->out, "\033[%sm%s\033[0m", color, text);
		else
			fputs(text, columns->out);
		*owed = 0;
	}
	*owed += left ? padding : 0;
	free(text);
}

/* Line -1 is the headings. */
static void print_line(const struct columns *columns, long line, size_t from, size_t to)
{
	int owed = 0;

	for (size_t i = 0; i < to; i++) {
		const struct column *column = &columns->column[i];

		if (!column->width || (i < from && !(column->heading.style & STYLE_KEY)))
			continue;
		if (line < 0)
			put(columns, column, &column->heading, STYLE_BOLD, &owed);
		else if ((size_t)line < column->nr_fields && column->field[line].text)
			put(columns, column, &column->field[line], column->field[line].style,
			    &owed);
		else
			owed += span(column);
	}
	putc('\n', columns->out);
}

void columns_print_line(const struct columns *columns, long line)
{
	print_line(columns, line, 0, columns->nr_columns);
}

/* Where the block that starts with column @from ends. */
static size_t block_end(const struct columns *columns, size_t from)
{
	bool has_figures = false;
	size_t end = from;
	int width = 0;

	for (size_t i = 0; i < columns->nr_columns; i++) {
		const struct column *column = &columns->column[i];
		const bool key = column->heading.style & STYLE_KEY;

		if (key || i >= from)
			width += span(column);
		if (key || i < from || !column->width)
			continue;
		if (has_figures && !(column->heading.style & STYLE_CLOSE))
			end = i;
		if (columns->limit && width > columns->limit && end > from)
			return end;
		has_figures = true;
	}
	return columns->nr_columns;
}

static void drop_lines(struct columns *columns)
{
	for (size_t i = 0; i < columns->nr_columns; i++) {
		struct column *column = &columns->column[i];

		while (column->nr_fields)
			free(column->field[--column->nr_fields].text);
	}
	columns->nr_lines = 0;
}

void columns_print(struct columns *columns)
{
	bool has_headings = false;

	for (size_t i = 0; i < columns->nr_columns; i++)
		has_headings |= *columns->column[i].heading.text;
	if (columns->limit)
		shorten_names(columns);
	for (size_t from = 0, to; columns->nr_lines && from < columns->nr_columns; from = to) {
		to = block_end(columns, from);
		if (!columns->since_headings || columns->nr_lines > 1 ||
		    to - from < columns->nr_columns) {
			putc('\n', columns->out);
			if (has_headings)
				print_line(columns, -1, from, to);
		}
		for (size_t line = 0; line < columns->nr_lines; line++)
			print_line(columns, line, from, to);
	}
	columns->since_headings = (columns->since_headings + 1) % HEADINGS_EVERY;
	drop_lines(columns);
}

void columns_clear(struct columns *columns)
{
	drop_lines(columns);
	for (size_t i = 0; i < columns->nr_columns; i++) {
		free(columns->column[i].heading.text);
		free(columns->column[i].field);
	}
	free(columns->column);
	columns->column = NULL;
	columns->nr_columns = 0;
	columns->since_headings = 0;
}
