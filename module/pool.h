/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_POOL_H
#define _CGPERF_POOL_H

#include <linux/llist.h>
#include <linux/rtmutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

struct cgperf_pool {
	size_t size;		/* of one object */
	unsigned int level;	/* how many the worker keeps in stock */
	unsigned int low;	/* with fewer than this, the worker is woken */
	/* Optional; called after a refill, and again later if it fails. It waits for no lock. */
	int (*tend)(struct cgperf_pool *pool);

	raw_spinlock_t lock;	/* protects the next two */
	struct llist_head stock;
	unsigned int count;

	struct rt_mutex serving;
	struct cgperf_waker *wakers;	/* by CPU */
	struct delayed_work refill;
	struct list_head list;	/* of all pools */
};

extern struct workqueue_struct *cgperf_workqueue;

int cgperf_pool_init(struct cgperf_pool *pool);
void cgperf_pool_destroy(struct cgperf_pool *pool);
void cgperf_pool_retry(struct cgperf_pool *pool);
void *cgperf_pool_take(struct cgperf_pool *pool);
void *cgperf_stock_pop(struct llist_head *stock);
int cgperf_pools_init(void);
void cgperf_pools_exit(void);

#endif
