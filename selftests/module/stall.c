// SPDX-License-Identifier: GPL-2.0
/* Records of long waits and slow calls, and the times of all calls. */
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#include "support/fixture.h"
#include "support/stalls.h"

#define CALL_TIMES (CGPERF_F_REGIONS | CGPERF_F_WAITS | CGPERF_F_CALL_TIMES | CGPERF_F_SUM_CPUS)

static int event;

#define watch_stalls(over, ...) ({							\
	const int observer = observe();							\
											\
	event = eventfd(0, 0);								\
	must(!request(observer, WATCH_STALLS, U64(OVER, over), U32(EVENT_FD, event),	\
		      U64(CGROUP_ID, cgroup_make("web")), ##__VA_ARGS__));		\
	observer;									\
})

/* Waits on the eventfd alone for a stall that ends after @since, and lasts over @least. */
static const struct stall *next_stall(int sock, __u64 since, __u64 least)
{
	for (;;) {
		const struct stalls *stalls;
		eventfd_t count;

		must(poll(&(struct pollfd){ event, POLLIN }, 1, PATIENCE / MS) == 1);
		must(!eventfd_read(event, &count));
		stalls = read_stalls(sock);
		for (const struct stall *stall = stalls->stall; stall < stalls->stall + stalls->nr;
		     stall++)
			if (STALL(stall, END) > since && STALL(stall, LENGTH) > least)
				return stall;
	}
}

static long become_hog(long unused)
{
	return prctl(PR_SET_NAME, "hog") ?:
	       sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
}

/* Wakes the victim, and holds the CPU for 50 ms. */
static long hold_up(long victim)
{
	worker_post((struct worker *)victim, work, 0);
	return burn(50);
}

static struct worker *start_hog(void)
{
	struct worker *hog = worker_start("batch", 1);

	must(!run(hog, become_hog, 0));
	return hog;
}

static void stall_once(struct worker *web, struct worker *hog)
{
	worker_settle(web);
	run(hog, hold_up, web);
	worker_wait(web);
}

TEST_F(module, wait_names_a_culprit_that_is_gone)
{
	struct worker *web = worker_start("web/a", 1), *hog = start_hog();
	const __u64 start = now();
	const int sock = watch_stalls(40 * MS, FLAG(WITH_SLICES));
	const __u32 hog_id = hog->pid;
	const struct stall *stall;

	stall_once(web, hog);
	worker_kill(hog);
	stall = next_stall(sock, start, 0);
	EXPECT_BETWEEN(STALL(stall, END), start + 50 * MS, now());
	EXPECT_BETWEEN(STALL(stall, LENGTH), 45 * MS, STALL(stall, END) - start);
	EXPECT_EQ(STALL(stall, WAIT), STALL(stall, LENGTH));
	EXPECT_EQ(STALL(stall, TID), web->tid);
	EXPECT_EQ(STALL(stall, CPU), 1);
	EXPECT_EQ(STALL(stall, CGROUP), cgroup_id("web/a"));
	EXPECT_EQ(STALL(stall, UNEXPLAINED), 0);
	EXPECT_STREQ(stall->culprits[0].comm, "hog");
	EXPECT_EQ(stall->culprits[0].tid, hog_id);
	EXPECT_EQ(stall->culprits[0].cgroup, cgroup_id("batch"));
	EXPECT_GE(stall->culprits[0].time, 45 * MS);
	EXPECT_GT(stall->nr_slices, 0);
	EXPECT_GT(stall->longest_slice.end, start);
}

static long yield_to_hog(long hog)
{
	worker_post((struct worker *)hog, burn, 50);
	return 0;
}

TEST_F(module, preempted_thread_is_not_its_own_culprit)
{
	struct worker *web = worker_start("web", 1), *hog = start_hog();
	const int sock = watch_stalls(40 * MS);
	const struct stall *stall;

	run(web, yield_to_hog, hog);
	stall = next_stall(sock, 0, 0);
	EXPECT_EQ(stall->culprits[0].tid, hog->tid);
	for (size_t i = 1; i < stall->nr_culprits; i++)
		EXPECT_NE(stall->culprits[i].tid, web->tid);
}

static long hold_until_stopped(long victim)
{
	worker_post((struct worker *)victim, work, 0);
	burn(50);
	return spin(0);
}

