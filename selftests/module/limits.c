// SPDX-License-Identifier: GPL-2.0
/* Each limit is refused with a reason, and can be reached. Those of regions are in region.c. */
#include "support/fixture.h"

TEST_F(module, observers_are_limited)
{
	const int limit = module_limit(CGPERF_A_LIMIT_OBSERVERS), extra = client_open();
	struct worker *worker = worker_start("a", 1);
	int last = -1;

	for (int i = 0; i < limit; i++)
		last = observe(U32(CPUS, BIT(1)));
	EXPECT_REFUSED(request(extra, OBSERVE), EUSERS, "observers");
	run(worker, work, 1);
	EXPECT_GT(read_sum(last, U64(CGROUP_ID, cgroup_id("a"))).time, 0);
	close(last);
	wait_for(!request(extra, OBSERVE));
}

TEST_F(module, counters_are_limited)
{
	const int limit = module_limit(CGPERF_A_LIMIT_COUNTERS), sock = client_open();

	EXPECT_REFUSED(request(sock, OBSERVE, U32(NR_COUNTERS, limit + 1)), ERANGE, "");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(NR_COUNTERS, -1)), ERANGE, "");
	EXPECT_EQ(request(sock, OBSERVE, U32(NR_COUNTERS, limit)), 0);
}

TEST_F(module, byte_limit_refuses_requests_and_names_its_parameter)
{
	const int sock = client_open();

	module_set_max_bytes(0);
	EXPECT_EQ(module_limit(CGPERF_A_LIMIT_BYTES), 0);
	EXPECT_REFUSED(request(sock, OBSERVE), ENOMEM, "max_bytes");
	module_set_max_bytes(1 << 24);
	EXPECT_EQ(request(sock, OBSERVE), 0);
}

static long visit_cgroups(long count)
{
	char name[32];

	for (; count; count--) {
		snprintf(name, sizeof(name), "top/%ld", count);
		must(!cgroup_mkdir(name) && !cgroup_move(name, 0));
		work(1);
	}
	return 0;
}

/* The read makes the rows that are due, and the 0 stops a refill that is under way. */
static __u64 limit_to_present_size(int sock)
{
	__u64 bytes;

	must(!request(sock, READ));
	module_set_max_bytes(0);
	bytes = module_bytes();
	module_set_max_bytes(bytes);
	return bytes;
}

TEST_F(module, at_the_byte_limit_an_ancestor_is_charged_and_that_is_shown)
{
	struct worker *worker = worker_start("top", 1);
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	const __u64 top = cgroup_id("top");
	__u64 limit;

	run(worker, work, 1);
	limit = limit_to_present_size(sock);
	run(worker, visit_cgroups, 400);
	ASSERT_EQ(request(sock, READ), 0);
	EXPECT_LE(module_bytes(), limit);
	module_set_max_bytes(1 << 28);
	dump(&self->reply, sock);
	EXPECT_GT(self->reply.summary[CGPERF_A_SUMMARY_MISPLACED], 0);
	EXPECT_EQ(sum(&self->reply, top).units, 401);

	/* With memory at hand again, the same cgroup gets its own. */
	wait_for(!run(worker, work, 1) && read_sum(sock, U64(CGROUP_ID, cgroup_id("top/1"))).units);
}

TEST_F(module, at_the_byte_limit_rows_leave_freed_memory_to_requests)
{
	struct worker *worker = worker_start("top", 1);
	const int sock = observe();

	run(worker, work, 1);
	limit_to_present_size(sock);
	run(worker, visit_cgroups, 400);
	module_set_max_bytes(module_bytes() + 4096);
	ASSERT_EQ(request(sock, READ), 0);
	EXPECT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_make("new"))), 0);
}

TEST_F(module, rows_are_made_again_after_a_read_at_the_byte_limit)
{
	struct worker *worker = worker_start("", 1);
	const int sock = observe(U32(CPUS, BIT(1)));

	worker_post(worker, nap, 5000);
	for (char name[] = "a"; *name <= 'z'; ++*name) {
		const struct attribute cgroup = U64(CGROUP_ID, cgroup_make(name));

		ASSERT_EQ(request(sock, WATCH, cgroup), 0);
		module_set_max_bytes(0);
		ASSERT_EQ(request(sock, READ), 0);
		module_set_max_bytes(1 << 28);
		ASSERT_EQ(cgroup_move(name, worker->pid), 0);
		wait_for(read_sum(sock, cgroup).time);
	}
}

/* Under the limit, no chunks can be had for a buffer that is full. */
TEST_F(module, full_buffer_charges_an_ancestor_and_that_is_shown)
{
	struct worker *worker = worker_start("top", 1);
	const __u64 top = cgroup_id("top");
	int sock;

	/* Room for two buffers on each CPU, and little else. */
	module_set_max_bytes(module_bytes() + GUEST_CPUS * 65536 + 32768);
	sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, top)), 0);
	run(worker, work, 1);
	ASSERT_EQ(request(sock, READ), 0);
	run(worker, work, 1);
	run(worker, visit_cgroups, 300);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("")));
	EXPECT_GT(self->reply.summary[CGPERF_A_SUMMARY_MISPLACED], 0);
	EXPECT_EQ(sum(&self->reply).units, 302);
}

TEST_F(module, default_byte_limit_grows_with_the_machine)
{
	const __u64 memory = number_after(file_read("/proc/meminfo"), "MemTotal:", 0) << 10;

	EXPECT_NEAR(module_limit(CGPERF_A_LIMIT_BYTES),
		    ((256 + 2 * GUEST_CPUS) << 20) + memory / 256, 0, 1 << 20);
}

TEST_F(module, every_observer_can_lend_all_its_counters)
{
	struct worker *worker = worker_start("a", 1);
	const int fd = unit_counter(1);
	int fds[MAX_SLOTS], socks[64];

	for (int i = 0; i < MAX_SLOTS; i++)
		fds[i] = fd;
	for (int i = 0; i < 64; i++) {
		socks[i] = observe(U32(CPUS, BIT(1)), U32(NR_COUNTERS, MAX_SLOTS));
		ASSERT_EQ(lend(socks[i], 1, fds, MAX_SLOTS), 0);
		run(worker, work, 1);
	}
	for (int i = 0; i < 64; i++)
		EXPECT_EQ(read_sum(socks[i], U64(CGROUP_ID, cgroup_id("a"))).counts[2 * i], 64 - i);
}

TEST_F(module, depth_has_no_limit_of_its_own)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	char path[2 * 200] = "d";

	while (strlen(path) + 2 < sizeof(path))
		strcat(path, "/d");
	run(worker_start(path, 1), work, 5);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id(path), OWN).units, 5);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, cgroup_id("d"))).units, 5);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_HARNESS_MAIN
