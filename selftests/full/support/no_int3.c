// SPDX-License-Identifier: GPL-2.0
/* A module that takes a breakpoint trap where memory holds no int3, as stale code in QEMU does. */
#include <linux/module.h>

/* After "int $3", which is cd 03, going back one byte runs 03 c0: add %eax, %eax. */
static int __init no_int3_init(void)
{
	int value = 21;

	asm volatile(".byte 0xcd, 0x03, 0xc0" : "+a" (value) : : "cc");
	return value == 42 ? 0 : -EINVAL;
}
module_init(no_int3_init);

MODULE_DESCRIPTION("Trap without an int3");
MODULE_LICENSE("GPL");
