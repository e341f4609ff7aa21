// SPDX-License-Identifier: GPL-2.0
/*
 * What a thread says of itself, by prctl or by entering a region. It only chooses
 * the label that it is counted under, so it needs no privilege.
 */

#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/moduleparam.h>
#include <linux/sched/signal.h>

#include "label.h"
#include "slice.h"

bool cgperf_sees_prctl __read_mostly = true;
module_param_named(prctl, cgperf_sees_prctl, bool, 0444);
MODULE_PARM_DESC(prctl, "Follow prctl(PR_TASK_PERF_EVENTS_*) with two kprobes (default on)");

static noinline struct cgperf_mark *first_speech(const void *subject)
{
	struct cgperf_mark *mark;
	unsigned long flags;

	raw_spin_lock_irqsave(&cgperf_marks_lock, flags);
	mark = cgperf_mark_need(subject);
	if (mark)
		WRITE_ONCE(mark->spoke, true);
	raw_spin_unlock_irqrestore(&cgperf_marks_lock, flags);
	return mark;
}

/* The mark of the calling thread or its process, which then lasts as long as they do. */
static __always_inline struct cgperf_mark *speaker(const void *subject)
{
	struct cgperf_mark *mark = cgperf_mark_find(subject);

	return likely(mark && READ_ONCE(mark->spoke)) ? mark : first_speech(subject);
}

/* Runs with preemption off, which serves as RCU. */
static __always_inline void say(enum cgperf_word word)
{
	struct cgperf_mark *thread = speaker(current), *process;
	u8 before;

	if (unlikely(!thread))
		return;
	if (unlikely(!thread->process))
		thread->process = speaker(current->signal);
	process = thread->process;
	if (unlikely(!process))
		return;
	if (thread->region)
		WRITE_ONCE(thread->inner_word, word);
	else
		WRITE_ONCE(thread->word, word);
	before = xchg(&process->word, word);
	cgperf_slice_renew(!before && word == CGPERF_WORD_ENABLED ? CGPERF_CAUSE_FIRST_ENABLE :
								    CGPERF_CAUSE_OTHER);
	if (static_branch_unlikely(&cgperf_process_scope_wanted) && before != word)
		cgperf_slice_kick_siblings();
}

/* A kprobe that is a bare int3 counts as an NMI. The interrupt comes as soon as it returns. */
struct deferred {
	struct irq_work work;
	const struct task_struct *thread;
	enum cgperf_word word;
};

static DEFINE_PER_CPU(struct deferred, deferred);

static void say_deferred(struct irq_work *work)
{
	const struct deferred *what = container_of(work, struct deferred, work);

	if (what->thread == current)
		say(what->word);
	else
		atomic_long_inc(&cgperf_marks_lost);
}

static struct kprobe enable_probe;

static notrace int on_prctl(struct kprobe *probe, struct pt_regs *regs)
{
	const enum cgperf_word word = probe == &enable_probe ? CGPERF_WORD_ENABLED :
							       CGPERF_WORD_DISABLED;
	struct deferred *later;

	if (likely(!in_nmi())) {
		say(word);
		return 0;
	}
	later = this_cpu_ptr(&deferred);
	later->thread = current;
	later->word = word;
	if (!irq_work_queue(&later->work))
		atomic_long_inc(&cgperf_marks_lost);
	return 0;
}

static struct kprobe enable_probe = {
	.symbol_name = "perf_event_task_enable",
	.pre_handler = on_prctl,
};

static struct kprobe disable_probe = {
	.symbol_name = "perf_event_task_disable",
	.pre_handler = on_prctl,
};

static struct kprobe *probes[] = { &enable_probe, &disable_probe };

static struct cgperf_mark *current_mark(void)
{
	struct cgperf_mark *mark;

	rcu_read_lock();
	mark = speaker(current);
	rcu_read_unlock();
	return mark;
}

/* Takes over a reference to @region, which may be NULL. */
static void enter(struct cgperf_mark *mark, struct cgperf_region *region, enum cgperf_cause cause)
{
	struct cgperf_region *old = mark->region;

	if (!old)
		WRITE_ONCE(mark->inner_word, CGPERF_WORD_ENABLED);
	WRITE_ONCE(mark->region, region);
	cgperf_slice_renew(cause);
	cgperf_region_put(old);
}

int cgperf_label_begin(const char *name)
{
	struct cgperf_region *region;
	struct cgperf_mark *mark;

	if (!*name || strchr(name, '/'))
		return -EINVAL;
	mark = current_mark();
	if (!mark)
		return -ENOMEM;
	/* Inside a region that could not be entered, no path would be the true one. */
	region = mark->failed_begins ? ERR_PTR(mark->begin_error) :
				       cgperf_region_open(mark->region, name);
	if (IS_ERR(region)) {
		mark->failed_begins++;
		mark->begin_error = PTR_ERR(region);
		return PTR_ERR(region);
	}
	enter(mark, region, CGPERF_CAUSE_BEGIN);
	return 0;
}

int cgperf_label_end(void)
{
	struct cgperf_mark *mark = current_mark();

	if (!mark || (!mark->region && !mark->failed_begins))
		return -ENOENT;
	if (mark->failed_begins)
		mark->failed_begins--;
	else
		enter(mark, cgperf_region_get(mark->region->outer), CGPERF_CAUSE_OTHER);
	return 0;
}

/* All else works without the kprobes, and CGPERF_CMD_INFO tells. */
void __init cgperf_labels_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(deferred, cpu).work = IRQ_WORK_INIT_HARD(say_deferred);
	if (cgperf_sees_prctl && register_kprobes(probes, ARRAY_SIZE(probes)))
		cgperf_sees_prctl = false;
}

void cgperf_labels_exit(void)
{
	unsigned int cpu;

	if (cgperf_sees_prctl)
		unregister_kprobes(probes, ARRAY_SIZE(probes));
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(deferred, cpu).work);
}
