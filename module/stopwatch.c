// SPDX-License-Identifier: GPL-2.0
/*
 * While calls are timed, a thread that enters a region gets a stopwatch. The switch probe
 * adds up in it how long the thread was off the CPU, and how much of that it waited. A
 * begin marks those sums and the clock, and the end subtracts the mark. So a switch
 * costs the same however deep the regions are nested.
 */

#include <linux/sched/clock.h>

#include "compat.h"
#include "memory.h"
#include "stopwatch.h"

struct cgperf_mark {
	u64 time, off_cpu, wait, throttled;
	unsigned long round;	/* in which it was made; 0 once its call has ended */
};

DEFINE_STATIC_KEY_FALSE(cgperf_calls_timed);
atomic_long_t cgperf_calls_missed;
/* Counts the times that timing began, and is 0 while it is off: older marks missed switches. */
static unsigned long this_round __read_mostly;
static atomic_long_t bytes;

static size_t bytes_of(unsigned int nr_marks)
{
	const size_t room = nr_marks ? roundup_pow_of_two(nr_marks) : 0;

	return kmalloc_size_roundup(sizeof(struct cgperf_stopwatch)) +
	       kmalloc_size_roundup(room * sizeof(struct cgperf_mark));
}

/* Any user can start threads, so all stopwatches may fill an eighth of the memory. */
static noinline bool make_room(struct cgperf_stopwatch **place, unsigned int depth)
{
	struct cgperf_stopwatch *stopwatch = *place;

	if (atomic_long_read(&bytes) > READ_ONCE(cgperf_max_bytes) / 8 ||
	    !cgperf_has_spare_bytes(bytes_of(depth)))
		return false;
	if (!stopwatch) {
		stopwatch = cgperf_alloc(sizeof(*stopwatch));
		if (!stopwatch)
			return false;
		atomic_long_add(bytes_of(0), &bytes);
		WRITE_ONCE(*place, stopwatch);
	}
	while (stopwatch->nr_marks <= depth) {
		struct cgperf_mark *marks = cgperf_make_room(stopwatch->marks, stopwatch->nr_marks,
							     sizeof(*marks));

		if (!marks)
			return false;
		stopwatch->marks = marks;
		atomic_long_add(bytes_of(stopwatch->nr_marks + 1) - bytes_of(stopwatch->nr_marks),
				&bytes);
		stopwatch->nr_marks++;
	}
	return true;
}

/* After the calling thread has entered a region at @depth. May sleep. */
void cgperf_stopwatch_begin(struct cgperf_stopwatch **place, unsigned int depth)
{
	const unsigned long round = READ_ONCE(this_round);
	struct cgperf_stopwatch *stopwatch;

	if (unlikely(!*place || (*place)->nr_marks <= depth) && !make_room(place, depth)) {
		atomic_long_inc(&cgperf_calls_missed);
		return;
	}
	stopwatch = *place;
	preempt_disable();
	if (!depth) {
		stopwatch->waits.nr = 0;
		stopwatch->nr_sleeps = 0;
	}
	stopwatch->marks[depth] = (struct cgperf_mark){
		local_clock(), stopwatch->off_cpu, stopwatch->wait, stopwatch->throttled, round
	};
	preempt_enable();
}

/* Before the thread leaves its region at @depth. Returns whether the call was timed. */
bool cgperf_stopwatch_end(struct cgperf_stopwatch *stopwatch, unsigned int depth,
			  struct cgperf_elapsed *call)
{
	struct cgperf_mark *mark;
	u64 off_cpu;

	lockdep_assert_irqs_disabled();
	if (!stopwatch || depth >= stopwatch->nr_marks)
		return false;
	mark = &stopwatch->marks[depth];
	if (!mark->round || mark->round != READ_ONCE(this_round))
		return false;
	mark->round = 0;
	off_cpu = stopwatch->off_cpu - mark->off_cpu;
	call->end = local_clock();
	/* The clocks of two CPUs may differ a little. */
	call->wall = max_t(s64, call->end - mark->time, off_cpu);
	call->run = call->wall - off_cpu;
	call->wait = stopwatch->wait - mark->wait;
	call->throttled = stopwatch->throttled - mark->throttled;
	return true;
}

/*
 * At the wake-up of the thread, which is in a region at @depth. A sleep is added only to others of
 * the same call, so that an inner call can tell its own. If the list is full, the shortest goes.
 */
void cgperf_stopwatch_note_sleep(struct cgperf_stopwatch *stopwatch, unsigned int depth,
				 enum cgperf_item item, u64 cgroup, u64 now)
{
	const struct cgperf_timed_sleep new = {
		stopwatch->left, { cgroup, max_t(s64, now - stopwatch->left, 0), item }
	};
	struct cgperf_timed_sleep *first = stopwatch->sleeps, *shortest = first;

	/* A thread that sleeps to get more marks has none yet for its depth. */
	if (depth >= stopwatch->nr_marks)
		return;
	for (struct cgperf_timed_sleep *old = first; old < first + stopwatch->nr_sleeps; old++) {
		if (old->sleep.item == item && old->sleep.cgroup == cgroup &&
		    old->start >= stopwatch->marks[depth].time) {
			old->sleep.time += new.sleep.time;
			return;
		}
		if (old->sleep.time < shortest->sleep.time)
			shortest = old;
	}
	if (stopwatch->nr_sleeps < CGPERF_MAX_SLEEPS)
		first[stopwatch->nr_sleeps++] = new;
	else if (new.sleep.time > shortest->sleep.time)
		*shortest = new;
}

/* Takes NULL. */
void cgperf_stopwatch_destroy(struct cgperf_stopwatch *stopwatch)
{
	if (!stopwatch)
		return;
	atomic_long_sub(bytes_of(stopwatch->nr_marks), &bytes);
	cgperf_free_array(stopwatch->marks, stopwatch->nr_marks, sizeof(*stopwatch->marks));
	cgperf_free(stopwatch, sizeof(*stopwatch));
}

int cgperf_stopwatches_start(void)
{
	static unsigned long rounds;

	static_branch_enable(&cgperf_calls_timed);
	WRITE_ONCE(this_round, ++rounds);
	return 0;
}

void cgperf_stopwatches_stop(void)
{
	WRITE_ONCE(this_round, 0);
	static_branch_disable(&cgperf_calls_timed);
}
