// SPDX-License-Identifier: GPL-2.0
/*
 * Every allocation fails in turn: each step is tried until no fault strikes it any more. The
 * result must be ENOMEM or a figure that is right or marked degraded, and nothing may leak.
 *
 * On the checked kernel, failslab fails one allocation at a time, also those that the kernel
 * makes for the module. Elsewhere max_bytes is raised bit by bit.
 */
#include "support/fixture.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"
#define COMPACT (CGPERF_F_SUM_CPUS | CGPERF_F_CPU_TIMES | CGPERF_F_WAITS | CGPERF_F_BLAME)

static bool has_failslab(void)
{
	return !access(FAILSLAB "require-start", F_OK);
}

static void failslab_set(const char *knob, __u64 value)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu", value);
	must(!file_write(text, FAILSLAB "%s", knob));
}

static __u64 failslab_get(const char *knob)
{
	return number_after(file_read(FAILSLAB "%s", knob), "", 0);
}

static void aim_at_the_module(void)
{
	const __u64 kmemleak = kernel_symbol("kmemleak_alloc");

	/* Where x86-64 puts modules, of which this kernel has no other. */
	failslab_set("require-start", 0xffffffffa0000000);
	failslab_set("require-end", 0xffffffffff000000);
	/* kmemleak allocates once more for each object, and does not mind a failure. */
	failslab_set("reject-start", kmemleak);
	failslab_set("reject-end", kmemleak + 64);
	failslab_set("ignore-gfp-wait", 0);
	failslab_set("verbose", 0);
}

/* Fails the allocation number @turn, or the first that takes the module past @bytes. */
static void arm_at(int turn, __u64 bytes)
{
	__u64 count;

	if (!has_failslab()) {
		module_set_max_bytes(bytes);
		return;
	}
	if (failslab_get("verbose"))
		aim_at_the_module();
	/* Its count cannot be reset, but stands at the interval after a failure. */
	count = failslab_get("interval");
	failslab_set("interval", (count > 1 ? count : 0) + turn);
	failslab_set("times", 1);
	failslab_set("probability", 100);
}

static void arm(int turn)
{
	arm_at(turn, has_failslab() ? 0 : module_bytes() + 64 * (turn - 1));
}

/* Returns whether a fault is known to have struck. */
static bool disarm(void)
{
	int sock;

	if (!has_failslab()) {
		module_set_max_bytes(256 << 20);
		return false;
	}
	if (!failslab_get("times"))
		return true;
	sock = client_open();
	while (failslab_get("times"))
		request(sock, INFO);
	close(sock);
	return false;
}

/* The turns from @first to @last all fall to one line, which fills a pool. */
static int next_turn(int turn, int first, int last, int stride)
{
	return turn + (turn >= first && turn + stride <= last ? stride : 1);
}

TEST_F(module, observe_fails_cleanly)
{
	const __u64 bytes = module_bytes();
	int turn = 0, error;
	bool struck;

	do {
		const int sock = client_open();

		/* Its first allocations are small, and its last are large. */
		turn++;
		arm_at(turn, bytes + 32 * turn * turn * turn);
		error = request(sock, OBSERVE, U32(CPUS, BIT(1)), U32(FLAGS, CGPERF_F_WAITS));
		struck = disarm();
		ASSERT_TRUE(!error || error == -ENOMEM);
		ASSERT_EQ(request(sock, READ), error ? -ENOTCONN : 0);
		close(sock);
		wait_for(!module_users() && module_bytes() <= bytes);
	} while (error || struck);
	EXPECT_GT(turn, 1);
	TH_LOG("up to turn %d", turn);
}

/* A request that meets the fault must say so, and succeed when it is made again. */
#define survive(request, undo) do {			\
	const int error = (request);			\
							\
	if (error) {					\
		must(error == -ENOMEM && !refused++);	\
		disarm();				\
		undo;					\
		must(!(request));			\
	}						\
} while (0)

