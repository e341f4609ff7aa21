// SPDX-License-Identifier: GPL-2.0
/*
 * The label that a thread gives itself, by prctl or by entering a region. This needs no
 * privilege, since a thread is counted under every label.
 *
 * Regions also have ioctls, as a netlink message alone costs several times the work. Their
 * file is in procfs, which containers have too, and which revokes open files on removal, so
 * no program keeps the module loaded.
 */

#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "label.h"
#include "stall.h"
#include "switch.h"

bool cgperf_sees_prctl __ro_after_init;
static struct proc_dir_entry *region_file;

static noinline struct cgperf_tag *make_permanent(const void *subject)
{
	struct cgperf_tag *tag;
	unsigned long flags;

	raw_spin_lock_irqsave(&cgperf_tags_lock, flags);
	tag = cgperf_tag_need(subject, false);
	if (tag)
		WRITE_ONCE(tag->permanent, true);
	raw_spin_unlock_irqrestore(&cgperf_tags_lock, flags);
	return tag;
}

/* The tag of the calling thread or its process, which then lasts as long as they do. */
static __always_inline struct cgperf_tag *own_tag(const void *subject)
{
	struct cgperf_tag *tag = cgperf_tag_find(subject);

	return likely(tag && READ_ONCE(tag->permanent)) ? tag : make_permanent(subject);
}

/* Runs with preemption off, which serves as RCU. */
static __always_inline void set_word(enum cgperf_word word)
{
	struct cgperf_tag *thread = own_tag(current), *process;
	u8 before;

	if (unlikely(!thread))
		return;
	if (unlikely(!thread->process))
		thread->process = own_tag(current->signal);
	process = thread->process;
	if (unlikely(!process))
		return;
	if (thread->region)
		WRITE_ONCE(thread->inner_word, word);
	else
		WRITE_ONCE(thread->word, word);
	before = xchg(&process->word, word);
	cgperf_switch_renew(!before && word == CGPERF_WORD_ENABLED ? CGPERF_CAUSE_FIRST_ENABLE :
								    CGPERF_CAUSE_OTHER);
	if (static_branch_unlikely(&cgperf_process_scope_wanted) && before != word &&
	    !thread_group_empty(current))
		cgperf_switch_kick_process(current);
}

/* A kprobe that is a bare int3 counts as an NMI. The interrupt comes as soon as it returns. */
struct deferred {
	struct irq_work work;
	const struct task_struct *thread;
	enum cgperf_word word;
};

static DEFINE_PER_CPU(struct deferred, deferred);

static void set_word_deferred(struct irq_work *work)
{
	const struct deferred *what = container_of(work, struct deferred, work);

	if (what->thread == current)
		set_word(what->word);
	else
		atomic_long_inc(&cgperf_tags_lost);
}

static struct kprobe enable_probe;

