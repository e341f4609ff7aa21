// SPDX-License-Identifier: GPL-2.0
/* Waits for a CPU against a trace of the scheduler, and who is blamed for them. */
#include <sched.h>
#include <sys/prctl.h>

#include "support/fixture.h"
#include "support/trace.h"

static int observe_waits(void)
{
	return observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME));
}

static __u64 start_hog(const char *cgroup, int cpu)
{
	worker_post(worker_start(cgroup, cpu), spin, 0);
	return cgroup_id(cgroup);
}

static __u64 count_waits(const __u64 *histogram)
{
	__u64 count = 0;

	for (int n = 0; n < CGPERF_WAIT_BUCKETS; n++)
		count += histogram[n];
	return count;
}

static int bucket_of_percentile(const __u64 *histogram, int percent)
{
	const __u64 rank = count_waits(histogram) * percent / 100;
	__u64 count = histogram[0];
	int n = 0;

	while (count <= rank)
		count += histogram[++n];
	return n;
}

/* Waits until all sleep, and then starts an observer and the trace. */
static int observe_and_trace(const struct traced *workers, size_t nr)
{
	int sock;

	for (size_t i = 0; i < nr; i++)
		worker_settle(workers[i].worker);
	sock = observe_waits();
	trace_start();
	return sock;
}

static void read_both(struct reply *reply, int sock, struct traced *workers, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		worker_settle(workers[i].worker);
	trace_read(workers, nr);
	dump(reply, sock);
}

static long nap_often(long times)
{
	while (times--)
		usleep(500);
	return 0;
}

TEST_F(module, wake_up_latency_matches_the_trace_on_an_idle_and_a_busy_cpu)
{
	struct worker *idle = worker_start("idle", 1), *busy = worker_start("busy", 2);
	struct traced traced[] = { { idle }, { busy } };
	const int sock = observe_and_trace(traced, 2);

	run(idle, nap_often, 500);
	start_hog("hog", 2);
	run(busy, nap_often, 500);
	read_both(&self->reply, sock, traced, 2);
	for (int i = 0; i < 2; i++) {
		const struct total total = sum(&self->reply, cgroup_id(i ? "busy" : "idle"));

		EXPECT_NEAR(count_waits(total.histogram), traced[i].nr_waits, 1, 0);
		for (int percent = 50; percent < 100; percent += 49) {
			const int ours = bucket_of_percentile(total.histogram, percent);
			const int theirs = bucket_of_percentile(traced[i].histogram, percent);

			EXPECT_NEAR(ours, theirs, 0, 1);
			TH_LOG("%s, p%d: 2^%d ns, and 2^%d in the trace", i ? "busy" : "idle",
			       percent, ours, theirs);
		}
	}
}

/* Uses more than its share and then sleeps, which from Linux 6.12 on delays its dequeue. */
static long burn_and_nap(long milliseconds)
{
	for (; !this_worker->stop; this_worker->progress++) {
		burn(milliseconds);
		usleep(this_worker->progress % 4 * milliseconds * 8000);
	}
	return 0;
}

TEST_F(module, summed_waits_match_the_trace_while_tasks_sleep_and_migrate)
{
	struct traced traced[9] = {};
	struct worker *workers[9];
	int sock;

	for (int i = 0; i < 9; i++) {
		workers[i] = worker_start((char[]){ 'a' + i % 3, '\0' }, 1 + i / 3);
		traced[i].worker = workers[i];
	}
	for (int cpu = 1; cpu < GUEST_CPUS; cpu++)
		start_hog("hog", cpu);
	sock = observe_and_trace(traced, 9);
	for (int i = 0; i < 9; i++)
		worker_post(workers[i], burn_and_nap, 2 + i);
	/* Long, as the host may stop a CPU for 20 ms between the trace's clock and the module's. */
	for (int i = 0; i < 1200; i++) {
		usleep(5000);
		ASSERT_EQ(pin(workers[i % 9]->tid, 1 + random() % 3), 0);
		/* A read books the waits that are going on. */
		if (i % 10 == 0)
			ASSERT_EQ(request(sock, READ), 0);
	}
	for (int i = 0; i < 9; i++)
		worker_stop(workers[i]);
	read_both(&self->reply, sock, traced, 9);
	for (int i = 0; i < 3; i++) {
		const struct total total = sum(&self->reply, cgroup_id((char[]){ 'a' + i, '\0' }));
		const __u64 wait = traced[i].wait + traced[i + 3].wait + traced[i + 6].wait;

		EXPECT_NEAR(total.wait, wait, 2, 0);
		EXPECT_NEAR(count_waits(total.histogram),
			    traced[i].nr_waits + traced[i + 3].nr_waits + traced[i + 6].nr_waits, 1, 1);
		EXPECT_EQ(total.throttled, 0);
		TH_LOG("%llu us, and %llu in the trace", total.wait / 1000, wait / 1000);
	}
	EXPECT_FALSE(is_degraded(&self->reply));
}

/* Each call sets the state to sleep, and then starts a timer that has nearly run out. */
static long nap_barely(long times)
{
	must(!prctl(PR_SET_TIMERSLACK, 1));
	while (times--)
		nanosleep(&(struct timespec){ .tv_nsec = 1 }, NULL);
	return 0;
}

static long interrupt_often(long unused)
{
	return sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }) ?: nap(200);
}

