// SPDX-License-Identifier: GPL-2.0
/* Adds up an owner's rows by region and CPU. */
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/rows.h"
#include "count/sorted.h"

static struct row_sum *sum_at(struct rows *rows, int region, int cpu, unsigned int nr_events)
{
	struct row_sum *sum = sorted_at(rows->sums, rows->nr_sums,
					region * KEYS_PER_REGION + cpu + 1);

	if (!sum->now) {
		sum->now = xcalloc(2, counts_size(nr_events));
		sum->last = (void *)((char *)sum->now + counts_size(nr_events));
	}
	return sum;
}

static struct histograms *histograms_of(struct rows *rows)
{
	return rows->histograms = rows->histograms ?: xcalloc(1, sizeof(*rows->histograms));
}

static struct region_calls *calls_of(struct rows *rows, int region)
{
	struct region_calls *calls = sorted_at(rows->calls, rows->nr_calls, region);

	if (!calls->now) {
		calls->now = xcalloc(2, sizeof(*calls->now));
		calls->last = calls->now + 1;
	}
	return calls;
}

void rows_next_dump(struct rows *rows, unsigned int nr_events)
{
	struct histograms *histograms = rows->histograms;

	for (unsigned int i = 0; i < rows->nr_sums; i++) {
		memcpy(rows->sums[i].last, rows->sums[i].now, counts_size(nr_events));
		memset(rows->sums[i].now, 0, counts_size(nr_events));
	}
	if (histograms) {
		memcpy(histograms->last, histograms->now, sizeof(histograms->now));
		memset(histograms->now, 0, sizeof(histograms->now));
	}
	for (unsigned int i = 0; i < rows->nr_calls; i++) {
		*rows->calls[i].last = *rows->calls[i].now;
		*rows->calls[i].now = (struct call_times){};
	}
	rows->nr_blame = 0;
	rows->in_dump = false;
}

/* In a row over all CPUs, an event that only some have was enabled for the time on those. */
static uint64_t time_enabled(const struct cgperf_row *row, const struct cgperf_event *event,
			     const struct cgperf_count *count)
{
	uint64_t time = 0;

	if (row->cpu != NO_CPU || !event->cpus)
		return count->enabled;
	for (unsigned int i = 0; i < row->nr_cpu_times; i++)
		if (cgperf_cpus_index(event->cpus, row->cpu_times[i].cpu) >= 0)
			time += row->cpu_times[i].time;
	return time;
}

/* Moves the time of a row over all CPUs to the CPUs where it was spent. */
static void spread_time(struct rows *rows, struct totals *totals, const struct cgperf_row *row,
			int region, struct counts *all_cpus)
{
	const unsigned int nr_events = totals->reading.nr_events;

	for (unsigned int i = 0; i < row->nr_cpu_times; i++) {
		const struct cgperf_cpu_time *on = &row->cpu_times[i];

		if (on->cpu > SHRT_MAX)
			continue;
		totals_add_cpu(totals, on->cpu);
		all_cpus->figure[FIGURE_TIME] -= on->time;
		sum_at(rows, region, on->cpu, nr_events)->now->figure[FIGURE_TIME] += on->time;
	}
}

void rows_add(struct rows *rows, struct totals *totals, const struct cgperf_row *row, int region,
	      bool let_through)
{
	struct counts *now = sum_at(rows, region, row->cpu, totals->reading.nr_events)->now;

	rows->in_dump = true;
	if (row->cpu != NO_CPU)
		totals_add_cpu(totals, row->cpu);
	figure_add_row(now->figure, row, let_through);
	if (!let_through)
		return;
	for (unsigned int i = 0; i < row->nr_counts; i++) {
		const struct cgperf_count *count = &row->counts[i];

		now->event[i].value += count->count;
		now->event[i].enabled += time_enabled(row, &totals->reading.events[i], count);
		now->event[i].running += count->running;
	}
	if (totals->options->per_cpu)
		spread_time(rows, totals, row, region, now);
	for (unsigned int i = 0; i < row->nr_buckets; i++)
		histograms_of(rows)->now[i] += row->buckets[i];
	if (region && row->nr_call_buckets)
		call_times_add_row(calls_of(rows, region)->now, row);
	rows_add_blame(rows, CAUSE_NEIGHBOR, row->blame, row->nr_blame);
	rows_add_blame(rows, CAUSE_QUOTA, row->quotas, row->nr_quotas);
}

void rows_add_blame(struct rows *rows, enum cause cause, const struct cgperf_blame *shares,
		    unsigned int nr)
{
	if (rows->nr_blame + nr > rows->blame_room) {
		rows->blame_room = 2 * rows->nr_blame + nr;
		rows->blame = xreallocarray(rows->blame, rows->blame_room, sizeof(*rows->blame));
	}
	for (unsigned int i = 0; i < nr; i++)
		if (shares[i].time)
			rows->blame[rows->nr_blame++] = (struct new_blame){ cause, shares[i] };
}

void rows_fold(const struct rows *rows, struct rows *heir, unsigned int nr_events)
{
	for (unsigned int i = 0; i < rows->nr_sums; i++) {
		const struct row_sum *sum = &rows->sums[i];

		counts_move(sum_at(heir, key_region(sum->key), key_cpu(sum->key), nr_events)->last,
			    sum->last, 1, nr_events);
	}
	for (int i = 0; rows->histograms && i < WAIT_BUCKETS; i++)
		histograms_of(heir)->last[i] += rows->histograms->last[i];
	for (unsigned int i = 0; i < rows->nr_calls; i++)
		call_times_add(calls_of(heir, rows->calls[i].region)->last, rows->calls[i].last);
}

void rows_clear(struct rows *rows)
{
	for (unsigned int i = 0; i < rows->nr_sums; i++)
		free(rows->sums[i].now);
	for (unsigned int i = 0; i < rows->nr_calls; i++)
		free(rows->calls[i].now);
	free(rows->sums);
	free(rows->calls);
	free(rows->histograms);
	free(rows->blame);
	*rows = (struct rows){};
}
