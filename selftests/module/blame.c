// SPDX-License-Identifier: GPL-2.0
/* Blame is never dropped: not for neighbours that are many, gone, or on another CPU. */
#include <sched.h>

#include "support/fixture.h"

static int observe_blame(__u32 cpus)
{
	return observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_BLAME), U32(CPUS, cpus));
}

static const char *job(int number)
{
	static char name[32];

	snprintf(name, sizeof(name), "batch/%d", number);
	return name;
}

TEST_F(module, small_shares_go_to_their_parent_and_not_beyond)
{
	struct worker *web = worker_start("web", 1), *jobs[40];
	const __u64 id = cgroup_id("web"), batch = cgroup_make("batch");
	__u64 below = 0;
	int sock;

	for (int i = 0; i < 40; i++)
		jobs[i] = worker_start(job(i), 1);
	sock = observe_blame(0xf);
	for (int i = 0; i < 40; i++)
		worker_post(jobs[i], spin, 0);
	run(web, burn, 60);
	dump(&self->reply, sock);
	for (int i = 0; i < 40; i++)
		below += share_of(&self->reply, id, cgroup_id(job(i)));
	EXPECT_GT(share_of(&self->reply, id, batch), 0);
	EXPECT_NEAR(below + share_of(&self->reply, id, batch), sum(&self->reply, id).wait, 5, 0);
}

/* Each job runs while @victim waits, and is removed. */
static void pass_jobs(struct worker *victim)
{
	worker_post(victim, spin, 0);
	for (int i = 0; i < 5; i++) {
		struct worker *worker = worker_start(job(i), 1);

		run(worker, burn, 200);
		worker_kill(worker);
		cgroup_remove(job(i));
	}
	worker_stop(victim);
}

TEST_F(module, share_of_a_removed_neighbor_falls_to_its_parent)
{
	struct worker *web = worker_start("web", 1);
	const __u64 id = cgroup_id("web"), batch = cgroup_make("batch");
	const int sock = observe_blame(0xf), released = observe(U32(FLAGS, CGPERF_F_WAITS));

	pass_jobs(web);
	dump(&self->reply, sock);
	EXPECT_NEAR(share_of(&self->reply, id, batch), cgroup_usage("batch"), 25, 0);
	EXPECT_NEAR(share_of(&self->reply, id, 0), sum(&self->reply, id).wait, 5, 0);
	dump(&self->reply, released);
	EXPECT_NEAR(blame(&self->reply, id, batch), cgroup_usage("batch"), 25, 0);

	/* The one gets a share once, and the other keeps a total. */
	dump(&self->reply, sock);
	EXPECT_LT(share_of(&self->reply, id, batch), cgroup_usage("batch") / 10);
	dump(&self->reply, released);
	EXPECT_NEAR(blame(&self->reply, id, batch), cgroup_usage("batch"), 25, 0);
}

TEST_F(module, total_that_a_dump_has_shown_is_not_given_to_the_parent_again)
{
	struct worker *web = worker_start("web", 1), *worker = worker_start("batch/job", 1);
	const __u64 id = cgroup_id("web"), gone = cgroup_id("batch/job");
	const int sock = observe(U32(FLAGS, CGPERF_F_WAITS));
	__u64 shown;

	worker_post(worker, spin, 0);
	run(web, burn, 100);
	worker_kill(worker);
	dump(&self->reply, sock);
	shown = blame(&self->reply, id, gone);
	EXPECT_GT(shown, 0);
	cgroup_remove("batch/job");
	wait_for(!try_dump(&self->reply, sock) && !find_owner(&self->reply, gone));
	EXPECT_EQ(blame(&self->reply, id, gone), shown);
	EXPECT_EQ(blame(&self->reply, id, cgroup_id("batch")), 0);
}

TEST_F(module, blame_of_a_removed_victim_is_folded_with_its_wait)
{
	struct worker *web = worker_start("pod/web", 1);
	const __u64 id = cgroup_id("pod/web"), pod = cgroup_id("pod");
	const int sock = observe_blame(0xf);

	worker_post(worker_start("hog", 1), spin, 0);
	run(web, burn, 300);
	worker_kill(web);
	cgroup_remove("pod/web");
	wait_for(ask(&self->reply, sock, READ, U64(CGROUP_ID, id)) == -ENOENT);
	dump(&self->reply, sock);
	EXPECT_NEAR(share_of(&self->reply, pod, cgroup_id("hog")), sum(&self->reply, pod).wait,
		    20, 0);
}

