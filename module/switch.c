// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path.
 *
 * An observed CPU has a buffer of deltas, and in it a current entry: that of the
 * running task's cgroup and label. A context switch adds the time and the lent
 * counters' gains to that entry, finds the entry of the next task, and books that
 * task's wait. It knows no observer, usually takes no lock but its own CPU's, and
 * allocates nothing, so its cost does not depend on how many observers or cgroups
 * there are. The worker exchanges the buffer for a zeroed one at each read, and adds
 * it up (drain.c). Only the rare wait that is a stall goes further (stall.c).
 *
 * Each CPU's state has a lock, which is taken with interrupts off; that also makes its
 * holder an RCU reader. So the worker reads from afar, and interrupts a CPU only for
 * what can be done nowhere else, such as reading its PMU.
 */

#include <linux/cpu.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "hook.h"
#include "irq.h"
#include "sleep.h"
#include "socket.h"
#include "stall.h"
#include "switch.h"
#include "wait.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

DEFINE_PER_CPU_ALIGNED(struct cgperf_cpu, cgperf_cpus);
/* The entry of a CPU that nobody observes, so that a switch need not test for that. */
static DEFINE_PER_CPU(struct cgperf_entry, sinks);
static int hotplug_state;

static noinline void announce(unsigned long label)
{
	const struct cgperf_region *region = cgperf_label_region(label);

	trace_cgperf_label(cgperf_label_word(label, false), cgperf_label_word(label, true),
			   region ? region->path : "");
}

/* The entry for the @key of the task that runs on this observed CPU from now on. */
static __always_inline struct cgperf_entry *entry_for(struct cgperf_cpu *cpu, struct cgperf_key key)
{
	struct cgperf_entry *entry = cgperf_buffer_entry(cpu->buffer, key);
	const unsigned long label = cgperf_entry_label(entry, key.label);

	if (trace_cgperf_label_enabled() && label != cpu->label)
		announce(label);
	cpu->label = label;
	return entry;
}

/* Likewise for @task, on any CPU. @tag is its tag, or NULL. */
static __always_inline struct cgperf_entry *entry_of(struct cgperf_cpu *cpu,
						     const struct task_struct *task,
						     struct cgperf_tag *tag)
{
	return likely(cpu->buffer) ? entry_for(cpu, cgperf_key_of(cpu->buffer, task, tag)) : cpu->entry;
}

/* Reads the lent counters of @observers, who all have some here, into @entry. */
static noinline void charge_counters(const struct cgperf_cpu *cpu, struct cgperf_entry *entry,
				     u64 observers)
{
	for (const struct cgperf_columns *lender = cpu->buffer->layout.lenders; observers; lender++) {
		if (!(lender->observer & observers))
			continue;
		observers ^= lender->observer;
		cgperf_counters_charge(lender->counters, entry->counts + lender->first, cpu->since);
	}
}

/* Closes the current entry's account at @now, and makes @next the current one. */
static __always_inline void change_entry(struct cgperf_cpu *cpu, struct cgperf_entry *next, u64 now)
{
	struct cgperf_entry *prev = cpu->entry;

	prev->time += now - cpu->since;
	cpu->since = now;
	cpu->entry = next;
	if (prev->counted | next->counted)
		charge_counters(cpu, prev, prev->counted | next->counted);
}

static __always_inline struct cgperf_stopwatch *running_stopwatch(const struct cgperf_tag *thread)
{
	return thread && thread->region ? thread->stopwatch : NULL;
}

/* For threads in a region: stops the stopwatch of the one that leaves, and starts that of @next. */
static noinline void switch_stopwatches(struct cgperf_cpu *cpu, struct cgperf_tag *next,
					bool waited, u64 now)
{
	struct cgperf_stopwatch *stopwatch = running_stopwatch(cgperf_tag_find(current));

	if (stopwatch)
		stopwatch->left = now;
	stopwatch = running_stopwatch(next);
	if (!stopwatch)
		return;
	if (waited)
		cgperf_wait_spans(cpu, next, now, &stopwatch->waits);
	cgperf_stopwatch_arrive(stopwatch, waited ? max_t(s64, now - next->wait.start, 0) : 0,
				next->wait.throttled, now);
}

