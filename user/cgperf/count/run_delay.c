// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the threads' schedstat, in the cgroups that were under pressure for a CPU. It is a lower
 * bound: it lacks threads that have exited, waits that go on, and threads past the budget.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/file.h"
#include "count/run_delay.h"
#include "target/cgroup.h"
#include "target/proc.h"

#define MAX_THREADS 4096	/* in one collect */

struct thread {
	uint64_t delay;
	unsigned int collect;	/* in which it was last read */
};

struct run_delay {
	struct totals *totals;
	struct hash threads;	/* by id */
	unsigned int collects;
	size_t budget;
	bool knows_all;		/* a thread that is not known was started after the first collect */
	int64_t last_time, elapsed;
	uint64_t machine_irq;
};

static uint64_t gain_of(struct run_delay *delay, pid_t tid)
{
	struct thread *thread;
	char path[64], text[128];
	uint64_t now, step;

	snprintf(path, sizeof(path), "/proc/%d/schedstat", tid);
	if (!file_read_text(path, text, sizeof(text)) || sscanf(text, "%*u %" SCNu64, &now) != 1)
		return 0;
	thread = hash_get(&delay->threads, &tid, sizeof(tid));
	step = thread->collect || delay->knows_all ? now - MIN(thread->delay, now) : 0;
	*thread = (struct thread){ now, delay->collects };
	/* A thread that has moved here brings its old waits along. */
	return MIN(step, (uint64_t)delay->elapsed);
}

static void collect_cgroup(struct run_delay *delay, struct owner *owner)
{
	struct totals *totals = delay->totals;
	size_t count;
	pid_t *tids = cgroup_tasks(owner->name, "cgroup.threads", &count);

	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	delay->budget--;
	for (size_t i = 0; i < count && delay->budget; i++, delay->budget--)
		totals->step->figure[FIGURE_RUN_DELAY] += gain_of(delay, tids[i]);
	if (totals->step->figure[FIGURE_RUN_DELAY])
		totals_add_upwards(totals, owner, totals->step);
	free(tids);
}

static void collect_machine(struct run_delay *delay)
{
	struct totals *totals = delay->totals;
	uint64_t irq = 0, softirq = 0, steal = 0, now;
	char text[256];

	file_read_text("/proc/stat", text, sizeof(text));
	if (sscanf(text, "cpu %*u %*u %*u %*u %*u %" SCNu64 " %" SCNu64 " %" SCNu64, &irq, &softirq,
		   &steal) != 3)
		return;
	now = (irq + softirq + steal) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	totals->step->figure[FIGURE_MACHINE_IRQ] = now - MIN(delay->machine_irq, now);
	delay->machine_irq = now;
	totals_add(totals, totals->owners[0], NO_CPU, totals->step);
}

/* Threads that were never read again have mostly exited. The others only lose one interval. */
static void bound_memory(struct run_delay *delay)
{
	if (delay->threads.count < 16 * MAX_THREADS)
		return;
	hash_free(&delay->threads);
	delay->knows_all = false;
}

void run_delay_collect(struct run_delay *delay)
{
	const struct totals *totals = delay->totals;
	const enum figure sign = totals->reading.counted[FIGURE_CPU_STALL] ? FIGURE_CPU_STALL :
									     FIGURE_TIME;
	const bool first = !delay->collects++;
	const int64_t now = monotonic_ns();

	delay->elapsed = now - delay->last_time;
	delay->last_time = now;
	delay->budget = MAX_THREADS;
	collect_machine(delay);
	/* The root's threads are mostly the kernel's, and nobody asks what holds those back. */
	for (size_t i = 1; i < totals->nr_owners && delay->budget; i++)
		if (totals->owners[i]->cgroup && totals->reading.counted[FIGURE_RUN_DELAY] &&
		    (first || totals->owners[i]->total[SPAN_INTERVAL].sum->figure[sign]))
			collect_cgroup(delay, totals->owners[i]);
	delay->knows_all = delay->budget && (first || delay->knows_all);
	bound_memory(delay);
}

struct run_delay *run_delay_open(struct totals *totals)
{
	struct run_delay *delay = xcalloc(1, sizeof(*delay));

	delay->totals = totals;
	delay->threads.value_size = sizeof(struct thread);
	totals_set_figure(totals, FIGURE_MACHINE_IRQ, NULL);
	totals_set_figure(totals, FIGURE_RUN_DELAY,
			  proc_has_our_pids() && !access("/proc/self/schedstat", R_OK) ? NULL :
			  "/proc has no schedstat of these threads");
	return delay;
}

void run_delay_close(struct run_delay *delay)
{
	if (delay)
		hash_free(&delay->threads);
	free(delay);
}
