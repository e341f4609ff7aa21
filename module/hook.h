/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on tracepoints that the kernel does not export. */
#ifndef _CGPERF_HOOK_H
#define _CGPERF_HOOK_H

#include <linux/tracepoint.h>

struct cgperf_hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
};

/* The tracepoint is found by name, so let the compiler check the probe's type. */
#define CGPERF_HOOK(event, function) {								\
	.name = #event,										\
	.probe = __builtin_choose_expr(sizeof((check_trace_callback_type_##event(function), 1)),\
				       function, 0),						\
}

int cgperf_hooks_attach(struct cgperf_hook *hooks);
void cgperf_hooks_detach(struct cgperf_hook *hooks);
void cgperf_hooks_synchronize(void);

#endif
