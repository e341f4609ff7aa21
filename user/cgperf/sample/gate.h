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

/* What a CPU's last change of label means for its samples, and what it was before. */
struct cpu_label {
	enum verdict verdict, previous;
	uint64_t place;		/* the thread and the user registers at that change; 0 if unknown */
};

struct gate_filter {
	const struct target *target;
	const char *region;
	struct cgperf *observer;		/* NULL if all is kept */
	struct perf_event_attr attr;		/* open it on each CPU, then start the filter */
	const struct ring *rings;
	struct cpu_label *labels;		/* for each ring */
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
	return gate->observer ? gate->labels[ring].verdict : VERDICT_KEEP;
}

/* For a sample that was taken as its thread left the CPU. Both must have the same registers. */
enum verdict gate_filter_switch_verdict(struct gate_filter *gate, unsigned int ring,
					const struct sample *sample);

#endif
