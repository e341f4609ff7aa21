// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path.
 *
 * An observed CPU has a buffer of deltas, and in it a current entry: that of the
 * running task's cgroup and label. A context switch adds the time and the lent
 * counters' gains to that entry, finds the entry of the next task, and books that
 * task's wait. It knows no observer, takes no lock and allocates nothing, so its
 * cost does not depend on how many observers or cgroups there are. The worker
 * exchanges the buffer for an empty one now and then, and adds it up (drain.c).
 * Only the rare wait that is a stall goes further (stall.c).
 *
 * A CPU's state is written by that CPU alone, with interrupts off, which also makes
 * it an RCU reader. Anyone else asks by interrupt. Only while a CPU is offline is
 * its state written from outside, under the hotplug lock.
 */

#include <linux/cpu.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "hook.h"
#include "slice.h"
#include "stall.h"
#include "switch.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

struct cpu_state {
	struct cgperf_buffer *buffer;	/* NULL while nobody observes the CPU */
	struct cgperf_entry *entry;	/* the current one; without a buffer, the CPU's sink */
	u64 since;			/* when it became that */
	unsigned long label;		/* in force, whatever of it the entry leaves out */
	const struct signal_struct *process;	/* only ever compared */

	unsigned long kicked;
	call_single_data_t kick;
};

static DEFINE_PER_CPU_ALIGNED(struct cpu_state, states);
static DEFINE_PER_CPU(struct cgperf_entry, sinks);
DEFINE_STATIC_KEY_FALSE(cgperf_process_scope_wanted);
static unsigned int nr_observers, nr_wait_observers;
static int hotplug_state;

static noinline void announce(unsigned long label)
{
	const struct cgperf_region *region = cgperf_label_region(label);

	trace_cgperf_label(cgperf_label_word(label, false), cgperf_label_word(label, true),
			   region ? region->path : "");
}

/* Fills in the rest of a key that has the cgroup of @task. */
static __always_inline void read_tags(struct cgperf_key *key, const struct task_struct *task,
				      u64 observers)
{
	struct cgperf_tag *tag = cgperf_tag_find(task);

	if (tag) {
		/* Pairs with cgperf_tag_watch(). Other observers may be dropping the tag. */
		key->watch = smp_load_acquire(&tag->watch) & observers;
		key->thread = key->watch ? tag : NULL;
		key->label = cgperf_tag_label(tag);
	}
	if (static_branch_unlikely(&cgperf_process_scope_wanted) &&
	    !cgperf_label_region(key->label))
		key->label |= cgperf_tag_word(task->signal) << CGPERF_LABEL_PROCESS_SHIFT;
}

static __always_inline struct cgperf_entry *entry_for(struct cpu_state *cpu,
						      struct cgperf_buffer *buffer,
						      struct cgperf_key key)
{
	const struct cgperf_layout *layout = &buffer->layout;
	unsigned long label = key.label;
	struct cgperf_entry *entry;

	/* An entry would keep a region in use, and so in its user's quota, for nobody. */
	if (unlikely(key.label > CGPERF_LABEL_WORDS) &&
	    !(layout->want_regions & (layout->of_cgroups | key.watch)))
		key.label &= CGPERF_LABEL_WORDS;

	entry = cgperf_buffer_find(buffer, &key);
	if (unlikely(!entry))
		entry = cgperf_buffer_add(buffer, key.cgroup, key.label, key.thread, key.watch);

	label = cgperf_entry_label(entry, label);
	if (trace_cgperf_label_enabled() && label != cpu->label)
		announce(label);
	cpu->label = label;
	return entry;
}

/* The entry that @task is to be charged to. */
static __always_inline struct cgperf_entry *entry_of(struct cpu_state *cpu,
						     struct task_struct *task)
{
	struct cgperf_buffer *buffer = cpu->buffer;
	struct cgperf_key key = {};

	if (unlikely(!buffer))
		return cpu->entry;
	if (static_branch_unlikely(&cgperf_process_scope_wanted)) {
		/* Pairs with cgperf_switch_kick_siblings(): we see the word, or it sees us. */
		smp_store_mb(cpu->process, task->signal);
	}
	if (likely(task->pid))
		key.cgroup = task_dfl_cgroup(task);
	/* With a call of its own, the compiler drops the work on members that are 0. */
	if (!READ_ONCE(cgperf_nr_task_tags) || unlikely(!key.cgroup))
		return entry_for(cpu, buffer, key);
	read_tags(&key, task, buffer->layout.observers);
	return entry_for(cpu, buffer, key);
}

/* Reads the lent counters of @observers, who all have some here, into @entry. */
static __always_inline void charge_counters(const struct cpu_state *cpu, struct cgperf_entry *entry,
					    u64 observers, u64 now)
{
	for (const struct cgperf_columns *lender = cpu->buffer->layout.lenders; observers; lender++) {
		if (!(lender->observer & observers))
			continue;
		observers ^= lender->observer;
		cgperf_counters_charge(lender->counters, entry->counts + lender->first, now);
	}
}

