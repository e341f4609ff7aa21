// SPDX-License-Identifier: GPL-2.0
/*
 * A stock of objects for probes. They run with preemption off, which rules out the
 * allocator on PREEMPT_RT. The switch probe also holds the runqueue lock, so it can
 * ask for more only through irq_work.
 */

#include <linux/sched.h>

#include "compat.h"
#include "memory.h"
#include "pool.h"

/* Takes an object off a list that the caller has to itself, and zeroes its link. */
void *cgperf_stock_pop(struct llist_head *stock)
{
	struct llist_node *object = stock->first;

	if (object) {
		stock->first = object->next;
		object->next = NULL;
	}
	return object;
}

static void *take(struct cgperf_pool *pool, bool may_ask)
{
	unsigned long flags;
	void *object;

	raw_spin_lock_irqsave(&pool->lock, flags);
	object = cgperf_stock_pop(&pool->stock);
	if (object) {
		WRITE_ONCE(pool->count, pool->count - 1);
		if (may_ask && pool->count <= READ_ONCE(pool->low))
			irq_work_queue(this_cpu_ptr(pool->running_low));
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return object;
}

/* In any context but NMI. Returns NULL if the pool is empty. */
void *cgperf_pool_take(struct cgperf_pool *pool)
{
	return READ_ONCE(pool->count) ? take(pool, true) : NULL;
}

void cgperf_pool_give(struct cgperf_pool *pool, void *object)
{
	raw_spin_lock_irq(&pool->lock);
	__llist_add(object, &pool->stock);
	WRITE_ONCE(pool->count, pool->count + 1);
	raw_spin_unlock_irq(&pool->lock);
}

/* Allocates zeroed objects, or frees some, until @count are in stock. */
int cgperf_pool_resize(struct cgperf_pool *pool, unsigned int count)
{
	while (READ_ONCE(pool->count) > count)
		cgperf_free(take(pool, false), pool->size);
	while (READ_ONCE(pool->count) < count) {
		void *object = cgperf_has_spare_bytes(pool->size) ? cgperf_alloc(pool->size) : NULL;

		if (!object)
			return -ENOMEM;
		cgperf_pool_give(pool, object);
		cond_resched();
	}
	return 0;
}

/* The pool starts empty. @function runs in hard interrupt context. */
void __init cgperf_pool_init(struct cgperf_pool *pool, size_t size,
			     struct irq_work __percpu *running_low,
			     void (*function)(struct irq_work *work))
{
	unsigned int cpu;

	pool->size = size;
	pool->running_low = running_low;
	raw_spin_lock_init(&pool->lock);
	for_each_possible_cpu(cpu)
		*per_cpu_ptr(running_low, cpu) = IRQ_WORK_INIT_HARD(function);
}

/* Nobody takes from the pool any more; waits for the calls that are under way. */
void cgperf_pool_sync(struct cgperf_pool *pool)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(pool->running_low, cpu));
}
