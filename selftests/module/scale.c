// SPDX-License-Identifier: GPL-2.0
/* Many cgroups and threads: SCALE of each, which selftests/full/scale.sh raises to 10,000. */
#include <pthread.h>
#include <signal.h>

#include "support/fixture.h"

#define SCALE ((long)setting("SCALE", 200))

static const char *numbered(long i)
{
	static char name[32];

	snprintf(name, sizeof(name), "top/%ld", i);
	return name;
}

static long visit_cgroups(long remove)
{
	for (long i = 0; i < SCALE; i++) {
		must(!cgroup_mkdir(numbered(i)) && !cgroup_move(numbered(i), 0));
		work(i % 5 + 1);
		must(!remove || !i || !cgroup_rmdir(numbered(i - 1)));
	}
	must(!cgroup_move("top", 0));
	return remove ? cgroup_rmdir(numbered(SCALE - 1)) : 0;
}

static int start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 65536);
	pthread_attr_setguardsize(&attributes, 0);
	return pthread_create(thread, &attributes, body, argument);
}

static void *work_once(void *unused)
{
	return (void *)work(1);
}

static long pass_threads(long count)
{
	pthread_t thread;

	while (count--)
		must(!start_thread(&thread, work_once, NULL) && !pthread_join(thread, NULL));
	return 0;
}

TEST_F(module, many_cgroups_are_each_exact)
{
	struct worker *worker = worker_start("top", 1);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);

	run(worker, visit_cgroups, false);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("top")));
	EXPECT_FALSE(is_degraded(&self->reply));
	ASSERT_EQ(self->reply.nr_owners, SCALE + 1);
	for (long i = 1; i <= SCALE; i++) {
		const struct owner *owner = &self->reply.owners[i];

		ASSERT_EQ(sum(&self->reply, owner->id, OWN).units, atoi(owner->name) % 5 + 1);
	}
}

TEST_F(module, cgroups_that_come_and_go_leave_nothing_behind)
{
	struct worker *worker = worker_start("top", 1);
	const __u64 dying = cgroups_dying(), unobserved = module_bytes();
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	__u64 bytes;

	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("top"))), 0);
	run(worker, work, 0);
	bytes = module_bytes();
	run(worker, visit_cgroups, true);
	/* The rows of "top" and of the guest's own tasks may have come since. */
	wait_for(cgroups_dying() <= dying && module_bytes() <= bytes + 8192);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply).units, 3 * SCALE);
	EXPECT_FALSE(is_degraded(&self->reply));
	close(sock);
	wait_for(module_bytes() <= unobserved);
}

static pthread_barrier_t barrier;
static bool in_step;

static void *work_on_cue(void *units)
{
	pthread_barrier_wait(&barrier);
	work((long)units);
	if (in_step)
		let_other_cpus_run();
	pthread_barrier_wait(&barrier);
	pause();
	return NULL;
}

static long start_crowd(long count)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, count + 1);
	for (long i = 0; i < count; i++)
		must(!start_thread(&thread, work_on_cue, (void *)3));
	return 0;
}

static long cue_crowd(long unused)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return 0;
}

static long leave_cpu(long unused)
{
	in_step = true;
	unpin();
	return 0;
}

/* They wake all at once, and are more than a CPU's buffer holds. */
static void count_crowd(struct __test_metadata *_metadata, struct reply *reply, bool spread)
{
	const long count = SCALE < 1000 ? 1000 : SCALE;
	struct worker *worker = worker_start("", 1);
	const int sock = observe_units(CGPERF_OWNER_THREAD, 0);

	ASSERT_TRUE(!spread || !run(worker, leave_cpu, 0));
	run(worker, start_crowd, count);
	ASSERT_EQ(request(sock, WATCH, U32(PID, worker->pid)), 0);
	run(worker, cue_crowd, 0);
	dump(reply, sock);
	EXPECT_FALSE(is_degraded(reply));
	ASSERT_EQ(reply->nr_owners, count + 2);
	for (long i = 1; i < count + 2; i++) {
		const struct owner *owner = &reply->owners[i];

		ASSERT_EQ(sum(reply, owner->id, OWN).units, owner->tid == owner->pid ? 0 : 3);
	}
}

TEST_F(module, many_threads_on_one_cpu_are_each_exact)
{
	count_crowd(_metadata, &self->reply, false);
}

TEST_F(module, many_threads_on_all_cpus_are_each_exact)
{
	count_crowd(_metadata, &self->reply, true);
}

