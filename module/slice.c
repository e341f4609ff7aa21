// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path.
 *
 * A slice is the open stretch on a CPU: one cgroup, one label, and a starting
 * time. Each observer of the CPU has a tap there, which points at the row that
 * the slice belongs to. Closing a slice adds the time, the switches and the lent
 * counters' gains to those rows; opening one looks the new rows up. Unless a row is
 * missing (tap.c), nothing takes a lock or touches another CPU's memory.
 *
 * A CPU's slice and rows are written by that CPU alone, with interrupts off.
 * Anyone else asks by interrupt: a kick does not wait, and a flush does. With
 * interrupts off a CPU is also inside an RCU read-side section, so after a flush
 * it has let go of every row that was taken out of its tables before.
 *
 * An idle or offline CPU is charged to the taps' sinks.
 */

#include <linux/cpu.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "hook.h"
#include "slice.h"
#include "wait.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#define ID_IDLE		0
#define ID_UNKNOWN	U64_MAX

struct slice {
	u64 id;			/* of the cgroup */
	u64 start;
	u64 switches;
	struct hlist_head taps;
	struct cgperf_tap __rcu *sole;	/* the only tap, if that is of cgroups; else no_tap */
	/* Kept only while marks are needed; a stale value costs one needless slice. */
	unsigned long label, process_label;
	u64 watch;
	const struct signal_struct *process;	/* only ever compared */

	unsigned long kicked;
	call_single_data_t kick;
};

/* Who is to have the CPU. */
struct tenant {
	struct cgroup *cgroup;	/* NULL for the idle task */
	u64 id;
	struct cgperf_mark *mark;
	u64 watch;
	unsigned long label, process_label;
};

static DEFINE_PER_CPU_ALIGNED(struct slice, slices);
static DEFINE_STATIC_KEY_FALSE(waits_wanted);
DEFINE_STATIC_KEY_FALSE(cgperf_process_scope_wanted);
static unsigned int nr_observers, nr_wait_observers;
static int hotplug_state;
/* Has no rows, which sends every switch the long way. */
static struct cgperf_tap no_tap = { .rows = CGPERF_EMPTY_TABLE };
DEFINE_STATIC_KEY_FALSE(cgperf_cgroups_labelled);

#define for_each_tap(tap, slice) hlist_for_each_entry_rcu(tap, &(slice)->taps, of_cpu)

/* The two halves of closing a slice into @row. Readers see both or neither. */
static __always_inline void charge_time(struct cgperf_row *row, const struct slice *slice, u64 now)
{
	const u64 elapsed = now - slice->start;

	raw_write_seqcount_begin(&row->seq);
	row->total[CGPERF_TIME] += elapsed;
	row->total[CGPERF_SWITCHES] += slice->switches;
}

static noinline void charge_lent(struct cgperf_row *row, struct cgperf_tap *tap, u64 now)
{
	cgperf_counters_charge(tap->counters, &row->total[CGPERF_COUNTS], now, &tap->rebased);
	raw_write_seqcount_end(&row->seq);
}

static __always_inline void charge_counters(struct cgperf_row *row, struct cgperf_tap *tap, u64 now)
{
	if (tap->counters)
		charge_lent(row, tap, now);
	else
		raw_write_seqcount_end(&row->seq);
}

static __always_inline void restart(struct slice *slice, u64 now)
{
	slice->start = now;
	slice->switches = 0;
}

static __always_inline u8 word_of(const void *subject)
{
	const struct cgperf_mark *mark = cgperf_mark_find(subject);

	return mark ? READ_ONCE(mark->word) : CGPERF_WORD_NONE;
}

static __always_inline void identify(struct tenant *tenant, struct slice *slice,
				     struct task_struct *task)
{
	*tenant = (struct tenant){ .id = ID_IDLE };
	if (static_branch_unlikely(&cgperf_process_scope_wanted)) {
		/* Pairs with cgperf_slice_kick_siblings(): we see the word, or it sees us. */
		smp_store_mb(slice->process, task->signal);
	}
	if (unlikely(!task->pid))
		return;

