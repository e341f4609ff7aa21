// SPDX-License-Identifier: GPL-2.0
/* Run-queue waits, and who is blamed for them. */
#include <sched.h>

#include "support/fixture.h"

static __u64 scheduler_figure(const struct worker *worker, int field)
{
	worker_settle(worker);
	return number_after(file_read("/proc/%d/schedstat", worker->tid), "", field);
}

static __u64 run_delay(const struct worker *worker)
{
	return scheduler_figure(worker, 1);
}

static int observe_waits(void)
{
	return observe(U32(FLAGS, CGPERF_F_WAITS));
}

static __u64 start_hog(const char *cgroup, int cpu)
{
	worker_post(worker_start(cgroup, cpu), spin, 0);
	return cgroup_id(cgroup);
}

TEST_F(module, wait_and_its_histogram_match_schedstat)
{
	struct worker *workers[] = {
		worker_start("a", 1), worker_start("a", 1), worker_start("a/b", 1)
	};
	__u64 delay = 0, arrivals = 0, waits = 0, least = 0;
	struct total total;
	int sock;

	start_hog("hog", 1);
	for (int i = 0; i < 3; i++) {
		delay -= run_delay(workers[i]);
		arrivals -= scheduler_figure(workers[i], 2);
	}
	sock = observe_waits();
	worker_post(workers[0], nap, 1000);
	worker_post(workers[1], spin, 0);
	run(workers[2], burn, 400);
	for (int i = 0; i < 3; i++) {
		if (i < 2)
			worker_stop(workers[i]);
		delay += run_delay(workers[i]);
		arrivals += scheduler_figure(workers[i], 2);
	}
	total = read_sum(sock, U64(CGROUP_ID, cgroup_id("a")));
	EXPECT_NEAR(total.wait, delay, 2, 0);
	EXPECT_EQ(total.throttled, 0);
	for (int n = 0; n < CGPERF_WAIT_BUCKETS; n++) {
		waits += total.histogram[n];
		least += total.histogram[n] << n;
	}
	EXPECT_NEAR(waits, arrivals, 2, 2);
	EXPECT_BETWEEN(total.wait + waits, least, 2 * least + waits);
}

TEST_F(module, wait_that_spans_a_migration_matches_schedstat)
{
	struct worker *worker = worker_start("a", 1);
	const struct attribute a = U64(CGROUP_ID, cgroup_id("a"));
	const int sock = observe_waits();
	__u64 delay, wait;

	for (int i = 0; i < 6; i++)
		start_hog("hog", 1 + i % 2);
	/* Of a task's very first wait, only the part on the last CPU is known. */
	run(worker, work, 0);
	delay = run_delay(worker);
	wait = read_sum(sock, a).wait;
	worker_post(worker, spin, 0);
	for (int i = 0; i < 60; i++) {
		usleep(7000);
		ASSERT_EQ(pin(worker->tid, 1 + i % 2), 0);
	}
	worker_stop(worker);
	delay = run_delay(worker) - delay;
	EXPECT_NEAR(read_sum(sock, a).wait - wait, delay, 2, 0);
}

TEST_F(module, hog_is_named_and_bystander_is_not)
{
	struct worker *worker = worker_start("victim", 1);
	const __u64 hog = start_hog("hog", 1), bystander = start_hog("bystander", 2);
	const __u64 victim = cgroup_id("victim");
	const int sock = observe_waits(), plain = observe();
	__u64 wait, timers;

	/* It never preempts, and so is never preempted. */
	ASSERT_EQ(sched_setscheduler(worker->tid, SCHED_BATCH, &(struct sched_param){}), 0);
	worker_post(worker, nap, 3000);
	wait_for(worker->progress > 60);
	worker_stop(worker);
	dump(&self->reply, sock);
	wait = sum(&self->reply, victim).wait;
	EXPECT_GT(wait, 0);
	/* With PREEMPT_RT a kernel thread runs the timer, and the victim waits behind that too. */
	timers = kernel_is_realtime() ? blame(&self->reply, victim, cgroup_id("")) : 0;
	EXPECT_GT(blame(&self->reply, victim, hog), 0);
	EXPECT_BETWEEN(blame(&self->reply, victim, hog) + timers, wait * 0.8, wait);
	EXPECT_LE(blame(&self->reply, victim, 0), wait);
	EXPECT_EQ(blame(&self->reply, victim, bystander), 0);
	dump(&self->reply, plain);
	EXPECT_EQ(sum(&self->reply).wait + blame(&self->reply, victim, 0), 0);
}

TEST_F(module, blame_is_shared_among_hogs_and_finds_them_in_a_crowd)
{
	struct worker *worker = worker_start("victim", 1);
	const __u64 victim = cgroup_id("victim");
	const int sock = observe_waits();
	__u64 big, small, wait;

	for (int i = 0; i < 12; i++)
		worker_post(worker_start((char[]){ 'a' + i, '\0' }, 1), nap, 100000);
	big = start_hog("big", 1);
	start_hog("big", 1);
	start_hog("big", 1);
	small = start_hog("small", 1);
	run(worker, burn, 300);
	dump(&self->reply, sock);
	wait = sum(&self->reply, victim).wait;
	EXPECT_BETWEEN(blame(&self->reply, victim, big), wait * 0.5, wait * 0.9);
	EXPECT_BETWEEN(blame(&self->reply, victim, small), wait * 0.1, wait * 0.4);
}

static long wake_often(long wakee)
{
	for (int i = 0; i < 200; i++)
		run((struct worker *)wakee, work, 0);
	return 0;
}

/*
 * Each has a hog to wait behind. The scheduler leaves out the time that an idle CPU takes
 * to wake, which under QEMU can exceed all the other waits of a task.
 */
TEST_F(module, wait_belongs_to_the_wakee)
{
	struct worker *b = worker_start("b", 1), *a = worker_start("a", 2);
	const __u64 hog = start_hog("hog", 1);
	__u64 delay_a, delay_b;
	int sock;

	start_hog("hog", 2);
	ASSERT_EQ(sched_setscheduler(a->tid, SCHED_BATCH, &(struct sched_param){}), 0);
	ASSERT_EQ(sched_setscheduler(b->tid, SCHED_BATCH, &(struct sched_param){}), 0);
	delay_a = -run_delay(a);
	delay_b = -run_delay(b);
	sock = observe_waits();
	run(a, wake_often, b);
	delay_a += run_delay(a);
	delay_b += run_delay(b);
	dump(&self->reply, sock);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("b")).wait, delay_b, 2, 0);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("a")).wait, delay_a, 2, 0);
	EXPECT_GT(blame(&self->reply, cgroup_id("b"), hog), 0);
	EXPECT_EQ(blame(&self->reply, cgroup_id("b"), cgroup_id("a")), 0);
}

/* The thread takes over the pid of its leader, and sleeps until that has gone. */
TEST_F(module, exec_by_a_thread_does_not_book_its_old_waits_again)
{
	struct worker *leader = worker_start("a", 1), *thread = worker_thread(leader);
	const struct attribute a = U64(CGROUP_ID, cgroup_id("a"));
	const int sock = observe_waits();
	__u64 delay, wait;

	for (int i = 0; i < 3; i++)
		start_hog("hog", 1);
	run(leader, work, 0);
	run(thread, burn, 1000);
	delay = run_delay(thread);
	wait = read_sum(sock, a).wait;
	worker_exec(thread);
	EXPECT_NEAR(read_sum(sock, a).wait - wait, run_delay(thread) - delay, 10, delay / 2);
}

TEST_HARNESS_MAIN
