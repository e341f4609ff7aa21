// SPDX-License-Identifier: GPL-2.0
/* All that the module keeps is allocated here, under one limit. */

#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat.h"
#include "memory.h"

#define NOT_GIVEN ULONG_MAX

unsigned long cgperf_max_bytes __read_mostly = NOT_GIVEN;
module_param_named(max_bytes, cgperf_max_bytes, ulong, 0644);
MODULE_PARM_DESC(max_bytes,
		 "Most memory that the module may hold (default 256 MiB + 2 MiB a CPU + RAM / 256)");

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
 * Returns an array that has room for one more than the @nr elements of @array and
 * takes its place, or NULL. Such arrays only grow, and double when they are full.
 */
void *cgperf_make_room(void *array, unsigned int nr, size_t size)
{
	void *larger;

	if (nr && !is_power_of_2(nr))
		return array;
	larger = cgperf_alloc(max(2 * nr, 1U) * size);
	if (larger && nr) {
		memcpy(larger, array, nr * size);
		cgperf_free_array(array, nr, size);
	}
	return larger;
}

void cgperf_free_array(const void *array, unsigned int nr, size_t size)
{
	if (nr)
		cgperf_free(array, roundup_pow_of_two(nr) * size);
}

/* Whether @size more would leave the last sixteenth of the limit, which is for requests. */
bool cgperf_has_spare_bytes(size_t size)
{
	return cgperf_bytes() + size <= READ_ONCE(cgperf_max_bytes) / 16 * 15;
}

unsigned long cgperf_bytes(void)
{
	return atomic_long_read(&bytes);
}

void __init cgperf_memory_init(void)
{
	if (cgperf_max_bytes == NOT_GIVEN)
		cgperf_max_bytes = SZ_256M + num_possible_cpus() * (unsigned long)SZ_2M +
				   totalram_pages() / 256 * PAGE_SIZE;
}
