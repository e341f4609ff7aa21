// SPDX-License-Identifier: GPL-2.0
/*
 * A module for emulated x86 guests, which mends a race in QEMU when it runs CPUs in parallel.
 *
 * QEMU drops its translation of some code just before a write to that code, and another CPU can
 * translate the old bytes again in between. Linux patches itself by way of an int3, so that CPU
 * then traps on an int3 that is no longer in memory, and the kernel dies. Hardware cannot do that.
 * Here such a trap writes to the byte, which drops the translation, and runs the instruction anew.
 */
#include <linux/kdebug.h>
#include <linux/module.h>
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

static int on_trap(struct notifier_block *block, unsigned long kind, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (kind != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*code) == INT3_INSN_OPCODE)
		return NOTIFY_DONE;
	write_unchanged(code);
	regs->ip -= INT3_INSN_SIZE;
	mended++;
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = on_trap };

static int __init stale_int3_init(void)
{
	return register_die_notifier(&notifier);
}
module_init(stale_int3_init);

MODULE_DESCRIPTION("Survive QEMU's stale translations of patched code");
MODULE_LICENSE("GPL");