/* Closes the current entry's account at @now, and makes @next the current one. */
static __always_inline void change_entry(struct cpu_state *cpu, struct cgperf_entry *next, u64 now)
{
	struct cgperf_entry *prev = cpu->entry;

	prev->time += now - cpu->since;
	cpu->since = now;
	cpu->entry = next;
	if (prev->counted | next->counted)
		charge_counters(cpu, prev, prev->counted | next->counted, now);
}

static __always_inline struct cgperf_stopwatch *running_stopwatch(const struct task_struct *task)
{
	const struct cgperf_tag *tag = cgperf_tag_find(task);

	return tag && tag->region ? tag->stopwatch : NULL;
}

/* For threads in a region: stops the stopwatch of the one that leaves, and starts that of @next. */
static noinline void switch_stopwatches(const struct task_struct *next, struct cgperf_wait wait,
					u64 now)
{
	struct cgperf_stopwatch *stopwatch = running_stopwatch(current);

	if (stopwatch)
		stopwatch->left = now;
	stopwatch = running_stopwatch(next);
	if (stopwatch) {
		wait.length = cgperf_stopwatch_arrive(stopwatch, wait.length, now);
		cgperf_wait_visit(next, wait, now, cgperf_span_keep, &stopwatch->waits);
	}
}

static __always_inline void switch_waits(const struct cpu_state *cpu, struct task_struct *next,
					 u64 now)
{
	struct cgperf_wait wait = {};

	if (cgperf_wait_end(next, now, &wait) && likely(cpu->entry->waits))
		cgperf_wait_book(cpu->buffer, cpu->entry->waits, next, wait, now);
	if (static_branch_unlikely(&cgperf_slices_wanted)) {
		cgperf_slice_note(now);
		if (unlikely(wait.length > READ_ONCE(cgperf_stall_threshold)))
			cgperf_stalls_note_wait(next, wait, now);
	}
	if (static_branch_unlikely(&cgperf_calls_timed) && READ_ONCE(cgperf_nr_task_tags))
		switch_stopwatches(next, wait, now);
}

static notrace void on_switch(void *unused, bool preempt, struct task_struct *prev,
			      CGPERF_NEXT_AND_STATE(next, prev_state))
{
	struct cpu_state *cpu = this_cpu_ptr(&states);
	struct cgperf_entry *entry;
	u64 now;

	lockdep_assert_irqs_disabled();
	OPTIMIZER_HIDE_VAR(cpu);	/* or GCC spends a register on the per-CPU offset too */
	if (cgperf_switch_sleeps(prev, prev_state) && !preempt)
		cpu->entry->voluntary++;
	else
		cpu->entry->involuntary++;
	entry = entry_of(cpu, next);
	if (!static_branch_unlikely(&cgperf_waits_wanted) && entry == cpu->entry)
		return;
	now = local_clock();
	change_entry(cpu, entry, now);
	if (static_branch_unlikely(&cgperf_waits_wanted))
		switch_waits(cpu, next, now);
}

/* Looks the running task's entry up again, after its cgroup, label or watchers have changed. */
void cgperf_switch_renew(enum cgperf_cause cause)
{
	struct cgperf_entry *entry;
	struct cpu_state *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&states);
	if (cpu->buffer) {
		entry = entry_of(cpu, current);
		change_entry(cpu, entry, local_clock());
		if (cause == CGPERF_CAUSE_BEGIN)
			entry->calls++;
		else if (cause == CGPERF_CAUSE_FIRST_ENABLE)
			entry->first_enable = true;
	}
	local_irq_restore(flags);
}

/* Before the running task leaves @region. Interrupts are off. */
void cgperf_switch_book_call(const struct cgperf_region *region, const struct cgperf_elapsed *call)
{
	const struct cpu_state *cpu = this_cpu_ptr(&states);
	const struct cgperf_key *key = &cpu->entry->key;

	if (cgperf_label_region(key->label) == region &&
	    cpu->buffer->layout.want_calls & (cpu->buffer->layout.of_cgroups | key->watch))
		cgperf_buffer_book_call(cpu->buffer, cpu->entry->waits, call);
}

static void on_kick(void *data)
{
	struct cpu_state *cpu = data;

	/* Fully ordered: a kicker who found the bit set has its change seen below. */
	test_and_clear_bit(0, &cpu->kicked);
	cgperf_switch_renew(CGPERF_CAUSE_OTHER);
	cgperf_wait_renew();
}

/* Has CPU @nr renew its entry, and does not wait for that. */
static void kick(unsigned int nr)
{
	struct cpu_state *cpu = per_cpu_ptr(&states, nr);

	/* Other kickers leave it to whoever has set the bit, so that one must not be preempted. */
	preempt_disable();
	if (READ_ONCE(cpu->buffer) && !test_and_set_bit(0, &cpu->kicked) &&
	    smp_call_function_single_async(nr, &cpu->kick))
		clear_bit(0, &cpu->kicked);
	preempt_enable();
}

/* After a change to what entry_of() makes of @task. */
void cgperf_switch_kick_task(const struct task_struct *task)
{
	/* Pairs with the barrier in __schedule(): a CPU it has moved to sees the change. */
	smp_mb();
	kick(task_cpu(task));
}