static notrace int on_prctl(struct kprobe *probe, struct pt_regs *regs)
{
	const enum cgperf_word word = probe == &enable_probe ? CGPERF_WORD_ENABLED :
							       CGPERF_WORD_DISABLED;
	struct deferred *later;

	if (likely(!in_nmi())) {
		set_word(word);
		return 0;
	}
	later = this_cpu_ptr(&deferred);
	later->thread = current;
	later->word = word;
	if (!irq_work_queue(&later->work))
		atomic_long_inc(&cgperf_tags_lost);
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

/* A file in debugfs switches all kprobes off, and tells nobody. This one finds out. */
static DEFINE_PER_CPU(bool, canary_was_hit);

static noinline __noclone void cgperf_canary(void)
{
	barrier();
}

static int on_canary(struct kprobe *probe, struct pt_regs *regs)
{
	__this_cpu_write(canary_was_hit, true);
	return 0;
}

static struct kprobe canary_probe = {
	.symbol_name = KBUILD_MODNAME ":cgperf_canary",
	.pre_handler = on_canary,
};

static struct kprobe *probes[] = { &enable_probe, &disable_probe, &canary_probe };

/* Looks whether kprobes are switched off, and returns how often they have been found so. */
unsigned long cgperf_kprobes_found_off(void)
{
	static atomic_long_t times;

	if (!cgperf_sees_prctl)
		return 0;
	preempt_disable();
	__this_cpu_write(canary_was_hit, false);
	cgperf_canary();
	barrier();
	if (!__this_cpu_read(canary_was_hit))
		atomic_long_inc(&times);
	preempt_enable();
	return atomic_long_read(&times);
}

static struct cgperf_tag *current_tag(void)
{
	struct cgperf_tag *tag;

	rcu_read_lock();
	tag = own_tag(current);
	rcu_read_unlock();
	return tag;
}

/* Takes over a reference to @region, which may be NULL. */
static void enter(struct cgperf_tag *tag, struct cgperf_region *region, enum cgperf_cause cause)
{
	struct cgperf_region *old = tag->region;

	if (!old)
		WRITE_ONCE(tag->inner_word, CGPERF_WORD_ENABLED);
	WRITE_ONCE(tag->region, region);
	cgperf_switch_renew(cause);
	cgperf_region_put(old);
}

int cgperf_label_begin(const char *name)
{
	struct cgperf_region *region;
	struct cgperf_tag *tag;

	if (!*name || strchr(name, '/'))
		return -EINVAL;
	tag = current_tag();
	if (!tag)
		return -ENOMEM;
	/* Inside a region that could not be entered, no path would be the true one. */
	region = tag->failed_begins ? ERR_PTR(tag->begin_error) :
				       cgperf_region_open(tag->region, name);
	if (IS_ERR(region)) {
		tag->failed_begins++;
		tag->begin_error = PTR_ERR(region);
		return PTR_ERR(region);
	}
	/* Nothing but the cache and this call knows it yet, so it may be new. */
	if (refcount_read(&region->refs) == 2)
		cgperf_buffers_note_growth();
	enter(tag, region, CGPERF_CAUSE_BEGIN);
	if (static_branch_unlikely(&cgperf_calls_timed))
		cgperf_stopwatch_begin(&tag->stopwatch, region->depth);
	return 0;
}

static void end_call(const struct cgperf_tag *tag)
{
	struct cgperf_elapsed call;

	local_irq_disable();
	if (cgperf_stopwatch_end(tag->stopwatch, tag->region->depth, &call)) {
		cgperf_switch_book_call(tag->region, &call);
		cgperf_stalls_note_call(tag, &call);
	}
	local_irq_enable();
}

int cgperf_label_end(void)
{
	struct cgperf_tag *tag = current_tag();

	if (!tag || (!tag->region && !tag->failed_begins))
		return -ENOENT;
	if (tag->failed_begins) {
		tag->failed_begins--;
		return 0;
	}
	if (static_branch_unlikely(&cgperf_calls_timed))
		end_call(tag);
	enter(tag, cgperf_region_get(tag->region->outer), CGPERF_CAUSE_OTHER);
	return 0;
}

static long region_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	char name[CGPERF_NAME_MAX + 1];
	long length;

	switch (cmd) {
	case CGPERF_IOC_REGION_BEGIN:
		length = strncpy_from_user(name, (const char __user *)arg, sizeof(name));
		if (length < 0)
			return length;
		return length < sizeof(name) ? cgperf_label_begin(name) : -EINVAL;
	case CGPERF_IOC_REGION_END:
		return cgperf_label_end();
	default:
		return -ENOTTY;
	}
}

static const struct proc_ops region_ops = {
	.proc_open = nonseekable_open,
	.proc_ioctl = region_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = region_ioctl,
#endif
};

/* All else works without the prctl, and CGPERF_CMD_INFO tells whether it is seen. */
int __init cgperf_labels_init(bool use_kprobes)
{
	unsigned int cpu;

	region_file = proc_create(kbasename(CGPERF_REGION_FILE), 0444, NULL, &region_ops);
	if (!region_file && IS_ENABLED(CONFIG_PROC_FS))
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu(deferred, cpu).work = IRQ_WORK_INIT_HARD(set_word_deferred);
	cgperf_sees_prctl = use_kprobes && !register_kprobes(probes, ARRAY_SIZE(probes));
	return 0;
}

void cgperf_labels_exit(void)
{
	unsigned int cpu;

	proc_remove(region_file);
	if (cgperf_sees_prctl)
		unregister_kprobes(probes, ARRAY_SIZE(probes));
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(deferred, cpu).work);
}
