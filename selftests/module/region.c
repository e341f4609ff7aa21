// SPDX-License-Identifier: GPL-2.0
/* Named regions. */
#include <sched.h>

#include "support/fixture.h"

static struct total in(const struct reply *reply, const char *region)
{
	return sum(reply, .region = region);
}

TEST_F(module, regions_nest_and_work_belongs_to_the_innermost)
{
	struct worker *worker = worker_start("a", 1);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_REGIONS);
	const int plain = observe_units(CGPERF_OWNER_CGROUP, 0);

	run(worker, become_user, NOBODY);
	run(worker, set_enabled, false);
	ASSERT_EQ(run(worker, begin_region, "outer"), 0);
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(run(worker, begin_region, "inner"), 0);
		run(worker, work, 100);
		ASSERT_EQ(run(worker, end_region, 0), 0);
		run(worker, work, 1);
	}
	ASSERT_EQ(run(worker, end_region, 0), 0);
	run(worker, work, 5000);
	EXPECT_EQ(run(worker, end_region, 0), -ENOENT);

	dump(&self->reply, sock);
	EXPECT_EQ(in(&self->reply, "outer").units, 3);
	EXPECT_EQ(in(&self->reply, "outer").calls, 1);
	EXPECT_EQ(in(&self->reply, "outer/inner").units, 300);
	EXPECT_EQ(in(&self->reply, "outer/inner").calls, 3);
	EXPECT_GT(in(&self->reply, "outer/inner").time, 0);
	EXPECT_WORDS(&self->reply, 0, 0, 303, 5000);
	dump(&self->reply, plain);
	EXPECT_EQ(in(&self->reply, "").units, 5303);
	EXPECT_WORDS(&self->reply, 0, 0, 303, 5000);
}

TEST_F(module, region_is_per_thread_inherited_and_outlives_its_tasks)
{
	struct worker *leader = worker_start("a/b", 1), *elder = worker_thread(leader), *child;
	const __u64 b = cgroup_id("a/b");
	int sock;

	ASSERT_EQ(run(leader, begin_region, "parse"), 0);
	sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_REGIONS);
	child = worker_fork(leader);
	worker_exec(child);
	run(leader, work, 1);
	run(child, work, 20);
	run(elder, work, 300);
	EXPECT_EQ(run(elder, end_region, 0), -ENOENT);
	EXPECT_EQ(run(child, end_region, 0), 0);
	run(child, work, 4000);
	run(leader, work, 1);
	worker_exit(child);
	worker_kill(leader);
	cgroup_remove("a/b");
	wait_for(!try_dump(&self->reply, sock) && !find_owner(&self->reply, b));
	EXPECT_EQ(sum(&self->reply, cgroup_id("a"), FOLDED, .region = "parse").units, 22);
	EXPECT_WORDS(&self->reply, 0, 4300, 22, 0);
}

static long cycle_without_acks(long sock)
{
	struct message begin, end;

	message_build(&begin, CGPERF_CMD_REGION_BEGIN, 0, ATTRIBUTES(STRING(NAME, "shared")));
	message_build(&end, CGPERF_CMD_REGION_END, 0, ATTRIBUTES());
	for (int i = 0; i < 300; i++) {
		message_send(sock, &begin);
		work(2);
		message_send(sock, &end);
		work(1);
	}
	return 0;
}

TEST_F(module, threads_can_share_a_socket)
{
	const int sock = observe_units(CGPERF_OWNER_TASKS, CGPERF_F_REGIONS),
		  shared = client_open();
	struct worker *threads[3];

	ASSERT_EQ(request(sock, WATCH, U32(PID, getpid())), 0);
	for (int i = 0; i < 3; i++) {
		threads[i] = worker_thread(NULL);
		ASSERT_EQ(pin(threads[i]->tid, i + 1), 0);
		worker_post(threads[i], cycle_without_acks, shared);
	}
	for (int i = 0; i < 3; i++)
		worker_wait(threads[i]);
	dump(&self->reply, sock);
	EXPECT_EQ(in(&self->reply, "shared").calls, 900);
	EXPECT_EQ(in(&self->reply, "shared").units, 1800);
	EXPECT_EQ(in(&self->reply, "").units, 900);
}

TEST_F(module, bad_names_are_refused_and_begin_nothing)
{
	char name[CGPERF_NAME_MAX + 2] = "";

	memset(name, 'n', CGPERF_NAME_MAX + 1);
	EXPECT_REFUSED(begin_region((long)name), EINVAL, "");
	EXPECT_REFUSED(begin_region((long)""), EINVAL, "name");
	EXPECT_REFUSED(begin_region((long)"a/b"), EINVAL, "name");
	EXPECT_REFUSED(request(own_socket(), REGION_BEGIN), EINVAL, "");
	EXPECT_REFUSED(end_region(0), ENOENT, "region");
}

TEST_F(module, path_that_is_too_long_stays_in_the_outer_region)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, CGPERF_F_REGIONS);
	char path[CGPERF_PATH_MAX + 1] = "", name[CGPERF_NAME_MAX + 1] = "";

	memset(name, 'n', CGPERF_NAME_MAX);
	for (int i = 0; i < 4; i++) {
		ASSERT_EQ(begin_region((long)name), 0);
		strcat(strcat(path, i ? "/" : ""), name);
	}
	for (int i = 0; i < 2; i++)
		EXPECT_REFUSED(begin_region((long)"x"), ENAMETOOLONG, "long");
	for (int i = 0; i < 3; i++) {
		work(1);
		ASSERT_EQ(end_region(0), 0);
	}
	work(20);
	dump(&self->reply, sock);
	EXPECT_EQ(in(&self->reply, path).units, 3);
	*strrchr(path, '/') = '\0';
	EXPECT_EQ(in(&self->reply, path).units, 20);
}

