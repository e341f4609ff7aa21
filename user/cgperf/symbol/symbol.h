/* SPDX-License-Identifier: GPL-2.0 */
/* What the lookup of an address needs to know, and what it gives. */
#ifndef CGPERF_SYMBOL_SYMBOL_H
#define CGPERF_SYMBOL_SYMBOL_H

#include <stdbool.h>
#include <time.h>

/*
 * A function, or an address that has no symbol. There is one of each, and it
 * lives as long as its machine, so its address serves as a key. The names are
 * untrusted bytes: escape them.
 */
struct symbol {
	const char *name; /* demangled; in hexadecimal if unknown */
	const char *object; /* "libc.so.6", "[kernel.kallsyms]", "[ext4]", "[unknown]" */
	const char *path; /* of the object, as it was recorded */
	const char *label; /* in a call chain: the name, or "[object]" if unknown */
	struct object *unnamed_in; /* if unknown */
	bool known;
	bool kernel;
};

/* Where and when the records were made. A new machine is this one, now. */
struct origin {
	bool this_host;
	bool arm64; /* else x86-64 */
	time_t ended; /* 0 while it goes on */
};

#endif
