// SPDX-License-Identifier: GPL-2.0
/* Who may observe. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>

#include "support/fixture.h"

static long keep_only(long capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {};

	data[CAP_TO_INDEX(capability)].effective = CAP_TO_MASK(capability);
	data[CAP_TO_INDEX(capability)].permitted = CAP_TO_MASK(capability);
	must(!syscall(SYS_capset, &header, data));
	return request(client_open(), OBSERVE);
}

TEST_F(module, observing_needs_perfmon_or_sys_admin)
{
	EXPECT_EQ(run(worker_start("", 1), keep_only, CAP_PERFMON), 0);
	EXPECT_EQ(run(worker_start("", 1), keep_only, CAP_SYS_ADMIN), 0);
	EXPECT_EQ(run(worker_start("", 1), keep_only, CAP_NET_ADMIN), -EPERM);
}

TEST_F(module, user_learns_only_version_features_and_limits)
{
	const int observer = observe(), opened_by_root = client_open();

	EXPECT_GT(module_bytes(), 0);
	become_user(NOBODY);
	EXPECT_REFUSED(request(client_open(), OBSERVE), EPERM, "CAP_PERFMON");
	EXPECT_REFUSED(request(opened_by_root, OBSERVE), EPERM, "CAP_PERFMON");
	ASSERT_EQ(ask(&self->reply, client_open(), INFO), 0);
	EXPECT_STREQ(self->reply.version, CGPERF_VERSION);
	EXPECT_EQ(self->reply.bytes, 0);
	/* An observer may drop its privilege. */
	EXPECT_GT(read_sum(observer).time, 0);
}

TEST_F(module, socket_of_a_user_gains_nothing_from_a_privileged_writer)
{
	int sock;

	ASSERT_EQ(seteuid(NOBODY), 0);
	sock = client_open();
	ASSERT_EQ(seteuid(0), 0);
	EXPECT_REFUSED(request(sock, OBSERVE), EPERM, "CAP_PERFMON");
}

TEST_F(module, root_of_a_user_namespace_may_not_observe)
{
	const struct worker *other = worker_start("a", 1);
	const struct attribute word = U32(WORD, CGPERF_WORD_DISABLED);
	int sock;

	ASSERT_EQ(unshare(CLONE_NEWUSER | CLONE_NEWNET), 0);
	ASSERT_EQ(file_write("0 0 1", "/proc/self/uid_map"), 0);
	sock = client_open();
	EXPECT_REFUSED(request(sock, OBSERVE), EPERM, "CAP_PERFMON");
	EXPECT_EQ(request(sock, LABEL, word, U32(PID, other->pid)), -EPERM);
	EXPECT_EQ(request(sock, LABEL, word, U64(CGROUP_ID, cgroup_id("a"))), -EPERM);
	EXPECT_EQ(request(sock, LABEL, word), 0);
}

TEST_F(module, observing_works_from_another_network_namespace)
{
	struct worker *worker = worker_start("a", 1);
	int sock;

	ASSERT_EQ(unshare(CLONE_NEWNET), 0);
	sock = observe_units(CGPERF_OWNER_CGROUP, 0);
	run(worker, work, 5);
	EXPECT_EQ(read_sum(sock, U64(CGROUP_ID, cgroup_id("a"))).units, 5);
}

TEST_HARNESS_MAIN
