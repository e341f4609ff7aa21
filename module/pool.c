// SPDX-License-Identifier: GPL-2.0
/*
 * Objects for contexts that may not allocate. Probes may have preemption off,
 * which rules out the allocator on PREEMPT_RT, and the switch probe holds the
 * runqueue lock, so it can wake the worker only through irq_work.
 */

#include "memory.h"
#include "pool.h"

#define RETRY_DELAY (HZ / 10)

struct workqueue_struct *cgperf_workqueue __read_mostly;

/* Takes a zeroed object off a list that the caller has to itself. */
void *cgperf_stock_pop(struct llist_head *stock)
{
	struct llist_node *object = stock->first;

	if (object) {
		stock->first = object->next;
		object->next = NULL;
	}
	return object;
}

/*
 * Any context but NMI. Finding the pool empty wakes nobody: the worker's own
 * switches would find it empty again, for ever. A failed refill retries itself.
 */
void *cgperf_pool_take(struct cgperf_pool *pool)
{
	unsigned long flags;
	void *object;

	if (!READ_ONCE(pool->count))
		return NULL;

	raw_spin_lock_irqsave(&pool->lock, flags);
	object = cgperf_stock_pop(&pool->stock);
	if (object) {
		WRITE_ONCE(pool->count, pool->count - 1);
		if (pool->count < pool->low)
			irq_work_queue(&pool->wake);
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return object;
}

static int fill(struct cgperf_pool *pool)
{
	while (READ_ONCE(pool->count) < pool->level) {
		struct llist_node *object = cgperf_alloc(pool->size);

		if (!object)
			return -ENOMEM;
		raw_spin_lock_irq(&pool->lock);
		__llist_add(object, &pool->stock);
		WRITE_ONCE(pool->count, pool->count + 1);
		raw_spin_unlock_irq(&pool->lock);
	}
	return 0;
}

static void refill(struct work_struct *work)
{
	struct cgperf_pool *pool = container_of(work, struct cgperf_pool, refill.work);
	int err = fill(pool);

	if ((pool->tend && pool->tend(pool)) || err)
		queue_delayed_work(cgperf_workqueue, &pool->refill, RETRY_DELAY);
}

static void wake(struct irq_work *work)
{
	struct cgperf_pool *pool = container_of(work, struct cgperf_pool, wake);

	mod_delayed_work(cgperf_workqueue, &pool->refill, 0);
}

/* The caller sets the first four members, and destroys the pool even if this fails. */
int cgperf_pool_init(struct cgperf_pool *pool)
{
	raw_spin_lock_init(&pool->lock);
	pool->wake = IRQ_WORK_INIT_HARD(wake);
	INIT_DELAYED_WORK(&pool->refill, refill);
	return fill(pool);
}

void cgperf_pool_destroy(struct cgperf_pool *pool)
{
	irq_work_sync(&pool->wake);
	cancel_delayed_work_sync(&pool->refill);
	while (!llist_empty(&pool->stock))
		cgperf_free(cgperf_stock_pop(&pool->stock), pool->size);
}
