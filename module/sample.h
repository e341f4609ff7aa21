/* SPDX-License-Identifier: GPL-2.0 */
/* The samples that tell who caused an entry's wait. All under the lock of the CPU. */
#ifndef _CGPERF_SAMPLE_H
#define _CGPERF_SAMPLE_H

#include "cpu.h"

/* Whether it is the turn of an unthrottled wait of @length to be sampled. */
static __always_inline bool cgperf_sample_is_due(struct cgperf_entry_waits *waits, u64 length)
{
	return length >= waits->quantum || (waits->until_sample -= length) < 0;
}

void cgperf_sample_queued(struct cgperf_cpu *cpu, struct cgperf_entry_waits *waits,
			  u64 start, u64 end);
void cgperf_sample_spans(struct cgperf_cpu *cpu, struct cgperf_buffer *buffer,
			 struct cgperf_entry_waits *waits, const struct cgperf_spans *spans);

#endif
