/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which samples to keep. The module's tracepoint writes each change of a CPU's label to
 * that CPU's ring, so the last one before a sample is the sample's.
 */
#ifndef CGPERF_SAMPLE_GATE_H
#define CGPERF_SAMPLE_GATE_H

#include "sample/ring.h"
#include "target/target.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_KEEP, VERDICT_LEAVE_OUT };

struct gate_filter {
	const struct target *target;
	const char *region;
	struct cgperf *observer;		/* NULL if all is kept */
	struct perf_event_attr attr;		/* open it on each CPU, then start the filter */
	const struct ring *rings;
	enum verdict *verdicts;			/* for each ring */
	unsigned int nr_rings;
	char *notice;
};

/* Fails only if the gate or a region was asked for; a default gate leaves a notice instead. */
int gate_filter_open(struct gate_filter *gate, const struct target *target, const char *region);
void gate_filter_close(struct gate_filter *gate);
void gate_filter_start(struct gate_filter *gate, const struct ring *rings, unsigned int nr_rings);

void gate_filter_feed(struct gate_filter *gate, unsigned int ring,
		      const struct perf_event_header *label);
void gate_filter_lose(struct gate_filter *gate, unsigned int ring);
/* If a CPU's label is unknown, reads the module, which makes every CPU trace its label again. */
void gate_filter_refresh(struct gate_filter *gate);
/* Labels that the module had no memory for. */
uint64_t gate_filter_unrecorded(const struct gate_filter *gate);

static inline enum verdict gate_filter_verdict(const struct gate_filter *gate, unsigned int ring)
{
	return gate->observer ? gate->verdicts[ring] : VERDICT_KEEP;
}

#endif
