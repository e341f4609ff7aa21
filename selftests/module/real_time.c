// SPDX-License-Identifier: GPL-2.0
/* A real-time task that never sleeps starves the module's thread on its CPU, but nobody else. */
#include <glob.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>

#include "support/fixture.h"

#define WORKQUEUE_CPUS "/sys/devices/virtual/workqueue/cpumask"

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

static pid_t find_thread(const char *comm)
{
	glob_t tasks;
	pid_t tid = 0;

	must(!glob("/proc/[0-9]*", 0, NULL, &tasks));
	for (char **task = tasks.gl_pathv; *task && !tid; task++)
		if (!strcmp(file_read("%s/comm", *task), comm))
			tid = atoi(*task + strlen("/proc/"));
	globfree(&tasks);
	must(tid);
	return tid;
}

/* Uses up rows until the stand-in refills their pool, wakes when it allocates, and spins. */
static long preempt_stand_in(long tid)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = tracepoint_id("kmem/kmalloc"),
		.sample_period = 1,
		.wakeup_events = 1,
	};
	struct pollfd allocated = { event_open(attr, tid, -1, -1, 0), POLLIN };
	int regions = 0;
	char name[16];

	must(mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, allocated.fd, 0) != MAP_FAILED);
	do {
		do {
			snprintf(name, sizeof(name), "%d", regions);
			must(!begin_region((long)name) && !end_region(0));
		} while (++regions % 80);
	} while (!poll(&allocated, 1, 1000));
	return spin(0);
}

TEST_F(module, observers_get_past_a_stand_in_that_is_preempted)
{
	const pid_t stand_in = find_thread("cgperf/1\n");
	struct worker *worker;
	char cpus[32];
	int sock;

	if (kernel_is_realtime())
		SKIP(return, "on PREEMPT_RT such a task starves RCU");
	sock = observe(U32(CPUS, BIT(1)), U32(FLAGS, CGPERF_F_REGIONS));
	worker = real_time_worker();
	/* The module's worker is late, since it may run only behind the real-time task. */
	snprintf(cpus, sizeof(cpus), "%.31s", file_read(WORKQUEUE_CPUS));
	ASSERT_EQ(file_write("2", WORKQUEUE_CPUS), 0);
	worker_post(worker, preempt_stand_in, stand_in);
	worker_see_progress(worker);
	ASSERT_EQ(file_write(cpus, WORKQUEUE_CPUS), 0);

	EXPECT_EQ(request(observe(U32(CPUS, BIT(2))), READ), 0);
	EXPECT_EQ(request(sock, READ), 0);
	worker_stop(worker);
	wait_for(sched_getscheduler(stand_in) == SCHED_FIFO);
}

TEST_HARNESS_MAIN
