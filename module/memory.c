// SPDX-License-Identifier: GPL-2.0
/*
 * All that the module keeps is allocated here, under one limit. Probes run with preemption
 * off, which rules out the allocator on PREEMPT_RT, so they take objects from pools. Under
 * a runqueue's lock they can ask for more only through irq_work.
 */

#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat.h"
#include "memory.h"
#include "worker.h"

#define NOT_GIVEN	ULONG_MAX
#define RETRY_DELAY	(HZ / 10)

unsigned long cgperf_max_bytes __read_mostly = NOT_GIVEN;
module_param_named(max_bytes, cgperf_max_bytes, ulong, 0644);
MODULE_PARM_DESC(max_bytes,
		 "Most memory that the module may hold (default 256 MiB + 2 MiB a CPU + RAM / 256)");

static atomic_long_t bytes;
static DEFINE_MUTEX(pools_lock);	/* for the list, and for filling any pool */
static LIST_HEAD(pools);
/* One for each CPU, as a single one could be pending on a CPU that its hypervisor holds up. */
static DEFINE_PER_CPU(struct irq_work, fill_request);

/* Returns zeroed memory, or NULL. May sleep. */
void *cgperf_alloc_node(size_t size, int node)
{
	void *object = NULL;

	if (atomic_long_add_return(kmalloc_size_roundup(size), &bytes) <=
	    READ_ONCE(cgperf_max_bytes))
		object = kvzalloc_node(size, GFP_KERNEL | __GFP_NOWARN, node);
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

static void *take(struct cgperf_pool *pool)
{
	unsigned long flags;
	void *object;

	raw_spin_lock_irqsave(&pool->lock, flags);
	object = cgperf_stock_pop(&pool->stock);
	WRITE_ONCE(pool->count, pool->count - !!object);
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return object;
}

/* With preemption off, in any context but NMI. Returns NULL if the pool is empty. */
void *cgperf_pool_take(struct cgperf_pool *pool)
{
	void *object = READ_ONCE(pool->count) ? take(pool) : NULL;

	if (object && READ_ONCE(pool->count) * 8 <= READ_ONCE(pool->level) * 7)
		irq_work_queue(this_cpu_ptr(&fill_request));
	return object;
}

void cgperf_pool_give(struct cgperf_pool *pool, void *object)
{
	raw_spin_lock_irq(&pool->lock);
	__llist_add(object, &pool->stock);
	WRITE_ONCE(pool->count, pool->count + 1);
	raw_spin_unlock_irq(&pool->lock);
}

static int resize(struct cgperf_pool *pool, unsigned int level)
{
	lockdep_assert_held(&pools_lock);
	WRITE_ONCE(pool->level, level);
	while (READ_ONCE(pool->count) > level)
		cgperf_free(take(pool), pool->size);
	while (READ_ONCE(pool->count) < level) {
		void *object = NULL;

		if (cgperf_has_spare_bytes(pool->size))
			object = cgperf_alloc_node(pool->size, pool->node);
		if (!object)
			return -ENOMEM;
		cgperf_pool_give(pool, object);
		cond_resched();
	}
	return 0;
}

static void fill_all(struct work_struct *work)
{
	struct cgperf_pool *pool;

	mutex_lock(&pools_lock);
	list_for_each_entry(pool, &pools, list)
		if (resize(pool, pool->target(pool)))
			queue_delayed_work(cgperf_background, to_delayed_work(work), RETRY_DELAY);
	mutex_unlock(&pools_lock);
}

static DECLARE_DELAYED_WORK(fill_work, fill_all);

/* In any context that may wake a task. */
void cgperf_pools_fill_soon(void)
{
	queue_delayed_work(cgperf_background, &fill_work, 0);
}

static void on_fill_request(struct irq_work *work)
{
	cgperf_pools_fill_soon();
}

/* Allocates zeroed objects, or frees some, until the pool holds its target. */
int cgperf_pool_fill(struct cgperf_pool *pool)
{
	int err;

	mutex_lock(&pools_lock);
	err = resize(pool, pool->target(pool));
	mutex_unlock(&pools_lock);
	if (err)
		queue_delayed_work(cgperf_background, &fill_work, RETRY_DELAY);
	return err;
}

/* Its size, node and target are set. It starts empty, and lasts until cgperf_pools_exit(). */
void __init cgperf_pool_add(struct cgperf_pool *pool)
{
	raw_spin_lock_init(&pool->lock);
	mutex_lock(&pools_lock);
	list_add(&pool->list, &pools);
	mutex_unlock(&pools_lock);
}

void __init cgperf_memory_init(void)
{
	unsigned int cpu;

	if (cgperf_max_bytes == NOT_GIVEN)
		cgperf_max_bytes = SZ_256M + num_possible_cpus() * (unsigned long)SZ_2M +
				   totalram_pages() / 256 * PAGE_SIZE;
	for_each_possible_cpu(cpu)
		per_cpu(fill_request, cpu) = IRQ_WORK_INIT_HARD(on_fill_request);
}

/* Nobody uses a pool any more. */
void cgperf_pools_exit(void)
{
	struct cgperf_pool *pool;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&fill_request, cpu));
	cancel_delayed_work_sync(&fill_work);
	mutex_lock(&pools_lock);
	list_for_each_entry(pool, &pools, list)
		resize(pool, 0);
	mutex_unlock(&pools_lock);
}
