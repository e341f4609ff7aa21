// SPDX-License-Identifier: GPL-2.0
/*
 * A quota spreads a burst of work over several periods. With 10 ms in each 50, a burst of 30 ms
 * looks like the first line, where # is running and - is throttled:
 *
 *	##--------##--------##..........	as it was seen
 *	######..........................	as it would have been
 *
 * So each such backlog is found, and its work is put back together at its start. The demand is
 * then the most work in any window of one period. A "step" is the time between two samples.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "judge/demand.h"
#include "judge/saturate.h"

#define MARGIN		1.1
/* A CPU takes its share of a quota in slices, and may hold most of one while another runs dry. */
#define SLICE		(5 * NSEC_PER_MSEC)
/* A cgroup that is throttled in this share of its periods never caught up. */
#define ALWAYS		0.9

/* Work that is spread evenly over a range of time. */
struct block {
	double start, end, work;
};

struct replay {
	const struct usage_sample *samples;
	size_t count;
	double quota, period;
	bool *pressing;		/* for each step, by its last sample: busy or throttled */
	struct block *blocks;	/* in order, and they do not overlap */
	size_t nr_blocks;
	double most_whole;	/* the most work in a backlog whose start and end were seen */
	double most_cut;	/* and in any other */
	double most_cpus;
};

static double rate_in(const struct usage_sample *last)
{
	return (double)(last->used - last[-1].used) / MAX(last->time - last[-1].time, 1);
}

static bool is_busy(const struct replay *replay, size_t step)
{
	return rate_in(&replay->samples[step]) >= replay->quota / replay->period;
}

/* Returns in how many steps a throttle ended. */
static size_t mark_steps(struct replay *replay)
{
	const struct usage_sample *s = replay->samples;
	size_t throttles = 0;

	for (size_t i = 1; i < replay->count; i++) {
		const int64_t throttled = s[i].throttled - s[i - 1].throttled;

		replay->pressing[i] = throttled > 0 || is_busy(replay, i);
		throttles += throttled > 0;
		for (size_t n = i - 1; n && !replay->pressing[n] &&
		     s[n].time > s[i - 1].time - throttled; n--)
			replay->pressing[n] = true;
	}
	return throttles;
}

static void add_block(struct replay *replay, double start, double end, double work)
{
	*array_push(replay->blocks, replay->nr_blocks) = (struct block){ start, end, work };
}

/* The backlog lies between two samples. */
static void add_backlog(struct replay *replay, const struct usage_sample *first,
			const struct usage_sample *last)
{
	const struct usage_sample *end = &replay->samples[replay->count - 1];
	const double work = last->used - first->used;
	/* The CPUs that it kept busy or throttled, but no more than it was ever seen to use. */
	const double cpus = (work + last->throttled - first->throttled) /
			    MAX(last[-1].time - first->time, 1);
	double peak = 0, rate, start;

	for (const struct usage_sample *s = first + 1; s <= last; s++)
		peak = MAX(peak, rate_in(s));
	if (!work)
		return;
	rate = MIN(cpus, peak);
	/* A throttle from before the watch looks like more CPUs, unless the backlog is long. */
	if (first != replay->samples || last - first > 10 * SAMPLES_PER_PERIOD)
		replay->most_cpus = MAX(replay->most_cpus, rate);
	start = MAX(first->time, first[1].time - (first[1].used - first->used) / rate);
	add_block(replay, start, MIN(start + work / rate, last->time), work);
	/* A throttle that has not ended yet looks like a sleep. */
	if (first == replay->samples || end->time - last->time < replay->period)
		replay->most_cut = MAX(replay->most_cut, work);
	else
		replay->most_whole = MAX(replay->most_whole, work);
}

static void make_blocks(struct replay *replay)
{
	const struct usage_sample *s = replay->samples;

	for (size_t first = 0, last; first + 1 < replay->count; first = last) {
		/* The step after those that are pressing has the rest of the work. */
		for (last = first + 1; last + 1 < replay->count && replay->pressing[last];)
			last++;
		if (s[last].throttled > s[first].throttled)
			add_backlog(replay, &s[first], &s[last]);
		else
			for (size_t i = first; i < last; i++)
				add_block(replay, s[i].time, s[i + 1].time,
					  s[i + 1].used - s[i].used);
	}
}

static double work_within(const struct block *block, double start, double end)
{
	if (block->start >= start && block->end <= end)
		return block->work;
	return block->work * (MIN(end, block->end) - MAX(start, block->start)) /
	       (block->end - block->start);
}

/* The busiest window begins where a block begins, or ends where one ends. */
static double busiest_period(const struct replay *replay)
{
	const struct block *b = replay->blocks;
	double most = 0;

	for (size_t i = 0; i < replay->nr_blocks; i++) {
		const double end = b[i].start + replay->period, start = b[i].end - replay->period;
		double after = 0, before = 0;

		for (size_t n = i; n < replay->nr_blocks && b[n].start < end; n++)
			after += work_within(&b[n], b[i].start, end);
		for (size_t n = i + 1; n-- && b[n].end > start;)
			before += work_within(&b[n], start, b[i].end);
		most = MAX(most, MAX(after, before));
	}
	return most;
}

struct demand demand_find(const struct usage_sample *samples, size_t count, int64_t quota,
			  int64_t period)
{
	struct replay replay = {
		.samples = samples, .count = count, .quota = quota, .period = period,
		.pressing = xcalloc(count + 1, sizeof(bool)),
	};
	const size_t throttles = mark_steps(&replay);
	struct demand demand = {};

	if (throttles) {
		const int64_t periods = (samples[count - 1].time - samples[0].time) / period;

		make_blocks(&replay);
		demand.was_throttled = true;
		demand.time = MAX(busiest_period(&replay), quota);
		demand.further_cpus = MAX(lround(replay.most_cpus) - 1, 0);
		demand.at_least = throttles >= ALWAYS * periods ||
				  replay.most_cut >= MARGIN * replay.most_whole;
	} else {
		make_blocks(&replay);
		demand.time = MIN(busiest_period(&replay), quota);
	}
	free(replay.pressing);
	free(replay.blocks);
	return demand;
}

uint64_t demand_quota(const struct demand *demand)
{
	const uint64_t with_slices = demand->time + demand->further_cpus * SLICE;

	return roundup(MAX(saturate(demand->time * MARGIN), with_slices), NSEC_PER_MSEC);
}
