/* SPDX-License-Identifier: GPL-2.0 */
/* Two functions, and their table as Go 1.GO_VERSION lays it out on a 64-bit machine. */

	.text
go_churn:
	.fill 32
go_main:
	.fill 32
go_end:

#if GO_VERSION >= 18
#define START(function) .long function - go_churn
#define OFFSET .long
#else
#define START(function) .quad function
#define OFFSET .quad
#endif

	.section .gopclntab, "a"
	.balign 8
table:
#if GO_VERSION == 2
#define NAMES table
#define DESCRIPTIONS table
	.long 0xfffffffb, 0x08010000
	.quad 2
#else
#define NAMES names
#define DESCRIPTIONS pairs
#if GO_VERSION == 16
	.long 0xfffffffa, 0x08010000
	.quad 2, 0
#elif GO_VERSION == 18
	.long 0xfffffff0, 0x08010000
	.quad 2, 0, go_churn
#elif GO_VERSION == 20
	.long 0xfffffff1, 0x08010000
	.quad 2, 0, go_churn
#else
	.long 0xfffffff1, 0x08010000
	.quad 2, 0, 0
#endif
	.quad names - table, 0, 0, 0, pairs - table
#endif
pairs:
	START(go_churn)
	OFFSET churn - DESCRIPTIONS
	START(go_main)
	OFFSET entry - DESCRIPTIONS
	START(go_end)
churn:
	START(go_churn)
	.long names - NAMES
entry:
	START(go_main)
	.long second - NAMES
names:
	.asciz "main.churn"
second:
	.asciz "main.main"

/* The runtime's moduledata */
	.data
	.balign 8
	.quad table, names
	.fill 20, 8
	.quad go_churn

	.section .note.GNU-stack, "", %progbits
