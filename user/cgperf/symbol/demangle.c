// SPDX-License-Identifier: GPL-2.0
/*
 * Demangles with libiberty. A crafted name makes that print without end, or loop without printing,
 * and it has no way to be told to stop. So a full buffer or a CPU timer jumps out of it.
 */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#undef ARRAY_SIZE /* libiberty has one too */
#include "cli/alloc.h"
#include "symbol/demangle.h"

#define BUDGET_US 100000

struct output {
	char text[4096];
	size_t length;
};

static sigjmp_buf abandon;

static void give_up(int signal)
{
	siglongjmp(abandon, 1);
}

static void append(const char *part, size_t length, void *context)
{
	struct output *out = context;

	if (length > sizeof(out->text) - out->length)
		give_up(0);
	if (length)
		memcpy(out->text + out->length, part, length);
	out->length += length;
}

static bool expand(const char *name, int options, struct output *out)
{
	if (sigsetjmp(abandon, true))
		return out->length;
	signal(SIGVTALRM, give_up);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = BUDGET_US }, NULL);
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append, out))
		return true;
	out->length = 0;
	return cplus_demangle_v3_callback(name, options, append, out);
}

char *demangle(const char *name, bool parameters)
{
	const char *suffix = strchrnul(name, '@');
	struct output out;
	bool expanded;
	char *stem;

	if (strncmp(name, "_Z", 2) && strncmp(name, "_R", 2))
		return xstrdup(name);
	stem = xstrndup(name, suffix - name);
	out.length = 0;
	expanded = expand(stem, parameters ? DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP : 0, &out);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){}, NULL);
	free(stem);
	return expanded ? xasprintf("%.*s%s", (int)out.length, out.text, suffix) : xstrdup(name);
}