/* After a change to the word of the caller's process. Preemption is off. */
void cgperf_switch_kick_siblings(void)
{
	unsigned int nr;

	if (thread_group_empty(current))
		return;
	/* Pairs with entry_of(). */
	smp_mb();
	for_each_online_cpu(nr)
		if (nr != smp_processor_id() &&
		    READ_ONCE(per_cpu(states, nr).process) == current->signal)
			kick(nr);
}

void cgperf_switch_kick_all(void)
{
	unsigned int nr;

	/* Pairs with install(). */
	smp_mb();
	for_each_online_cpu(nr)
		kick(nr);
}

/* Has CPU @nr fill its spare buffer, which may be NULL. Its last one becomes the spare. */
static void install(unsigned int nr, struct cgperf_cpu_buffers *buffers)
{
	struct cpu_state *cpu = per_cpu_ptr(&states, nr);

	swap(buffers->filling, buffers->spare);
	/* Either a kicker sees that the CPU is observed, or the CPU sees the kicker's change. */
	smp_store_mb(cpu->buffer, buffers->filling);
	cpu->entry = cpu->buffer ? cpu->buffer->idle : per_cpu_ptr(&sinks, nr);
}

struct exchange {
	struct cgperf_cpu_buffers __percpu *buffers;
	bool announce;
};

static void on_exchange(void *data)
{
	const struct exchange *exchange = data;
	struct cpu_state *cpu = this_cpu_ptr(&states);
	const u64 now = local_clock();

	if (cpu->buffer)
		change_entry(cpu, cpu->buffer->idle, now);
	install(smp_processor_id(), this_cpu_ptr(exchange->buffers));
	if (!cpu->buffer)
		return;
	/* The idle entry takes what the counters have gained so far, such as before a loan. */
	cpu->since = now;
	change_entry(cpu, entry_of(cpu, current), now);
	cgperf_wait_renew();
	if (exchange->announce && trace_cgperf_label_enabled())
		announce(cpu->label);
}

/*
 * Has each of @cpus exchange the buffer that it fills for its spare, at the price of one
 * interrupt. With @announce, the tracepoint tells which label is in force there.
 */
void cgperf_switch_exchange(const struct cpumask *cpus, struct cgperf_cpu_buffers __percpu *buffers,
			    bool announce)
{
	struct exchange exchange = { buffers, announce };
	unsigned int nr;

	cpus_read_lock();
	on_each_cpu_mask(cpus, on_exchange, &exchange, true);
	for_each_cpu(nr, cpus)
		if (!cpu_online(nr))
			install(nr, per_cpu_ptr(buffers, nr));
	cpus_read_unlock();
}

static void on_attach(void *unused, struct cgroup *cgroup, const char *path,
		      struct task_struct *task, bool threadgroup)
{
	if (cgroup->root != &cgrp_dfl_root)
		return;
	if (threadgroup && !thread_group_empty(task))
		cgperf_switch_kick_all();
	else
		cgperf_switch_kick_task(task);
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(cgroup_attach_task, on_attach),
	CGPERF_HOOK(sched_switch, on_switch),
	{}
};

/* Turns on what an observer with @config needs, before its CPUs get their buffers. */
int cgperf_switch_get(const struct cgperf_config *config)
{
	const bool waits = config->flags & CGPERF_F_WAITS;
	int err = nr_observers ? 0 : cgperf_hooks_attach(hooks);

	if (err)
		return err;
	err = waits && !nr_wait_observers ? cgperf_waits_start() : 0;
	if (err) {
		if (!nr_observers)
			cgperf_hooks_detach(hooks);
		return err;
	}
	nr_observers++;
	nr_wait_observers += waits;
	if (config->flags & CGPERF_F_PROCESS_SCOPE)
		static_branch_inc(&cgperf_process_scope_wanted);
	if (config->flags & CGPERF_F_CALL_TIMES)
		cgperf_stopwatches_get();
	return 0;
}

/* After no buffer is for that observer any more. */
void cgperf_switch_put(const struct cgperf_config *config)
{
	if (config->flags & CGPERF_F_CALL_TIMES)
		cgperf_stopwatches_put();
	if (config->flags & CGPERF_F_PROCESS_SCOPE)
		static_branch_dec(&cgperf_process_scope_wanted);
	if (!--nr_observers)
		cgperf_hooks_detach(hooks);
	if (config->flags & CGPERF_F_WAITS && !--nr_wait_observers)
		cgperf_waits_stop();
}

/* Tracepoints fall silent on a CPU before it has left its last task, the stopper thread. */
static int on_cpu_dead(unsigned int nr)
{
	struct cpu_state *cpu = per_cpu_ptr(&states, nr);

	if (cpu->buffer)
		cpu->entry = cpu->buffer->idle;
	return 0;
}

int __init cgperf_switch_init(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr) {
		struct cpu_state *cpu = per_cpu_ptr(&states, nr);

		cpu->entry = per_cpu_ptr(&sinks, nr);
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
		while (test_bit(0, &per_cpu(states, nr).kicked))
			cond_resched();
	synchronize_rcu();
	cpuhp_remove_state_nocalls(hotplug_state);
}
