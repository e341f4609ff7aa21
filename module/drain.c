// SPDX-License-Identifier: GPL-2.0
/*
 * A drain gives some CPUs zeroed buffers, and adds their last ones into the totals of
 * every observer that they were filled for. It runs in the worker:
 *
 *  - at a read, on the reader's CPUs;
 *  - when an observer comes, goes or lends counters, or a cgroup's word changes. Then all
 *    entries are made anew, which is how the CPUs learn of it;
 *  - on a CPU that asks for it, for want of memory;
 *  - soon after a cgroup or a watched thread is gone, on the CPUs whose entries pin it.
 *
 * The load decides how often the last two are needed, so they have a budget.
 */

#include <linux/cpu.h>
#include <linux/kernel_stat.h>
#include <linux/timekeeping.h>

#include "drain.h"
#include "request.h"
#include "sleep.h"
#include "switch.h"
#include "wait.h"
#include "worker.h"

/* Removals are gathered for this long, since each round looks at all entries. */
#define FOLD_DELAY	(HZ / 10)
/* Work that nobody asked for takes at most 1/200 of the machine's time, and 1/5 of one CPU's. */
#define MACHINE_SHARE	200U
#define MIN_REST_FACTOR	4U
#define MAX_REST	(10UL * HZ)

static LIST_HEAD(observers);		/* of struct cgperf_totals */
static struct cpumask observed;
static DEFINE_PER_CPU(struct cgperf_cpu_buffers, cpu_buffers);
static int removal_pending;
static unsigned long rest_until;	/* in jiffies */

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

/* Scales an entry's samples, and gives those of kernel threads to the root cgroup. */
static void finish_samples(struct cgperf_entry_waits *waits)
{
	cgperf_samples_scale(&waits->blame, waits->time - waits->throttled);
	for (struct cgperf_sample *sample = waits->blame; sample; sample = sample->next) {
		if (sample->id < CGPERF_ID_KERNEL_THREAD)
			continue;
		waits->items[sample->id == CGPERF_ID_IRQ_THREAD ? CGPERF_ITEM_BEHIND_IRQ :
								  CGPERF_ITEM_BEHIND_KERNEL] += sample->time;
		sample->id = cgroup_id(&cgrp_dfl_root.cgrp);
	}
}

/* The kernel knows steal time only for a CPU and a tick, so all who ran share it by their time. */
static void share_steal(const struct cgperf_buffer *buffer, u64 steal)
{
	const struct cgperf_entry *entry;
	u64 busy = 0;

	for (entry = buffer->entries; entry; entry = entry->next)
		busy += entry->waits ? entry->time : 0;
	for (entry = buffer->entries; busy && entry; entry = entry->next)
		if (entry->waits)
			entry->waits->items[CGPERF_ITEM_STEAL] =
				mul_u64_u64_div_u64(entry->time, min(steal, busy), busy);
}

static void book(struct cgperf_buffer *buffer, unsigned int cpu, u64 steal)
{
	struct cgperf_totals *totals;

	cgperf_buffer_close(buffer);
	if (steal)
		share_steal(buffer, steal);
	for (const struct cgperf_entry *entry = buffer->entries; entry; entry = entry->next)
		if (entry->waits && entry->waits->blame)
			finish_samples(entry->waits);
	list_for_each_entry(totals, &observers, list)
		if (buffer->layout.observers & totals->config.bit)
			cgperf_totals_book(totals, buffer, cpu);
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

		largest = max(largest, buffer->entry_size);
		want_regions |= buffer->layout.want_regions;
	}
	cgperf_buffers_restock(largest, want_regions);
}

/* Returns CLOCK_MONOTONIC as it was when the buffers were exchanged. */
static u64 drain(const struct cpumask *cpus, struct cgperf_exchange how)
{
	unsigned int cpu;
	u64 time;

	for_each_cpu(cpu, cpus) {
		struct cgperf_cpu_buffers *buffers = per_cpu_ptr(&cpu_buffers, cpu);
		const struct cgperf_layout *layout = layout_for(cpu);

		if (how.renew && buffers->spare)
			cgperf_buffer_empty(buffers->spare);
		if (layout->observers)
			cgperf_buffer_start(buffers->spare, layout);
		else
			destroy(&buffers->spare);
		__assign_bit(cpu, cpumask_bits(&observed), layout->observers);
	}
	time = cgperf_switch_exchange(cpus, &cpu_buffers, how);
	for_each_cpu(cpu, cpus) {
		struct cgperf_cpu_buffers *buffers = per_cpu_ptr(&cpu_buffers, cpu);
		const u64 steal = READ_ONCE(kcpustat_cpu(cpu).cpustat[CPUTIME_STEAL]);

		cgperf_sleeps_settle(cpu);
		cgperf_waits_settle(cpu);
		if (buffers->spare) {
			book(buffers->spare, cpu, steal - buffers->steal);
			if (how.renew)
				cgperf_buffer_empty(buffers->spare);
			else
				cgperf_buffer_clear(buffers->spare);
		}
		buffers->steal = steal;
		if (buffers->replacement) {
			swap(buffers->spare, buffers->replacement);
			destroy(&buffers->replacement);
		}
		if (!buffers->filling)
			destroy(&buffers->spare);
	}
	restock();
	return time;
}

