/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Safe output of names, which are untrusted bytes. In every format, control characters and bytes
 * that are not UTF-8 are written as \xNN (JSON: controls as \u00NN), so that the result is always
 * printable UTF-8. Until text_follow_locale(), none of this depends on the locale.
 */
#ifndef CGPERF_CLI_TEXT_H
#define CGPERF_CLI_TEXT_H

#include <stdio.h>

#define TEXT_ESCAPED_SIZE(length) (4 * (length) + 1)

/* From here on, also escape what the locale cannot print. Its encoding must be UTF-8 or ASCII. */
void text_follow_locale(void);

void text_escape(char *to, const char *text);
char *text_printable(const char *text);		/* the same, allocated */
void text_put(FILE *out, const char *text);

/*
 * Escaped, with a ' in front if it looks like a formula, and quoted as RFC 4180 says if it holds
 * the separator or a quote.
 */
void text_put_csv(FILE *out, const char *text, const char *separator);
/* A string with its quotes. */
void text_put_json(FILE *out, const char *text);

/* The terminal columns that an escaped text takes. */
int text_width(const char *printable);
/* Escapes the text and, if it is wider than @columns, puts ".." for its middle. Allocated. */
char *text_fit(const char *text, int columns);

#endif