static __always_inline struct cgperf_cpu *begin_switch(const struct task_struct *next)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(&cgperf_cpus);

	OPTIMIZER_HIDE_VAR(cpu);	/* or GCC spends a register on the per-CPU offset too */
	WRITE_ONCE(cpu->task, next);
	cgperf_cpu_lock(cpu);
	/* Pairs with the kickers: they see the task here, or we see what they have changed. */
	smp_mb__after_spinlock();
	return cpu;
}

/* Ends a switch to @entry while waits are not counted. */
static __always_inline void switch_time(struct cgperf_cpu *cpu, struct cgperf_entry *entry)
{
	if (entry != cpu->entry)
		change_entry(cpu, entry, local_clock());
	cgperf_cpu_unlock(cpu);
}

/* This and the next are out of line, so that a switch without them saves fewer registers. */
static noinline void switch_with_tags(struct cgperf_cpu *cpu, const struct task_struct *next)
	__releases(&cpu->lock)
{
	switch_time(cpu, entry_of(cpu, next, cgperf_tag_find(next)));
}

static noinline void switch_with_waits(struct cgperf_cpu *cpu, const struct task_struct *next,
				       bool preempt)
	__releases(&cpu->lock)
{
	struct cgperf_tag *thread = cgperf_tag_find(next);
	const struct cgperf_cpu *queue = thread ? READ_ONCE(thread->wait.cpu) : NULL;
	struct task_struct *prev = current;
	const u64 now = local_clock();

	change_entry(cpu, entry_of(cpu, next, thread), now);
	cgperf_slice_switch(cpu, prev, next, now);
	if (queue == cpu &&
	    unlikely(cgperf_wait_end(cpu, next, thread, now) > READ_ONCE(cgperf_stall_threshold)))
		cgperf_stalls_note_wait(cpu, thread, now);
	if (static_branch_unlikely(&cgperf_calls_timed))
		switch_stopwatches(cpu, thread, queue == cpu, now);
	if (queue == cpu)
		cgperf_wait_dequeue(&thread->wait);
	cgperf_waits_keep_up(cpu, now);
	/* The state is read anew, as the task may have been woken while @next was picked. */
	if ((preempt || task_is_running(prev)) && prev->pid)
		cgperf_wait_begin(cpu, prev, cgperf_tag_find(prev), now);
	else if (static_branch_unlikely(&cgperf_sleeps_wanted) && prev->pid)
		cgperf_sleep_begin(cpu, prev, cgperf_tag_find(prev), now);
	cgperf_cpu_unlock(cpu);
	if (unlikely(queue != cpu && thread)) {
		cgperf_wait_forget(thread);
		cgperf_sleep_forget(thread);
	}
}

static notrace void on_switch(void *unused, bool preempt, struct task_struct *prev,
			      CGPERF_NEXT_AND_STATE(next, prev_state))
{
	struct cgperf_cpu *cpu = begin_switch(next);

	if (preempt || !cgperf_switch_sleeps(prev, prev_state))
		cpu->entry->involuntary++;
	else
		cpu->entry->voluntary++;
	if (static_branch_unlikely(&cgperf_waits_wanted))
		switch_with_waits(cpu, next, preempt);
	else if (READ_ONCE(cgperf_nr_task_tags) || unlikely(!cpu->buffer))
		switch_with_tags(cpu, next);
	else
		switch_time(cpu, entry_for(cpu, cgperf_plain_key(next)));
}

/* Charges the running task to the entry that is right for it now. */
static struct cgperf_entry *renew(struct cgperf_cpu *cpu, u64 now)
{
	change_entry(cpu, entry_of(cpu, current, cgperf_tag_find(current)), now);
	return cpu->entry;
}

