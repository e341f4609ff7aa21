// SPDX-License-Identifier: GPL-2.0
/* Sampled blame against a stock trace of the scheduler. NEIGHBORS and CPUS vary the load. */
#include <math.h>
#include <sched.h>
#include <sys/resource.h>

#include "support/fixture.h"
#include "support/trace.h"

#define MAX_NEIGHBORS 50

/* The first is a hog that stays on CPU 1. The others go where the scheduler puts them. */
static struct worker *start_neighbor(int index, int neighbors, int cpus, __u64 *id)
{
	struct worker *worker;
	char text[32];
	cpu_set_t set;

	snprintf(text, sizeof(text), "jobs/%d", index);
	worker = worker_start(text, 1 + index % cpus);
	*id = cgroup_id(text);
	CPU_ZERO(&set);
	for (int cpu = 1; cpu <= (index ? cpus : 1); cpu++)
		CPU_SET(cpu, &set);
	must(!sched_setaffinity(worker->tid, sizeof(set), &set));
	must(index || !setpriority(PRIO_PROCESS, worker->tid, neighbors > 4 ? -12 : -4));
	return worker;
}

TEST_F(module, each_share_is_within_5_points_of_the_trace)
{
	const int nr = setting("NEIGHBORS", MAX_NEIGHBORS), cpus = setting("CPUS", 3);
	struct worker *victim = worker_start("victim", 1), *workers[MAX_NEIGHBORS];
	__u64 ids[MAX_NEIGHBORS], shares[MAX_NEIGHBORS] = {};
	__u64 attributed = 0, wait, traced;
	const __u64 id = cgroup_id("victim");
	struct traced trace[1 + MAX_NEIGHBORS] = { { victim } }, *truth = trace + 1;
	double worst = 0;
	int sock;

	for (int i = 0; i < nr; i++) {
		workers[i] = start_neighbor(i, nr, cpus, &ids[i]);
		truth[i].worker = workers[i];
	}
	sock = observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME | CGPERF_F_SUM_CPUS));
	trace_start();
	for (int i = 0; i < nr; i++)
		worker_post(workers[i], spin, 0);
	worker_post(victim, spin, 0);
	for (int step = 1; step <= 100; step++) {
		usleep(100000);
		/* Mostly in the middle of a wait. */
		ASSERT_EQ(pin(victim->tid, 1 + step % cpus), 0);
		if (step == 100)
			worker_stop(victim);
		if (step % 10)
			continue;
		dump(&self->reply, sock);
		attributed += share_of(&self->reply, id, 0);
		for (int i = 0; i < nr; i++)
			shares[i] += share_of(&self->reply, id, ids[i]);
	}
	for (int i = 0; i < nr; i++)
		workers[i]->stop = true;
	trace_read(trace, 1 + nr);
	traced = trace[0].wait;

	wait = sum(&self->reply, id).wait;
	EXPECT_NEAR(wait, traced, 2, 0);
	EXPECT_BETWEEN(attributed, wait * 0.95, wait);
	for (int i = 0; i < nr; i++) {
		const double error = 100.0 * shares[i] / wait - 100.0 * truth[i].held_up / traced;

		worst = fmax(worst, fabs(error));
	}
	EXPECT_TRUE(worst <= 5);
	TH_LOG("%.1f%% attributed; the hog has %.1f%%; the worst share is %.1f points off",
	       100.0 * attributed / wait, 100.0 * truth[0].held_up / traced, worst);
}

TEST_HARNESS_MAIN