TEST_F(module, child_can_end_the_failed_begin_of_its_parent)
{
	struct worker *parent = worker_start("", 1), *child;

	module_set_max_bytes(0);
	ASSERT_EQ(run(parent, begin_region, "fails"), -ENOMEM);
	module_set_max_bytes(1 << 28);
	child = worker_fork(parent);
	EXPECT_EQ(run(child, end_region, 0), 0);
	EXPECT_EQ(run(child, end_region, 0), -ENOENT);
}

/* Returns how many were accepted. */
static long use_names(long count)
{
	long accepted = 0;
	char name[24];

	for (long i = 0; i < count; i++) {
		int error;

		snprintf(name, sizeof(name), "name%ld", i);
		error = begin_region((long)name);
		must(!error || (error == -EDQUOT && *reason));
		must(!end_region(0));
		accepted += !error;
	}
	return accepted;
}

static long use_name(long name)
{
	const long error = begin_region(name);

	return end_region(0) ?: error;
}

TEST_F(module, one_user_cannot_exhaust_the_regions_of_another)
{
	struct worker *greedy = worker_start("a", 1), *modest = worker_start("a", 1);
	const long limit = module_limit(CGPERF_A_LIMIT_REGIONS);
	const int sock = observe(U32(FLAGS, CGPERF_F_REGIONS));

	run(greedy, become_user, 1000);
	run(modest, become_user, 1001);
	EXPECT_EQ(run(greedy, use_names, limit + 10), limit);
	EXPECT_EQ(run(greedy, use_name, "name0"), 0);
	EXPECT_EQ(run(worker_fork(greedy), use_name, "fresh"), -EDQUOT);
	EXPECT_EQ(run(modest, use_name, "fresh"), 0);
	dump(&self->reply, sock);
	EXPECT_EQ(in(&self->reply, "fresh").calls, 1);
	close(sock);
	wait_for(!run(greedy, use_name, "fresh"));
}

static long enter_container(long uid)
{
	return unshare(CLONE_NEWCGROUP) ?: become_user(uid);
}

TEST_F(module, one_container_cannot_exhaust_the_regions_of_another)
{
	const long limit = module_limit(CGPERF_A_LIMIT_REGIONS);

	observe(U32(FLAGS, CGPERF_F_REGIONS));
	/* As root without a cgroup namespace, and as one user with them. */
	for (int uid = 0; uid <= 1000; uid += 1000) {
		struct worker *greedy = worker_start("a", 1), *modest = worker_start("b", 1);

		ASSERT_TRUE(!uid || !run(greedy, enter_container, uid));
		ASSERT_TRUE(!uid || !run(modest, enter_container, uid));
		EXPECT_EQ(run(greedy, use_names, limit + 10), limit);
		EXPECT_EQ(run(modest, use_name, "fresh"), 0);
	}
}

/* Each name costs a row for each observer, in each cgroup where it is used. */
TEST_F(module, one_user_cannot_fill_the_memory_with_rows)
{
	const long max_bytes = 16 << 20, quota = max_bytes / 8;
	const long names = module_limit(CGPERF_A_LIMIT_REGIONS);
	struct worker *greedy = worker_start("a", 1), *modest = worker_start("a", 1);
	long rows = 0;
	int socks[8];

	module_set_max_bytes(max_bytes);
	for (size_t i = 0; i < ARRAY_SIZE(socks); i++)
		socks[i] = observe(U32(FLAGS, CGPERF_F_REGIONS), U32(CPUS, BIT(1)));
	run(greedy, become_user, 1000);
	run(modest, become_user, 1001);
	for (char cgroup[] = "a"; *cgroup <= 'e'; ++*cgroup) {
		cgroup_make(cgroup);
		ASSERT_EQ(cgroup_move(cgroup, greedy->pid), 0);
		ASSERT_EQ(run(greedy, use_names, names), names);
	}
	ASSERT_EQ(run(modest, use_name, "fresh"), 0);
	for (size_t i = 0; i < ARRAY_SIZE(socks); i++) {
		long its_rows = 0;

		dump(&self->reply, socks[i]);
		EXPECT_EQ(in(&self->reply, "fresh").calls, 1);
		for (size_t row = 0; row < self->reply.nr_rows; row++)
			its_rows += !strncmp(self->reply.rows[row].region, "name", 4);
		EXPECT_TRUE(its_rows == 5 * names || is_degraded(&self->reply));
		rows += its_rows;
	}
	/* Such a row takes 96 bytes. */
	EXPECT_EQ(rows, quota / 96 + 1);
}

TEST_F(module, names_that_nobody_observes_make_room_for_others)
{
	const __u64 bytes = module_bytes(), limit = module_limit(CGPERF_A_LIMIT_REGIONS);
	struct worker *user = worker_start("", 1);

	run(user, become_user, NOBODY);
	EXPECT_EQ(run(user, use_names, 2 * limit), 2 * limit);
	EXPECT_LE(module_bytes(), bytes + limit * 512);
	worker_kill(user);
	/* The cache of names is emptied when an observer ends. */
	close(observe());
	wait_for(module_bytes() <= bytes);
}

TEST_F(module, observer_who_does_not_tell_regions_apart_keeps_no_name_in_use)
{
	const long limit = module_limit(CGPERF_A_LIMIT_REGIONS);
	struct worker *user = worker_start("", 1);

	observe();
	observe(U32(OWNER_KIND, CGPERF_OWNER_TASKS), U32(FLAGS, CGPERF_F_REGIONS));
	EXPECT_EQ(run(user, use_names, limit + 10), limit + 10);
}

TEST_HARNESS_MAIN