/* After the running task's cgroup, label or watchers have changed. */
void cgperf_switch_renew(enum cgperf_cause cause)
{
	struct cgperf_entry *entry;
	struct cgperf_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&cgperf_cpus);
	if (READ_ONCE(cpu->buffer)) {
		cgperf_cpu_lock(cpu);
		entry = renew(cpu, local_clock());
		if (cause == CGPERF_CAUSE_BEGIN)
			entry->calls++;
		else if (cause == CGPERF_CAUSE_FIRST_ENABLE)
			entry->first_enable = true;
		cgperf_cpu_unlock(cpu);
	}
	local_irq_restore(flags);
}

/* Before the running task leaves @region. Interrupts are off. */
void cgperf_switch_book_call(const struct cgperf_region *region, const struct cgperf_elapsed *call)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(&cgperf_cpus);
	const struct cgperf_key *key;

	cgperf_cpu_lock(cpu);
	key = &cpu->entry->key;
	if (cgperf_label_region(key->label) == region &&
	    cpu->buffer->layout.want_calls & (cpu->buffer->layout.of_cgroups | key->watch))
		cgperf_buffer_book_call(cpu->buffer, cpu->entry->waits, call);
	cgperf_cpu_unlock(cpu);
}

/* Starts another slice if the running task has changed its cgroup. */
static void renew_slice(struct cgperf_cpu *cpu, u64 now)
{
	if (static_branch_unlikely(&cgperf_waits_wanted) &&
	    cgperf_slice(cpu, cpu->last_slice)->cgroup != cgroup_id(cgperf_task_cgroup(current)))
		cgperf_slice_switch(cpu, current, current, now);
}

static void on_kick(void *data)
{
	struct cgperf_cpu *cpu = data;
	u64 now;

	/* Fully ordered: a kicker who found the bit set has its change seen below. */
	test_and_clear_bit(0, &cpu->kicked);
	cgperf_cpu_lock(cpu);
	now = local_clock();
	renew(cpu, now);
	renew_slice(cpu, now);
	cgperf_cpu_unlock(cpu);
}

/* Has CPU @nr renew its entry if it runs @task or, without one, any thread of @process. */
static void kick(unsigned int nr, const struct task_struct *task,
		 const struct signal_struct *process)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);

	/* Other kickers leave it to whoever has set the bit. This also serves as RCU for the task. */
	preempt_disable();
	/* Pairs with install(). */
	if (smp_load_acquire(&cpu->buffer) &&
	    (task ? READ_ONCE(cpu->task) == task : READ_ONCE(cpu->task)->signal == process) &&
	    !test_and_set_bit(0, &cpu->kicked) && smp_call_function_single_async(nr, &cpu->kick))
		clear_bit(0, &cpu->kicked);
	preempt_enable();
}

/* After a change to the key of @task. */
void cgperf_switch_kick_task(const struct task_struct *task)
{
	/* Pairs with begin_switch() and install(), and with __schedule() on a CPU it has moved to. */
	smp_mb();
	kick(task_cpu(task), task, NULL);
}

/* After a change to the keys of all threads of the process of @task. */
void cgperf_switch_kick_process(const struct task_struct *task)
{
	unsigned int nr;

	/* Pairs with begin_switch() and install(). */
	smp_mb();
	for_each_online_cpu(nr)
		kick(nr, NULL, task->signal);
}

/* Has @cpu fill its spare buffer, which may be NULL. Its last one becomes the spare. */
static void install(struct cgperf_cpu *cpu, struct cgperf_cpu_buffers *buffers, u64 now)
{
	lockdep_assert_held(&cpu->lock);
	cpu->since = now;
	cpu->closed = cpu->buffer;
	cpu->closed_at = now;
	swap(buffers->filling, buffers->spare);
	/* Pairs with kick(), which reads the task only of an observed CPU. */
	smp_store_release(&cpu->buffer, buffers->filling);
	/* Either a kicker sees that the CPU is observed, or the CPU sees the kicker's change. */
	smp_mb();
	cpu->entry = cpu->buffer ? cpu->buffer->idle : per_cpu_ptr(&sinks, cpu->nr);
}

