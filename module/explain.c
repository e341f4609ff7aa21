// SPDX-License-Identifier: GPL-2.0
/*
 * A stall comes with the spans in which its thread was runnable. Each unthrottled span
 * is laid over the slices of the CPU that it waited for, and the overlaps are added up
 * by thread. Unlike blame this is exact, and costs a step for each slice.
 */

#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/sched/clock.h>

#include "explain.h"
#include "slice.h"

#define HASH_BITS_OF_TALLY	10
#define MAX_TALLIED		768	/* threads; the time of any more goes to "others" */
/* A reader who asks for slices has asked for work, so copying so many counts as one step. */
#define COPIES_PER_STEP		16

struct cgperf_explainer {
	struct pid_namespace *pid_ns;	/* held */
	const struct cpumask *slice_cpus;	/* NULL unless the reader wants slices */
	/* The rest is about the stall at hand. */
	s64 to_monotonic;
	u64 others, idle, steps;
	unsigned int nr_tallied, nr_slices;
	u16 places[1 << HASH_BITS_OF_TALLY];	/* open addressing; 1 is tally[0], and 0 is free */
	struct cgperf_culprit tally[MAX_TALLIED];
	struct cpumask copied;
	struct cgperf_slice slices[];
};

static size_t explainer_size(bool with_slices)
{
	return sizeof(struct cgperf_explainer) +
	       (with_slices ? CGPERF_MAX_SLICES * sizeof(struct cgperf_slice) : 0);
}

static u32 reader_id(const struct cgperf_explainer *explainer, pid_t id)
{
	if (explainer->pid_ns == &init_pid_ns)
		return id;
	rcu_read_lock();
	id = pid_nr_ns(find_pid_ns(id, &init_pid_ns), explainer->pid_ns);
	rcu_read_unlock();
	return id;
}

/* Slices come the last first, so a thread is listed under its last name. */
static void tally(struct cgperf_explainer *explainer, const struct cgperf_slice *slice, u64 time)
{
	unsigned int place = hash_32(slice->tid, HASH_BITS_OF_TALLY);
	struct cgperf_culprit *culprit;

	for (; explainer->places[place]; place = (place + 1) % ARRAY_SIZE(explainer->places)) {
		culprit = &explainer->tally[explainer->places[place] - 1];
		if (culprit->tid == slice->tid && culprit->cgroup == slice->cgroup) {
			culprit->time += time;
			return;
		}
	}
	if (explainer->nr_tallied == MAX_TALLIED) {
		explainer->others += time;
		return;
	}
	culprit = &explainer->tally[explainer->nr_tallied++];
	explainer->places[place] = explainer->nr_tallied;
	*culprit = (struct cgperf_culprit){ slice->cgroup, time, slice->pid, slice->tid };
	memcpy(culprit->comm, slice->comm, sizeof(culprit->comm));
}

/* Tallies up to @limit of the span, from its end. Returns how much the slices reach. */
static u64 tally_span(struct cgperf_explainer *explainer, const struct cgperf_span *span, u64 limit)
{
	const u64 first = span->end - min(span->end - span->start, limit);
	struct cgperf_slice_cursor cursor;
	struct cgperf_slice slice;
	u64 sum = 0, end = span->end;

	cgperf_slice_seek(&cursor, span->cpu, end);
	while (end > first && cgperf_slice_previous(&cursor, &slice)) {
		const u64 start = max(slice.start, first);
		const u64 time = max_t(s64, min(slice.end, end) - start, 0);

		if (!slice.tid)
			explainer->idle += time;
		else if (time)
			tally(explainer, &slice, time);
		explainer->steps++;
		sum += time;
		end = min(end, start);
	}
	return sum;
}

/* Keeps the culprits sorted, the longest first. Whoever finds no place goes to "others". */
static void rank(struct cgperf_explanation *result, const struct cgperf_culprit *new)
{
	struct cgperf_culprit *place = result->culprits + result->nr_culprits;

	if (result->nr_culprits < CGPERF_MAX_CULPRITS) {
		result->nr_culprits++;
	} else {
		place--;
		result->others += min(place->time, new->time);
		if (place->time >= new->time)
			return;
	}
	for (; place != result->culprits && place[-1].time < new->time; place--)
		*place = place[-1];
	*place = *new;
}

static void find_culprits(struct cgperf_explainer *explainer, const struct cgperf_span_list *waits,
			  struct cgperf_explanation *result)
{
	const struct cgperf_elapsed *elapsed = &result->stall.elapsed;
	u64 left = elapsed->wait - elapsed->throttled;

	memset(explainer->places, 0, sizeof(explainer->places));
	explainer->nr_tallied = 0;
	explainer->others = 0;
	explainer->idle = 0;
	explainer->steps = 0;
	for (unsigned int i = waits->nr; i--;)
		if (waits->span[i].kind == CGPERF_SPAN_QUEUED)
			left -= tally_span(explainer, &waits->span[i], left);