TEST_F(module, wait_that_ends_elsewhere_names_who_still_runs)
{
	struct worker *web = worker_start("web", 1), *hog = start_hog();
	const int sock = watch_stalls(40 * MS);
	const struct stall *stall;

	worker_settle(web);
	worker_post(hog, hold_until_stopped, (long)web);
	worker_see_progress(hog);
	ASSERT_EQ(pin(web->tid, 2), 0);
	stall = next_stall(sock, 0, 0);
	EXPECT_EQ(stall->culprits[0].tid, hog->tid);
	EXPECT_GE(stall->culprits[0].time, 45 * MS);
	EXPECT_EQ(stall->nr_slices, 0);
	worker_stop(hog);
}

TEST_F(module, long_wait_is_reported_before_it_ends_and_again_then)
{
	struct worker *web = worker_start("web", 1), *hog = worker_start("batch", 1);
	const struct stall *stall;
	int plain, sock;
	__u64 so_far;

	if (kernel_is_realtime())
		SKIP(return, "on PREEMPT_RT such a task starves RCU");
	plain = watch_stalls(500 * MS);
	sock = watch_stalls(500 * MS, FLAG(WITH_ONGOING));
	/* The kernel lets ordinary tasks past a real-time one now and then, but not its like. */
	ASSERT_EQ(run(web, become_hog, 0), 0);
	ASSERT_EQ(sched_setscheduler(hog->tid, SCHED_FIFO, &(struct sched_param){ 2 }), 0);
	worker_settle(web);
	worker_post(hog, hold_until_stopped, (long)web);
	stall = next_stall(sock, 0, 0);
	so_far = STALL(stall, LENGTH);
	EXPECT_TRUE(stall->is_ongoing);
	EXPECT_EQ(STALL(stall, TID), web->tid);
	EXPECT_GT(so_far, SECOND);
	EXPECT_EQ(stall->culprits[0].tid, hog->tid);
	EXPECT_GT(stall->culprits[0].time, so_far / 10 * 9);
	EXPECT_EQ(read_stalls(plain)->nr, 0);

	worker_stop(hog);
	worker_wait(web);
	do
		stall = next_stall(sock, 0, 0);
	while (stall->is_ongoing);
	EXPECT_GT(STALL(stall, LENGTH), so_far);
	EXPECT_EQ(read_stalls(plain)->nr, 1);
}

TEST_F(module, throttled_wait_names_the_quota)
{
	struct worker *web = worker_start("web/a", 1);
	const int sock = watch_stalls(50 * MS);
	const struct stall *stall;
	__u64 quota = 0;

	ASSERT_EQ(file_write("+cpu", CGROUPS "cgroup.subtree_control"), 0);
	ASSERT_EQ(file_write("10000 200000", CGROUPS "web/cpu.max"), 0);
	worker_post(web, spin, 0);
	do
		stall = next_stall(sock, 0, 0);
	while (STALL(stall, THROTTLED) < STALL(stall, LENGTH) / 10 * 9);
	for (size_t i = 0; i < stall->nr_stretches; i++)
		if (stall->stretches[i].throttled && stall->stretches[i].quota == cgroup_id("web"))
			quota += stall->stretches[i].end - stall->stretches[i].start;
	EXPECT_EQ(quota, STALL(stall, THROTTLED));
}

static long call_often(long times)
{
	while (times--)
		must(!begin_region((long)"quick") && !end_region(0));
	return 0;
}

static long call_and_sleep(long milliseconds)
{
	return begin_region((long)"slow") ?: usleep(milliseconds * 1000) ?: end_region(0);
}

TEST_F(module, flood_is_counted_and_the_longest_is_kept)
{
	struct worker *web = worker_start("web", 1);
	const int sock = watch_stalls(0, STRING(REGION, ""));
	const struct stalls *stalls;
	size_t slow = 0;

	run(web, call_often, 1000);
	run(web, call_and_sleep, 200);
	run(web, call_often, 1000);
	stalls = read_stalls(sock);
	for (size_t i = 0; i < stalls->nr; i++)
		slow += !strcmp(stalls->stall[i].region, "slow");
	EXPECT_EQ(stalls->nr + stalls->dropped, 2001);
	EXPECT_GT(stalls->dropped_time, 0);
	EXPECT_EQ(slow, 1);
}

static long yield_often(long times)
{
	while (times--)
		sched_yield();
	return 0;
}

static long yield_with(long partner)
{
	worker_post((struct worker *)partner, yield_often, 5000);
	return yield_often(5000);
}