static bool book_unanswered(u64 client, const struct cgperf_peer *server)
{
	struct cgperf_totals *totals;
	bool goes_on = true;

	list_for_each_entry(totals, &observers, list)
		goes_on &= cgperf_totals_book_unanswered(totals, client, server);
	return goes_on;
}

/* Afterwards all that has happened so far is in the observer's rows. */
void cgperf_drain_read(struct cgperf_totals *totals)
{
	totals->drained = drain(&totals->cpus, (struct cgperf_exchange){
		.counts_for = totals->config.bit,
		.renew = totals->has_new_watches,
		.announce = true,
	});
	totals->has_new_watches = false;
	if (totals->config.flags & CGPERF_F_DEPENDENCIES)
		cgperf_requests_visit(book_unanswered);
	cgperf_waits_adopt_lost();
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
		first = cgperf_buffer_create(entry_size, cpu);
		second = first ? cgperf_buffer_create(entry_size, cpu) : NULL;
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
	drain(&totals->cpus, (struct cgperf_exchange){ .renew = true });
}

/* The observer counts from now on. The buffers that the CPUs have had are not for it. */
int cgperf_drain_add(struct cgperf_totals *totals)
{
	int err;

	if (totals->config.flags & CGPERF_F_DEPENDENCIES)
		cgperf_requests_visit(book_unanswered);
	list_add_tail(&totals->list, &observers);
	err = make_buffers(&totals->cpus);
	if (err)
		cgperf_drain_remove(totals);
	else
		drain(&totals->cpus, (struct cgperf_exchange){ .renew = true, .announce = true });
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
	drain(cpumask_of(cpu), (struct cgperf_exchange){ .renew = true });
	if (*counters)
		totals->rebased += (*counters)->rebased;
	return 0;
}

static int renew_observed(void *unused)
{
	static struct cpumask all;

	cpumask_copy(&all, &observed);
	drain(&all, (struct cgperf_exchange){ .renew = true });
	return 0;
}

void cgperf_drain_all(void)
{
	cgperf_call(cgperf_worker, renew_observed, NULL);
}

/* After work that nobody asked for, and that began at @start. */
static void rest_after(u64 start)
{
	const u64 rest = (ktime_get_ns() - start) *
			 max(MACHINE_SHARE / num_online_cpus(), MIN_REST_FACTOR);

	WRITE_ONCE(rest_until, jiffies + min(nsecs_to_jiffies(rest), MAX_REST));
}

/* Queues such @work for when the worker has rested, and at least for after @delay. */
static void queue_after_rest(struct delayed_work *work, long delay)
{
	const long rest = READ_ONCE(rest_until) - jiffies;

	queue_delayed_work(cgperf_worker, work, max(rest, delay));
}

static void drain_full_buffers(struct work_struct *work)
{
	const u64 start = ktime_get_ns();
	static struct cpumask full;
	unsigned int cpu;

	cpumask_clear(&full);
	for_each_cpu(cpu, &observed)
		if (READ_ONCE(per_cpu(cpu_buffers, cpu).filling->wants_drain))
			cpumask_set_cpu(cpu, &full);
	drain(&full, (struct cgperf_exchange){});
	rest_after(start);
}

static DECLARE_DELAYED_WORK(full_work, drain_full_buffers);

static void on_drain_wanted(struct irq_work *work)
{
	queue_after_rest(&full_work, 0);
}

/* Afterwards no entry is left of a cgroup or a thread that was gone before. */
static void let_go_of_removed(void)
{
	static struct cpumask holders;
	unsigned int cpu;

	cpumask_clear(&holders);
	for_each_cpu(cpu, &observed) {
		struct cgperf_buffer *spare = per_cpu(cpu_buffers, cpu).spare;

		if (cgperf_entries_hold_removed(spare->entries))
			cgperf_buffer_clear(spare);
		if (cgperf_entries_hold_removed(cgperf_switch_entries(cpu)))
			cpumask_set_cpu(cpu, &holders);
		cond_resched();
	}
	drain(&holders, (struct cgperf_exchange){});
}

/*
 * No entry is made for a cgroup or a thread that is gone. So an owner that was seen to be
 * gone before its entries were drained and let go gains nothing after that, and can be folded.
 */
static void fold(struct work_struct *work)
{
	bool any_removed = xchg(&removal_pending, false), more = false;
	const u64 start = ktime_get_ns();
	struct cgperf_totals *totals;

	list_for_each_entry(totals, &observers, list)
		any_removed |= cgperf_totals_retire(totals);
	if (any_removed)
		let_go_of_removed();
	list_for_each_entry(totals, &observers, list)
		more |= cgperf_totals_fold(totals);
	rest_after(start);
	if (more)
		cgperf_drain_fold_soon();
}

static DECLARE_DELAYED_WORK(fold_work, fold);

void cgperf_drain_fold_soon(void)
{
	queue_after_rest(&fold_work, FOLD_DELAY);
}

/* After a cgroup, or the tag of a watched thread, says that it is gone. */
void cgperf_drain_note_removal(void)
{
	/* Pairs with fold(): it sees why we came, or is queued again. */
	smp_store_release(&removal_pending, true);
	cgperf_drain_fold_soon();
}

int __init cgperf_drain_init(void)
{
	rest_until = jiffies;
	return cgperf_buffers_init(on_drain_wanted);
}

/* No observer and no probe is left. */
void cgperf_drain_exit(void)
{
	cgperf_buffers_sync();
	cancel_delayed_work_sync(&full_work);
	cancel_delayed_work_sync(&fold_work);
}
