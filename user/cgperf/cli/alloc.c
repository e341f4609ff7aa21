// SPDX-License-Identifier: GPL-2.0
/* Allocation that exits when memory runs out, and arrays that grow. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"

static void *check(void *memory)
{
	if (memory)
		return memory;
	fputs("cgperf: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

void *xcalloc(size_t count, size_t size)
{
	return check(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return check(reallocarray(array, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return text ? check(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
	return check(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return check(length < 0 ? NULL : text);
}

FILE *xopen_memstream(char **bytes, size_t *size)
{
	return check(open_memstream(bytes, size));
}

void xclose_memstream(FILE *stream)
{
	if (ferror(stream) || fclose(stream))
		check(NULL);
}

/* The capacity is implied: the count, rounded up to a power of two. */
void *array_grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = xreallocarray(array, count * 2, size);
	memset((char *)array + count * size, 0, size);
	return array;
}
