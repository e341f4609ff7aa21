// SPDX-License-Identifier: GPL-2.0
/*
 * Objects for contexts that may not allocate. Probes may have preemption off,
 * which rules out the allocator on PREEMPT_RT, and the switch probe holds the
 * runqueue lock, so it can wake the worker only through irq_work.
 *
 * The worker is unbound, which spares isolated CPUs and those that a real-time
 * task holds. But it may queue behind thousands of tasks that woke together, or
 * sit on a vCPU that its host has preempted. So when it is late, a real-time
 * thread on the CPU that drains the pool stands in for it. The two wait only for
 * each other, with priority inheritance, and never for an observer. A stand-in
 * that a task of higher priority starves would keep its locks for ever, so after
 * a second it is made an ordinary task, which real-time throttling lets through.
 */

#include <linux/cpu.h>
#include <linux/irq_work.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/smpboot.h>

#include "memory.h"
#include "pool.h"

#define RETRY_DELAY (HZ / 10)
/* The worker is late once the stock is this far below where it is woken. */
#define BACKLOG 64
#define RESCUE_DELAY HZ

/* One for each CPU: a shared irq_work could be pending on a CPU that is not running. */
struct cgperf_waker {
	struct irq_work work;
	struct cgperf_pool *pool;
};

struct rescue {
	struct delayed_work work;
	struct task_struct *thread;
};

struct workqueue_struct *cgperf_workqueue __read_mostly;
static DECLARE_RWSEM(pools_lock);
static LIST_HEAD(pools);
static DEFINE_PER_CPU(struct task_struct *, stand_in);
static DEFINE_PER_CPU(bool, stand_in_wanted);
static DEFINE_PER_CPU(struct rescue, rescues);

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
			irq_work_queue(&pool->wakers[smp_processor_id()].work);
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return object;
}

static int fill(struct cgperf_pool *pool, bool spare_only)
{
	while (READ_ONCE(pool->count) < pool->level) {
		struct llist_node *object = NULL;

		if (!spare_only || cgperf_has_spare_bytes())
			object = cgperf_alloc(pool->size);
		if (!object)
			return -ENOMEM;
		raw_spin_lock_irq(&pool->lock);
		__llist_add(object, &pool->stock);
		WRITE_ONCE(pool->count, pool->count + 1);
		raw_spin_unlock_irq(&pool->lock);
	}
	return 0;
}

/* For an owner who failed at what tend() does. */
void cgperf_pool_retry(struct cgperf_pool *pool)
{
	queue_delayed_work(cgperf_workqueue, &pool->refill, RETRY_DELAY);
}

static void serve(struct cgperf_pool *pool)
{
	int err;

	rt_mutex_lock(&pool->serving);
	err = fill(pool, true);
	if (pool->tend)
		err = pool->tend(pool) ?: err;
	rt_mutex_unlock(&pool->serving);
	if (err)
		queue_delayed_work(cgperf_workqueue, &pool->refill, err == -EBUSY ? 1 : RETRY_DELAY);
}

static void refill(struct work_struct *work)
{
	serve(container_of(work, struct cgperf_pool, refill.work));
}

static bool worker_is_late(const struct cgperf_pool *pool)
{
	return READ_ONCE(pool->count) + BACKLOG < min(pool->low, pool->level);
}

static void wake(struct irq_work *work)
{
	struct cgperf_pool *pool = container_of(work, struct cgperf_waker, work)->pool;

	mod_delayed_work(cgperf_workqueue, &pool->refill, 0);
	if (worker_is_late(pool)) {
		this_cpu_write(stand_in_wanted, true);
		wake_up_process(this_cpu_read(stand_in));
	}
}

