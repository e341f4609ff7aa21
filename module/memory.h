/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation under the module's limit, max_bytes, and pools for contexts that may not allocate. */
#ifndef _CGPERF_MEMORY_H
#define _CGPERF_MEMORY_H

#include <linux/llist.h>
#include <linux/numa.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

/* A stock of objects, which is refilled in the background. */
struct cgperf_pool {
	size_t size;		/* of one object */
	int node;
	unsigned int (*target)(const struct cgperf_pool *pool);	/* how many it should hold */
	unsigned int level;	/* the target at the last refill */
	struct list_head list;

	raw_spinlock_t lock;	/* protects the rest */
	struct llist_head stock;
	unsigned int count;
};

extern unsigned long cgperf_max_bytes;

void *cgperf_alloc_node(size_t size, int node);
#define cgperf_alloc(size) cgperf_alloc_node(size, NUMA_NO_NODE)
void *cgperf_make_room(void *array, unsigned int nr, size_t size);
void cgperf_free(const void *object, size_t size);
void cgperf_free_array(const void *array, unsigned int nr, size_t size);
void cgperf_uncharge(size_t size);
bool cgperf_has_spare_bytes(size_t size);
unsigned long cgperf_bytes(void);

void *cgperf_stock_pop(struct llist_head *stock);
void *cgperf_pool_take(struct cgperf_pool *pool);
void cgperf_pool_give(struct cgperf_pool *pool, void *object);
int cgperf_pool_fill(struct cgperf_pool *pool);
void cgperf_pools_fill_soon(void);
void cgperf_pool_add(struct cgperf_pool *pool);

void cgperf_memory_init(void);
void cgperf_pools_exit(void);

#endif