TEST_F(module, preemption_on_the_way_to_sleep_is_a_wait)
{
	struct worker *victim = worker_start("victim", 1), *other = worker_start("other", 1);
	char was[16] = "";
	struct traced traced = { victim };
	const char *models = file_read("/sys/kernel/debug/sched/preempt");
	int sock;

	if (!strchr(models, '(') || sscanf(strchr(models, '('), "(%15[a-z])", was) != 1)
		SKIP(return, "needs CONFIG_PREEMPT_DYNAMIC");
	ASSERT_EQ(file_write("full", "/sys/kernel/debug/sched/preempt"), 0);
	sock = observe_and_trace(&traced, 1);
	worker_post(other, interrupt_often, 0);
	run(victim, nap_barely, 2000);
	worker_stop(other);
	read_both(&self->reply, sock, &traced, 1);
	ASSERT_EQ(file_write(was, "/sys/kernel/debug/sched/preempt"), 0);
	EXPECT_NEAR(count_waits(sum(&self->reply, cgroup_id("victim")).histogram), traced.nr_waits,
		    0, 2);
	/* These waits are hardly longer than the two probes, and the trace's comes first. */
	EXPECT_NEAR(sum(&self->reply, cgroup_id("victim")).wait, traced.wait, 10,
		    traced.nr_waits * 2000);
}

TEST_F(module, hog_is_named_and_bystander_is_not)
{
	struct worker *worker = worker_start("victim", 1), *hog = worker_start("hog", 1);
	const __u64 bystander = start_hog("bystander", 2), victim = cgroup_id("victim");
	struct traced traced[] = { { worker }, { hog } };
	const int plain = observe(), sock = observe_and_trace(traced, 2);
	__u64 wait;

	/* It never preempts, and so is never preempted. */
	ASSERT_EQ(sched_setscheduler(worker->tid, SCHED_BATCH, &(struct sched_param){}), 0);
	worker_post(hog, spin, 0);
	worker_post(worker, nap, 3000);
	wait_for(worker->progress > 200);
	worker_stop(worker);
	worker_stop(hog);
	read_both(&self->reply, sock, traced, 2);
	wait = sum(&self->reply, victim).wait;
	EXPECT_GT(traced[1].held_up, wait / 2);
	EXPECT_NEAR(share_of(&self->reply, victim, cgroup_id("hog")), traced[1].held_up, 0, wait / 10);
	EXPECT_LE(share_of(&self->reply, victim, 0), wait);
	EXPECT_EQ(share_of(&self->reply, victim, bystander), 0);
	dump(&self->reply, plain);
	EXPECT_EQ(sum(&self->reply).wait + share_of(&self->reply, victim, 0), 0);
}

static long wake_often(long wakee)
{
	for (int i = 0; i < 200; i++)
		run((struct worker *)wakee, work, 0);
	return 0;
}

TEST_F(module, wait_belongs_to_the_wakee)
{
	struct worker *b = worker_start("b", 1), *a = worker_start("a", 2);
	const __u64 hog = start_hog("hog", 1);
	struct traced traced = { b };
	int sock;

	ASSERT_EQ(sched_setscheduler(b->tid, SCHED_BATCH, &(struct sched_param){}), 0);
	sock = observe_and_trace(&traced, 1);
	run(a, wake_often, b);
	read_both(&self->reply, sock, &traced, 1);
	/* The trace reads its clock some microseconds apart from us, at each of 200 short waits. */
	EXPECT_NEAR(sum(&self->reply, cgroup_id("b")).wait, traced.wait, 2, 200 * 5000);
	EXPECT_GT(share_of(&self->reply, cgroup_id("b"), hog), 0);
	EXPECT_EQ(share_of(&self->reply, cgroup_id("b"), cgroup_id("a")), 0);
}

/* Thread ids that agree in their low bits, and one that an exec takes over from the leader. */
TEST_F(module, wait_does_not_depend_on_thread_ids)
{
	struct worker *first = worker_start("a", 1), *twin, *thread;
	struct traced traced[2] = { { first } };
	char id[16];
	int sock;

	if (access("/proc/sys/kernel/ns_last_pid", F_OK))
		SKIP(return, "needs CONFIG_CHECKPOINT_RESTORE");
	ASSERT_EQ(file_write("4194304", "/proc/sys/kernel/pid_max"), 0);
	snprintf(id, sizeof(id), "%d", first->tid + 32767);
	ASSERT_EQ(file_write(id, "/proc/sys/kernel/ns_last_pid"), 0);
	twin = worker_start("b", 1);
	thread = worker_thread(twin);
	sock = observe_waits();
	start_hog("hog", 1);
	run(thread, burn, 100);
	worker_exec(thread);
	traced[1].worker = thread;
	worker_settle(thread);
	dump(&self->reply, sock);
	traced[0].wait = sum(&self->reply, cgroup_id("a")).wait;
	traced[1].wait = sum(&self->reply, cgroup_id("b")).wait;

	trace_start();
	worker_post(first, burn, 200);
	run(thread, burn, 200);
	worker_wait(first);
	read_both(&self->reply, sock, traced, 2);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("a")).wait, traced[0].wait, 2, 0);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("b")).wait, traced[1].wait, 2, 0);
}

TEST_F(module, thread_that_was_born_without_memory_is_counted_as_lost_and_taken_up_later)
{
	struct worker *parent = worker_start("", 1), *late;
	const int sock = observe_waits();
	struct traced traced = {};

	module_set_max_bytes(0);
	do {
		for (int i = 0; i < 50; i++)
			late = worker_thread(parent);
		ASSERT_EQ(ask(&self->reply, sock, READ), 0);
	} while (!self->reply.summary[CGPERF_A_SUMMARY_LOST]);
	module_set_max_bytes(1 << 28);
	ASSERT_EQ(request(sock, READ), 0);

	start_hog("hog", 1);
	traced.worker = late;
	worker_settle(late);
	cgroup_make("late");
	ASSERT_EQ(cgroup_move("late", late->pid), 0);
	trace_start();
	run(late, burn, 200);
	read_both(&self->reply, sock, &traced, 1);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("late")).wait, traced.wait, 2, 0);
}

TEST_HARNESS_MAIN
