// SPDX-License-Identifier: GPL-2.0
/* All that the module keeps is allocated here, under one limit. */

#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "memory.h"

unsigned long cgperf_max_bytes __read_mostly = SZ_256M;
module_param_named(max_bytes, cgperf_max_bytes, ulong, 0644);
MODULE_PARM_DESC(max_bytes, "Most memory that the module may hold (default 256 MiB)");

static atomic_long_t bytes;

/* Returns zeroed memory, or NULL. May sleep. */
void *cgperf_alloc(size_t size)
{
	void *object = NULL;

	if (atomic_long_add_return(kmalloc_size_roundup(size), &bytes) <=
	    READ_ONCE(cgperf_max_bytes))
		object = kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!object)
		cgperf_uncharge(size);
	return object;
}

/* For an object that the caller frees with kvfree_rcu(). */
void cgperf_uncharge(size_t size)
{
	atomic_long_sub(kmalloc_size_roundup(size), &bytes);
}

void cgperf_free(const void *object, size_t size)
{
	if (!object)
		return;
	cgperf_uncharge(size);
	kvfree(object);
}

/*
 * Pools leave the last of the limit to owners, tables and requests. A row is of
 * no use without those, and its CPU would only ask for another.
 */
bool cgperf_has_spare_bytes(void)
{
	return cgperf_bytes() < READ_ONCE(cgperf_max_bytes) / 16 * 15;
}

unsigned long cgperf_bytes(void)
{
	return atomic_long_read(&bytes);
}