TEST_F(module, call_is_divided_and_says_what_is_too_old_to_explain)
{
	struct worker *web = worker_start("web", 1), *hog = start_hog(), *partner = start_hog();
	const int sock = watch_stalls(40 * MS, STRING(NAME, "inner"));
	const struct stall *stall;

	run(web, begin_region, "outer");
	for (int too_old = 0; too_old < 2; too_old++) {
		const __u64 start = now();
		__u64 burnt;

		run(web, begin_region, "inner");
		burnt = run(web, burn, 30) * 1000;
		stall_once(web, hog);
		if (too_old) {
			run(hog, yield_with, partner);
			worker_wait(partner);
		}
		run(web, end_region, 0);
		stall = next_stall(sock, start, 0);
		EXPECT_STREQ(stall->region, "outer/inner");
		EXPECT_BETWEEN(STALL(stall, LENGTH), burnt + 50 * MS, now() - start);
		EXPECT_GE(STALL(stall, RUN), burnt / 100 * 98);
		EXPECT_BETWEEN(STALL(stall, WAIT), 45 * MS,
			       STALL(stall, LENGTH) - STALL(stall, RUN));
		EXPECT_GE(too_old ? STALL(stall, UNEXPLAINED) : stall->culprits[0].time, 45 * MS);
	}
}

static struct worker *caller;

/* Wakes the caller and another hog, so that one wait has two culprits. */
static long hold_up_with(long other)
{
	worker_post(caller, work, 0);
	worker_post((struct worker *)other, burn, 2);
	return burn(2);
}

/* In one go: a sleep in an outer call would take one of the thread's places for sleeps. */
static long begin_four_regions(long name)
{
	return begin_region(name) ?: begin_region(name) ?: begin_region(name) ?: begin_region(name);
}

/* On the checked kernel, it is larger than netlink's default buffer. */
TEST_F(module, fullest_record_fits_in_a_message)
{
	static char name[CGPERF_NAME_MAX + 1] = { [0 ... CGPERF_NAME_MAX - 1] = 'x' };
	const int sock = watch_stalls(40 * MS, STRING(REGION, ""));
	struct worker *hogs[CGPERF_MAX_CULPRITS];
	const struct stall *stall;

	observe(U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_ACCOUNT | CGPERF_F_DEPENDENCIES));
	caller = worker_start("web", 1);
	for (int i = 0; i < CGPERF_MAX_CULPRITS; i++) {
		char cgroup[16];

		sprintf(cgroup, "batch%d", i / 2);
		hogs[i] = worker_start(cgroup, 1);
		must(!run(hogs[i], become_hog, 0));
	}
	ASSERT_EQ(run(caller, begin_four_regions, name), 0);
	for (int i = 0; i < CGPERF_MAX_STRETCHES; i++) {
		struct worker **pair = &hogs[2 * i % CGPERF_MAX_CULPRITS];

		worker_settle(caller);
		run(pair[0], hold_up_with, pair[1]);
		worker_wait(pair[1]);
		worker_wait(caller);
	}
	run(caller, end_region, 0);
	stall = next_stall(sock, 0, 0);
	EXPECT_EQ(strlen(stall->region), CGPERF_PATH_MAX);
	EXPECT_EQ(stall->nr_stretches, CGPERF_MAX_STRETCHES);
	/* A slow wake-up may take the place of a wait, and with it go two culprits. */
	EXPECT_GE(stall->nr_culprits, CGPERF_MAX_CULPRITS - 4);
	EXPECT_EQ(stall->nr_sleeps, CGPERF_MAX_SLEEPS);
}

TEST_F(module, observer_of_tasks_gets_only_theirs)
{
	struct worker *web = worker_start("web", 1), *other = worker_start("web", 1);
	const int sock = observe(U32(OWNER_KIND, CGPERF_OWNER_TASKS));
	struct worker *hog = start_hog();

	event = eventfd(0, 0);
	ASSERT_EQ(request(sock, WATCH, U32(TID, web->tid)), 0);
	ASSERT_EQ(request(sock, WATCH_STALLS, U64(OVER, 40 * MS), U32(EVENT_FD, event)), 0);
	stall_once(other, hog);
	stall_once(web, hog);
	EXPECT_EQ(STALL(next_stall(sock, 0, 0), TID), web->tid);
}

