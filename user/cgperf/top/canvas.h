/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of escaped text, cut and padded to a width. */
#ifndef CGPERF_TOP_CANVAS_H
#define CGPERF_TOP_CANVAS_H

#include <stdio.h>

/* Escaping leaves these bytes free to choose the pen for the rest of a line. */
enum pen {
	PEN_PLAIN = 1,
	PEN_BOLD,
	PEN_DIM,
	PEN_HEADING,
	PEN_SORTED,
	PEN_SELECTED,
	PEN_COOL,
	PEN_WARM,
	PEN_HOT,
	NR_PENS
};

struct canvas {
	int width, height;	/* both 0 for a pipe, which gets no pens */
	int line, column;
	FILE *out;
	char *text;
	size_t size;
};

void canvas_open(struct canvas *canvas, int width, int height);
/* The text, for the caller to free. */
char *canvas_close(struct canvas *canvas);

void canvas_pen(struct canvas *canvas, enum pen pen);
void canvas_put(struct canvas *canvas, const char *text);
void canvas_print(struct canvas *canvas, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Exactly @width columns. */
void canvas_field(struct canvas *canvas, const char *text, int width);
/* At the right of @width columns, after at least one space. @text is ASCII, and not a user's. */
void canvas_cell(struct canvas *canvas, const char *text, int width);
void canvas_end_line(struct canvas *canvas);

#define canvas_line(canvas, pen, ...) ({		\
	struct canvas *canvas_ = (canvas);		\
							\
	canvas_pen(canvas_, pen);			\
	canvas_print(canvas_, __VA_ARGS__);		\
	canvas_end_line(canvas_);			\
})

#endif
