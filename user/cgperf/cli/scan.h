/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces for the parsers of times. Each take_ function moves @at past what it has read. */
#ifndef CGPERF_CLI_SCAN_H
#define CGPERF_CLI_SCAN_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "cli/clock.h"

#define SPACES		" \t\r\n"
#define DIGITS		"0123456789"
#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static inline void skip_spaces(const char **at)
{
	*at += strspn(*at, SPACES);
}

/* Any one character of @choice. */
static inline bool take_char(const char **at, const char *choice)
{
	if (!**at || !strchr(choice, **at))
		return false;
	++*at;
	return true;
}

/* A whole word in either case, and the spaces after it. */
static inline bool take_word(const char **at, const char *word)
{
	const size_t length = strlen(word);

	if (strncasecmp(*at, word, length) || strspn(*at + length, LETTERS))
		return false;
	*at += length;
	skip_spaces(at);
	return true;
}

/* A decimal point or comma and its digits, in billionths; 0 if there is none. */
static inline int64_t take_fraction(const char **at)
{
	int64_t fraction = 0, digit = NSEC_PER_SEC;

	if (take_char(at, ".,"))
		while (isdigit((unsigned char)**at))
			fraction += (digit /= 10) * (*(*at)++ - '0');
	return fraction;
}

#endif
