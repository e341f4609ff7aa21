// SPDX-License-Identifier: GPL-2.0
/* Observers of threads that follow a cgroup, and the waits of single threads. */
#include "support/fixture.h"

static int follow(const char *cgroup, __u32 flags)
{
	const int sock = observe_units(CGPERF_OWNER_THREAD, CGPERF_F_KEEP_REMOVED | flags);

	must(!request(sock, WATCH, U64(CGROUP_ID, cgroup_make(cgroup))));
	return sock;
}

/* An id that is nobody's, if the dump lacks the thread. */
static __u64 owner_of(const struct reply *reply, const struct worker *worker)
{
	for (size_t i = 0; i < reply->nr_owners; i++)
		if (reply->owners[i].tid == (__u32)worker->tid)
			return reply->owners[i].id;
	return ~0ULL;
}

TEST_F(module, threads_count_while_they_are_in_the_followed_subtree)
{
	struct worker *old = worker_start("pod/a", 1), *stranger = worker_start("other", 1);
	struct worker *second = worker_thread(stranger), *child;
	const int sock = follow("pod", 0);

	run(old, work, 1);
	child = worker_fork(old);
	run(child, work, 2);
	worker_exit(child);
	run(stranger, work, 1000);
	cgroup_make("pod/new");
	ASSERT_EQ(cgroup_move("pod/new", stranger->pid), 0);
	run(second, work, 4);
	ASSERT_EQ(cgroup_move("other", old->pid), 0);
	run(old, work, 1000);
	run(worker_fork(old), work, 1000);

	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, owner_of(&self->reply, old)).units, 1);
	EXPECT_EQ(sum(&self->reply, owner_of(&self->reply, child)).units, 2);
	EXPECT_EQ(sum(&self->reply, owner_of(&self->reply, second)).units, 4);
	EXPECT_EQ(sum(&self->reply).units, 7);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_F(module, what_ran_before_the_watch_is_left_out)
{
	struct worker *worker = worker_start("pod", 1);
	const int sock = observe_units(CGPERF_OWNER_TASKS, 0);

	run(worker, burn, 20);
	worker_settle(worker);
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("pod"))), 0);
	EXPECT_EQ(read_sum(sock).time, 0);
	run(worker, work, 3);
	EXPECT_EQ(read_sum(sock).units, 3);
}

/* The module looks only so far up for a follower. */
TEST_F(module, deep_cgroup_is_counted_by_its_follower_alone)
{
	struct worker *watched = worker_start("", 1), *stranger = worker_start("", 1);
	const int of_task = observe_units(CGPERF_OWNER_TASKS, 0);
	const int of_pod = follow("pod", 0), of_other = follow("other", 0);
	const char *deep = "pod/1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16/17";

	ASSERT_EQ(request(of_task, WATCH, U32(TID, watched->tid)), 0);
	cgroup_make(deep);
	ASSERT_EQ(cgroup_move(deep, stranger->pid), 0);
	run(stranger, work, 1);
	run(worker_fork(stranger), work, 2);
	EXPECT_EQ(read_sum(of_pod).units, 3);
	EXPECT_EQ(read_sum(of_other).units, 0);
	EXPECT_EQ(read_sum(of_task).units, 0);
}

static long fork_many(long count)
{
	while (count--) {
		if (!fork())
			_exit(work(1));
		must(wait(NULL) > 0);
	}
	return 0;
}

TEST_F(module, short_lived_processes_add_up_to_their_cgroup)
{
	struct worker *parent = worker_start("pod", 1);
	const int sock = follow("pod", 0), whole = observe();

	run(parent, fork_many, 100);
	worker_settle(parent);
	dump(&self->reply, sock);
	EXPECT_EQ(self->reply.nr_owners, 102);
	EXPECT_EQ(sum(&self->reply).units, 100);
	EXPECT_EQ(sum(&self->reply, CGPERF_TASKS_ID, OWN).time, 0);
	EXPECT_NEAR(sum(&self->reply).time, read_sum(whole, U64(CGROUP_ID, cgroup_id("pod"))).time,
		    1, 0);
}

TEST_F(module, thread_has_its_own_wait_and_blame)
{
	struct worker *web = worker_start("web", 1), *hog = worker_start("batch/hog", 1);
	const int sock = follow("web", CGPERF_F_WAITS | CGPERF_F_BLAME);
	const __u64 before = number_after(file_read("/proc/%d/schedstat", web->tid), "", 1);
	__u64 id, waited;

	worker_post(hog, spin, 0);
	run(web, burn, 200);
	worker_settle(web);
	worker_kill(hog);
	cgroup_remove("batch/hog");
	waited = number_after(file_read("/proc/%d/schedstat", web->tid), "", 1) - before;
	dump(&self->reply, sock);
	id = owner_of(&self->reply, web);
	EXPECT_NEAR(sum(&self->reply, id).wait, waited, 2, 5 * MS);
	EXPECT_NEAR(share_of(&self->reply, id, cgroup_id("batch")), waited, 10, 0);
}

TEST_HARNESS_MAIN
