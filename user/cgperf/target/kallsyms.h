/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel and its modules lie. An address that is hidden from this user is 0. */
#ifndef CGPERF_TARGET_KALLSYMS_H
#define CGPERF_TARGET_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define KALLSYMS_PATH "/proc/kallsyms"

struct kallsyms_line {
	uint64_t address;
	char type;
	const char *name;
	const char *module;	/* "[name]", or NULL */
	char text[1024];
};

struct kernel_module {
	char name[64];
	uint64_t start, size;
};

/* The next symbol of KALLSYMS_PATH or of a copy; false at the end. */
bool kallsyms_next(FILE *file, struct kallsyms_line *line);
/* The address of _text or _stext, as @symbol says. */
uint64_t kallsyms_start(const char **symbol);
/* Those whose address is not hidden, for the caller to free. */
struct kernel_module *kallsyms_modules(size_t *count);

#endif