struct exchange {
	struct cgperf_cpu_buffers __percpu *buffers;
	struct cgperf_exchange how;
};

static void exchange_here(void *data)
{
	const struct exchange *exchange = data;
	struct cgperf_cpu *cpu = this_cpu_ptr(&cgperf_cpus);
	u64 now;

	cgperf_cpu_lock(cpu);
	now = local_clock();
	WRITE_ONCE(cpu->task, current);
	if (cpu->buffer)
		change_entry(cpu, cpu->buffer->idle, now);
	install(cpu, this_cpu_ptr(exchange->buffers), now);
	if (cpu->buffer) {
		/* What newly lent counters have counted so far goes to the idle entry. */
		renew(cpu, now);
		renew_slice(cpu, now);
		if (exchange->how.announce)
			announce(cpu->label);
	}
	cgperf_cpu_unlock(cpu);
}

/* The entry in @spare that carries on the current one, or NULL if only the CPU itself can tell. */
static struct cgperf_entry *successor(const struct cgperf_cpu *cpu, struct cgperf_buffer *spare,
				      const struct cgperf_exchange *how)
{
	const struct cgperf_entry *entry = cpu->entry;
	struct cgperf_entry *next;

	/* After a lack of room the entry may be an ancestor's, and the CPU has to look again. */
	if (how->renew || how->announce || entry->counted & how->counts_for ||
	    cpu->buffer->misplaced || cpu->buffer->regions_dropped)
		return NULL;
	next = cgperf_buffer_entry(spare, entry->key);
	/* What lent counters have gained goes to the new entry, when the CPU next reads them. */
	return next->counted == entry->counted ? next : NULL;
}

/* Returns false if CPU @nr must do it itself. */
static bool exchange_from_afar(unsigned int nr, const struct exchange *exchange)
{
	struct cgperf_cpu_buffers *buffers = per_cpu_ptr(exchange->buffers, nr);
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);
	struct cgperf_entry *next = NULL;
	const bool online = cpu_online(nr);
	u64 now;

	raw_spin_lock_irq(&cpu->lock);
	if (online)
		next = successor(cpu, buffers->spare, &exchange->how);
	if (next || !online) {
		now = cpu_clock(nr);
		cpu->entry->time += online ? now - cpu->since : 0;
		install(cpu, buffers, now);
		cpu->entry = next ?: cpu->entry;
	}
	raw_spin_unlock_irq(&cpu->lock);
	return next || !online;
}

/*
 * Has each of @cpus exchange the buffer that it fills for its spare. Returns CLOCK_MONOTONIC
 * as it was then. The old buffers are the worker's after cgperf_waits_settle().
 */
u64 cgperf_switch_exchange(const struct cpumask *cpus, struct cgperf_cpu_buffers __percpu *buffers,
			   struct cgperf_exchange how)
{
	struct exchange exchange = { buffers, how };
	static struct cpumask to_interrupt;
	unsigned int nr;
	u64 time;

	exchange.how.announce &= trace_cgperf_label_enabled();
	cpumask_clear(&to_interrupt);
	cpus_read_lock();
	/* A read is one moment for all CPUs, as nearly as can be. */
	preempt_disable();
	for_each_cpu(nr, cpus)
		if (!exchange_from_afar(nr, &exchange))
			__cpumask_set_cpu(nr, &to_interrupt);
	on_each_cpu_mask(&to_interrupt, exchange_here, &exchange, true);
	time = ktime_get_ns();
	preempt_enable();
	cpus_read_unlock();
	return time;
}

/* The entries that the observed CPU @nr has now. Their keys may be read until its next drain. */
const struct cgperf_entry *cgperf_switch_entries(unsigned int nr)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);
	const struct cgperf_entry *entries;

	raw_spin_lock_irq(&cpu->lock);
	entries = cpu->buffer->entries;
	raw_spin_unlock_irq(&cpu->lock);
	return entries;
}

