// SPDX-License-Identifier: GPL-2.0
/*
 * Sleeps. What a thread sleeps for is told when it leaves its CPU, from its state, its flags
 * and its system call. There are two kinds:
 *
 *  - A thread that is blocked (on a disk, on memory, in the kernel, or stopped) goes on a list
 *    of that CPU. Each read books its sleep as far as it has come, as for waits.
 *  - Any other sleep may be mere idleness, and a host has many of those. It is on no list, and
 *    is booked only if another cgroup ends it.
 *
 * A wait for a file lock is of both kinds. It is never idleness, but only its end tells who
 * held the lock. So reads leave its last second for the waker.
 */

#include <linux/audit.h>
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>
#include <asm/syscall.h>
#include <trace/events/sched.h>

#include "assign.h"
#include "hook.h"
#include "irq.h"
#include "peer.h"
#include "sleep.h"
#include "worker.h"

/* A sleep that is booked at its end reaches back so far before the last read. */
#define MAX_ARREARS	NSEC_PER_SEC

DEFINE_STATIC_KEY_FALSE(cgperf_sleeps_wanted);
/* Set only while all CPUs see that key, so that no sleep begins whose end could be missed. */
static bool may_begin __read_mostly;

/* The system call that a sleeping task is in, or -1. Those of 32-bit programs have other numbers. */
static __always_inline int syscall_of(struct task_struct *task)
{
	if (task->flags & (PF_KTHREAD | PF_IO_WORKER) ||
	    !(syscall_get_arch(task) & __AUDIT_ARCH_64BIT))
		return -1;
	return syscall_get_nr(task, task_pt_regs(task));
}

/* These wait for a journal's thread to do the I/O, and so are not marked as waiting for I/O. */
static bool is_sync(int nr)
{
	return nr == __NR_fsync || nr == __NR_fdatasync || nr == __NR_msync || nr == __NR_sync ||
	       nr == __NR_syncfs;
}

/* An interruptible sleep is never for a disk: io_uring marks even an idle one as I/O. */
static __always_inline enum cgperf_item item_of(struct task_struct *task, unsigned int state,
						bool *is_listed)
{
	int nr;

	*is_listed = true;
	if (task->frozen)
		return CGPERF_ITEM_STOPPED;
	if (state & TASK_RTLOCK_WAIT)
		return CGPERF_ITEM_KERNEL;
	if ((state & TASK_IDLE) == TASK_UNINTERRUPTIBLE) {
		if (cgperf_task_in_memstall(task))
			return CGPERF_ITEM_MEMORY;
		return task->in_iowait || is_sync(syscall_of(task)) ? CGPERF_ITEM_DISK :
								      CGPERF_ITEM_KERNEL;
	}
	nr = syscall_of(task);
	*is_listed = nr == __NR_flock || nr == __NR_fcntl;
	return *is_listed || nr == __NR_futex || nr == __NR_semop || nr == __NR_semtimedop ?
	       CGPERF_ITEM_LOCK : CGPERF_ITEM_WOKEN;
}

void cgperf_sleep_begin(struct cgperf_cpu *cpu, struct task_struct *task, struct cgperf_tag *thread,
			u64 now)
{
	const unsigned int state = cgperf_task_state(task);
	bool is_listed;

	lockdep_assert_held(&cpu->lock);
	if (unlikely(!thread || state & TASK_DEAD || READ_ONCE(thread->sleep.cpu) ||
		     !READ_ONCE(may_begin)))
		return;
	thread->sleep_item = item_of(task, state, &is_listed);
	thread->sleep.since = now;
	WRITE_ONCE(thread->sleep.waker, 0);
	if (!is_listed)
		return;
	list_add_tail(&thread->sleep.list, &cpu->blocked);
	WRITE_ONCE(thread->sleep.cpu, cpu);
}

static void unlist(struct cgperf_cpu *cpu, struct cgperf_tag *thread)
{
	lockdep_assert_held(&cpu->lock);
	__list_del_entry(&thread->sleep.list);
	WRITE_ONCE(thread->sleep.cpu, NULL);
}

/* Books the sleep up to @end in @buffer, which may be NULL. */
static void book_part(struct cgperf_buffer *buffer, struct cgperf_tag *thread, u64 end, u64 waker)
{
	const u64 start = thread->sleep.since;
	struct cgperf_entry *entry;

	if ((s64)(end - start) <= 0)
		return;
	thread->sleep.since = end;
	if (!buffer || !buffer->layout.want_waits)
		return;
	entry = cgperf_buffer_entry(buffer, cgperf_key_of(buffer, thread->subject, thread));
	cgperf_peer_book(buffer, entry->waits, &(struct cgperf_peer){
		.id = waker, .time = end - start, .count = 1, .item = thread->sleep_item
	});
}

static void book_closed(struct cgperf_cpu *cpu, struct cgperf_tag *thread)
{
	const u64 arrears = thread->sleep_item == CGPERF_ITEM_LOCK ? MAX_ARREARS : 0;

	book_part(cpu->closed, thread, cpu->closed_at - arrears, 0);
}

/* For a sleep that counts only because another cgroup has ended it. */
static void book_woken(struct cgperf_buffer *buffer, struct cgperf_tag *thread, u64 now, u64 waker)
{
	if (!buffer || cgperf_sleep_is_brief(thread, now))
		return;
	thread->sleep.since = max_t(s64, thread->sleep.since, buffer->start - MAX_ARREARS);
	book_part(buffer, thread, now, waker);
}

