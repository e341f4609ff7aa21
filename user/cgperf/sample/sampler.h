/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples a target and hands the records to a sink: first those that describe what was there
 * already, then the kernel's, in time order for each CPU. Whichever CPU or thread it came from,
 * a record's id is that of sample_event_id().
 */
#ifndef CGPERF_SAMPLE_SAMPLER_H
#define CGPERF_SAMPLE_SAMPLER_H

#include <poll.h>

#include "sample/off_cpu.h"
#include "target/target.h"

/* The target and the events must outlive the sampler. */
struct sampler_options {
	const struct target *target;
	const struct sample_events *events;
	pid_t child;		/* the command, forked and waiting to exec */
	const char *region;	/* or NULL */
	struct sink sink;
};

struct sampler_totals {
	uint64_t samples;	/* handed to the sink */
	uint64_t left_out;	/* by the gate */
	uint64_t unlabelled;	/* dropped because their label was lost */
	uint64_t lost;		/* samples and other records */
	uint64_t lost_labels;
	uint64_t throttles;
	struct off_cpu_totals off_cpu;
};

struct sampler;

/* NULL on failure, with the cause in cgperf_reason(). The sink has got nothing yet. */
struct sampler *sampler_open(const struct sampler_options *options);
/* Why the target's default gate cannot be honoured, or NULL. */
const char *sampler_notice(const struct sampler *sampler);
void sampler_start(struct sampler *sampler);
void sampler_end_delay(struct sampler *sampler);
/* One of these is readable when a ring is filling up. */
struct pollfd *sampler_fds(const struct sampler *sampler, size_t *count);
/* Empties each ring once. Returns whether there was anything. */
bool sampler_drain(struct sampler *sampler);
struct sampler_totals sampler_stop(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

#endif
