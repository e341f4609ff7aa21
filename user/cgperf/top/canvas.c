// SPDX-License-Identifier: GPL-2.0
/* Writes a frame into memory, line by line. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "cli/text.h"
#include "output/label.h"
#include "top/canvas.h"

void canvas_open(struct canvas *canvas, int width, int height)
{
	*canvas = (struct canvas){ .width = width, .height = height };
	canvas->out = xopen_memstream(&canvas->text, &canvas->size);
}

char *canvas_close(struct canvas *canvas)
{
	xclose_memstream(canvas->out);
	return canvas->text;
}

void canvas_pen(struct canvas *canvas, enum pen pen)
{
	if (canvas->height)
		fputc(pen, canvas->out);
}

void canvas_put(struct canvas *canvas, const char *text)
{
	const int room = canvas->width - canvas->column;
	char *fitted;

	if (canvas->width && room <= 0)
		return;
	fitted = canvas->width ? text_fit(text, room) : text_printable(text);
	fputs_unlocked(fitted, canvas->out);
	canvas->column += text_width(fitted);
	free(fitted);
}

void canvas_print(struct canvas *canvas, const char *format, ...)
{
	char *text;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	canvas_put(canvas, text);
	free(text);
}

void canvas_field(struct canvas *canvas, const char *text, int width)
{
	const int end = canvas->column + width;
	char *fitted;

	if (width <= 0)
		return;
	fitted = label_fit(text, width);
	canvas_put(canvas, canvas->width ? fitted : text);
	if (canvas->column < end)
		canvas_print(canvas, "%*s", end - canvas->column, "");
	free(fitted);
}

void canvas_cell(struct canvas *canvas, const char *text, int width)
{
	const int length = strlen(text), end = canvas->column + MAX(width, length + 1);

	if (canvas->width && end > canvas->width) {
		canvas_print(canvas, " %*s", width - 1, text);
		return;
	}
	for (; canvas->column < end - length; canvas->column++)
		putc_unlocked(' ', canvas->out);
	fputs_unlocked(text, canvas->out);
	canvas->column = end;
}

void canvas_end_line(struct canvas *canvas)
{
	for (; canvas->column < canvas->width; canvas->column++)
		putc_unlocked(' ', canvas->out);
	putc_unlocked('\n', canvas->out);
	canvas->column = 0;
	canvas->line++;
}
