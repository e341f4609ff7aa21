/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of escaped text, cut and padded to a width. */
#ifndef CGPERF_TOP_CANVAS_H
#define CGPERF_TOP_CANVAS_H

#include <stdio.h>

/* Escaping leaves these bytes free to set the style of the rest of a line. */
enum style {
	STYLE_PLAIN = 1,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_HEADING,
	STYLE_SORTED,
	STYLE_SELECTED,
	STYLE_COOL,
	STYLE_WARM,
	STYLE_HOT,
	NR_STYLES
};

struct canvas {
	int width, height;	/* both 0 for a pipe, which gets no styles */
	int line, column;
	FILE *out;
	char *text;
	size_t size;
};

void canvas_open(struct canvas *canvas, int width, int height);
/* The text, for the caller to free. */
char *canvas_close(struct canvas *canvas);

void canvas_style(struct canvas *canvas, enum style style);
void canvas_print(struct canvas *canvas, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Exactly @width columns. */
void canvas_field(struct canvas *canvas, const char *text, int width);
void canvas_end_line(struct canvas *canvas);

#define canvas_line(canvas, style, ...) ({		\
	struct canvas *canvas_ = (canvas);		\
							\
	canvas_style(canvas_, style);			\
	canvas_print(canvas_, __VA_ARGS__);		\
	canvas_end_line(canvas_);			\
})

#endif
