// SPDX-License-Identifier: GPL-2.0
/* Adds and subtracts call times, and reads percentiles off their histogram. */
#include <sys/param.h>

#include "count/calls.h"

void call_times_add(struct call_times *sum, const struct call_times *part)
{
	sum->wall += part->wall;
	sum->run += part->run;
	sum->wait += part->wait;
	sum->throttled += part->throttled;
	sum->longest = MAX(sum->longest, part->longest);
	for (int i = 0; i < CALL_BUCKETS; i++)
		sum->bucket[i] += part->bucket[i];
}

void call_times_add_row(struct call_times *sum, const struct cgperf_row *row)
{
	struct call_times part = {
		.wall = row->call_wall, .run = row->call_run, .wait = row->call_wait,
		.throttled = row->call_throttled, .longest = row->call_longest,
	};

	for (unsigned int i = 0; i < row->nr_call_buckets; i++)
		part.bucket[MIN(i, CALL_BUCKETS - 1)] += row->call_buckets[i];
	call_times_add(sum, &part);
}

/* A total falls only if the module had no room to fold a row, and it counts that as misplaced. */
static uint64_t gain(uint64_t now, uint64_t last)
{
	return MAX((int64_t)(now - last), 0);
}

bool call_times_since(struct call_times *step, const struct call_times *now,
		      const struct call_times *last)
{
	step->wall = gain(now->wall, last->wall);
	step->run = gain(now->run, last->run);
	step->wait = gain(now->wait, last->wait);
	step->throttled = gain(now->throttled, last->throttled);
	step->longest = now->longest;
	for (int i = 0; i < CALL_BUCKETS; i++)
		step->bucket[i] = gain(now->bucket[i], last->bucket[i]);
	return call_times_count(step);
}

uint64_t call_times_count(const struct call_times *calls)
{
	uint64_t count = 0;

	for (int i = 0; i < CALL_BUCKETS; i++)
		count += calls->bucket[i];
	return count;
}

uint64_t call_times_sleep(const struct call_times *calls)
{
	return gain(calls->wall, calls->run + calls->wait);
}

/* A bucket is at most a quarter as wide as its start, so its middle is off by at most an eighth. */
uint64_t call_times_percentile(const struct call_times *calls, unsigned int percent)
{
	const uint64_t count = call_times_count(calls), rank = (count * percent + 99) / 100;
	uint64_t seen = 0;

	for (int i = 0; rank < count && i < CALL_BUCKETS - 1; i++) {
		seen += calls->bucket[i];
		if (seen >= rank)
			return MIN((call_bucket_start(i) + call_bucket_start(i + 1)) / 2,
				   calls->longest);
	}
	return calls->longest;
}
