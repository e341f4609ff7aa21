/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With --call-graph fp,defer a sample taken in the kernel has only the kernel's frames. The user's
 * follow in a record of their own, when the thread returns to user space. This joins the two.
 */
#ifndef CGPERF_PERFDATA_DEFERRED_H
#define CGPERF_PERFDATA_DEFERRED_H

#include "perfdata/recording.h"

struct deferred {
	void (*deliver)(void *context, const struct recorded_event *event,
			const struct sample *sample);
	void *context;
	struct hash threads; /* tid -> the samples that wait */
};

/* Keeps a sample that has a cookie. */
void deferred_hold(struct deferred *deferred, const struct recorded_event *event,
		   const struct perf_event_header *record, int32_t tid);
/* Delivers the thread's samples, with the frames of @user where the cookie is the same. */
void deferred_release(struct deferred *deferred, int32_t tid, const struct sample *user);
/* Delivers the rest as they are, and frees the memory. */
void deferred_finish(struct deferred *deferred);

#endif