	tenant->cgroup = task_dfl_cgroup(task);
	tenant->id = cgroup_id(tenant->cgroup);
	tenant->mark = cgperf_mark_find(task);
	if (tenant->mark) {
		/* Pairs with cgperf_mark_watch(). */
		tenant->watch = smp_load_acquire(&tenant->mark->watch);
		tenant->label = cgperf_mark_label(tenant->mark);
	}
	if (static_branch_unlikely(&cgperf_cgroups_labelled) && !tenant->label)
		tenant->label = word_of(tenant->cgroup);
	tenant->process_label = tenant->label;
	if (static_branch_unlikely(&cgperf_process_scope_wanted) &&
	    !cgperf_label_region(tenant->label))
		tenant->process_label = word_of(task->signal) ?: tenant->label;
}

static __always_inline struct cgperf_row *row_of(struct cgperf_tap *tap,
						 const struct tenant *tenant)
{
	unsigned long label = tap->terms.flags & CGPERF_F_PROCESS_SCOPE ? tenant->process_label :
									  tenant->label;
	struct cgperf_row *row;

	if (!(tap->terms.flags & CGPERF_F_REGIONS))
		label &= CGPERF_LABEL_WORD;
	if (tap->terms.kind == CGPERF_OWNER_CGROUP) {
		if (tenant->id == ID_IDLE)
			return tap->sink;
		row = cgperf_tap_find(tap, tenant->id, label);
		return likely(row) ? row : cgperf_tap_cgroup_miss(tap, tenant->cgroup, label);
	}
	if (!(tenant->watch & tap->terms.bit))
		return tap->sink;
	row = cgperf_tap_find(tap, cgperf_tap_thread_id(tap, tenant->mark), label);
	return likely(row) ? row : cgperf_tap_thread_miss(tap, tenant->mark, label);
}

static noinline void announce(const struct slice *slice)
{
	const struct cgperf_region *region = cgperf_label_region(slice->label);

	trace_cgperf_label(slice->label & CGPERF_LABEL_WORD,
			   slice->process_label & CGPERF_LABEL_WORD, region ? region->path : "");
}

/* Closes the slice and opens one for @tenant, whatever marks there are. */
static __always_inline void hand_over(struct slice *slice, const struct tenant *tenant, u64 now,
				      bool must_announce)
{
	const bool relabelled = slice->label != tenant->label ||
				slice->process_label != tenant->process_label;
	struct cgperf_tap *tap;

	for_each_tap(tap, slice) {
		charge_time(tap->row, slice, now);
		charge_counters(tap->row, tap, now);
		tap->row = row_of(tap, tenant);
	}
	restart(slice, now);
	slice->id = tenant->id;
	slice->watch = tenant->watch;
	slice->label = tenant->label;
	slice->process_label = tenant->process_label;
	if (trace_cgperf_label_enabled() && (relabelled || must_announce))
		announce(slice);
}

static __always_inline void end_wait(struct slice *slice, const struct task_struct *next,
				     const struct tenant *tenant, u64 now)
{
	struct cgperf_history *history = this_cpu_ptr(&cgperf_history);
	const struct sched_entity *throttler = cgperf_throttler(current);
	struct cgperf_wait wait;
	struct cgperf_tap *tap;

	if (throttler)
		cgperf_wait_note_throttle(current, throttler);
	if (tenant->id != ID_IDLE) {
		cgperf_wait_measure(&wait, history, next, tenant->mark, now);
		for_each_tap(tap, slice)
			if (tap->terms.flags & CGPERF_F_WAITS)
				cgperf_wait_book(tap->row, &tap->terms, &wait, history, now);
	}
	cgperf_wait_note_turn(history, tenant->id, now);
}

