// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts. Most kernels count their time as the interrupted task's own, so a neighbour's
 * packets look like the victim's work. Probes time each device handler and each softirq, and
 * book that on the current entry. A kernel thread such as ksoftirqd interrupts nobody: others
 * wait behind it, and slice.c tells that apart.
 *
 * A packet that a task sends to this machine is received in the NET_RX softirq that the task
 * raises, so its sender is known. If RPS steers it to another CPU, the sender is passed on.
 */

#include <linux/netdevice.h>
#include <linux/sched/clock.h>
#include <trace/events/irq.h>

#include "cpu.h"
#include "hook.h"
#include "irq.h"
#include "peer.h"

/* Senders are ids of cgroups, or 0. */
struct interrupts {
	u64 handler_start, softirq_start;	/* 0 while none is being timed */
	u64 nested;				/* in handlers, since the softirq began */
	u64 sender, next_sender;		/* of the running softirq, and of a raised NET_RX */
	u64 remote_sender;			/* another CPU writes it before its IPI */
};

static DEFINE_PER_CPU_ALIGNED(struct interrupts, interrupts);

/* The id of the cgroup for which this CPU is working; 0 for a device, a timer or nobody. */
static __always_inline u64 context_cgroup(void)
{
	if (in_task())
		return current->pid ? cgroup_id(cgperf_task_cgroup(current)) : 0;
	return hardirq_count() || in_nmi() ? 0 : __this_cpu_read(interrupts.sender);
}

u64 cgperf_context_cgroup(void)
{
	return context_cgroup();
}

static noinline void book_sender(struct cgperf_cpu *cpu, u64 time, u64 sender)
{
	cgperf_peer_book(cpu->buffer, cpu->entry->waits, &(struct cgperf_peer){
		.id = sender, .time = time, .item = CGPERF_ITEM_IRQ
	});
}

static __always_inline void book(u64 time, u64 sender)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(&cgperf_cpus);
	struct cgperf_entry_waits *waits;

	cgperf_cpu_lock(cpu);
	waits = cpu->entry->waits;
	if (waits && sender && sender != cgroup_id(cpu->entry->key.cgroup)) {
		book_sender(cpu, time, sender);
	} else if (waits) {
		waits->items[CGPERF_ITEM_IRQ] += time;
		waits->items[CGPERF_ITEM_OWN_IRQ] += sender ? time : 0;
	}
	cgperf_cpu_unlock(cpu);
}

/* On arm64 these two also fire for NMIs, which may have interrupted the holder of the lock. */
static void on_handler_entry(void *unused, int irq, struct irqaction *action)
{
	if (current->pid && hardirq_count() && !in_nmi())
		__this_cpu_write(interrupts.handler_start, local_clock());
}

static void on_handler_exit(void *unused, int irq, struct irqaction *action, int result)
{
	struct interrupts *state = raw_cpu_ptr(&interrupts);
	unsigned long flags;
	u64 time;

	if (!hardirq_count() || in_nmi() || !state->handler_start)
		return;
	time = local_clock() - state->handler_start;
	state->handler_start = 0;
	state->nested += time;
	/* A faulty handler may have enabled interrupts, which the kernel only mends after this. */
	local_irq_save(flags);
	book(time, 0);
	local_irq_restore(flags);
}

/* Interrupts are off. */
static void __maybe_unused on_raise(void *unused, unsigned int vector)
{
	struct interrupts *state = this_cpu_ptr(&interrupts);

	if (vector != NET_RX_SOFTIRQ)
		return;
	state->next_sender = context_cgroup() ?: READ_ONCE(state->remote_sender);
	WRITE_ONCE(state->remote_sender, 0);
}

/* The softirq that begins here will send the IPIs of RPS. */
static void pass_on_sender(u64 sender)
{
#ifdef CONFIG_RPS
	const struct softnet_data *remote = READ_ONCE(this_cpu_ptr(&softnet_data)->rps_ipi_list);

	if (remote)
		WRITE_ONCE(per_cpu(interrupts, remote->cpu).remote_sender, sender);
#endif
}

static void __maybe_unused on_softirq_entry(void *unused, unsigned int vector)
{
	struct interrupts *state = this_cpu_ptr(&interrupts);
	const bool in_kernel_thread = current->flags & PF_KTHREAD;

	if (vector == NET_RX_SOFTIRQ) {
		/* By the time that ksoftirqd runs, the packets may be anybody's. */
		state->sender = in_kernel_thread && current->pid ? 0 : state->next_sender;
		state->next_sender = 0;
		if (state->sender)
			pass_on_sender(state->sender);
	}
	if (in_kernel_thread)
		return;
	state->softirq_start = local_clock();
	WRITE_ONCE(state->nested, 0);
}

static void __maybe_unused on_softirq_exit(void *unused, unsigned int vector)
{
	struct interrupts *state = this_cpu_ptr(&interrupts);
	unsigned long flags;

	if (state->softirq_start) {
		local_irq_save(flags);
		book(max_t(s64, local_clock() - state->softirq_start - state->nested, 0),
		     state->sender);
		local_irq_restore(flags);
	}
	state->softirq_start = 0;
	state->sender = 0;
}

/* Each end comes before its beginning. On PREEMPT_RT, softirqs are the work of a thread. */
static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(irq_handler_exit, on_handler_exit),
	CGPERF_HOOK(irq_handler_entry, on_handler_entry),
#ifndef CONFIG_PREEMPT_RT
	CGPERF_HOOK(softirq_exit, on_softirq_exit),
	CGPERF_HOOK(softirq_entry, on_softirq_entry),
	CGPERF_HOOK(softirq_raise, on_raise),
#endif
	{}
};

int cgperf_irqs_start(void)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		per_cpu(interrupts, nr) = (struct interrupts){};
	return cgperf_hooks_attach(hooks);
}

void cgperf_irqs_stop(void)
{
	cgperf_hooks_detach(hooks);
	cgperf_hooks_synchronize();
}
