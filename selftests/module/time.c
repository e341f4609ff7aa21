// SPDX-License-Identifier: GPL-2.0
/* Time and switches, against the kernel's own figures and the wall clock. */
#include <sys/resource.h>

#include "support/fixture.h"

/* The module's clock and CLOCK_MONOTONIC may drift apart by this much. */
#define DRIFT (2 * MS)

/*
 * The scheduler reads its clock early in a switch, and the module late. QEMU may run the other
 * CPUs in between, so the two that compete here are compared as one.
 */
TEST_F(module, time_matches_cpu_stat)
{
	struct worker *workers[] = {
		worker_start("a/x", 1), worker_start("a/y", 1), worker_start("b", 2)
	};
	const __u64 before[] = { cgroup_usage("a"), cgroup_usage("b") };
	const int sock = observe();

	for (int i = 0; i < 3; i++)
		worker_post(workers[i], burn, i < 2 ? 1500 : 3000);
	for (int i = 0; i < 3; i++) {
		worker_wait(workers[i]);
		worker_settle(workers[i]);
	}
	dump(&self->reply, sock);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("a")).time, cgroup_usage("a") - before[0], 1, 0);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("b")).time, cgroup_usage("b") - before[1], 1, 0);
}

TEST_F(module, pinned_task_shows_on_its_cpu_alone)
{
	struct worker *worker = worker_start("a", 2);
	const __u64 a = cgroup_id("a");
	const int sock = observe();

	run(worker, burn, 100);
	worker_settle(worker);
	dump(&self->reply, sock);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		const __u64 time = sum(&self->reply, a, .cpus = BIT(cpu)).time;

		EXPECT_EQ(time > 0, cpu == 2);
		EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, a), U32(CPU, cpu)).time, time);
	}
}

TEST_F(module, busy_cpus_are_charged_the_wall_time_and_no_more)
{
	__u64 start, started, end, ended;
	int sock;

	for (int cpu = 1; cpu < GUEST_CPUS; cpu++) {
		struct worker *spinner = worker_start("a", cpu);

		worker_post(spinner, spin, 0);
		worker_post(worker_start("b/c", cpu), nap, 2000);
		worker_see_progress(spinner);
	}
	start = now();
	sock = observe();
	started = now();
	usleep(500000);
	end = now();
	dump(&self->reply, sock);
	ended = now();
	for (int cpu = 1; cpu < GUEST_CPUS; cpu++)
		EXPECT_BETWEEN(sum(&self->reply, .cpus = BIT(cpu)).time, end - started - DRIFT,
			       ended - start + DRIFT);
	EXPECT_BETWEEN(self->reply.summary[CGPERF_A_SUMMARY_CLOCK], end, ended);
	EXPECT_FALSE(is_degraded(&self->reply));
}

/* What ran on a CPU outside the cgroup. */
static __u64 others(const struct reply *reply, __u64 id, int cpu)
{
	return sum(reply, .cpus = BIT(cpu)).time - sum(reply, id, .cpus = BIT(cpu)).time;
}

TEST_F(module, lone_spinner_shows_in_every_interval)
{
	struct worker *worker = worker_start("a", 3);
	const __u64 a = cgroup_id("a");
	__u64 last = 0, last_others = 0;
	int sock;

	worker_post(worker, spin, 0);
	worker_see_progress(worker);
	sock = observe();
	for (int i = 0; i < 10; i++) {
		__u64 time;

		usleep(30000);
		worker_see_progress(worker);
		dump(&self->reply, sock);
		time = sum(&self->reply, a).time;
		EXPECT_GT(time, last);
		EXPECT_GE(time - last + others(&self->reply, a, 3) - last_others, 30 * MS);
		last = time;
		last_others = others(&self->reply, a, 3);
	}
}

