// SPDX-License-Identifier: GPL-2.0
/* Bad requests are refused with a reason, and change nothing. */
#include <fcntl.h>

#include "support/fixture.h"

TEST_F(module, info_gives_version_features_and_limits)
{
	ASSERT_EQ(ask(&self->reply, client_open(), INFO), 0);
	EXPECT_STREQ(self->reply.version, CGPERF_VERSION);
	EXPECT_EQ(self->reply.features, CGPERF_FEATURE_PRCTL | CGPERF_FEATURE_WAITS |
					CGPERF_FEATURE_VOLUNTARY | CGPERF_FEATURE_UNTHROTTLE |
					CGPERF_FEATURE_FOLLOW | CGPERF_FEATURE_STALLS |
					CGPERF_FEATURE_REPLIES);
	EXPECT_EQ(self->reply.flags, 0xfff);
	EXPECT_EQ(self->reply.limits[CGPERF_A_LIMIT_BYTES],
		  number_after(file_read("/sys/module/cgperf/parameters/max_bytes"), "", 0));
	EXPECT_GE(self->reply.limits[CGPERF_A_LIMIT_COUNTERS], 32);
}

TEST_F(module, malformed_messages_are_refused)
{
	const int sock = client_open();
	struct message message;

	EXPECT_EQ(reply_ask(NULL, sock, CGPERF_CMD_UNSPEC, 0, ATTRIBUTES()), -EOPNOTSUPP);
	EXPECT_EQ(reply_ask(NULL, sock, CGPERF_CMD_MAX + 1, 0, ATTRIBUTES()), -EOPNOTSUPP);
	EXPECT_EQ(reply_ask(NULL, sock, CGPERF_CMD_INFO, NLM_F_DUMP, ATTRIBUTES()), -EOPNOTSUPP);
	EXPECT_REFUSED(request(sock, OBSERVE, { CGPERF_A_MAX + 1, 0, "" }), EINVAL, "attribute");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(TID, 1)), EINVAL, "attribute");
	EXPECT_REFUSED(request(sock, INFO, U32(FLAGS, 0)), EINVAL, "attribute");
	EXPECT_REFUSED(request(sock, OBSERVE, U64(FLAGS, 0)), EINVAL, "length");
	EXPECT_REFUSED(request(sock, OBSERVE, RAW(FLAGS, "", 1)), EINVAL, "length");

	message_build(&message, CGPERF_CMD_OBSERVE, NLM_F_ACK, ATTRIBUTES(U32(FLAGS, 0)));
	message.header.nlmsg_len -= 2;
	message_send(sock, &message);
	EXPECT_REFUSED(reply_receive(&self->reply, sock), EINVAL, "leftover");
	message.header.nlmsg_len = NLMSG_HDRLEN;
	message_send(sock, &message);
	EXPECT_LT(reply_receive(&self->reply, sock), 0);

	EXPECT_EQ(request(sock, OBSERVE), 0);
}

TEST_F(module, bad_observe_is_refused)
{
	const __u32 far_cpus[64] = { 1, [63] = 1 }, padded_cpus[64] = { 1 };
	const int sock = client_open();

	EXPECT_REFUSED(request(sock, OBSERVE, U32(FLAGS, BIT(31))), EINVAL, "bit");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(OWNER_KIND, 3)), ERANGE, "range");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(CPUS, BIT(GUEST_CPUS))), ERANGE, "CPU");
	EXPECT_REFUSED(request(sock, OBSERVE, RAW(CPUS, far_cpus, sizeof(far_cpus))), ERANGE, "CPU");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(CPUS, 0)), EINVAL, "CPU");
	EXPECT_REFUSED(request(sock, OBSERVE, RAW(CPUS, "\1\0\0\0", 5)), EINVAL, "CPU");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(FLAGS, CGPERF_F_BLAME)), EINVAL, "WAITS");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(FLAGS, CGPERF_F_CPU_TIMES)), EINVAL, "SUM_CPUS");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(FLAGS, CGPERF_F_ACCOUNT)), EINVAL, "F_WAITS");
	EXPECT_REFUSED(request(sock, OBSERVE, U32(FLAGS, CGPERF_F_WAITS | CGPERF_F_DEPENDENCIES)),
		       EINVAL, "needs CGPERF_F_ACCOUNT");
	EXPECT_EQ(request(sock, OBSERVE, RAW(CPUS, padded_cpus, sizeof(padded_cpus))), 0);
	EXPECT_REFUSED(request(sock, OBSERVE), EALREADY, "already");
}

