// SPDX-License-Identifier: GPL-2.0
/* Adds up an owner's rows by region and CPU. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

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
	rows->longest_wait = 0;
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

static void add_share(struct rows *rows, struct new_blame blame)
{
	if (rows->nr_blame == rows->blame_room) {
		rows->blame_room = 2 * rows->nr_blame + 8;
		rows->blame = xreallocarray(rows->blame, rows->blame_room, sizeof(*rows->blame));
	}
	if (blame.share.time && blame.relation < NR_RELATIONS)
		rows->blame[rows->nr_blame++] = blame;
}

static void add_blame(struct rows *rows, enum relation relation, const struct cgperf_row *row)
{
	const struct cgperf_blame *shares;
	const unsigned int nr = relation_shares(relation, row, &shares);

	for (unsigned int i = 0; i < nr; i++)
		add_share(rows, (struct new_blame){ .relation = relation, .share = shares[i] });
}

/* "10.0.0.7:5432" or "[fd00::7]:5432" */
static const struct cgroup_node *party_at(struct totals *totals, const struct cgperf_peer *peer)
{
	char host[INET6_ADDRSTRLEN], name[sizeof(host) + sizeof("[]:65535")];
	struct in6_addr address;

	memcpy(&address, peer->address, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		sprintf(name, "%s:%u", inet_ntop(AF_INET, &address.s6_addr[12], host, sizeof(host)),
			peer->port);
	else
		sprintf(name, "[%s]:%u", inet_ntop(AF_INET6, &address, host, sizeof(host)),
			peer->port);
	return party_get(&totals->parties, name);
}

static void add_peer(struct rows *rows, struct totals *totals, const struct cgperf_peer *peer)
{
	add_share(rows, (struct new_blame){
		relation_of_peer(peer), { peer->id, peer->parent, peer->time }, peer->count,
		peer->id ? NULL : party_at(totals, peer),
	});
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
	for (enum relation relation = 0; relation < NR_RELATIONS; relation++)
		if (relations[relation].shares)
			add_blame(rows, relation, row);
	for (unsigned int i = 0; i < row->nr_peers; i++)
		add_peer(rows, totals, &row->peers[i]);
	rows->longest_wait = MAX(rows->longest_wait, row->wait_longest);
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
