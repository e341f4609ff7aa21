/* SPDX-License-Identifier: LGPL-2.1 */
/* Notice of CPUs that come online: a perf event ends for good when its CPU goes offline. */
#ifndef CGPERF_INTERNAL_HOTPLUG_H
#define CGPERF_INTERNAL_HOTPLUG_H

#include <pthread.h>

struct hotplug {
	void (*online)(int cpu, void *context);
	void *context;
	pthread_t thread;
	int uevents, stop;
};

/* Calls @online, on a thread of its own, whenever a CPU has come online. */
int cgperf_hotplug_start(struct hotplug *hotplug, void (*online)(int cpu, void *context),
			 void *context);
/* Does nothing to one that is zeroed or failed to start. */
void cgperf_hotplug_stop(struct hotplug *hotplug);

/* pthread_create() for a thread that takes none of the program's signals. */
int cgperf_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
