// SPDX-License-Identifier: GPL-2.0
/* Descriptors that cannot be lent. The guest has no PMU with AUX or topdown events. */
#include <fcntl.h>
#include <sys/eventfd.h>

#include "support/fixture.h"

#define FAULTS .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS

static int lend_one(int sock, int fd)
{
	must(fd >= 0);
	return lend(sock, 1, &fd, 1);
}

TEST_F(module, other_files_are_refused)
{
	const int sock = observe(U32(NR_COUNTERS, 1));

	EXPECT_REFUSED(lend_one(sock, 999), EBADF, "not open");
	EXPECT_REFUSED(lend(sock, 1, &(int){ -2 }, 1), EBADF, "not open");
	EXPECT_REFUSED(lend_one(sock, open("/dev/null", O_RDONLY)), EINVAL, "perf event");
	EXPECT_REFUSED(lend_one(sock, eventfd(0, 0)), EINVAL, "perf event");
	EXPECT_REFUSED(lend_one(sock, sock), EINVAL, "perf event");
	EXPECT_REFUSED(lend_one(sock, open("/run/[perf_event]", O_CREAT, 0600)), EINVAL,
		       "perf event");
}

TEST_F(module, unsuitable_events_are_refused_and_the_old_loan_goes_on)
{
	const int sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	const int leader = software_counter(PERF_COUNT_SW_PAGE_FAULTS, 1, -1);
	const struct {
		const char *reason;
		struct perf_event_attr attr;
		int pid, cpu, leader, flags;
	} cases[] = {
		{ "CPU", { FAULTS }, -1, 2, -1, 0 },
		{ "task", { FAULTS }, 0, -1, -1, 0 },
		{ "task", { FAULTS }, 0, 1, -1, 0 },
		{ "cgroup", { FAULTS }, cgroup_open(""), 1, -1, PERF_FLAG_PID_CGROUP },
		{ "inherit", { FAULTS, .inherit = 1 }, -1, 1, -1, 0 },
		{ "sampl", { FAULTS, .sample_period = 1000 }, -1, 1, -1, 0 },
		{ "leader", { FAULTS }, -1, 1, leader, 0 },
		{ "switches", { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES },
		  -1, 1, -1, 0 },
		{ "switches", { PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CGROUP_SWITCHES },
		  -1, 1, -1, 0 },
		{ "only core", { PERF_TYPE_BREAKPOINT, .bp_type = 2, .bp_addr = 4096, .bp_len = 8 },
		  -1, 1, -1, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const int fd = event_open(cases[i].attr, cases[i].pid, cases[i].cpu,
					  cases[i].leader, cases[i].flags);

		/* That event came with Linux 5.13. */
		if (fd < 0 && errno == ENOENT &&
		    cases[i].attr.config == PERF_COUNT_SW_CGROUP_SWITCHES)
			continue;
		EXPECT_REFUSED(lend_one(sock, fd), EINVAL, cases[i].reason);
	}
	run(worker_start("a", 1), work, 7);
	EXPECT_EQ(read_sum(sock).units, 7);
}

TEST_F(module, loan_must_fit_the_observer)
{
	const int sock = observe(U32(NR_COUNTERS, 2), U32(CPUS, BIT(1))), fds[] = { -1, -1, -1 };

	EXPECT_REFUSED(lend(sock, 1, fds, 1), EINVAL, "slot");
	EXPECT_REFUSED(lend(sock, 1, fds, 3), EINVAL, "slot");
	EXPECT_REFUSED(request(sock, LEND, U32(CPU, 1), RAW(COUNTER_FDS, fds, 9)), EINVAL, "slot");
	EXPECT_REFUSED(request(sock, LEND, U32(CPU, 1)), EINVAL, "");
	EXPECT_REFUSED(request(sock, LEND, RAW(COUNTER_FDS, fds, 8)), EINVAL, "");
	EXPECT_REFUSED(lend(sock, 2, fds, 2), ENODEV, "CPU");
	EXPECT_REFUSED(lend(sock, -1, fds, 2), ENODEV, "CPU");
	EXPECT_EQ(lend(sock, 1, fds, 2), 0);
}

TEST_HARNESS_MAIN
