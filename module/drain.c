// SPDX-License-Identifier: GPL-2.0
/*
 * A drain gives some CPUs empty buffers, and adds their last ones into the totals of
 * every observer that they were filled for. It runs in the worker:
 *
 *  - at a read, on the reader's CPUs;
 *  - when an observer comes, goes or lends counters, as the new buffers' layout is how
 *    the CPUs learn of that;
 *  - when the stock of chunks runs low, on the CPUs that took some;
 *  - when a cgroup's word changes;
 *  - soon after a cgroup or a watched thread is gone, since entries pin those.
 *
 * There is no timer, and no drain interrupts a CPU that nobody observes.
 */

#include <linux/cpu.h>
#include <linux/timekeeping.h>

#include "drain.h"
#include "switch.h"
#include "worker.h"

/* Removals are gathered for this long, since each round interrupts the CPUs. */
#define FOLD_DELAY (HZ / 10)

static LIST_HEAD(observers);		/* of struct cgperf_totals */
static struct cpumask observed;
static DEFINE_PER_CPU(struct cgperf_cpu_buffers, cpu_buffers);
static int removal_pending;

/* The result is good until the next call. */
static const struct cgperf_layout *layout_for(unsigned int cpu)
{
	static struct cgperf_layout layout;
	const struct cgperf_totals *totals;

	memset(&layout, 0, offsetof(struct cgperf_layout, lenders));
	list_for_each_entry(totals, &observers, list) {
		const struct cgperf_config *config = &totals->config;
		const u64 bit = config->bit;

		if (!cpumask_test_cpu(cpu, &totals->cpus))
			continue;
		layout.observers |= bit;
		layout.want_regions |= config->flags & CGPERF_F_REGIONS ? bit : 0;
		layout.want_waits |= config->flags & CGPERF_F_WAITS ? bit : 0;
		layout.want_calls |= config->flags & CGPERF_F_CALL_TIMES ? bit : 0;
		if (config->kind == CGPERF_OWNER_CGROUP) {
			layout.of_cgroups |= bit;
			layout.want_all_counts |= config->flags & CGPERF_F_WATCHED_COUNTS ? 0 : bit;
		}
		if (totals->counters[cpu]) {
			layout.lending |= bit;
			layout.lenders[layout.nr_lenders++] =
				(struct cgperf_columns){ totals->counters[cpu], bit, layout.nr_counts };
			layout.nr_counts += config->nr_counters;
		}
	}
	return &layout;
}

static void book(struct cgperf_buffer *buffer, unsigned int cpu)
{
	struct cgperf_totals *totals;

	for (const struct cgperf_entry *entry = buffer->entries; entry; entry = entry->next)
		if (entry->waits && entry->waits->blame)
			cgperf_samples_scale(&entry->waits->blame,
					     entry->waits->time - entry->waits->throttled);
	list_for_each_entry(totals, &observers, list)
		if (buffer->layout.observers & totals->config.bit)
			cgperf_totals_book(totals, buffer, cpu);
	cgperf_buffer_empty(buffer);
}

static void destroy(struct cgperf_buffer **buffer)
{
	cgperf_buffer_destroy(*buffer);
	*buffer = NULL;
}

static void restock(void)
{
	u64 want_regions = 0;
	size_t largest = 0;
	unsigned int cpu;

	for_each_cpu(cpu, &observed) {
		const struct cgperf_buffer *buffer = per_cpu(cpu_buffers, cpu).filling;

		largest = max(largest, cgperf_buffer_need(buffer));
		want_regions |= buffer->layout.want_regions;
	}
	cgperf_buffers_restock(largest, want_regions);
}

/* Returns CLOCK_MONOTONIC as it was when the CPUs had answered. */
static u64 drain(const struct cpumask *cpus, bool announce)
{
	unsigned int cpu;
	u64 answered;

	for_each_cpu(cpu, cpus) {
		struct cgperf_cpu_buffers *buffers = per_cpu_ptr(&cpu_buffers, cpu);
		const struct cgperf_layout *layout = layout_for(cpu);

		if (layout->observers)
			cgperf_buffer_start(buffers->spare, layout);
		else
			destroy(&buffers->spare);
		__assign_bit(cpu, cpumask_bits(&observed), layout->observers);
	}
	cgperf_switch_exchange(cpus, &cpu_buffers, announce);
	answered = ktime_get_ns();
	for_each_cpu(cpu, cpus) {
		struct cgperf_cpu_buffers *buffers = per_cpu_ptr(&cpu_buffers, cpu);

		if (buffers->spare)
			book(buffers->spare, cpu);
		if (buffers->replacement) {
			swap(buffers->spare, buffers->replacement);
			destroy(&buffers->replacement);
		}
		if (!buffers->filling)
			destroy(&buffers->spare);
	}
	restock();
	return answered;
}