TEST_F(module, follower_gets_none_of_a_thread_that_has_left)
{
	struct worker *left = worker_start("web", 1), *web = worker_start("web", 1);
	struct worker *hog = start_hog();
	const int sock = observe(U32(OWNER_KIND, CGPERF_OWNER_TASKS));

	event = eventfd(0, 0);
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("web"))), 0);
	ASSERT_EQ(cgroup_move("batch", left->pid), 0);
	ASSERT_EQ(request(sock, WATCH_STALLS, U64(OVER, 40 * MS), U32(EVENT_FD, event)), 0);
	stall_once(left, hog);
	stall_once(web, hog);
	EXPECT_EQ(STALL(next_stall(sock, 0, 0), TID), web->tid);
}

TEST_F(module, bad_watch_is_refused)
{
	const struct attribute over = U64(OVER, MS), fd = U32(EVENT_FD, eventfd(0, 0));
	const int sock = client_open();

	EXPECT_REFUSED(request(sock, WATCH_STALLS, over, fd), ENOTCONN, "observ");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(FLAGS, CALL_TIMES & ~CGPERF_F_WAITS)), EINVAL,
		       "WAITS");
	ASSERT_EQ(request(sock, OBSERVE), 0);
	EXPECT_REFUSED(reply_ask(NULL, sock, CGPERF_CMD_READ_STALLS, NLM_F_DUMP, ATTRIBUTES()),
		       EINVAL, "no stalls");
	EXPECT_REFUSED(request(sock, WATCH_STALLS, over), EINVAL, "eventfd");
	EXPECT_REFUSED(request(sock, WATCH_STALLS, over, U32(EVENT_FD, sock)), EBADF, "eventfd");
	EXPECT_REFUSED(request(sock, WATCH_STALLS, over, fd, U64(CGROUP_ID, ~0ULL)), ENOENT, "cgroup");
	EXPECT_EQ(request(sock, WATCH_STALLS, over, fd), 0);
	EXPECT_REFUSED(request(sock, WATCH_STALLS, over, fd), EALREADY, "already");
}

static const struct row *calls_of(const struct reply *reply, const char *region)
{
	static const struct row none;

	for (size_t i = 0; i < reply->nr_rows; i++)
		if (reply->rows[i].call_wall && !strcmp(reply->rows[i].region, region))
			return &reply->rows[i];
	return &none;
}

/* How many of the row's calls are in buckets that end above @least. */
static __u64 calls_over(const struct row *row, __u64 least)
{
	__u64 sum = 0, count;

	for (size_t n = 1; n <= payload_size(row->call_histogram) / 8; n++) {
		memcpy(&count, payload(row->call_histogram) + 8 * (n - 1), 8);
		if ((4ULL + n % 4) << (6 + n / 4) > least)
			sum += count;
	}
	return sum;
}

TEST_F(module, call_times_include_inner_regions_and_outlast_their_cgroup)
{
	struct worker *web = worker_start("web", 1);
	const int sock = observe(U32(FLAGS, CALL_TIMES));
	const struct row *outer, *slow;
	const __u64 start = now();

	run(web, begin_region, "outer");
	run(web, call_often, 19);
	run(web, call_and_sleep, 100);
	run(web, end_region, 0);
	dump(&self->reply, sock);
	outer = calls_of(&self->reply, "outer");
	slow = calls_of(&self->reply, "outer/slow");
	EXPECT_BETWEEN(slow->call_wall, 100 * MS + slow->call_run, outer->call_wall);
	EXPECT_LE(outer->call_wall, now() - start);
	EXPECT_EQ(slow->call_longest, slow->call_wall);
	EXPECT_EQ(calls_over(slow, slow->call_wall), 1);
	/* A bucket is up to a quarter wide. */
	EXPECT_EQ(calls_over(slow, slow->call_wall / 4 * 5 + 5), 0);
	EXPECT_NEAR(slow->call_run, sum(&self->reply, .region = "outer/slow").time, 5, 5 * MS);

	run(web, call_often, 1);
	worker_kill(web);
	cgroup_remove("web");
	wait_for(!try_dump(&self->reply, sock) && calls_of(&self->reply, "quick")->folded);
	EXPECT_EQ(calls_over(calls_of(&self->reply, "outer/quick"), 0), 19);
	EXPECT_EQ(calls_of(&self->reply, "outer/slow")->call_longest, 0);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_HARNESS_MAIN
