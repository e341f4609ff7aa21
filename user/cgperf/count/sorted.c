// SPDX-License-Identifier: GPL-2.0
/* Finds or inserts by binary search. */
#include <string.h>

#include "cli/alloc.h"
#include "count/sorted.h"

void *sorted_place(void *array_address, unsigned int *nr, size_t size, int key)
{
	unsigned int low = 0, high = *nr;
	char *array, *place;

	memcpy(&array, array_address, sizeof(array));
	while (low < high) {
		const unsigned int middle = (low + high) / 2;
		const int found = *(int *)(array + middle * size);

		if (found == key)
			return array + middle * size;
		if (found < key)
			low = middle + 1;
		else
			high = middle;
	}
	array = array_grow(array, *nr, size);
	memcpy(array_address, &array, sizeof(array));
	place = array + low * size;
	memmove(place + size, place, ((*nr)++ - low) * size);
	memset(place, 0, size);
	*(int *)place = key;
	return place;
}
