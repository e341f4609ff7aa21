/* SPDX-License-Identifier: GPL-2.0 */
/* Shortens the labels of pods, so that they can still be recognised. */
#ifndef CGPERF_OUTPUT_LABEL_H
#define CGPERF_OUTPUT_LABEL_H

/* Shortens the labels in @text until it fits @columns, or as far as it can. Allocated. */
char *label_shorten(const char *text, int columns);
/* The same, and then text_fit(). */
char *label_fit(const char *text, int columns);

#endif
