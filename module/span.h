/* SPDX-License-Identifier: GPL-2.0 */
/* A short memory of throttles, and of waits on other CPUs. */
#ifndef _CGPERF_SPAN_H
#define _CGPERF_SPAN_H

#include <linux/cgperf.h>

enum cgperf_span_kind {
	CGPERF_SPAN_QUEUED,	/* behind whoever ran on the CPU */
	CGPERF_SPAN_THROTTLED,	/* behind the cpu.max of the cgroup, if that is known */
	CGPERF_SPAN_BEGUN,	/* a throttle that may have begun, and has not ended */
	CGPERF_SPAN_FORGOTTEN,	/* older than the log */
};

/* A stretch of a wait, by local_clock(). */
struct cgperf_span {
	u64 start, end;
	u64 cgroup;
	enum cgperf_span_kind kind;
	unsigned int cpu;
};

/* Goes through the spans of one key, the last logged first. */
struct cgperf_span_cursor {
	u64 key, since, link;
	unsigned int steps;
};

/* The spans of some waits that say the most: the long and the recent ones. */
struct cgperf_span_list {
	u64 throttled;		/* of all that were offered */
	unsigned int nr;
	struct cgperf_span span[CGPERF_MAX_STRETCHES];
};

/* With interrupts off. */
void cgperf_span_keep(const struct cgperf_span *span, void *list);
void cgperf_span_log(u64 key, const struct cgperf_span *span, u64 now);
void cgperf_span_seek(struct cgperf_span_cursor *cursor, u64 key, u64 since);
bool cgperf_span_next(struct cgperf_span_cursor *cursor, struct cgperf_span *span);

int cgperf_spans_create(void);
void cgperf_spans_destroy(void);

#endif