/* The caller sets the first four members, and destroys the pool even if this fails. */
int cgperf_pool_init(struct cgperf_pool *pool)
{
	raw_spin_lock_init(&pool->lock);
	rt_mutex_init(&pool->serving);
	INIT_DELAYED_WORK(&pool->refill, refill);
	INIT_LIST_HEAD(&pool->list);
	pool->wakers = cgperf_alloc(nr_cpu_ids * sizeof(*pool->wakers));
	if (!pool->wakers)
		return -ENOMEM;
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		pool->wakers[cpu] = (struct cgperf_waker){ IRQ_WORK_INIT_HARD(wake), pool };
	if (fill(pool, false))
		return -ENOMEM;

	down_write(&pools_lock);
	list_add(&pool->list, &pools);
	up_write(&pools_lock);
	return 0;
}

void cgperf_pool_destroy(struct cgperf_pool *pool)
{
	for (unsigned int cpu = 0; pool->wakers && cpu < nr_cpu_ids; cpu++)
		irq_work_sync(&pool->wakers[cpu].work);
	down_write(&pools_lock);
	list_del(&pool->list);
	up_write(&pools_lock);
	cancel_delayed_work_sync(&pool->refill);
	while (!llist_empty(&pool->stock))
		cgperf_free(cgperf_stock_pop(&pool->stock), pool->size);
	cgperf_free(pool->wakers, nr_cpu_ids * sizeof(*pool->wakers));
}

static void rescue_stand_in(struct work_struct *work)
{
	struct task_struct *thread = container_of(work, struct rescue, work.work)->thread;

	sched_set_normal(thread, 0);
	/* Wait until it has let go. */
	down_write(&pools_lock);
	up_write(&pools_lock);
	sched_set_fifo_low(thread);
}

static void stand_in_created(unsigned int cpu)
{
	struct rescue *rescue = per_cpu_ptr(&rescues, cpu);

	INIT_DELAYED_WORK(&rescue->work, rescue_stand_in);
	rescue->thread = per_cpu(stand_in, cpu);
	sched_set_fifo_low(rescue->thread);
}

static int stand_in_should_run(unsigned int cpu)
{
	return this_cpu_read(stand_in_wanted);
}

static void stand_in_run(unsigned int cpu)
{
	struct delayed_work *rescue = &per_cpu(rescues, cpu).work;
	struct cgperf_pool *pool;
	bool locked;

	this_cpu_write(stand_in_wanted, false);
	/* It must never be preempted with the lock and without a rescue. */
	preempt_disable();
	locked = !list_empty(&pools) && down_read_trylock(&pools_lock);
	if (locked)
		queue_delayed_work(cgperf_workqueue, rescue, RESCUE_DELAY);
	preempt_enable();
	/* The next object that goes calls again. */
	if (!locked)
		return;
	list_for_each_entry(pool, &pools, list)
		if (worker_is_late(pool))
			serve(pool);
	up_read(&pools_lock);
	cancel_delayed_work(rescue);
}

static struct smp_hotplug_thread stand_ins = {
	.store			= &stand_in,
	.create			= stand_in_created,
	.thread_should_run	= stand_in_should_run,
	.thread_fn		= stand_in_run,
	.thread_comm		= "cgperf/%u",
};

int __init cgperf_pools_init(void)
{
	int err;

	cgperf_workqueue = alloc_workqueue("cgperf", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!cgperf_workqueue)
		return -ENOMEM;
	err = smpboot_register_percpu_thread(&stand_ins);
	if (err)
		destroy_workqueue(cgperf_workqueue);
	return err;
}

void cgperf_pools_exit(void)
{
	unsigned int cpu;

	/* No pool is left, and a stand-in that has seen that asks for no rescue. */
	synchronize_rcu();
	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		struct rescue *rescue = per_cpu_ptr(&rescues, cpu);

		if (!rescue->thread)
			continue;
		cancel_delayed_work_sync(&rescue->work);
		/* It must run to end, and only an ordinary task gets past one that spins. */
		sched_set_normal(rescue->thread, 0);
	}
	cpus_read_unlock();
	smpboot_unregister_percpu_thread(&stand_ins);
	destroy_workqueue(cgperf_workqueue);
}
