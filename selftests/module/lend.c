// SPDX-License-Identifier: GPL-2.0
/* Lent counters. */
#include <sys/ioctl.h>

#include "support/fixture.h"

static int state(struct reply *reply, int sock, int cpu, int slot)
{
	dump(reply, sock);
	return reply->states[cpu] ? reply->states[cpu][slot] : -1;
}

static int observe_one(int fd)
{
	const int sock = observe(U32(NR_COUNTERS, 1));

	must(!lend(sock, 1, &fd, 1));
	return sock;
}

TEST_F(module, page_faults_match_a_stock_counter_and_the_load)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS
	};
	struct worker *a = worker_start("a", 1), *b = worker_start("b", 1);
	const int stock = event_open(attr, a->pid, -1, -1, 0);
	const int sock = observe_one(event_open(attr, -1, 1, -1, 0));

	worker_post(b, touch_pages, 6000);
	run(a, touch_pages, 3000);
	worker_wait(b);
	worker_settle(a);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id("a")).counts[0], counter_value(stock));
	EXPECT_NEAR(sum(&self->reply, cgroup_id("a")).counts[0], 3000, 1, 0);
	EXPECT_NEAR(sum(&self->reply, cgroup_id("b")).counts[0], 6000, 1, 0);
}

TEST_F(module, every_slot_counts_its_own_event)
{
	struct worker *worker = worker_start("a", 1);
	const int sock = observe(U32(NR_COUNTERS, MAX_SLOTS));
	int fds[MAX_SLOTS];
	struct total total;

	for (int i = 0; i < MAX_SLOTS; i += 4) {
		fds[i] = software_counter(PERF_COUNT_SW_PAGE_FAULTS, 1, -1);
		fds[i + 1] = -1;
		fds[i + 2] = software_counter(PERF_COUNT_SW_CPU_CLOCK, 1, fds[i]);
		fds[i + 3] = unit_counter(1);
	}
	ASSERT_EQ(lend(sock, 1, fds, MAX_SLOTS), 0);
	run(worker, touch_pages, 500);
	run(worker, work, 7);
	dump(&self->reply, sock);
	total = sum(&self->reply, cgroup_id("a"));
	ASSERT_TRUE(self->reply.states[1] && !self->reply.states[2]);
	for (int i = 0; i < MAX_SLOTS; i += 4) {
		EXPECT_BETWEEN(total.counts[i], 500, 550);
		EXPECT_EQ(total.counts[i + 1], 0);
		EXPECT_EQ(total.counts[i + 2], total.time);
		EXPECT_EQ(total.counts[i + 3], 7);
		EXPECT_EQ(self->reply.states[1][i], CGPERF_COUNTER_ON);
		EXPECT_EQ(self->reply.states[1][i + 1], CGPERF_COUNTER_EMPTY);
	}
}

TEST_F(module, counters_stay_with_the_observer_who_lent_them)
{
	struct worker *worker = worker_start("a", 1);
	const int units = observe_one(unit_counter(1)), none = observe(U32(NR_COUNTERS, 1));
	const int faults = observe_one(software_counter(PERF_COUNT_SW_PAGE_FAULTS, 1, -1));
	const struct attribute a = U64(CGROUP_ID, cgroup_id("a"));

	run(worker, touch_pages, 500);
	run(worker, work, 7);
	EXPECT_EQ(read_sum(units, a).counts[0], 7);
	EXPECT_BETWEEN(read_sum(faults, a).counts[0], 500, 550);
	EXPECT_EQ(read_sum(none, a).counts[0], 0);
	EXPECT_EQ(state(&self->reply, none, 1, 0), -1);
	close(faults);
	run(worker, work, 20);
	EXPECT_EQ(read_sum(units, a).counts[0], 27);
}

TEST_F(module, counting_starts_at_the_loan_and_survives_a_new_one)
{
	struct worker *worker = worker_start("a", 1);
	const int first = unit_counter(1), second = unit_counter(1);
	int sock;

	run(worker, work, 1);
	sock = observe_one(first);
	run(worker, work, 20);
	ASSERT_EQ(lend(sock, 1, &second, 1), 0);
	run(worker, work, 300);
	ASSERT_EQ(lend(sock, 1, &(int){ -1 }, 1), 0);
	run(worker, work, 4000);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id("a")).units, 320);
	EXPECT_FALSE(is_degraded(&self->reply));
}

TEST_F(module, group_counts_after_its_descriptors_are_closed)
{
	struct worker *worker = worker_start("a", 1);
	const int sock = observe(U32(NR_COUNTERS, 2)), leader = unit_counter(1);
	const int fds[] = { leader, software_counter(PERF_COUNT_SW_PAGE_FAULTS, 1, leader) };

	ASSERT_EQ(lend(sock, 1, fds, 2), 0);
	close(fds[0]);
	close(fds[1]);
	run(worker, work, 7);
	run(worker, touch_pages, 500);
	EXPECT_EQ(read_sum(sock).units, 7);
	EXPECT_GE(read_sum(sock).counts[1], 500);
}