	result->others = explainer->others;
	result->idle = explainer->idle;
	result->unexplained = left;
	for (unsigned int i = 0; i < explainer->nr_tallied; i++)
		rank(result, &explainer->tally[i]);
	for (unsigned int i = 0; i < result->nr_culprits; i++) {
		result->culprits[i].pid = reader_id(explainer, result->culprits[i].pid);
		result->culprits[i].tid = reader_id(explainer, result->culprits[i].tid);
	}
	result->steps = explainer->steps + result->nr_slices / COPIES_PER_STEP;
}

/* Copies what @cpu ran during the stall, and for a quarter as long on either side of it. */
static void copy_slices(struct cgperf_explainer *explainer, unsigned int cpu,
			const struct cgperf_elapsed *elapsed)
{
	const u64 start = elapsed->end - min(elapsed->end, elapsed->wall + elapsed->wall / 4);
	struct cgperf_slice_cursor cursor;
	struct cgperf_slice slice;

	if (explainer->nr_slices == CGPERF_MAX_SLICES ||
	    !cpumask_test_cpu(cpu, explainer->slice_cpus) ||
	    cpumask_test_and_set_cpu(cpu, &explainer->copied))
		return;
	cgperf_slice_seek(&cursor, cpu, min(cpu_clock(cpu), elapsed->end + elapsed->wall / 4));
	while (explainer->nr_slices < CGPERF_MAX_SLICES && cgperf_slice_previous(&cursor, &slice) &&
	       slice.end > start) {
		if (!slice.tid || slice.end <= slice.start)
			continue;
		slice.start += explainer->to_monotonic;
		slice.end += explainer->to_monotonic;
		slice.pid = reader_id(explainer, slice.pid);
		slice.tid = reader_id(explainer, slice.tid);
		explainer->slices[explainer->nr_slices++] = slice;
	}
}

/* The CPUs that the thread waited for come first, as there may be no room for all. */
static void find_slices(struct cgperf_explainer *explainer, const struct cgperf_stall *stall,
			const struct cgperf_span_list *waits)
{
	unsigned int cpu;

	cpumask_clear(&explainer->copied);
	copy_slices(explainer, stall->cpu, &stall->elapsed);
	for (unsigned int i = 0; i < waits->nr; i++)
		copy_slices(explainer, waits->span[i].cpu, &stall->elapsed);
	for_each_online_cpu(cpu)
		copy_slices(explainer, cpu, &stall->elapsed);
}

/* The result has a reference of its own to the region. It is NULL if memory has run out. */
struct cgperf_explanation *cgperf_explain(struct cgperf_explainer *explainer,
					  const struct cgperf_stall *stall,
					  const struct cgperf_span_list *waits)
{
	struct cgperf_explanation *result = NULL;
	unsigned long flags;
	size_t size;

	local_irq_save(flags);
	explainer->to_monotonic = ktime_get_ns() - local_clock();
	local_irq_restore(flags);
	explainer->nr_slices = 0;
	if (explainer->slice_cpus)
		find_slices(explainer, stall, waits);
	size = struct_size(result, slices, explainer->nr_slices);
	if (cgperf_has_spare_bytes(size))
		result = cgperf_alloc(size);
	if (!result)
		return NULL;
	result->nr_slices = explainer->nr_slices;
	memcpy(result->slices, explainer->slices, result->nr_slices * sizeof(*result->slices));

	result->stall = *stall;
	cgperf_region_get(stall->region);
	find_culprits(explainer, waits, result);
	result->stall.elapsed.end += explainer->to_monotonic;
	result->stall.pid = reader_id(explainer, stall->pid);
	result->stall.tid = reader_id(explainer, stall->tid);
	result->nr_stretches = waits->nr;
	for (unsigned int i = 0; i < waits->nr; i++)
		result->stretches[i] = (struct cgperf_stretch){
			.start = waits->span[i].start + explainer->to_monotonic,
			.end = waits->span[i].end + explainer->to_monotonic,
			.quota = waits->span[i].cgroup,
			.cpu = waits->span[i].cpu,
			.throttled = waits->span[i].kind == CGPERF_SPAN_THROTTLED,
		};
	return result;
}

void cgperf_explanation_free(struct cgperf_explanation *explanation)
{
	cgperf_region_put(explanation->stall.region);
	cgperf_free(explanation, struct_size(explanation, slices, explanation->nr_slices));
}

/* @slice_cpus are those whose slices the reader wants, or NULL. They must outlive the result. */
struct cgperf_explainer *cgperf_explainer_create(struct pid_namespace *pid_ns,
						 const struct cpumask *slice_cpus)
{
	struct cgperf_explainer *explainer = cgperf_alloc(explainer_size(slice_cpus));

	if (explainer) {
		explainer->pid_ns = get_pid_ns(pid_ns);
		explainer->slice_cpus = slice_cpus;
	}
	return explainer;
}

/* Takes NULL. */
void cgperf_explainer_destroy(struct cgperf_explainer *explainer)
{
	if (!explainer)
		return;
	put_pid_ns(explainer->pid_ns);
	cgperf_free(explainer, explainer_size(explainer->slice_cpus));
}