/* Right for any switch. What follows does the same for the usual ones, in fewer instructions. */
static noinline void switch_any(struct slice *slice, struct task_struct *next)
{
	struct tenant tenant;
	u64 now;

	identify(&tenant, slice, next);
	if (!static_branch_unlikely(&waits_wanted) && tenant.id == slice->id &&
	    !(tenant.label | tenant.process_label | tenant.watch | slice->label |
	      slice->process_label | slice->watch))
		return;
	now = local_clock();
	hand_over(slice, &tenant, now, false);
	if (static_branch_unlikely(&waits_wanted))
		end_wait(slice, next, &tenant, now);
}

/* One observer who wants waits, no label, and a plain wait. */
static __always_inline void switch_waiter(struct slice *slice, struct task_struct *next,
					  struct cgperf_tap *tap)
{
	const u64 now = local_clock();
	struct cgperf_history *history = this_cpu_ptr(&cgperf_history);
	struct cgperf_mark *mark = cgperf_mark_find(next);
	const u64 id = cgroup_id(task_dfl_cgroup(next));
	struct cgperf_row *row;

	/* The idle task has no mark. */
	if (static_branch_unlikely(&cgperf_cgroups_labelled) ||
	    unlikely(!mark || !mark->timed || cgperf_mark_label(mark) || slice->label))
		return switch_any(slice, next);
	row = cgperf_tap_find(tap, id, 0);
	if (unlikely(!row || !cgperf_wait_book_plain(row, &tap->terms, history, next, mark, now)))
		return switch_any(slice, next);

	cgperf_wait_note_turn(history, id, now);
	slice->id = id;
	swap(tap->row, row);
	charge_time(row, slice, now);
	restart(slice, now);
	charge_counters(row, tap, now);
}

/* Itself deals with one observer, no marks, and a row that exists. */
static notrace void on_switch(void *unused, bool preempt, struct task_struct *prev,
			      struct task_struct *next, unsigned int prev_state)
{
	struct slice *slice = this_cpu_ptr(&slices);
	struct cgperf_tap *tap;
	struct cgperf_row *row;
	u64 id, now;

	lockdep_assert_irqs_disabled();
	OPTIMIZER_HIDE_VAR(slice);	/* or GCC spends a register on the per-CPU offset too */
	tap = rcu_dereference_sched(slice->sole);
	slice->switches++;
	if (unlikely(atomic_read(&cgperf_marks_needed))) {
		if (tap->terms.flags & CGPERF_F_WAITS)
			return switch_waiter(slice, next, tap);
		return switch_any(slice, next);
	}
	if (likely(next->pid)) {
		id = cgroup_id(task_dfl_cgroup(next));
		if (id == slice->id)
			return;
		row = cgperf_tap_find(tap, id, 0);
	} else {
		id = ID_IDLE;
		row = tap->sink;
	}
	if (unlikely(!row))
		return switch_any(slice, next);

	slice->id = id;
	swap(tap->row, row);
	now = local_clock();
	charge_time(row, slice, now);
	restart(slice, now);
	charge_counters(row, tap, now);
}

/* Closes this CPU's slice and opens the next for the same task. */
void cgperf_slice_renew(enum cgperf_cause cause)
{
	struct cgperf_tap *tap;
	struct tenant tenant;
	struct slice *slice;
	unsigned long flags;

	local_irq_save(flags);
	slice = this_cpu_ptr(&slices);
	if (hlist_empty(&slice->taps))
		goto out;

	identify(&tenant, slice, current);
	hand_over(slice, &tenant, local_clock(), cause == CGPERF_CAUSE_READ);
	if (static_branch_unlikely(&waits_wanted))
		cgperf_wait_note_turn(this_cpu_ptr(&cgperf_history), tenant.id, slice->start);

	if (cause == CGPERF_CAUSE_BEGIN) {
		for_each_tap(tap, slice)
			if (cgperf_label_region(tap->row->key.label))
				tap->row->total[CGPERF_CALLS]++;
	} else if (cause == CGPERF_CAUSE_FIRST_ENABLE) {
		for_each_tap(tap, slice)
			tap->row->flags |= CGPERF_ROW_FIRST_ENABLE;
	}
out:
	local_irq_restore(flags);
}

