// SPDX-License-Identifier: GPL-2.0
/* Neither a task that takes a whole CPU nor one that gets none holds up an observer. */
#include <sched.h>

#include "support/fixture.h"

static struct worker *real_time_worker(void)
{
	struct worker *worker = worker_start("", 1);

	must(!sched_setscheduler(worker->tid, SCHED_FIFO, &(struct sched_param){ 10 }));
	return worker;
}

TEST_F(module, unloading_gets_past_a_real_time_task_that_spins)
{
	struct worker *worker;

	if (kernel_is_realtime())
		SKIP(return, "on PREEMPT_RT such a task starves RCU");
	worker = real_time_worker();
	worker_post(worker, spin, 0);
	worker_see_progress(worker);
	EXPECT_EQ(module_unload(), 0);
	worker_stop(worker);
}

static void pass_region(long number)
{
	char name[24];

	snprintf(name, sizeof(name), "%ld", number);
	must(!begin_region((long)name) && !end_region(0));
}

/* Needs more entries than the CPU's own buffer holds. */
static long flood_and_spin(long regions)
{
	while (regions--)
		pass_region(regions);
	return spin(0);
}

TEST_F(module, observers_get_past_a_real_time_task_that_fills_its_buffer)
{
	struct worker *worker;
	int sock;

	if (kernel_is_realtime())
		SKIP(return, "on PREEMPT_RT such a task starves RCU");
	sock = observe(U32(CPUS, BIT(1)), U32(FLAGS, CGPERF_F_REGIONS));
	worker = real_time_worker();
	worker_post(worker, flood_and_spin, 1000);
	worker_see_progress(worker);

	EXPECT_EQ(request(observe(U32(CPUS, BIT(2))), READ), 0);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply).calls, 1000);
	EXPECT_FALSE(is_degraded(&self->reply));
	worker_stop(worker);
}

/* Each name is new, and from the 1,025th on needs the room of an old one. */
static long name_regions(long unused)
{
	while (!this_worker->stop)
		pass_region(this_worker->progress++);
	return 0;
}

static long read_often(long unused)
{
	for (const int sock = observe(); !this_worker->stop; this_worker->progress++)
		must(!try_dump(NULL, sock));
	return 0;
}

TEST_F(module, starved_user_and_reader_hold_up_no_observer)
{
	struct worker *starved[] = { worker_start("a", 1), worker_start("a", 1) };

	run(starved[0], become_user, NOBODY);
	worker_post(starved[0], name_regions, 0);
	worker_post(starved[1], read_often, 0);
	for (int i = 0; i < 2; i++) {
		worker_see_progress(starved[i]);
		ASSERT_EQ(sched_setscheduler(starved[i]->tid, SCHED_IDLE, &(struct sched_param){}), 0);
	}
	for (int i = 0; i < 4; i++)
		worker_post(worker_start("a", 1), spin, 0);
	for (int i = 0; i < 10; i++) {
		const int sock = observe(U32(FLAGS, CGPERF_F_REGIONS));

		EXPECT_GT(read_sum(sock, U64(CGROUP_ID, cgroup_id("a"))).time, 0);
		close(sock);
	}
}

TEST_HARNESS_MAIN
