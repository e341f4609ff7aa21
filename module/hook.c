// SPDX-License-Identifier: GPL-2.0
/* Probes on the kernel's tracepoints, in arrays that end with an empty entry. */

#include <linux/rcupdate.h>
#include <linux/string.h>

#include "hook.h"

/* Run after perf's probes, so that a lent sched_switch counter goes to the task that leaves. */
#define PRIORITY (TRACEPOINT_DEFAULT_PRIO - 1)

static void match(struct tracepoint *tracepoint, void *data)
{
	struct cgperf_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static int attach(struct cgperf_hook *hook)
{
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(match, hook);
	if (!hook->tracepoint)
		return -EOPNOTSUPP;
	return tracepoint_probe_register_prio(hook->tracepoint, hook->probe, NULL, PRIORITY);
}

static void detach(const struct cgperf_hook *hook)
{
	tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
}

/* Attaches all, in order, or none. */
int cgperf_hooks_attach(struct cgperf_hook *hooks)
{
	for (struct cgperf_hook *hook = hooks; hook->name; hook++) {
		int err = attach(hook);

		if (err) {
			while (hook != hooks)
				detach(--hook);
			tracepoint_synchronize_unregister();
			return err;
		}
	}
	return 0;
}

/* Afterwards no probe sees what was changed before. */
void cgperf_hooks_synchronize(void)
{
	tracepoint_synchronize_unregister();
	/* Where tracepoints run under SRCU, that has not covered kprobes and interrupts. */
	synchronize_rcu();
}

/* The probes may run until cgperf_hooks_synchronize(). */
void cgperf_hooks_detach(struct cgperf_hook *hooks)
{
	struct cgperf_hook *hook = hooks;

	while (hook->name)
		hook++;
	while (hook != hooks)
		detach(--hook);
}