static void on_kick(void *data)
{
	struct slice *slice = data;

	/* Fully ordered: a kicker who found the bit set has its change seen below. */
	test_and_clear_bit(0, &slice->kicked);
	cgperf_slice_renew(CGPERF_CAUSE_OTHER);
}

static void kick(unsigned int cpu)
{
	struct slice *slice = per_cpu_ptr(&slices, cpu);

	/* Who finds the bit set relies on the call going out at once. */
	preempt_disable();
	if (!hlist_empty(&slice->taps) && !test_and_set_bit(0, &slice->kicked) &&
	    smp_call_function_single_async(cpu, &slice->kick))
		clear_bit(0, &slice->kicked);
	preempt_enable();
}

/* After a change to what identify() makes of @task. */
void cgperf_slice_kick_task(const struct task_struct *task)
{
	/* Pairs with the barrier in __schedule(): a CPU it has moved to sees the change. */
	smp_mb();
	kick(task_cpu(task));
}

/* After a change to the word of the caller's process. Preemption is off. */
void cgperf_slice_kick_siblings(void)
{
	unsigned int cpu;

	if (thread_group_empty(current))
		return;
	/* Pairs with identify(). */
	smp_mb();
	for_each_online_cpu(cpu)
		if (cpu != smp_processor_id() &&
		    READ_ONCE(per_cpu(slices, cpu).process) == current->signal)
			kick(cpu);
}

void cgperf_slice_kick_all(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		kick(cpu);
}

static void on_flush(void *unused)
{
	cgperf_slice_renew(CGPERF_CAUSE_READ);
}

/* Returns when each of @cpus that is online has closed its slice. */
void cgperf_slice_flush(const struct cpumask *cpus)
{
	on_each_cpu_mask(cpus, on_flush, NULL, true);
}

struct swap {
	struct cgperf_tap *tap;
	struct cgperf_counters **counters;
};

static void on_swap(void *data)
{
	const struct swap *swap = data;
	struct cgperf_tap *tap = swap->tap;
	u64 ignored = 0;

	cgperf_slice_renew(CGPERF_CAUSE_OTHER);
	swap(tap->counters, *swap->counters);
	cgperf_counters_charge(tap->counters, &tap->sink->total[CGPERF_COUNTS],
			       this_cpu_read(slices.start), &ignored);
}

/* Exchanges the tap's counters between two slices. Fails if its CPU is offline. */
int cgperf_slice_swap_counters(struct cgperf_tap *tap, struct cgperf_counters **counters)
{
	struct swap swap = { tap, counters };
	int err;

	cpus_read_lock();
	err = smp_call_function_single(tap->cpu, on_swap, &swap, true);
	cpus_read_unlock();
	return err;
}

static void on_attach(void *unused, struct cgroup *cgroup, const char *path,
		      struct task_struct *task, bool threadgroup)
{
	if (cgroup->root != &cgrp_dfl_root)
		return;
	if (threadgroup && !thread_group_empty(task))
		cgperf_slice_kick_all();
	else
		cgperf_slice_kick_task(task);
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(cgroup_attach_task, on_attach),
	CGPERF_HOOK(sched_switch, on_switch),
	{}
};

static bool needs_marks(const struct cgperf_terms *terms)
{
	return terms->kind != CGPERF_OWNER_CGROUP ||
	       terms->flags & (CGPERF_F_WAITS | CGPERF_F_PROCESS_SCOPE);
}