/* The victim waits behind a real-time task on CPU 1, and ends that wait on CPU 2. */
static void wait_elsewhere(struct worker *victim, bool remove)
{
	struct worker *hog = worker_start("batch/hog", 1);

	must(!sched_setscheduler(hog->tid, SCHED_FIFO, &(struct sched_param){ 10 }));
	worker_post(hog, spin, 0);
	worker_see_progress(hog);
	worker_post(victim, work, 1);
	usleep(300000);
	must(!remove || (!cgroup_move("", hog->pid) && !cgroup_rmdir("batch/hog")));
	must(!pin(victim->tid, 2));
	worker_wait(victim);
	worker_kill(hog);
	must(!pin(victim->tid, 1));
}

TEST_F(module, wait_before_a_migration_is_blamed_on_the_cpu_that_was_left)
{
	struct worker *victim = worker_start("web", 1);
	const __u64 id = cgroup_id("web");
	const int sock = observe_blame(BIT(2));

	/* Of the first wait that is seen of a task, only the part on the last CPU is known. */
	run(victim, work, 1);
	/* The kernel may let the victim past the hog, and then the wait ends unobserved. */
	do {
		wait_elsewhere(victim, false);
		dump(&self->reply, sock);
	} while (sum(&self->reply, id).wait < 250 * MS);
	EXPECT_GT(share_of(&self->reply, id, cgroup_id("batch/hog")), 200 * MS);

	do {
		wait_elsewhere(victim, true);
		dump(&self->reply, sock);
	} while (share_of(&self->reply, id, 0) < 250 * MS);
	EXPECT_GT(share_of(&self->reply, id, cgroup_id("batch")), 150 * MS);
}

/* pod/b hardly ever runs, so each of its waits holds turns of others and many throttles. */
TEST_F(module, wait_is_divided_between_neighbors_and_the_quota_of_a_parent)
{
	struct worker *a = worker_start("pod/a", 1), *b = worker_start("pod/b", 1);
	const __u64 pod = cgroup_id("pod"), id = cgroup_id("pod/b");
	struct total total;
	int sock;

	ASSERT_EQ(file_write("+cpu", CGROUPS "cgroup.subtree_control"), 0);
	ASSERT_EQ(file_write("+cpu", CGROUPS "pod/cgroup.subtree_control"), 0);
	ASSERT_EQ(file_write("1", CGROUPS "pod/b/cpu.weight"), 0);
	worker_post(worker_start("hog", 1), spin, 0);
	sock = observe_blame(0xf);
	worker_post(b, spin, 0);
	worker_see_progress(b);
	worker_post(a, spin, 0);
	ASSERT_EQ(file_write("50000 200000", CGROUPS "pod/cpu.max"), 0);
	wait_for(cgroup_throttled("pod") > 600 * MS);
	ASSERT_EQ(file_write("max", CGROUPS "pod/cpu.max"), 0);
	worker_stop(a);
	worker_stop(b);

	dump(&self->reply, sock);
	total = sum(&self->reply, id);
	/* Such a kernel stops b only after one more turn, which can come any time later. */
	if (kernel_throttles_tasks())
		EXPECT_BETWEEN(total.throttled, 1, cgroup_throttled("pod") / 10 * 13);
	else
		EXPECT_NEAR(total.throttled, cgroup_throttled("pod"), 10, 0);
	EXPECT_EQ(quota_of(&self->reply, id, pod), total.throttled);
	EXPECT_NEAR(share_of(&self->reply, id, 0), total.wait - total.throttled, 5, 0);
	EXPECT_GT(share_of(&self->reply, id, cgroup_id("hog")), total.wait / 5);
	EXPECT_GT(share_of(&self->reply, id, cgroup_id("pod/a")), 0);
}

TEST_HARNESS_MAIN