/* Afterwards all that has happened so far is in the observer's rows. */
void cgperf_drain_read(struct cgperf_totals *totals)
{
	totals->drained = drain(&totals->cpus, true);
}

/* Sees to it that the buffers of @cpus suit their layout from the next drain on. */
static int make_buffers(const struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct cgperf_cpu_buffers *buffers = per_cpu_ptr(&cpu_buffers, cpu);
		const size_t entry_size = cgperf_entry_size(layout_for(cpu));
		struct cgperf_buffer *first, *second;

		if (cgperf_buffer_suits(buffers->spare, entry_size) &&
		    cgperf_buffer_suits(buffers->filling, entry_size))
			continue;
		first = cgperf_buffer_create(entry_size);
		second = first ? cgperf_buffer_create(entry_size) : NULL;
		if (!second) {
			cgperf_buffer_destroy(first);
			return -ENOMEM;
		}
		cgperf_buffer_destroy(buffers->spare);
		buffers->spare = first;
		buffers->replacement = second;
	}
	return 0;
}

void cgperf_drain_remove(struct cgperf_totals *totals)
{
	list_del(&totals->list);
	drain(&totals->cpus, false);
}

/* The observer counts from now on. The buffers that the CPUs have had are not for it. */
int cgperf_drain_add(struct cgperf_totals *totals)
{
	int err;

	list_add_tail(&totals->list, &observers);
	err = make_buffers(&totals->cpus);
	if (err)
		cgperf_drain_remove(totals);
	else
		drain(&totals->cpus, true);
	return err;
}

/* Exchanges the observer's counters on @cpu with *@counters, which no CPU knows afterwards. */
int cgperf_drain_lend(struct cgperf_totals *totals, unsigned int cpu,
		      struct cgperf_counters **counters)
{
	if (!cpu_online(cpu))
		return -ENODEV;
	swap(totals->counters[cpu], *counters);
	if (make_buffers(cpumask_of(cpu))) {
		swap(totals->counters[cpu], *counters);
		return -ENOMEM;
	}
	drain(cpumask_of(cpu), false);
	if (*counters)
		totals->rebased += (*counters)->rebased;
	return 0;
}

static int drain_observed(void *unused)
{
	static struct cpumask all;

	cpumask_copy(&all, &observed);
	drain(&all, false);
	return 0;
}

void cgperf_drain_all(void)
{
	cgperf_call(cgperf_worker, drain_observed, NULL);
}

static void drain_full_buffers(struct work_struct *work)
{
	static struct cpumask full;
	unsigned int cpu;

	cpumask_clear(&full);
	for_each_cpu(cpu, &observed)
		if (READ_ONCE(per_cpu(cpu_buffers, cpu).filling->wants_drain))
			cpumask_set_cpu(cpu, &full);
	drain(&full, false);
}

static DECLARE_WORK(full_work, drain_full_buffers);

static void on_drain_wanted(struct irq_work *work)
{
	queue_work(cgperf_worker, &full_work);
}

/* After a cgroup or region is made or a thread watched, which may call for a larger stock. */
void cgperf_drain_note_growth(void)
{
	if (cgperf_buffers_understocked())
		queue_work(cgperf_worker, &full_work);
}

/*
 * No entry is made for a cgroup or a thread that is gone. So an owner that was seen to be
 * gone before a drain of all CPUs gains nothing after it, and can be folded.
 */
static void fold(struct work_struct *work)
{
	bool must_drain = xchg(&removal_pending, false), more = false;
	struct cgperf_totals *totals;

	list_for_each_entry(totals, &observers, list)
		must_drain |= cgperf_totals_retire(totals);
	if (must_drain)
		drain_observed(NULL);
	list_for_each_entry(totals, &observers, list)
		more |= cgperf_totals_fold(totals);
	if (more)
		cgperf_drain_fold_soon();
}

static DECLARE_DELAYED_WORK(fold_work, fold);

void cgperf_drain_fold_soon(void)
{
	queue_delayed_work(cgperf_worker, &fold_work, FOLD_DELAY);
}

/* After a cgroup, or the tag of a watched thread, says that it is gone. */
void cgperf_drain_note_removal(void)
{
	/* Pairs with fold(): it sees why we came, or is queued again. */
	smp_store_release(&removal_pending, true);
	cgperf_drain_fold_soon();
}

void __init cgperf_drain_init(void)
{
	cgperf_buffers_init(on_drain_wanted);
}

/* No observer and no probe is left. */
void cgperf_drain_exit(void)
{
	cgperf_buffers_exit();
	cancel_work_sync(&full_work);
	cancel_delayed_work_sync(&fold_work);
}