/* Turns on what an observer with @terms needs, before it adds its taps. */
int cgperf_slices_get(const struct cgperf_terms *terms)
{
	const bool first_waits = terms->flags & CGPERF_F_WAITS && !nr_wait_observers;
	unsigned int cpu;
	int err;

	if (first_waits) {
		err = cgperf_waits_start();
		if (err)
			return err;
	}
	if (!nr_observers) {
		for_each_possible_cpu(cpu)
			per_cpu(slices, cpu).id = ID_UNKNOWN;
		err = cgperf_hooks_attach(hooks);
		if (err)
			goto stop_waits;
	}

	nr_observers++;
	if (needs_marks(terms))
		atomic_inc(&cgperf_marks_needed);
	if (terms->flags & CGPERF_F_PROCESS_SCOPE)
		static_branch_inc(&cgperf_process_scope_wanted);
	if (terms->flags & CGPERF_F_WAITS && !nr_wait_observers++)
		static_branch_enable(&waits_wanted);
	return 0;

stop_waits:
	if (first_waits) {
		cgperf_waits_stop();
		tracepoint_synchronize_unregister();
	}
	return err;
}

/* After it has removed its taps. On return no probe has them in hand, nor its bit in a mark. */
void cgperf_slices_put(const struct cgperf_terms *terms)
{
	const bool last_waits = terms->flags & CGPERF_F_WAITS && !--nr_wait_observers;
	const unsigned long removed = get_state_synchronize_rcu();

	if (last_waits) {
		static_branch_disable(&waits_wanted);
		cgperf_waits_stop();
	}
	if (terms->flags & CGPERF_F_PROCESS_SCOPE)
		static_branch_dec(&cgperf_process_scope_wanted);
	if (!--nr_observers)
		cgperf_hooks_detach(hooks);
	tracepoint_synchronize_unregister();
	/* Where probes run under SRCU, that need not have covered kicks and requests. */
	cond_synchronize_rcu(removed);

	if (needs_marks(terms)) {
		cgperf_marks_sweep(terms->bit, last_waits);
		atomic_dec(&cgperf_marks_needed);
	}
}

static void elect_sole(struct slice *slice)
{
	struct cgperf_tap *tap = hlist_entry_safe(slice->taps.first, struct cgperf_tap, of_cpu);

	if (tap && (tap->of_cpu.next || tap->terms.kind != CGPERF_OWNER_CGROUP ||
		    tap->terms.flags & CGPERF_F_PROCESS_SCOPE))
		tap = NULL;
	rcu_assign_pointer(slice->sole, tap ?: &no_tap);
}

/* The tap counts from its CPU's next flush on. */
void cgperf_slice_add_tap(struct cgperf_tap *tap)
{
	struct slice *slice = per_cpu_ptr(&slices, tap->cpu);

	rcu_assign_pointer(slice->sole, &no_tap);
	hlist_add_head_rcu(&tap->of_cpu, &slice->taps);
	elect_sole(slice);
}

void cgperf_slice_remove_tap(struct cgperf_tap *tap)
{
	hlist_del_rcu(&tap->of_cpu);
	elect_sole(per_cpu_ptr(&slices, tap->cpu));
}

/* Tracepoints fall silent on a CPU before it has left its last task, the stopper thread. */
static int on_cpu_dead(unsigned int cpu)
{
	struct slice *slice = per_cpu_ptr(&slices, cpu);
	struct cgperf_tap *tap;

	rcu_read_lock();
	for_each_tap(tap, slice)
		tap->row = tap->sink;
	rcu_read_unlock();
	slice->id = ID_UNKNOWN;
	return 0;
}

int __init cgperf_slices_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct slice *slice = per_cpu_ptr(&slices, cpu);

		RCU_INIT_POINTER(slice->sole, &no_tap);
		INIT_CSD(&slice->kick, on_kick, slice);
	}
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "cgperf:dead", NULL,
						  on_cpu_dead);
	return min(hotplug_state, 0);
}

/* Nobody kicks any more; waits for the kicks that are under way. */
void cgperf_slices_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		while (test_bit(0, &per_cpu(slices, cpu).kicked))
			cond_resched();
	synchronize_rcu();
	cpuhp_remove_state_nocalls(hotplug_state);
}
