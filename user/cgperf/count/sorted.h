/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that are kept sorted by an int key, such as a CPU. */
#ifndef CGPERF_COUNT_SORTED_H
#define CGPERF_COUNT_SORTED_H

#include <stddef.h>

void *sorted_place(void *array_address, unsigned int *nr, size_t size, int key);

/*
 * For an array of structs that begin with an int key, in rising order: the element with @key.
 * One that is missing is inserted, with all else zero.
 */
#define sorted_at(array, nr, key) \
	((__typeof__(array))sorted_place(&(array), &(nr), sizeof(*(array)), key))

#endif
