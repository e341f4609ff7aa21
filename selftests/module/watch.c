// SPDX-License-Identifier: GPL-2.0
/* Watched threads and processes. */
#include <sched.h>
#include <sys/prctl.h>

#include "support/fixture.h"

static int watch_process(const struct worker *worker, int kind, __u32 flags)
{
	const int sock = observe_units(kind, flags);

	must(!request(sock, WATCH, U32(PID, worker->pid)));
	return sock;
}

static const struct owner *dump_thread(struct reply *reply, int sock, pid_t tid)
{
	dump(reply, sock);
	for (size_t i = 0; i < reply->nr_owners; i++)
		if (reply->owners[i].tid == tid)
			return &reply->owners[i];
	return NULL;
}

TEST_F(module, thread_process_and_inheritance_cover_ever_more)
{
	struct worker *leader = worker_start("", 1), *elder = worker_thread(leader), *child;
	const int thread = observe_units(CGPERF_OWNER_TASKS, 0);
	const int process = watch_process(leader, CGPERF_OWNER_TASKS, 0);
	const int family = watch_process(leader, CGPERF_OWNER_TASKS, CGPERF_F_INHERIT);

	ASSERT_EQ(request(thread, WATCH, U32(TID, leader->tid)), 0);
	/* Naming a thread twice does not count it twice. */
	ASSERT_EQ(request(process, WATCH, U32(TID, elder->tid)), 0);
	run(leader, work, 1);
	run(elder, work, 2);
	run(worker_thread(leader), work, 4);
	child = worker_fork(leader);
	run(child, work, 8);
	run(worker_fork(worker_thread(child)), work, 16);
	run(worker_start("", 1), work, 32);
	EXPECT_EQ(read_sum(thread).units, 1);
	EXPECT_EQ(read_sum(process).units, 7);
	dump(&self->reply, family);
	EXPECT_EQ(self->reply.nr_owners, 1);
	EXPECT_EQ(sum(&self->reply, CGPERF_TASKS_ID).units, 31);
}

TEST_F(module, running_thread_counts_from_the_watch)
{
	struct worker *worker = worker_start("", 1);
	const int sock = observe_units(CGPERF_OWNER_THREAD, 0);
	unsigned long before, after;

	worker_post(worker, spin, 1);
	worker_see_progress(worker);
	before = worker->progress;
	ASSERT_EQ(request(sock, WATCH, U32(TID, worker->tid)), 0);
	after = worker->progress + 1;
	wait_for(worker->progress > 2 * after);
	worker_stop(worker);
	EXPECT_BETWEEN(worker->progress - read_sum(sock).units, before, after);
}

TEST_F(module, watch_can_start_at_the_exec)
{
	struct worker *worker = worker_start("", 1), *early;
	const int sock = observe_units(CGPERF_OWNER_THREAD, CGPERF_F_INHERIT);
	const struct owner *owner;

	ASSERT_EQ(request(sock, WATCH, U32(PID, worker->pid), FLAG(ON_EXEC)), 0);
	run(worker, work, 1);
	early = worker_fork(worker);
	run(early, work, 2);
	EXPECT_EQ(read_sum(sock).time, 0);
	worker_exec(worker);
	run(worker, work, 30);
	run(worker_fork(worker), work, 400);
	owner = dump_thread(&self->reply, sock, worker->tid);
	ASSERT_TRUE(owner);
	EXPECT_STREQ(owner->name, "exe");
	EXPECT_EQ(sum(&self->reply, owner->id).units, 30);
	EXPECT_EQ(sum(&self->reply).units, 430);
}

TEST_F(module, process_counts_after_its_leader_has_exited_and_over_an_exec)
{
	struct worker *leader = worker_start("", 1), *thread = worker_thread(leader);
	int sock;

	worker_exit(leader);
	sock = watch_process(leader, CGPERF_OWNER_TASKS, 0);
	run(thread, work, 1);
	run(worker_thread(thread), work, 20);
	worker_exec(thread);
	run(thread, work, 300);
	run(worker_thread(thread), work, 4000);
	EXPECT_EQ(read_sum(sock).units, 4321);
}