TEST_F(module, time_splits_where_a_spinning_process_is_moved)
{
	struct worker *threads[] = { worker_start("top/a", 1), worker_thread(threads[0]) };
	const __u64 top = cgroup_id("top"), a = cgroup_id("top/a"), b = cgroup_make("top/b");
	__u64 start, started, move, moved, end, ended;
	int sock;

	ASSERT_EQ(pin(threads[1]->tid, 2), 0);
	for (int i = 0; i < 2; i++) {
		worker_post(threads[i], spin, 0);
		worker_see_progress(threads[i]);
	}
	start = now();
	sock = observe();
	started = now();
	usleep(300000);
	move = now();
	ASSERT_EQ(cgroup_move("top/b", threads[0]->pid), 0);
	worker_see_progress(threads[0]);
	worker_see_progress(threads[1]);
	moved = now();
	usleep(300000);
	end = now();
	dump(&self->reply, sock);
	ended = now();
	for (int cpu = 1; cpu <= 2; cpu++) {
		const __u64 slack = others(&self->reply, top, cpu) + DRIFT;

		EXPECT_BETWEEN(sum(&self->reply, a, .cpus = BIT(cpu)).time + slack, move - started,
			       moved - start + slack + DRIFT);
		EXPECT_BETWEEN(sum(&self->reply, b, .cpus = BIT(cpu)).time + slack, end - moved,
			       ended - move + slack + DRIFT);
	}
}

TEST_F(module, task_that_moves_itself_splits_exactly)
{
	struct worker *worker = worker_start("a", 1);
	const __u64 b = cgroup_make("b");
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);

	run(worker, work, 3);
	ASSERT_EQ(run(worker, enter_cgroup, "b"), 0);
	run(worker, work, 50);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id("a")).units, 3);
	EXPECT_EQ(sum(&self->reply, b).units, 50);
}

TEST_F(module, idle_time_belongs_to_no_cgroup)
{
	const struct attribute root = U64(CGROUP_ID, cgroup_id(""));
	const int sock = observe(U32(CPUS, 0xe));
	const __u64 start = now(), before = read_sum(sock, root).time;

	usleep(500000);
	/* The kernel's threads, and ours that answers the read, may take a tenth of the three CPUs. */
	EXPECT_LT(read_sum(sock, root).time - before, 3 * (now() - start) / 10);
}

static long switches_so_far(long unused)
{
	struct rusage usage;

	must(!getrusage(RUSAGE_SELF, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* One switches with idle, two with each other, and one with another cgroup. */
TEST_F(module, switches_match_getrusage)
{
	struct worker *workers[] = {
		worker_start("a", 1), worker_start("a", 2), worker_start("a", 2),
		worker_start("a", 3)
	};
	long switches = 0;
	int sock;

	worker_post(worker_start("b", 3), spin, 0);
	for (int i = 0; i < 4; i++) {
		switches -= run(workers[i], switches_so_far, 0);
		worker_settle(workers[i]);
	}
	sock = observe();
	for (int i = 0; i < 4; i++)
		worker_post(workers[i], i == 2 ? spin : nap, i == 2 ? 0 : 500);
	wait_for(workers[0]->progress + workers[1]->progress + workers[3]->progress > 1000);
	for (int i = 0; i < 4; i++) {
		worker_stop(workers[i]);
		switches += run(workers[i], switches_so_far, 0);
		worker_settle(workers[i]);
	}
	/* A worker may be preempted between getrusage() and its sleep. */
	EXPECT_NEAR(read_sum(sock, U64(CGROUP_ID, cgroup_id("a"))).switches, switches, 0, 4);
}

static __u64 status_figure(const struct worker *worker, const char *name)
{
	worker_settle(worker);
	return number_after(file_read("/proc/%d/status", worker->tid), name, 0);
}

TEST_F(module, voluntary_switches_match_the_kernels)
{
	struct worker *workers[] = { worker_start("a", 1), worker_start("a", 1) };
	__u64 voluntary = 0, involuntary = 0;
	struct total total;
	int sock;

	for (int i = 0; i < 2; i++) {
		voluntary -= status_figure(workers[i], "\nvoluntary_ctxt_switches:");
		involuntary -= status_figure(workers[i], "nonvoluntary_ctxt_switches:");
	}
	sock = observe();
	worker_post(workers[0], nap, 1000);
	worker_post(workers[1], spin, 0);
	wait_for(workers[0]->progress > 100);
	for (int i = 0; i < 2; i++) {
		worker_stop(workers[i]);
		voluntary += status_figure(workers[i], "\nvoluntary_ctxt_switches:");
		involuntary += status_figure(workers[i], "nonvoluntary_ctxt_switches:");
	}
	total = read_sum(sock, U64(CGROUP_ID, cgroup_id("a")));
	EXPECT_GT(involuntary, 0);
	EXPECT_EQ(total.voluntary, voluntary);
	EXPECT_EQ(total.switches - total.voluntary, involuntary);
}

TEST_HARNESS_MAIN
