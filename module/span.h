/* SPDX-License-Identifier: GPL-2.0 */
/* The spans into which waits are divided, and a short memory of them. */
#ifndef _CGPERF_SPAN_H
#define _CGPERF_SPAN_H

#include <linux/cgperf.h>

/* Interrupts are off, so dividing one part of a wait reads at most so many records of the log. */
#define CGPERF_SPLIT_STEPS 56

enum cgperf_span_kind {
	CGPERF_SPAN_QUEUED,	/* behind whoever ran on the CPU */
	CGPERF_SPAN_THROTTLED,	/* behind the cpu.max of the cgroup, if that is known */
	CGPERF_SPAN_UNKNOWN,	/* either */
	CGPERF_SPAN_BEGUN,	/* only in the log: the start of a throttle */
};

/* A range of a wait, by the scheduler's clock. */
struct cgperf_span {
	u64 start, end;
	u64 cgroup;
	enum cgperf_span_kind kind;
	unsigned int cpu;
};

/* A part of a wait, divided without gaps. The last span comes first. */
struct cgperf_spans {
	u64 throttled;		/* the sum of such spans */
	bool incomplete;	/* the earliest is unknown, as the log or the steps ran out */
	unsigned int cpu, nr;
	struct cgperf_span span[CGPERF_SPLIT_STEPS + 4];
};

/* The spans of some waits that say the most: the long and the recent ones. */
struct cgperf_span_list {
	unsigned int nr;
	struct cgperf_span span[CGPERF_MAX_STRETCHES];
};

/* Goes through the spans of one key, the last logged first. */
struct cgperf_span_cursor {
	u64 key, since, link;
};

/* A key of the log is the address of a group's queue, or this. */
static inline u64 cgperf_key_of_wait(const void *wait)
{
	return (unsigned long)wait | 1;
}

static inline void cgperf_spans_reset(struct cgperf_spans *spans, unsigned int cpu)
{
	spans->throttled = 0;
	spans->incomplete = false;
	spans->cpu = cpu;
	spans->nr = 0;
}

static inline void cgperf_spans_add(struct cgperf_spans *spans, u64 start, u64 end,
				    enum cgperf_span_kind kind, u64 cgroup)
{
	spans->span[spans->nr++] = (struct cgperf_span){ start, end, cgroup, kind, spans->cpu };
	if (kind == CGPERF_SPAN_THROTTLED)
		spans->throttled += end - start;
}

/* With interrupts off. */
void cgperf_span_keep(struct cgperf_span_list *list, const struct cgperf_span *span, u64 now);
void cgperf_span_log(u64 key, const struct cgperf_span *span, u64 now);
void cgperf_span_seek(struct cgperf_span_cursor *cursor, u64 key, u64 since);
bool cgperf_span_next(struct cgperf_span_cursor *cursor, struct cgperf_span *span,
		      unsigned int *steps);

int cgperf_span_log_create(void);
void cgperf_span_log_destroy(void);

#endif
