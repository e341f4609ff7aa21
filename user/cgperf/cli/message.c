// SPDX-License-Identifier: GPL-2.0
/* Warnings and fatal errors on standard error. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/text.h"

/* A message that is too long loses its middle, since its end has the reason. */
static void __attribute__((format(printf, 1, 0))) say(const char *format, va_list args)
{
	char line[2048], escaped[TEXT_ESCAPED_SIZE(sizeof(line))], *whole;
	const int saved = errno, half = sizeof(line) / 2 - 2;
	va_list again;

	va_copy(again, args);
	if (vsnprintf(line, sizeof(line), format, args) >= (int)sizeof(line) &&
	    vasprintf(&whole, format, again) >= 0) {
		snprintf(line + half, sizeof(line) - half, "..%.*s", half,
			 whole + strlen(whole) - half);
		free(whole);
	}
	va_end(again);
	text_escape(escaped, line);
	fprintf(stderr, "cgperf: %s\n", escaped);
	errno = saved;
}

void warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXIT_FAILURE);
}