TEST_F(module, only_an_observer_may_read_watch_or_lend)
{
	const int sock = client_open();

	observe();
	EXPECT_REFUSED(request(sock, READ), ENOTCONN, "observ");
	EXPECT_REFUSED(try_dump(NULL, sock), ENOTCONN, "observ");
	EXPECT_REFUSED(request(sock, WATCH, U32(PID, 1)), ENOTCONN, "observ");
	EXPECT_REFUSED(lend(sock, 0, &(int){ -1 }, 1), ENOTCONN, "observ");
}

TEST_F(module, what_is_no_cgroup_is_refused)
{
	const int sock = observe(), file = open(CGROUPS "cgroup.procs", O_RDONLY);
	const struct {
		struct attribute name;
		int error;
	} cases[] = {
		{ U64(CGROUP_ID, 0), ENOENT },
		{ U64(CGROUP_ID, 1ULL << 40), ENOENT },
		{ U64(CGROUP_ID, cgroup_id("cgroup.procs")), ENOENT },
		{ U32(CGROUP_FD, -1), EBADF },
		{ U32(CGROUP_FD, 999), EBADF },
		{ U32(CGROUP_FD, file), EBADF },
		{ U32(CGROUP_FD, open("/proc", O_RDONLY)), EBADF },
		{ U32(CGROUP_FD, sock), EBADF },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct attribute name = cases[i].name;

		EXPECT_REFUSED(request(sock, READ, name), cases[i].error, "cgroup");
		EXPECT_REFUSED(try_dump(NULL, sock, name), cases[i].error, "cgroup");
		EXPECT_REFUSED(request(sock, WATCH, name), cases[i].error, "cgroup");
		EXPECT_REFUSED(request(sock, LABEL, U32(WORD, 0), name), cases[i].error, "cgroup");
	}
}

TEST_F(module, targets_must_be_one_and_of_the_right_kind)
{
	const int cgroups = observe(), threads = observe(U32(OWNER_KIND, CGPERF_OWNER_THREAD));
	const struct attribute id = U64(CGROUP_ID, 1), fd = U32(CGROUP_FD, cgroup_open(""));

	EXPECT_REFUSED(request(cgroups, WATCH), EINVAL, "");
	EXPECT_REFUSED(request(cgroups, WATCH, id, fd), EINVAL, "");
	EXPECT_REFUSED(request(cgroups, WATCH, U32(PID, 1)), EINVAL, "");
	EXPECT_REFUSED(request(cgroups, READ, id, fd), EINVAL, "");
	EXPECT_REFUSED(request(threads, WATCH), EINVAL, "");
	EXPECT_REFUSED(request(threads, WATCH, id, FLAG(ON_EXEC)), EINVAL, "");
	EXPECT_REFUSED(request(threads, WATCH, U32(PID, 1), U32(TID, 1)), EINVAL, "");
	EXPECT_REFUSED(request(threads, READ, id), EINVAL, "");
	EXPECT_REFUSED(request(threads, WATCH, U32(PID, 0)), ERANGE, "range");
	EXPECT_REFUSED(request(threads, WATCH, U32(TID, -1)), ESRCH, "no such");
	EXPECT_REFUSED(request(threads, LABEL), EINVAL, "");
	EXPECT_REFUSED(request(threads, LABEL, U32(WORD, 3)), ERANGE, "range");
	EXPECT_REFUSED(request(threads, LABEL, U32(WORD, 0), U32(PID, 1), id), EINVAL, "");
}

TEST_HARNESS_MAIN