static long set_name(long name)
{
	return prctl(PR_SET_NAME, name);
}

TEST_F(module, exited_thread_is_shown_once_and_then_folded)
{
	struct worker *leader = worker_start("", 1), *thread;
	const int sock = watch_process(leader, CGPERF_OWNER_THREAD, CGPERF_F_KEEP_REMOVED);
	const struct owner *owner;

	thread = worker_thread(leader);
	run(thread, set_name, "short-lived");
	run(thread, work, 5);
	worker_exit(thread);
	do {
		owner = dump_thread(&self->reply, sock, thread->tid);
		ASSERT_TRUE(owner);
	} while (!owner->removed);
	EXPECT_STREQ(owner->name, "short-lived");
	EXPECT_EQ(owner->pid, leader->pid);
	EXPECT_EQ(owner->parent_id, CGPERF_TASKS_ID);
	EXPECT_EQ(sum(&self->reply, owner->id).units, 5);
	wait_for(!dump_thread(&self->reply, sock, thread->tid));
	EXPECT_EQ(sum(&self->reply, CGPERF_TASKS_ID, FOLDED).units, 5);
	EXPECT_FALSE(is_degraded(&self->reply));
}

/* Runs as process 1 of a new namespace, where the next id can be chosen. */
static long reuse_id(long sock)
{
	for (int units = 1; units <= 20; units += 19) {
		int go[2];
		pid_t pid;

		must(!pipe(go));
		must(!file_write("41", "/proc/sys/kernel/ns_last_pid"));
		pid = fork();
		if (!pid)
			_exit(read(go[0], &pid, 1) < 0 || work(units));
		must(pid == 42);
		must(units > 1 || !request(sock, WATCH, U32(PID, 42)));
		must(write(go[1], "", 1) == 1 && wait(NULL) == pid);
	}
	return 0;
}

static void in_pid_namespace(action_t *action, long argument)
{
	int status;

	must(!unshare(CLONE_NEWPID));
	if (!fork())
		_exit(action(argument));
	must(wait(&status) > 0 && !status);
}

TEST_F(module, reused_id_is_not_mistaken)
{
	const int sock = observe_units(CGPERF_OWNER_TASKS, 0);

	if (access("/proc/sys/kernel/ns_last_pid", W_OK))
		SKIP(return, "needs CONFIG_CHECKPOINT_RESTORE");
	in_pid_namespace(reuse_id, sock);
	EXPECT_EQ(read_sum(sock).units, 1);
}

static long watch_from_inside(long outsider)
{
	const int sock = observe_units(CGPERF_OWNER_THREAD, 0);
	struct worker *second = worker_fork(NULL);
	struct reply reply = {};
	const struct owner *owner;

	must(request(sock, WATCH, U32(PID, outsider)) == -ESRCH);
	must(request(sock, LABEL, U32(WORD, 0), U32(TID, outsider)) == -ESRCH);
	must(!request(sock, WATCH, U32(PID, 2)));
	must(!request(sock, LABEL, U32(WORD, CGPERF_WORD_ENABLED), U32(TID, 2)));
	run(worker_thread(second), work, 5);
	owner = dump_thread(&reply, sock, 3);
	must(owner && owner->pid == 2);
	must(sum(&reply, owner->id, .words = ENABLED).units == 5);
	return 0;
}

TEST_F(module, ids_are_those_of_the_callers_pid_namespace)
{
	const int outside = observe(U32(OWNER_KIND, CGPERF_OWNER_THREAD),
				    U32(FLAGS, CGPERF_F_INHERIT | CGPERF_F_KEEP_REMOVED));

	ASSERT_EQ(request(outside, WATCH, U32(PID, getpid())), 0);
	in_pid_namespace(watch_from_inside, getpid());
	dump(&self->reply, outside);
	ASSERT_EQ(self->reply.nr_owners, 5);
	for (int i = 1; i < 5; i++)
		EXPECT_GT(self->reply.owners[i].tid, 3);
}

TEST_HARNESS_MAIN
