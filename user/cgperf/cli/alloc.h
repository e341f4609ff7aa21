/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation for the tool, in which running out of memory is fatal. */
#ifndef CGPERF_CLI_ALLOC_H
#define CGPERF_CLI_ALLOC_H

#include <stddef.h>
#include <stdio.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* These exit when memory runs out. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *array, size_t count, size_t size);
char *xstrdup(const char *text);	/* NULL for NULL */
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
FILE *xopen_memstream(char **bytes, size_t *size);
void xclose_memstream(FILE *stream);

void *array_grow(void *array, size_t count, size_t size);

/*
 * Appends a zeroed element to an array and returns its address. The array starts as NULL with a
 * count of 0 and is sized by this macro alone; the count may be lowered at any time.
 *
 *	*array_push(pids, nr_pids) = pid;
 */
#define array_push(array, count) ({						\
	__typeof__(array) *array_ = &(array);					\
	const size_t index_ = (count)++;					\
										\
	*array_ = array_grow(*array_, index_, sizeof(**array_));		\
	*array_ + index_;							\
})

/* Declares @item. An empty array may be NULL, to which C allows nothing to be added, not even 0. */
#define array_for_each(item, array, nr) \
	for (typeof(&*(array)) item = (array); item && item < (array) + (nr); item++)

#endif
