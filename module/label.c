// SPDX-License-Identifier: GPL-2.0
/*
 * What a thread says of itself, by prctl or by entering a region. It only chooses
 * the label that it is counted under, so it needs no privilege.
 */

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

/* Kprobe handlers run with preemption off, which serves as RCU. */
static void say(enum cgperf_word word)
{
	struct cgperf_mark *thread = speaker(current), *process = speaker(current->signal);
	u8 before;

	if (!thread || !process)
		return;
	before = READ_ONCE(process->word);
	WRITE_ONCE(thread->word, word);
	WRITE_ONCE(process->word, word);
	cgperf_slice_renew(!before && word == CGPERF_WORD_ENABLED ? CGPERF_CAUSE_FIRST_ENABLE :
								    CGPERF_CAUSE_OTHER);
	if (before != word)
		cgperf_slice_kick_siblings();
}

static int on_enable(struct kprobe *probe, struct pt_regs *regs)
{
	say(CGPERF_WORD_ENABLED);
	return 0;
}

static int on_disable(struct kprobe *probe, struct pt_regs *regs)
{
	say(CGPERF_WORD_DISABLED);
	return 0;
}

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
	unsigned long flags;

	/* This CPU must not open a slice for half of the change. */
	local_irq_save(flags);
	if (!old) {
		WRITE_ONCE(mark->outer_word, READ_ONCE(mark->word));
		WRITE_ONCE(mark->word, CGPERF_WORD_ENABLED);
	} else if (!region) {
		WRITE_ONCE(mark->word, READ_ONCE(mark->outer_word));
	}
	WRITE_ONCE(mark->region, region);
	cgperf_slice_renew(cause);
	local_irq_restore(flags);
	cgperf_region_put(old);
}

int cgperf_label_begin(const char *name)
{
	struct cgperf_mark *mark = current_mark();
	struct cgperf_region *region;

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

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "perf_event_task_enable", .pre_handler = on_enable },
	&(struct kprobe){ .symbol_name = "perf_event_task_disable", .pre_handler = on_disable },
};

/* All else works without the kprobes, and CGPERF_CMD_INFO tells. */
void __init cgperf_labels_init(void)
{
	if (cgperf_sees_prctl && register_kprobes(probes, ARRAY_SIZE(probes)))
		cgperf_sees_prctl = false;
}

void cgperf_labels_exit(void)
{
	if (cgperf_sees_prctl)
		unregister_kprobes(probes, ARRAY_SIZE(probes));
}
