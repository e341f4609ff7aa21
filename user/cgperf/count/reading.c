// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/alloc.h"
#include "count/reading.h"

enum count_state count_state(const struct reading *reading, const struct tally *tally,
			     unsigned int event)
{
	const struct count *count = &tally->count[event];

	if (reading->unsupported[event])
		return COUNT_NOT_SUPPORTED;
	if (count->running || (!count->enabled && reading->elapsed[SPAN_RUN]))
		return COUNT_COUNTED;
	return COUNT_NOT_COUNTED;
}

static int compare_cpu(const void *cpu, const void *element)
{
	return *(const int *)cpu - ((const struct cpu_tally *)element)->cpu;
}

const struct tally *share_on_cpu(const struct share *share, int cpu)
{
	const struct cpu_tally *found = NULL;

	if (share->nr_cpus)
		found = bsearch(&cpu, share->cpus, share->nr_cpus, sizeof(*found), compare_cpu);
	return found ? found->tally : NULL;
}

struct tally *tally_new(unsigned int nr_events)
{
	return xcalloc(1, tally_size(nr_events));
}

static void add(uint64_t *sum, uint64_t part)
{
	if (__builtin_add_overflow(*sum, part, sum))
		*sum = UINT64_MAX;
}

void tally_add(struct tally *sum, const struct tally *part, unsigned int nr_events)
{
	for (size_t i = 0; i < tally_words(nr_events); i++)
		add((uint64_t *)sum + i, ((const uint64_t *)part)[i]);
}

void tally_move(struct tally *to, const struct tally *step, int sign, unsigned int nr_events)
{
	for (size_t i = 0; i < tally_words(nr_events); i++)
		((uint64_t *)to)[i] += sign * ((const uint64_t *)step)[i];
}

uint64_t waits_percentile(const struct waits *waits, double percent)
{
	uint64_t all = 0, seen = 0;

	for (int i = 0; i < WAIT_BUCKETS; i++)
		all += waits->bucket[i];
	for (int i = 0; all && i < WAIT_BUCKETS; i++) {
		seen += waits->bucket[i];
		if (seen && 100.0 * seen >= percent * all)
			return 2ULL << i;
	}
	return 0;
}
