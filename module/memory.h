/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation under the module's limit, max_bytes. */
#ifndef _CGPERF_MEMORY_H
#define _CGPERF_MEMORY_H

#include <linux/rcupdate.h>
#include <linux/types.h>

extern unsigned long cgperf_max_bytes;

void *cgperf_alloc(size_t size);
void *cgperf_make_room(void *array, unsigned int nr, size_t size);
void cgperf_free(const void *object, size_t size);
void cgperf_free_array(const void *array, unsigned int nr, size_t size);
void cgperf_uncharge(size_t size);
bool cgperf_has_spare_bytes(size_t size);
unsigned long cgperf_bytes(void);
void cgperf_memory_init(void);

#endif