/* Returns whether a fault struck. */
static bool request_under_fault(int turn, int *refusals)
{
	const __u64 b = cgroup_make("a/b");
	/* The module caches names, so each turn has its own. */
	const char region[] = { 'a' + turn / 26, 'a' + turn % 26, '\0' };
	struct worker *worker = worker_start("c", 1);
	const struct attribute word = U32(WORD, CGPERF_WORD_DISABLED), cpu = U32(CPUS, BIT(1));
	const int cgroups = observe(cpu, U32(NR_COUNTERS, 1)), fd = unit_counter(1);
	const int threads = observe(cpu, U32(OWNER_KIND, CGPERF_OWNER_THREAD),
				    U32(FLAGS, CGPERF_F_REGIONS));
	struct reply reply = {};
	int refused = 0;
	bool struck;

	worker_thread(worker);
	arm(turn);
	survive(lend(cgroups, 1, &fd, 1), (void)0);
	survive(request(cgroups, WATCH, U64(CGROUP_ID, b)), (void)0);
	survive(request(cgroups, LABEL, word, U64(CGROUP_ID, cgroup_id("a"))), (void)0);
	survive(request(threads, WATCH, U32(PID, worker->pid)), (void)0);
	survive(run(worker, begin_region, region), must(!run(worker, end_region, 0)));
	survive(request(cgroups, INFO), (void)0);
	survive(request(cgroups, READ), (void)0);
	survive(try_dump(NULL, threads), (void)0);
	struck = refused || disarm();

	must(!run(worker, enter_cgroup, "a/b"));
	run(worker, work, 1);
	must(!run(worker, end_region, 0));
	run(worker, work, 20);
	dump(&reply, cgroups);
	must(sum(&reply, b, .words = NO_WORD).units == 0);
	must(sum(&reply, b, .words = ENABLED).units == 1);
	must(sum(&reply, b, .words = DISABLED).units == 20);
	dump(&reply, threads);
	must(sum(&reply, .region = region).calls == 1 || is_degraded(&reply));

	worker_kill(worker);
	cgroup_remove_all();
	close(cgroups);
	close(threads);
	close(fd);
	*refusals += refused;
	return struck;
}

TEST_F(module, other_requests_fail_cleanly)
{
	const __u64 bytes = module_bytes();
	int turn = 1, refusals = 0;

	while (request_under_fault(turn, &refusals))
		turn += has_failslab() ? 1 : 2;
	EXPECT_GE(refusals, 5);
	TH_LOG("up to turn %d, with %d refusals", turn, refusals);
	/* The cache of names is emptied when an observer ends. */
	wait_for(!close(observe()) && module_bytes() <= bytes);
}

/* What the module allocates unasked: rows, owners, tags, blame. Returns whether a fault struck. */
static bool count_under_fault(enum cgperf_owner_kind kind, int turn)
{
	const int sock = observe_units(kind, kind == CGPERF_OWNER_CGROUP ? COMPACT : 0);
	const __u64 leaf = cgroup_make("a/b/c");
	struct worker *worker = worker_start("", 1), *thread;
	struct reply reply = {};
	bool struck;

	must(kind == CGPERF_OWNER_CGROUP || !request(sock, WATCH, U32(PID, worker->pid)));
	/* These leave the last sixteenth of the limit to requests. */
	arm_at(turn, (module_bytes() + 256 * (turn - 1)) / 15 * 16);
	must(!cgroup_move("a/b/c", worker->pid));
	run(worker, set_enabled, false);
	thread = worker_thread(worker);
	run(thread, work, 7);
	request(sock, READ);
	struck = disarm();

	dump(&reply, sock);
	must(sum(&reply).units == 7);
	if (!is_degraded(&reply)) {
		const struct owner *last = &reply.owners[reply.nr_owners - 1];

		must(kind == CGPERF_OWNER_CGROUP || (int)last->tid == thread->tid);
		must(sum(&reply, kind == CGPERF_OWNER_CGROUP ? leaf : last->id, OWN,
			 .words = DISABLED).units == 7);
	}
	worker_kill(worker);
	close(sock);
	return struck || is_degraded(&reply);
}

TEST_F(module, counting_stays_right_or_says_that_it_is_degraded)
{
	const __u64 bytes = module_bytes();

	for (int kind = CGPERF_OWNER_CGROUP; kind <= CGPERF_OWNER_THREAD; kind += 2) {
		int turn = 1;

		while (count_under_fault(kind, turn))
			turn += has_failslab() ? 1 : 2;
		EXPECT_GT(turn, 1);
		TH_LOG("up to turn %d", turn);
	}
	wait_for(module_bytes() <= bytes);
}

TEST_F(module, loading_fails_cleanly)
{
	int turn = 0, error;
	bool struck;

	if (!has_failslab())
		SKIP(return, "needs failslab: see selftests/full/allocation.sh");
	do {
		module_remove();
		/* A load takes seconds under KASAN. */
		turn = next_turn(turn, 48, 640, 64);
		arm(turn);
		/* Without kprobes: register_kretprobe() survives a failure, but logs a call trace. */
		error = module_load_with("prctl=0");
		struck = disarm();
		ASSERT_TRUE(!error || error == -ENOMEM);
	} while (struck);
	EXPECT_EQ(error, 0);
	TH_LOG("up to turn %d", turn);
}

TEST_HARNESS_MAIN
