/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which samples to keep, and finds their regions. The module's tracepoint writes each
 * change of a CPU's label to that CPU's ring, so the last one before a sample is the sample's.
 */
#ifndef CGPERF_SAMPLE_GATE_H
#define CGPERF_SAMPLE_GATE_H

#include "sample/ring.h"
#include "target/target.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_KEEP, VERDICT_LEAVE_OUT };

/* What a label means for a sample. */
struct sample_label {
	enum verdict verdict;
	char region[CGPERF_PATH_MAX + 1];	/* "" outside any */
};

/* A CPU's last change of label. */
struct cpu_label {
	struct sample_label now, previous;
	uint64_t place;		/* the thread and the user registers at that change; 0 if unknown */
};

struct gate_filter {
	const struct target *target;
	const char *region;			/* the only one to keep, or NULL */
	char escaped[CGPERF_NAME_MAX + 1];	/* @region as one name */
	struct cgperf *observer;		/* NULL if no labels are followed */
	struct perf_event_attr attr;		/* open it on each CPU, then start the filter */
	const struct ring *rings;
	struct cpu_label *labels;		/* for each ring */
	unsigned int nr_rings;
	char *notice;
};

/*
 * With @always, it follows labels even if it keeps every sample. Fails only if that, the gate or a
 * region was asked for; a default gate leaves a notice instead.
 */
int gate_filter_open(struct gate_filter *gate, const struct target *target, const char *region,
		     bool always);
void gate_filter_close(struct gate_filter *gate);
void gate_filter_start(struct gate_filter *gate, const struct ring *rings, unsigned int nr_rings);

void gate_filter_feed(struct gate_filter *gate, unsigned int ring,
		      const struct perf_event_header *label);
void gate_filter_lose(struct gate_filter *gate, unsigned int ring);
/* If a CPU's label is unknown, reads the module, which makes every CPU trace its label again. */
void gate_filter_refresh(struct gate_filter *gate);
/* Labels that the module had no memory for. */
uint64_t gate_filter_unrecorded(const struct gate_filter *gate);

/*
 * The label of a sample, or NULL if none are followed. One that was taken @at_switch, as its thread
 * left the CPU, must have the same registers as the tracepoint's.
 */
const struct sample_label *gate_filter_label(struct gate_filter *gate, unsigned int ring,
					     const struct sample *sample, bool at_switch);

static inline bool gate_filter_keeps_all(const struct gate_filter *gate)
{
	return gate->target->gate == GATE_IGNORE && !gate->region;
}

#endif