void cgperf_sleep_book_end(struct cgperf_tag *thread, u64 now)
{
	struct cgperf_cpu *cpu = READ_ONCE(thread->sleep.cpu);
	const bool is_blocked = thread->sleep_item < CGPERF_ITEM_LOCK;
	const u64 waker = is_blocked ? 0 : READ_ONCE(thread->sleep.waker);

	cpu = cpu ?: per_cpu_ptr(&cgperf_cpus, task_cpu(thread->subject));
	cgperf_cpu_lock(cpu);
	/* A thread that was preempted on its way to sleep is woken without having slept. */
	if (thread->sleep.cpu != cpu &&
	    (is_blocked || thread->sleep.since <= thread->wait.last_run))
		goto unlock;
	if (static_branch_unlikely(&cgperf_calls_timed) && (is_blocked || waker) &&
	    thread->region && thread->stopwatch)
		cgperf_stopwatch_note_sleep(thread->stopwatch, thread->region->depth,
					    thread->sleep_item, waker, now);
	if (thread->sleep.cpu == cpu) {
		book_closed(cpu, thread);
		unlist(cpu, thread);
	}
	if (is_blocked)
		book_part(cpu->buffer, thread, now, 0);
	else if (waker)
		book_woken(cpu->buffer, thread, now, waker);
unlock:
	cgperf_cpu_unlock(cpu);
}

/* Drops a sleep whose end was missed: tracepoints are silent on a CPU that goes offline. */
void cgperf_sleep_forget(struct cgperf_tag *thread)
{
	struct cgperf_cpu *cpu = READ_ONCE(thread->sleep.cpu);
	unsigned long flags;

	if (!cpu)
		return;
	raw_spin_lock_irqsave(&cpu->lock, flags);
	if (thread->sleep.cpu == cpu)
		unlist(cpu, thread);
	raw_spin_unlock_irqrestore(&cpu->lock, flags);
}

/* Calls @visit for each thread on the list of CPU @nr. The CPU gets its lock back between two. */
static void visit_blocked(unsigned int nr,
			  void (*visit)(struct cgperf_cpu *cpu, struct cgperf_tag *thread))
{
	struct cgperf_cpu *cpu = per_cpu_ptr(&cgperf_cpus, nr);
	struct cgperf_tag *thread;
	LIST_HEAD(unvisited);

	raw_spin_lock_irq(&cpu->lock);
	list_splice_init(&cpu->blocked, &unvisited);
	while ((thread = list_first_entry_or_null(&unvisited, typeof(*thread), sleep.list))) {
		list_move_tail(&thread->sleep.list, &cpu->blocked);
		visit(cpu, thread);
		raw_spin_unlock_irq(&cpu->lock);
		cond_resched();
		raw_spin_lock_irq(&cpu->lock);
	}
	raw_spin_unlock_irq(&cpu->lock);
}

/* Gives the last buffer of CPU @nr the sleeps that it is owed. Call cgperf_waits_settle() next. */
void cgperf_sleeps_settle(unsigned int nr)
{
	visit_blocked(nr, book_closed);
}

/* Its pi_lock keeps it from waking. */
static bool is_asleep(struct task_struct *task)
{
	if (!(cgperf_task_state(task) &
	      (TASK_NORMAL | TASK_RTLOCK_WAIT | __TASK_STOPPED | __TASK_TRACED)))
		return false;
	/* Pairs with __schedule(), as in try_to_wake_up(): first the state, then on_rq. */
	smp_rmb();
	if (READ_ONCE(task->on_rq) && !cgperf_task_dequeue_is_delayed(task))
		return false;
	/* Likewise, and then on_cpu. */
	smp_rmb();
	return !READ_ONCE(task->on_cpu);
}

/* Begins the sleep of a thread that was asleep already. */
static void adopt(struct task_struct *task, struct cgperf_tag *thread)
{
	struct cgperf_cpu *cpu;

	raw_spin_lock_irq(&task->pi_lock);
	if (is_asleep(task)) {
		cpu = per_cpu_ptr(&cgperf_cpus, task_cpu(task));
		cgperf_cpu_lock(cpu);
		cgperf_sleep_begin(cpu, task, thread, cpu_clock(cpu->nr));
		cgperf_cpu_unlock(cpu);
	}
	raw_spin_unlock_irq(&task->pi_lock);
}

static int drop_all(void *unused)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		visit_blocked(nr, unlist);
	return 0;
}

int cgperf_sleeps_start(void)
{
	int err;

	static_branch_enable(&cgperf_sleeps_wanted);
	WRITE_ONCE(may_begin, true);
	err = cgperf_assign_all_threads(adopt);
	if (err)
		cgperf_sleeps_stop();
	return err;
}

void cgperf_sleeps_stop(void)
{
	WRITE_ONCE(may_begin, false);
	synchronize_rcu();
	cgperf_call(cgperf_worker, drop_all, NULL);
	static_branch_disable(&cgperf_sleeps_wanted);
}

/* Unlike sched_wakeup, this always runs in the waker's context. */
static void on_waking(void *unused, struct task_struct *task)
{
	const u64 waker = cgperf_context_cgroup();
	struct cgperf_tag *thread;

	if (!waker || waker == cgroup_id(cgperf_task_cgroup(task)))
		return;
	thread = cgperf_tag_find(task);
	/* Who sends a signal or freezes a cgroup wakes its idle threads, and held no lock. */
	if (thread && !(thread->sleep_item == CGPERF_ITEM_LOCK && signal_pending(task)))
		WRITE_ONCE(thread->sleep.waker, waker);
}

static struct cgperf_hook hooks[] = {
	CGPERF_HOOK(sched_waking, on_waking),
	{}
};

int cgperf_wakers_start(void)
{
	return cgperf_hooks_attach(hooks);
}

void cgperf_wakers_stop(void)
{
	cgperf_hooks_detach(hooks);
}
