/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_MEMORY_H
#define _CGPERF_MEMORY_H

#include <linux/rcupdate.h>
#include <linux/types.h>

extern unsigned long cgperf_max_bytes;

void *cgperf_alloc(size_t size);
void cgperf_free(const void *object, size_t size);
void cgperf_uncharge(size_t size);
bool cgperf_has_spare_bytes(void);
unsigned long cgperf_bytes(void);

#endif
