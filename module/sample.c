// SPDX-License-Identifier: GPL-2.0
/*
 * Who caused a wait. What was not throttled was spent behind the slices of one CPU.
 * Walking all of those would cost more the more crowded the CPU is, so points are picked
 * instead, and each is looked up in that CPU's ring:
 *
 *	slices	| batch    | db  | batch      | web
 *	wait	    |-----o-------o-------o---|		batch 2 samples, db 1
 *
 * A sample stands for a quantum of wait. A wait of several quanta gets as many evenly
 * spaced points, and shorter waits get one each time that they add up to a quantum,
 * with some jitter lest the points fall in step with the load. The quantum follows how
 * much the entry has waited lately, so that a cgroup gets about one sample in each
 * SAMPLE_PERIOD whether it waits much or little. The drain scales an entry's samples
 * to its exact unthrottled wait.
 */

#include "sample.h"
#include "slice.h"

#define SAMPLE_PERIOD	(5 * NSEC_PER_MSEC)
/* With many entries the period is longer, so that a CPU takes one sample in this time. */
#define CPU_PERIOD	(400 * NSEC_PER_USEC)
#define MIN_QUANTUM	(100 * NSEC_PER_USEC)
#define MAX_QUANTUM	NSEC_PER_SEC
#define MAX_POINTS	16
/* A histogram's 32-bit buckets cannot overflow in this time. */
#define MAX_BUFFER_AGE	(600ULL * NSEC_PER_SEC)

/* A linear congruential generator, as the kernel's own takes locks. */
static u64 random_below(struct cgperf_cpu *cpu, u64 limit)
{
	cpu->random = cpu->random * 6364136223846793005ULL + 1;
	return mul_u64_u32_shr(limit, cpu->random >> 32, 32);
}

static void add_sample(struct cgperf_buffer *buffer, struct cgperf_sample **list, u64 id, u64 time)
{
	struct cgperf_sample *sample = *list;

	if (sample && sample->id == id) {
		sample->time += time;
		return;
	}
	sample = cgperf_buffer_alloc(buffer, sizeof(*sample));
	if (sample) {
		*sample = (struct cgperf_sample){ *list, id, time };
		*list = sample;
	}
}

/* Chooses the quantum anew, now that @weight more of the wait, from @start to @end, is sampled. */
static void update_quantum(struct cgperf_cpu *cpu, const struct cgperf_buffer *buffer,
			   struct cgperf_entry_waits *waits, u64 start, u64 end, u64 weight)
{
	const u64 period = max_t(u64, SAMPLE_PERIOD, buffer->nr_entries * CPU_PERIOD);
	const u64 old = waits->quantum;
	s64 elapsed;

	waits->recent_since = min(old ? waits->recent_since : buffer->start, start);
	waits->recent += weight;
	elapsed = end - waits->recent_since;
	/* "Lately" is between a half and a whole second. */
	if (elapsed > NSEC_PER_SEC) {
		waits->recent = mul_u64_u64_div_u64(waits->recent, NSEC_PER_SEC / 2, elapsed);
		elapsed = NSEC_PER_SEC / 2;
		waits->recent_since = end - elapsed;
	}
	/* Too short a time says little about the rate. */
	elapsed = max_t(s64, elapsed, period / 8);
	waits->quantum = clamp_t(u64, mul_u64_u64_div_u64(waits->recent, period, elapsed),
				 MIN_QUANTUM, MAX_QUANTUM);
	/* The next sample stays the same fraction of a quantum away. */
	waits->until_sample = old ? div64_s64(waits->until_sample * waits->quantum, old) :
				    random_below(cpu, waits->quantum);
}

/* Spreads points over those of the @nr @spans that are not throttled. They add up to @length. */
static void sample(struct cgperf_cpu *cpu, struct cgperf_buffer *buffer,
		   struct cgperf_entry_waits *waits, const struct cgperf_span *spans,
		   unsigned int nr, u64 length)
{
	const u64 weight = max(length, waits->quantum);
	u64 points, step, offset;

	if (length < waits->quantum)
		waits->until_sample += waits->quantum / 2 + random_below(cpu, waits->quantum);
	update_quantum(cpu, buffer, waits, spans[nr - 1].start, spans[0].end, weight);

	points = clamp_t(u64, length / waits->quantum, 1, MAX_POINTS);
	step = length / points;
	offset = random_below(cpu, step);
	for (const struct cgperf_span *span = spans; span != spans + nr; span++) {
		if (span->kind == CGPERF_SPAN_THROTTLED)
			continue;
		for (; offset < span->end - span->start; offset += step)
			add_sample(buffer, &waits->blame, span->kind != CGPERF_SPAN_QUEUED ? 0 :
				   cgperf_slice_cgroup_at(cpu, span->end - offset), weight / points);
		offset -= span->end - span->start;
	}
	if ((s64)(spans[0].end - buffer->start) > (s64)MAX_BUFFER_AGE)
		cgperf_buffer_ask_for_drain(buffer);
}

/* For a wait of the current entry that was not throttled, once cgperf_sample_is_due(). */
void cgperf_sample_queued(struct cgperf_cpu *cpu, struct cgperf_entry_waits *waits,
			  u64 start, u64 end)
{
	sample(cpu, cpu->buffer, waits, &(struct cgperf_span){ start, end }, 1, end - start);
}

/* For any part of a wait. Its throttles are noted exactly. */
void cgperf_sample_spans(struct cgperf_cpu *cpu, struct cgperf_buffer *buffer,
			 struct cgperf_entry_waits *waits, const struct cgperf_spans *spans)
{
	const struct cgperf_span *span = spans->span;
	const u64 rest = span[0].end - span[spans->nr - 1].start - spans->throttled;

	for (unsigned int i = 0; spans->throttled && i < spans->nr; i++)
		if (span[i].kind == CGPERF_SPAN_THROTTLED)
			add_sample(buffer, &waits->quotas, span[i].cgroup,
				   span[i].end - span[i].start);
	if (rest && cgperf_sample_is_due(waits, rest))
		sample(cpu, buffer, waits, span, spans->nr, rest);
}