static long pass_threads_until_stopped(long unused)
{
	for (; !this_worker->stop; this_worker->progress++)
		pass_threads(1);
	return 0;
}

/* Each thread starts the next and exits, so one that the watch misses is missed for good. */
static void *relay(void *worker)
{
	struct worker *self = worker;
	pthread_t thread;

	pthread_detach(pthread_self());
	if (self->stop) {
		work(1000);
		sem_post(&self->done);
	} else {
		self->progress++;
		must(!start_thread(&thread, relay, self));
	}
	return NULL;
}

static long start_relay(long unused)
{
	pthread_t thread;

	return start_thread(&thread, relay, this_worker);
}

TEST_F(module, no_thread_is_lost_while_a_watch_begins)
{
	struct worker *worker = worker_start("", 1), *churner = worker_thread(worker);
	int socks[8];

	ASSERT_EQ(pin(churner->tid, 2), 0);
	for (int i = 0; i < 8; i++)
		socks[i] = observe_units(i % 2 ? CGPERF_OWNER_THREAD : CGPERF_OWNER_TASKS, 0);
	run(worker, start_relay, 0);
	for (int i = 0; i < 8; i++) {
		worker_see_progress(worker);
		ASSERT_EQ(request(socks[i], WATCH, U32(PID, worker->pid)), 0);
	}
	worker_post(churner, pass_threads_until_stopped, 0);
	worker_see_progress(churner);
	worker_stop(churner);
	worker_stop(worker);
	for (int i = 0; i < 8; i++)
		EXPECT_EQ(read_sum(socks[i]).units, 1000 + churner->progress);
}

/* Observes cgroups and a process, and stops in the middle of a dump of each. */
static long observe_and_stop(long pid)
{
	const int socks[] = {
		observe_units(CGPERF_OWNER_CGROUP, 0), observe_units(CGPERF_OWNER_THREAD, 0)
	};
	struct reply reply = {};
	struct message message;

	must(!request(socks[1], WATCH, U32(PID, pid)));
	message_build(&message, CGPERF_CMD_READ, NLM_F_DUMP, ATTRIBUTES());
	for (int i = 0; i < 2; i++)
		message_send(socks[i], &message);
	raise(SIGSTOP);
	for (int i = 0; i < 2; i++) {
		must(!reply_receive(&reply, socks[i]) && !sum(&reply).units);
		dump(&reply, socks[i]);
		must(!is_degraded(&reply));
	}
	return read_sum(socks[0]).units + read_sum(socks[1]).units;
}

TEST_F(module, stopped_observer_costs_bounded_memory_and_holds_nobody_up)
{
	struct worker *worker = worker_start("top", 1), *reader = worker_start("", 2);
	const int sock = observe();
	__u64 bytes;

	worker_post(reader, observe_and_stop, worker->pid);
	ASSERT_EQ(waitpid(reader->pid, NULL, WUNTRACED), reader->pid);
	bytes = module_bytes();
	run(worker, visit_cgroups, true);
	run(worker, pass_threads, SCALE);
	wait_for(module_bytes() <= bytes + 16384);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("top")));
	EXPECT_EQ(self->reply.nr_owners, 1);
	kill(reader->pid, SIGCONT);
	EXPECT_EQ(worker_wait(reader), 2 * 4 * SCALE);
}

TEST_F(module, exited_threads_beyond_the_limit_go_to_the_overflow)
{
	const long limit = module_limit(CGPERF_A_LIMIT_REMOVED), excess = 500;
	struct worker *worker = worker_start("", 1);
	int sock;

	if (SCALE < 10000)
		SKIP(return, "takes %ld threads: see selftests/full/scale.sh", limit + excess);
	sock = observe_units(CGPERF_OWNER_THREAD, CGPERF_F_KEEP_REMOVED);
	ASSERT_EQ(request(sock, WATCH, U32(PID, worker->pid)), 0);
	run(worker, pass_threads, limit + excess);
	wait_for(!ask(&self->reply, sock, READ) &&
		 self->reply.summary[CGPERF_A_SUMMARY_OVERFLOW] >= excess);
	dump(&self->reply, sock);
	EXPECT_EQ(self->reply.summary[CGPERF_A_SUMMARY_OVERFLOW], excess);
	EXPECT_EQ(self->reply.nr_owners, limit + 2);
	EXPECT_EQ(sum(&self->reply, CGPERF_TASKS_ID, FOLDED).units, excess);
	EXPECT_EQ(sum(&self->reply).units, limit + excess);
}

TEST_HARNESS_MAIN