TEST_F(module, reset_counter_is_rebased_and_reported)
{
	struct worker *worker = worker_start("a", 1);
	const int fd = unit_counter(1), sock = observe_one(fd);

	run(worker, work, 300);
	EXPECT_EQ(read_sum(sock).units, 300);
	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_RESET, 0), 0);
	EXPECT_EQ(read_sum(sock).units, 300);
	run(worker, work, 20);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply).units, 320);
	EXPECT_EQ(self->reply.summary[CGPERF_A_SUMMARY_REBASED], 1);
}

TEST_F(module, disabled_group_stands_still_and_is_reported)
{
	struct worker *worker = worker_start("a", 1);
	const int sock = observe(U32(NR_COUNTERS, 2)), leader = unit_counter(1);
	const int fds[] = { leader, software_counter(PERF_COUNT_SW_CPU_CLOCK, 1, leader) };
	const struct attribute a = U64(CGROUP_ID, cgroup_id("a"));
	__u64 clock;

	ASSERT_EQ(lend(sock, 1, fds, 2), 0);
	run(worker, work, 1);
	worker_settle(worker);
	ASSERT_EQ(ioctl(leader, PERF_EVENT_IOC_DISABLE, 0), 0);
	clock = read_sum(sock, a).counts[1];
	run(worker, work, 20);
	worker_settle(worker);
	EXPECT_EQ(read_sum(sock, a).counts[1], clock);
	EXPECT_EQ(state(&self->reply, sock, 1, 0), CGPERF_COUNTER_OFF);
	EXPECT_EQ(state(&self->reply, sock, 1, 1), CGPERF_COUNTER_OFF);
	ASSERT_EQ(ioctl(leader, PERF_EVENT_IOC_ENABLE, 0), 0);
	run(worker, work, 300);
	EXPECT_EQ(state(&self->reply, sock, 1, 1), CGPERF_COUNTER_ON);
	EXPECT_EQ(read_sum(sock, a).units, 301);
	EXPECT_GT(read_sum(sock, a).counts[1], clock);
}

/* No switch marks the moment here, so the clock must follow the event and not the task. */
TEST_F(module, clock_disabled_within_a_turn_matches_its_stock_value)
{
	struct worker *worker = worker_start("a", 1);
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .disabled = 1
	};
	const int fd = event_open(attr, -1, 1, -1, 0), sock = observe_one(fd);

	worker_post(worker, spin, 0);
	worker_see_progress(worker);
	for (int i = 0; i < 2; i++) {
		usleep(200000);
		ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0), 0);
		usleep(200000);
		if (i)
			read_sum(sock);
		ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0), 0);
		usleep(200000);
		EXPECT_NEAR(read_sum(sock).counts[0], counter_value(fd), 5, 0);
	}
}

TEST_F(module, refused_counter_is_named_on_request)
{
	const int sock = observe(U32(NR_COUNTERS, 3));
	const int fds[] = {
		unit_counter(1), -1, software_counter(PERF_COUNT_SW_CONTEXT_SWITCHES, 1, -1)
	};
	const struct attribute *offer = ATTRIBUTES(U32(CPU, 1), RAW(COUNTER_FDS, fds, sizeof(fds)));

	EXPECT_EQ(reply_ask(&self->reply, sock, CGPERF_CMD_LEND, NLM_F_ECHO, offer), -EINVAL);
	EXPECT_EQ(self->reply.slot, 2);
	EXPECT_EQ(reply_ask(&self->reply, sock, CGPERF_CMD_LEND, 0, offer), -EINVAL);
	EXPECT_EQ(self->reply.slot, -1);
}

/* task-clock is read through its PMU, as hardware counters are. A kprobe counts the reads. */
TEST_F(module, watched_counts_are_read_only_at_the_watched_cgroups_switches)
{
	const char *kprobe = file_read("/sys/bus/event_source/devices/kprobe/type");
	const struct perf_event_attr attr = {
		.type = atoi(kprobe), .kprobe_func = (__u64)"task_clock_event_read"
	};
	const int reads = *kprobe ? event_open(attr, -1, 1, -1, 0) : -1;
	const int fds[] = { unit_counter(1), software_counter(PERF_COUNT_SW_TASK_CLOCK, 1, -1) };
	struct worker *inner = worker_start("foo/inner", 1), *other = worker_start("other", 1);
	const int sock = observe(U32(FLAGS, CGPERF_F_WATCHED_COUNTS), U32(NR_COUNTERS, 2));
	struct total foo;

	if (reads < 0)
		SKIP(return, "this kernel allows no kprobe event on perf's own code");
	ASSERT_EQ(request(sock, WATCH, U64(CGROUP_ID, cgroup_id("foo"))), 0);
	ASSERT_EQ(lend(sock, 1, fds, 2), 0);
	dump(&self->reply, sock);
	for (int i = 0; i < 10; i++) {
		run(inner, work, 1);
		for (int j = 0; j < 20; j++) {
			run(other, work, 100);
			worker_settle(other);
		}
	}
	run(worker_start("foo/new", 1), work, 5);
	dump(&self->reply, sock, U64(CGROUP_ID, cgroup_id("")));
	foo = sum(&self->reply, cgroup_id("foo"));
	EXPECT_EQ(foo.units, 15);
	EXPECT_EQ(sum(&self->reply, cgroup_id("other")).units, 0);
	EXPECT_GE(sum(&self->reply, cgroup_id("other")).switches, 200);
	EXPECT_BETWEEN(counter_value(reads), 10, 2 * foo.switches + 10);
}

TEST_HARNESS_MAIN
