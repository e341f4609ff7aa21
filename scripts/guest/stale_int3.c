// SPDX-License-Identifier: GPL-2.0
/*
 * A module for emulated x86 guests, which mends a race in QEMU when it runs CPUs in parallel.
 *
 * QEMU drops its translation of some code just before a write to that code, and another CPU can
 * translate the old bytes again in between. Linux patches itself by way of an int3, so that CPU
 * then traps on an int3 that is no longer in memory, and the kernel dies. Hardware cannot do that.
 * Here such a trap writes to the byte, which drops the translation, and runs the instruction anew.
 */
#include <linux/ftrace.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/version.h>
#include <asm/processor-flags.h>
#include <asm/text-patching.h>

static unsigned int mended;
module_param(mended, uint, 0444);

/* Kernel code is read-only, and write_cr0() refuses to lift the protection. */
static void write_unchanged(u8 *code)
{
	const unsigned long cr0 = native_read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m" (*code) : "r" (cr0 & ~X86_CR0_WP), "r" (cr0) : "cc");
}

static bool mend(struct pt_regs *regs)
{
	u8 *code = (u8 *)regs->ip - INT3_INSN_SIZE;

	if (user_mode(regs) || READ_ONCE(*code) == INT3_INSN_OPCODE)
		return false;
	write_unchanged(code);
	mended++;
	return true;
}

#if KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE && defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#if KERNEL_VERSION(5, 11, 0) > LINUX_VERSION_CODE
#define ftrace_regs pt_regs
#define ftrace_get_regs(regs) (regs)
#endif

/* Here kprobes sees the trap first and goes back to the instruction itself, for ever. */
static void on_kprobe_trap(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
			   struct ftrace_regs *call)
{
	mend((struct pt_regs *)ftrace_get_regs(call)->di);
}

static struct ftrace_ops hook = { .func = on_kprobe_trap, .flags = FTRACE_OPS_FL_SAVE_REGS };

static int __init stale_int3_init(void)
{
	unsigned char name[] = "kprobe_int3_handler";

	return ftrace_set_filter(&hook, name, sizeof(name) - 1, 0) ?:
	       register_ftrace_function(&hook);
}
#else
static int on_trap(struct notifier_block *block, unsigned long kind, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;

	if (kind != DIE_INT3 || !mend(regs))
		return NOTIFY_DONE;
	regs->ip -= INT3_INSN_SIZE;
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = on_trap };

static int __init stale_int3_init(void)
{
	return register_die_notifier(&notifier);
}
#endif
module_init(stale_int3_init);

MODULE_DESCRIPTION("Survive QEMU's stale translations of patched code");
MODULE_LICENSE("GPL");
