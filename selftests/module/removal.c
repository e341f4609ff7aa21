// SPDX-License-Identifier: GPL-2.0
/* Cgroups that are removed while they are observed. */
#include <sched.h>

#include "support/fixture.h"

/* Makes a cgroup, works in it and removes it. */
static __u64 pass_through(const char *name, int units)
{
	struct worker *worker = worker_start(name, 1);
	const __u64 id = cgroup_id(name);

	run(worker, work, units);
	worker_kill(worker);
	cgroup_remove(name);
	return id;
}

static const struct owner *dump_owner(struct reply *reply, int sock, __u64 id)
{
	dump(reply, sock);
	return find_owner(reply, id);
}

/* Removals are dealt with in order, so this waits for all that came before. */
static void wait_for_folds(void)
{
	const int sock = observe();
	const __u64 id = pass_through("marker", 0);
	struct reply reply = {};

	wait_for(!dump_owner(&reply, sock, id));
	close(sock);
}

TEST_F(module, parent_never_falls_and_its_own_share_never_jumps)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	const __u64 a = cgroup_make("a"), b = cgroup_make("a/b");
	__u64 time = 0;

	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, a)), 0);
	run(worker_start("a", 2), work, 1);
	pass_through("a/b/c", 20);
	pass_through("a/b", 300);
	do {
		dump(&self->reply, sock);
		ASSERT_GE(sum(&self->reply, a).time, time);
		time = sum(&self->reply, a).time;
		ASSERT_EQ(sum(&self->reply, a).units, 321);
		ASSERT_EQ(sum(&self->reply, a, OWN).units, 1);
	} while (find_owner(&self->reply, b));
	EXPECT_EQ(sum(&self->reply, a, FOLDED, .cpus = BIT(1)).units, 320);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, a)).units, 321);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_F(module, watched_cgroup_keeps_its_figures_and_others_go_on)
{
	struct worker *other = worker_start("other", 2);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	const __u64 b = cgroup_make("a/b");
	const struct owner *owner;

	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, b)), 0);
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("other"))), 0);
	pass_through("a/b/c", 1);
	pass_through("a/b", 20);
	cgroup_remove("a");
	wait_for_folds();
	run(other, work, 300);
	owner = dump_owner(&self->reply, sock, b);
	ASSERT_TRUE(owner && owner->removed);
	EXPECT_STREQ(owner->name, "b");
	EXPECT_EQ(sum(&self->reply, b).units, 21);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, b)).units, 21);
	EXPECT_EQ(sum(&self->reply, cgroup_id("other")).units, 300);
	EXPECT_FALSE(find_owner(&self->reply, cgroup_id("other"))->removed);
	EXPECT_EQ(read_sum(sock).units, 321);
}

TEST_F(module, watched_cgroup_where_nothing_ran_is_marked_too)
{
	const __u64 a = cgroup_make("a");
	const int sock = observe();
	const struct owner *owner;

	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, a)), 0);
	cgroup_remove("a");
	owner = dump_owner(&self->reply, sock, a);
	EXPECT_TRUE(owner && owner->removed);
}

TEST_F(module, cgroup_made_again_under_its_name_is_another)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	const __u64 first = cgroup_make("a");

	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, first)), 0);
	pass_through("a", 1);
	run(worker_start("a", 1), work, 20);
	ASSERT_NE(cgroup_id("a"), first);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, first)).units, 1);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, cgroup_id("a"))).units, 20);
}

TEST_F(module, keep_removed_holds_a_cgroup_for_one_dump)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_KEEP_REMOVED);
	const __u64 b = pass_through("a/b", 5);
	const struct owner *owner;

	wait_for_folds();
	owner = dump_owner(&self->reply, sock, b);
	ASSERT_TRUE(owner && owner->removed);
	EXPECT_STREQ(owner->name, "b");
	EXPECT_EQ(sum(&self->reply, b).units, 5);
	wait_for(!dump_owner(&self->reply, sock, b));
	EXPECT_EQ(sum(&self->reply, cgroup_id("a"), FOLDED).units, 5);
}

/* The child's row is folded twice. KASAN tells if it is left behind in a tree. */
TEST_F(module, child_and_parent_are_folded_in_one_batch)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_KEEP_REMOVED);
	const __u64 a = cgroup_make("a");

	for (int round = 1; round <= 8; round++) {
		const __u64 b = cgroup_make("a/b");

		pass_through("a/b/c", 1);
		cgroup_remove("a/b");
		wait_for(!dump_owner(&self->reply, sock, b));
		ASSERT_EQ(sum(&self->reply, a, FOLDED).units, round);
	}
}

TEST_F(module, removed_cgroup_cannot_be_named_anew)
{
	const __u64 a = cgroup_make("a");
	const int sock = observe(), fd = cgroup_open("a");

	pass_through("a", 1);
	wait_for(!dump_owner(&self->reply, sock, a));
	EXPECT_REFUSED(request(sock, READ, U64(CGROUP_ID, a)), ENOENT, "cgroup");
	EXPECT_REFUSED(request(sock, WATCH, U64(CGROUP_ID, a)), ENOENT, "cgroup");
	EXPECT_NE(request(sock, WATCH, U32(CGROUP_FD, fd)), 0);
	EXPECT_NULL(dump_owner(&self->reply, sock, a));
}

TEST_F(module, task_that_exits_in_a_removed_cgroup_is_charged_to_the_parent)
{
	const int sock = observe();
	const __u64 a = cgroup_make("a");

	for (int i = 0; i < 10; i++) {
		struct worker *worker = worker_start("a/b", 1);
		const __u64 b = cgroup_id("a/b");

		run(worker, work, 1);
		kill(worker->pid, SIGKILL);
		while (cgroup_rmdir("a/b"))
			;
		ASSERT_EQ(waitpid(worker->pid, NULL, 0), worker->pid);
		if (i == 9)
			wait_for(!dump_owner(&self->reply, sock, b));
	}
	wait_for_folds();
	dump(&self->reply, sock, U64(CGROUP_ID, a));
	EXPECT_EQ(self->reply.nr_owners, 1);
	EXPECT_GE(sum(&self->reply, a).switches, 10);
	EXPECT_FALSE(is_degraded(&self->reply));
}

static long unshare_pids(long unused)
{
	return unshare(CLONE_NEWPID);
}

static long reap_children(long unused)
{
	while (wait(NULL) > 0)
		;
	return 0;
}

/* The first process of a pid namespace leaves its cgroup, then waits until the rest is reaped. */
TEST_F(module, search_for_a_living_ancestor_is_bounded)
{
	struct worker *parent = worker_start("", 1), *init;
	const int sock = observe();
	char path[2 * 20] = "d";
	__u64 top;

	ASSERT_EQ(run(parent, unshare_pids, 0), 0);
	init = worker_fork(parent);
	worker_fork(parent);
	while (strlen(path) + 2 < sizeof(path))
		strcat(path, "/d");
	cgroup_make(path);
	top = cgroup_id("d");
	ASSERT_EQ(cgroup_move(path, init->pid), 0);
	ASSERT_EQ(kill(init->pid, SIGKILL), 0);
	for (int end = strlen(path); end > 0; end -= 2) {
		path[end] = '\0';
		cgroup_remove(path);
	}
	wait_for(!dump_owner(&self->reply, sock, top));
	run(parent, reap_children, 0);
	dump(&self->reply, sock);
	EXPECT_GT(self->reply.summary[CGPERF_A_SUMMARY_MISPLACED], 0);
}

TEST_HARNESS_MAIN
