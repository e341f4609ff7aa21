// SPDX-License-Identifier: GPL-2.0
/* The word that prctl(PR_TASK_PERF_EVENTS_ENABLE) and _DISABLE set. */
#include "support/fixture.h"

TEST_F(module, prctl_splits_time_and_counters_for_every_kind_of_owner)
{
	struct worker *worker = worker_start("a", 1);
	const int socks[] = {
		observe_units(CGPERF_OWNER_CGROUP, 0), observe_units(CGPERF_OWNER_TASKS, 0),
		observe_units(CGPERF_OWNER_THREAD, 0)
	};
	__u64 start, disabled, most;

	ASSERT_EQ(request(socks[0], WATCH, U64(CGROUP_ID, cgroup_id("a"))), 0);
	ASSERT_EQ(request(socks[1], WATCH, U32(PID, worker->pid)), 0);
	ASSERT_EQ(request(socks[2], WATCH, U32(TID, worker->tid)), 0);
	ASSERT_EQ(run(worker, become_user, NOBODY), 0);
	run(worker, work, 1);
	run(worker, burn, 50);
	start = now();
	run(worker, set_enabled, false);
	run(worker, work, 50);
	disabled = run(worker, burn, 250) * 1000;
	run(worker, set_enabled, true);
	most = now() - start;
	run(worker, work, 300);
	run(worker, burn, 50);
	for (int i = 0; i < 3; i++) {
		dump(&self->reply, socks[i]);
		EXPECT_WORDS(&self->reply, 0, 1, 300, 50);
		EXPECT_BETWEEN(sum(&self->reply, .words = DISABLED).time, disabled * 0.95, most);
	}
	/* A task cannot hide from one who ignores the gate. */
	EXPECT_EQ(read_sum(socks[0], U64(CGROUP_ID, cgroup_id("a"))).units, 351);
}

TEST_F(module, word_is_inherited_by_fork_and_clone_and_kept_over_exec)
{
	struct worker *parent = worker_start("a", 1), *elder = worker_thread(parent);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	struct worker *child, *thread;

	run(parent, set_enabled, false);
	child = worker_fork(parent);
	thread = worker_thread(parent);
	run(parent, set_enabled, true);
	run(elder, work, 1);
	run(parent, work, 2);
	run(child, work, 30);
	run(thread, work, 400);
	worker_exec(child);
	run(child, work, 5);
	/* This one takes over the leader's id, but not its word. */
	worker_exec(thread);
	run(thread, work, 6000);
	dump(&self->reply, sock);
	EXPECT_WORDS(&self->reply, cgroup_id("a"), 1, 2, 6435);
}

TEST_F(module, word_holds_for_an_observer_who_comes_later)
{
	struct worker *parent = worker_start("a", 1), *child;
	int sock;

	run(parent, set_enabled, false);
	child = worker_fork(parent);
	worker_post(child, spin, 0);
	close(observe());
	sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	run(parent, work, 5);
	worker_see_progress(child);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("a")));
	EXPECT_WORDS(&self->reply, 0, 0, 0, 5);
	EXPECT_EQ(sum(&self->reply, .words = NO_WORD).time, 0);
}

TEST_F(module, word_dies_with_its_task)
{
	const __u64 bytes = module_bytes();
	int sock;

	for (int i = 0; i < 8; i++) {
		struct worker *worker = worker_start("", 1);

		run(worker, set_enabled, false);
		worker_kill(worker);
	}
	wait_for(module_bytes() <= bytes);
	sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	for (int i = 0; i < 8; i++)
		run(worker_start("", 1), work, 1);
	dump(&self->reply, sock);
	EXPECT_WORDS(&self->reply, 0, 8, 0, 0);
}

TEST_F(module, process_scope_spreads_the_last_word_over_the_threads)
{
	struct worker *leader = worker_start("a", 1), *pool = worker_thread(leader);
	struct worker *other = worker_fork(leader);
	const int threads = observe_units(CGPERF_OWNER_CGROUP, 0);
	const int processes = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_PROCESS_SCOPE);

	run(pool, work, 1);
	run(leader, set_enabled, true);
	run(pool, work, 20);
	run(other, work, 300);
	run(pool, set_enabled, false);
	run(leader, work, 4000);
	run(worker_thread(leader), work, 5);
	dump(&self->reply, processes);
	EXPECT_WORDS(&self->reply, 0, 301, 20, 4005);
	dump(&self->reply, threads);
	EXPECT_WORDS(&self->reply, 0, 321, 4005, 0);
}

TEST_F(module, process_scope_reaches_a_thread_that_is_running)
{
	struct worker *leader = worker_start("a", 1), *pool = worker_thread(leader);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_PROCESS_SCOPE);
	unsigned long before, after;

	ASSERT_EQ(pin(pool->tid, 2), 0);
	worker_post(pool, spin, 1);
	worker_see_progress(pool);
	before = pool->progress;
	run(leader, set_enabled, false);
	worker_see_progress(pool);
	after = pool->progress + 1;
	wait_for(pool->progress > 2 * after);
	worker_stop(pool);
	dump(&self->reply, sock);
	EXPECT_BETWEEN(sum(&self->reply, .words = NO_WORD).units, before, after);
	EXPECT_EQ(sum(&self->reply).units, pool->progress);
}

TEST_F(module, first_call_that_enables_is_pointed_out)
{
	struct worker *a = worker_start("a", 1), *b = worker_start("b", 1);
	const int sock = observe();

	run(a, set_enabled, true);
	run(a, set_enabled, false);
	run(b, set_enabled, false);
	run(b, set_enabled, true);
	dump(&self->reply, sock);
	EXPECT_TRUE(sum(&self->reply, cgroup_id("a")).first_enable);
	EXPECT_FALSE(sum(&self->reply, cgroup_id("b")).first_enable);
}

TEST_F(module, stock_effect_is_unchanged)
{
	const int fd = unit_counter(0);

	observe();
	work(1);
	set_enabled(false);
	work(20);
	set_enabled(true);
	work(300);
	EXPECT_EQ(counter_value(fd), 301);
}

TEST_HARNESS_MAIN
