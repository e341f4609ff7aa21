// SPDX-License-Identifier: GPL-2.0
/* Warnings and fatal errors on standard error. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/text.h"

static void __attribute__((format(printf, 1, 0))) say(const char *format, va_list args)
{
	char line[2048], escaped[TEXT_ESCAPED_SIZE(sizeof(line))];
	const int saved = errno;

	vsnprintf(line, sizeof(line), format, args);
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
