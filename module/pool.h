/* SPDX-License-Identifier: GPL-2.0 */
/* A stock of objects for contexts that may not allocate. */
#ifndef _CGPERF_POOL_H
#define _CGPERF_POOL_H

#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/spinlock.h>

struct cgperf_pool {
	size_t size;		/* of one object */
	/* Queued when the stock runs low. One for each CPU, as any other may be stalled. */
	struct irq_work __percpu *running_low;
	unsigned int low;	/* what counts as low */

	raw_spinlock_t lock;	/* protects the rest */
	struct llist_head stock;
	unsigned int count;
};

void cgperf_pool_init(struct cgperf_pool *pool, size_t size, struct irq_work __percpu *running_low,
		      void (*function)(struct irq_work *work));
void cgperf_pool_sync(struct cgperf_pool *pool);
int cgperf_pool_resize(struct cgperf_pool *pool, unsigned int count);
void *cgperf_pool_take(struct cgperf_pool *pool);
void cgperf_pool_give(struct cgperf_pool *pool, void *object);
void *cgperf_stock_pop(struct llist_head *stock);

#endif
