// SPDX-License-Identifier: GPL-2.0
/* Words set over netlink, for threads, processes and cgroups. */
#include "support/fixture.h"

#define label(word, ...) \
	request(own_socket(), LABEL, U32(WORD, CGPERF_WORD_##word), ##__VA_ARGS__)

static long disable_self(long unused)
{
	return label(DISABLED);
}

static long disable_thread(long tid)
{
	return label(DISABLED, U32(TID, tid));
}

static long disable_process(long pid)
{
	return label(DISABLED, U32(PID, pid));
}

static long disable_cgroup(long id)
{
	return label(DISABLED, U64(CGROUP_ID, id));
}

TEST_F(module, label_reaches_one_thread_or_each_of_a_process)
{
	struct worker *leader = worker_start("a", 1), *thread = worker_thread(leader);
	struct worker *child = worker_fork(leader);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);

	ASSERT_EQ(label(DISABLED, U32(TID, thread->tid)), 0);
	run(leader, work, 1);
	run(thread, work, 2);
	ASSERT_EQ(label(ENABLED, U32(PID, leader->pid)), 0);
	run(leader, work, 3);
	run(thread, work, 40);
	run(worker_thread(thread), work, 500);
	run(child, work, 60);
	ASSERT_EQ(label(NONE, U32(PID, leader->pid)), 0);
	run(thread, work, 700);
	dump(&self->reply, sock);
	EXPECT_WORDS(&self->reply, 0, 761, 543, 2);
}

TEST_F(module, cgroup_label_covers_all_below_and_yields_to_a_threads_word)
{
	struct worker *a = worker_start("a", 1), *b = worker_start("a/b", 2);
	int sock;

	ASSERT_EQ(label(DISABLED, U32(CGROUP_FD, cgroup_open("a"))), 0);
	sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	run(a, work, 1);
	run(b, work, 20);
	run(worker_start("a/new/deep", 1), work, 300);
	run(worker_start("outside", 1), work, 4);
	run(a, set_enabled, true);
	run(a, work, 5);
	ASSERT_EQ(label(ENABLED, U64(CGROUP_ID, cgroup_id("a/b"))), 0);
	run(b, work, 60);
	ASSERT_EQ(label(NONE, U64(CGROUP_ID, cgroup_id("a/b"))), 0);
	run(b, work, 7000);
	ASSERT_EQ(run(b, enter_cgroup, "outside"), 0);
	run(b, work, 80);
	dump(&self->reply, sock);
	EXPECT_WORDS(&self->reply, 0, 7084, 65, 321);
}

TEST_F(module, cgroup_label_holds_for_watched_threads_and_dies_with_the_cgroup)
{
	const __u64 bytes = module_bytes();
	struct worker *worker = worker_start("a", 1);
	const int sock = observe_units(CGPERF_OWNER_THREAD, 0);

	ASSERT_EQ(request(sock, WATCH, U32(PID, worker->pid)), 0);
	ASSERT_EQ(disable_cgroup(cgroup_id("a")), 0);
	run(worker, work, 3);
	dump(&self->reply, sock);
	EXPECT_WORDS(&self->reply, 0, 0, 0, 3);
	close(sock);
	worker_kill(worker);
	cgroup_remove("a");
	wait_for(module_bytes() <= bytes);
}

TEST_F(module, label_takes_hold_of_a_running_task)
{
	action_t *const ways[] = { disable_thread, disable_process, disable_cgroup };
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);

	for (int i = 0; i < 3; i++) {
		const char name[] = { 'a' + i, '\0' };
		struct worker *worker = worker_start(name, 1);
		unsigned long before, after;

		worker_post(worker, spin, 1);
		worker_see_progress(worker);
		before = worker->progress;
		ASSERT_EQ(ways[i](i < 2 ? worker->pid : cgroup_id(name)), 0);
		after = worker->progress + 1;
		wait_for(worker->progress > 2 * after);
		worker_stop(worker);
		dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id(name)));
		EXPECT_BETWEEN(sum(&self->reply, .words = NO_WORD).units, before, after);
		EXPECT_EQ(sum(&self->reply).units, worker->progress);
	}
}

TEST_F(module, erasing_a_processs_word_reaches_a_running_thread_that_has_none)
{
	struct worker *leader = worker_start("a", 1), *thread = worker_thread(leader);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_PROCESS_SCOPE);
	unsigned long before, after;

	ASSERT_EQ(pin(thread->tid, 2), 0);
	run(leader, set_enabled, false);
	worker_post(thread, spin, 1);
	worker_see_progress(thread);
	before = thread->progress;
	ASSERT_EQ(label(NONE, U32(PID, leader->pid)), 0);
	after = thread->progress + 1;
	wait_for(thread->progress > 2 * after);
	worker_stop(thread);
	dump(&self->reply, sock);
	EXPECT_BETWEEN(sum(&self->reply, .words = DISABLED).units, before, after);
}

TEST_F(module, user_may_label_its_own_process_and_nothing_else)
{
	struct worker *user = worker_start("a", 1), *thread, *child;
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);

	run(user, become_user, NOBODY);
	thread = worker_thread(user);
	child = worker_fork(user);
	EXPECT_EQ(run(user, disable_thread, child->tid), -EPERM);
	EXPECT_EQ(run(user, disable_process, child->pid), -EPERM);
	EXPECT_EQ(run(user, disable_process, 1), -EPERM);
	EXPECT_EQ(run(user, disable_cgroup, cgroup_id("a")), -EPERM);
	/* A refusal does not tell what exists. */
	EXPECT_EQ(run(user, disable_cgroup, 999999), -EPERM);
	run(child, work, 1);
	EXPECT_EQ(run(user, disable_thread, thread->tid), 0);
	run(thread, work, 2);
	run(user, work, 30);
	EXPECT_EQ(run(thread, disable_process, user->pid), 0);
	run(user, work, 40);
	EXPECT_EQ(run(child, disable_self, 0), 0);
	run(child, work, 500);
	dump(&self->reply, sock);
	EXPECT_WORDS(&self->reply, 0, 31, 0, 542);
}

TEST_F(module, tracepoint_fires_when_the_label_in_force_changes)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT, .config = tracepoint_id("cgperf/cgperf_label")
	};
	struct worker *worker = worker_start("a", 1);
	const int sock = observe(U32(OWNER_KIND, CGPERF_OWNER_TASKS));
	const int fd = event_open(attr, -1, 1, -1, 0);

	run(worker, work, 1);
	EXPECT_EQ(counter_value(fd), 0);
	read_sum(sock);
	EXPECT_EQ(counter_value(fd), 1);
	run(worker, disable_self, 0);
	worker_settle(worker);
	EXPECT_GE(counter_value(fd), 2);
}

TEST_HARNESS_MAIN