static void on_attach(void *unused, struct cgroup *cgroup, const char *path,
		      struct task_struct *task, bool threadgroup)
{
	if (cgroup->root != &cgrp_dfl_root)
		return;
	if (threadgroup && !thread_group_empty(task))
		cgperf_switch_kick_process(task);
	else
		cgperf_switch_kick_task(task);
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(cgroup_attach_task, on_attach),
	CGPERF_HOOK(sched_switch, on_switch),
	{}
};

static int start_switches(void)
{
	return cgperf_hooks_attach(hooks);
}

static void stop_switches(void)
{
	cgperf_hooks_detach(hooks);
}

static int start_process_scope(void)
{
	static_branch_enable(&cgperf_process_scope_wanted);
	return 0;
}

static void stop_process_scope(void)
{
	static_branch_disable(&cgperf_process_scope_wanted);
}

/* What is on while any observer has the flag. Each may rely on those above it. */
static struct probes {
	u32 flag;		/* 0 for every observer */
	int (*start)(void);
	void (*stop)(void);
	unsigned int users;
} probes[] = {
	{ 0, start_switches, stop_switches },
	{ CGPERF_F_PROCESS_SCOPE, start_process_scope, stop_process_scope },
	{ CGPERF_F_WAITS, cgperf_waits_start, cgperf_waits_stop },
	{ CGPERF_F_CALL_TIMES, cgperf_stopwatches_start, cgperf_stopwatches_stop },
	{ CGPERF_F_ACCOUNT, cgperf_irqs_start, cgperf_irqs_stop },
	{ CGPERF_F_ACCOUNT, cgperf_sleeps_start, cgperf_sleeps_stop },
	{ CGPERF_F_DEPENDENCIES, cgperf_wakers_start, cgperf_wakers_stop },
	{ CGPERF_F_DEPENDENCIES, cgperf_sockets_start, cgperf_sockets_stop },
};

static void put_first(u32 flags, size_t nr)
{
	while (nr--)
		if (!(probes[nr].flag & ~flags) && !--probes[nr].users)
			probes[nr].stop();
}

/* Turns on what an observer with @flags needs, before its CPUs get their buffers. */
int cgperf_switch_get(u32 flags)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		int err;

		if (probes[i].flag & ~flags)
			continue;
		err = probes[i].users ? 0 : probes[i].start();
		if (err) {
			put_first(flags, i);
			return err;
		}
		probes[i].users++;
	}
	return 0;
}

/* After no buffer is for that observer any more. */
void cgperf_switch_put(u32 flags)
{
	put_first(flags, ARRAY_SIZE(probes));
}

/* Tracepoints fall silent on a CPU before it has left its last task, the stopper thread. */
static int on_cpu_dead(unsigned int nr)
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);

	raw_spin_lock_irq(&cpu->lock);
	if (cpu->buffer)
		cpu->entry = cpu->buffer->idle;
	if (static_branch_unlikely(&cgperf_waits_wanted))
		cgperf_slice_switch(cpu, cpu->task, &init_task, cpu_clock(nr));
	WRITE_ONCE(cpu->task, &init_task);
	raw_spin_unlock_irq(&cpu->lock);
	return 0;
}

int __init cgperf_switch_init(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);

		raw_spin_lock_init(&cpu->lock);
		cpu->nr = nr;
		cpu->entry = per_cpu_ptr(&sinks, nr);
		cpu->task = &init_task;
		INIT_LIST_HEAD(&cpu->waiting);
		INIT_LIST_HEAD(&cpu->blocked);
		INIT_CSD(&cpu->kick, on_kick, cpu);
	}
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "cgperf:dead", NULL,
						  on_cpu_dead);
	return min(hotplug_state, 0);
}

/* Nobody kicks any more; waits for the kicks and probes that are under way. */
void cgperf_switch_exit(void)
{
	unsigned int nr;

	tracepoint_synchronize_unregister();
	for_each_possible_cpu(nr)
		while (test_bit(0, &per_cpu(cgperf_cpus, nr).kicked))
			cond_resched();
	synchronize_rcu();
	cpuhp_remove_state_nocalls(hotplug_state);
}
