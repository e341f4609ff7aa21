// SPDX-License-Identifier: GPL-2.0
/* Sums over subtrees, and what a dump covers. */
#include <linux/sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "support/fixture.h"

TEST_F(module, load_shows_once_at_each_of_12_levels)
{
	char path[] = "a/b/c/d/e/f/g/h/i/j/k/l";
	struct worker *worker = worker_start(path, 1);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	__u64 time;

	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("a"))), 0);
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("a/b"))), 0);
	run(worker, work, 7);
	worker_settle(worker);
	dump(&self->reply, sock);
	time = sum(&self->reply).time;
	EXPECT_GT(time, 0);
	EXPECT_EQ(sum(&self->reply).units, 7);
	for (int level = 12; level; level--) {
		__u64 id;

		path[2 * level - 1] = '\0';
		id = cgroup_id(path);
		EXPECT_EQ(sum(&self->reply, id).units, 7);
		EXPECT_EQ(sum(&self->reply, id, OWN).time, level == 12 ? time : 0);
		EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, id)).time, time);
		EXPECT_EQ(read_sum(sock, U32(CGROUP_FD, cgroup_open(path))).time, time);
	}
}

TEST_F(module, dump_covers_the_named_subtree_or_the_watched_or_all)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);

	run(worker_start("a", 1), work, 1);
	run(worker_start("a/b", 2), work, 20);
	run(worker_start("c", 3), work, 300);
	run(worker_start("d", 3), work, 4000);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id("")).units, 4321);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("a")));
	EXPECT_EQ(sum(&self->reply).units, 21);
	dump(&self->reply, sock, U32(CGROUP_FD, cgroup_open("a/b")));
	EXPECT_EQ(sum(&self->reply).units, 20);

	ASSERT_EQ(ask(&self->reply, sock, WATCH, U32(CGROUP_FD, cgroup_open("c"))), 0);
	EXPECT_EQ(self->reply.cgroup_id, cgroup_id("c"));
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("a/b"))), 0);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply).units, 320);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("d")));
	EXPECT_EQ(sum(&self->reply).units, 4000);
	EXPECT_EQ(read_sum(sock).units, 4321);
}

TEST_F(module, owners_have_parents_and_names_cut_to_255_bytes)
{
	char path[400] = "a b\033/";
	const struct owner *owner;
	const int sock = observe();

	memset(path + strlen(path), 'x', 300);
	run(worker_start(path, 1), work, 1);
	dump(&self->reply, sock);
	owner = find_owner(&self->reply, cgroup_id(path));
	ASSERT_TRUE(owner && owner->parent && owner->parent->parent);
	EXPECT_EQ(strspn(owner->name, "x"), 255);
	EXPECT_EQ(strlen(owner->name), 255);
	EXPECT_STREQ(owner->parent->name, "a b\033");
	EXPECT_EQ(owner->parent->parent->id, cgroup_id(""));
	EXPECT_EQ(owner->parent->parent->parent_id, 0);
}

TEST_F(module, cgroup_where_nothing_ran_reads_as_zero)
{
	const __u64 early = cgroup_make("early");
	const int sock = observe();

	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, early)).time, 0);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, cgroup_make("late"))).time, 0);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_make("later")));
	EXPECT_EQ(self->reply.nr_rows, 0);
}

TEST_F(module, new_cgroup_counts_from_its_first_instruction)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	const __u64 id = cgroup_make("a/b/c");
	struct clone_args arguments = {
		.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = cgroup_open("a/b/c")
	};
	const pid_t pid = syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (!pid)
		_exit(work(9));
	ASSERT_EQ(waitpid(pid, NULL, 0), pid);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, id, OWN).units, 9);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_F(module, threads_of_one_process_count_in_their_own_cgroups)
{
	struct worker *leader = worker_start("a", 1), *thread = worker_thread(leader);
	const __u64 b = cgroup_make("a/b");
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	char tid[16];

	snprintf(tid, sizeof(tid), "%d", thread->tid);
	ASSERT_EQ(file_write("threaded", CGROUPS "a/b/cgroup.type"), 0);
	ASSERT_EQ(file_write(tid, CGROUPS "a/b/cgroup.threads"), 0);
	run(leader, work, 1);
	run(thread, work, 20);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id("a"), OWN).units, 1);
	EXPECT_EQ(sum(&self->reply, b).units, 20);
}

TEST_HARNESS_MAIN
