// SPDX-License-Identifier: GPL-2.0
/* Random requests to the module's family and its ioctls. SEED and FUZZ_MESSAGES choose them. */
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "support/chance.h"
#include "support/fixture.h"

#define A(name) (1ULL << CGPERF_A_##name)
#define CGROUP (A(CGROUP_ID) | A(CGROUP_FD))
#define SOCKETS 4

/* Most attributes are drawn from those that the command takes, or few would get far. */
static const __u64 suitable[CGPERF_CMD_MAX + 2] = {
	[CGPERF_CMD_OBSERVE] = A(OWNER_KIND) | A(FLAGS) | A(CPUS) | A(NR_COUNTERS),
	[CGPERF_CMD_LEND] = A(CPU) | A(COUNTER_FDS),
	[CGPERF_CMD_WATCH] = CGROUP | A(PID) | A(TID) | A(ON_EXEC),
	[CGPERF_CMD_READ] = CGROUP | A(CPU),
	[CGPERF_CMD_LABEL] = CGROUP | A(PID) | A(TID) | A(WORD),
	[CGPERF_CMD_REGION_BEGIN] = A(NAME),
	[CGPERF_CMD_WATCH_STALLS] = CGROUP | A(OVER) | A(EVENT_FD) | A(REGION) | A(NAME) |
				    A(WITH_SLICES),
};

static __u64 ids[4];
static int event, cgroup_fds[4], counters[GUEST_CPUS][2];
static pid_t tasks[4];

static __u32 edge_value(void)
{
	static const __u32 edges[] = { 0, 1, 31, 32, 64, 128, 129, 8192, ~0U >> 1, BIT(31), ~0U };

	return below(3) ? edges[below(ARRAY_SIZE(edges))] : below(32);
}

/* Fills @value and returns its size. */
static size_t plausible(int type, __u32 *value, int cpu)
{
	const int length = 1 + below(2);

	switch (type) {
	case CGPERF_A_CGROUP_ID:
		memcpy(value, &ids[below(4)], 8);
		return 8;
	case CGPERF_A_COUNTER_FDS:
		for (int i = 0; i < length; i++)
			value[i] = below(4) ? counters[cpu][below(2)] : edge_value();
		return 4 * length;
	case CGPERF_A_OVER:
		memcpy(value, &(__u64){ below(20) * MS }, 8);
		return 8;
	case CGPERF_A_NAME:
	case CGPERF_A_REGION:
		return 1 + sprintf((char *)value, "%0*ld", below(4) ? 1 : (int)below(70), below(9));
	case CGPERF_A_ON_EXEC:
	case CGPERF_A_WITH_SLICES:
		return 0;
	case CGPERF_A_EVENT_FD:
		*value = event;
		break;
	case CGPERF_A_CGROUP_FD:
		*value = cgroup_fds[below(4)];
		break;
	case CGPERF_A_PID:
	case CGPERF_A_TID:
		*value = tasks[below(4)];
		break;
	case CGPERF_A_CPU:
		*value = cpu;
		break;
	case CGPERF_A_FLAGS:
	case CGPERF_A_CPUS:
		*value = below(type == CGPERF_A_FLAGS ? 1024 : 16);
		break;
	default:
		*value = below(3);
	}
	return 4;
}

static void draw_message(struct message *message, int command)
{
	const bool reads = command == CGPERF_CMD_READ || command == CGPERF_CMD_READ_STALLS;
	const bool as_dump = !below(reads ? 2 : 30);
	struct attribute attributes[CGPERF_A_MAX + 3] = {}, *next = attributes;
	const int cpu = below(GUEST_CPUS);
	static __u32 values[CGPERF_A_MAX + 2][24];

	for (int type = 0; type <= CGPERF_A_MAX + 1; type++) {
		const int odds = command == CGPERF_CMD_LEND || type == CGPERF_A_WORD ||
				 type == CGPERF_A_OVER || type == CGPERF_A_EVENT_FD ||
				 type == CGPERF_A_NAME || type == CGPERF_A_NR_COUNTERS ? 95 : 30;

		if (suitable[command] >> type & 1 ? below(100) >= odds : below(300))
			continue;
		*next = (struct attribute){ type, plausible(type, values[type], cpu), values[type] };
		if (!below(12))
			values[type][0] = edge_value();
		if (!below(40))
			next->size = below(sizeof(values[type]));
		next++;
	}
	message_build(message, command, NLM_F_ACK | (as_dump ? NLM_F_DUMP : 0), attributes);
	/* The netlink header keeps its type, so that nothing goes to another family. */
	if (!below(15))
		((char *)&message->generic)[below(message->header.nlmsg_len - NLMSG_HDRLEN)] ^=
			BIT(below(8));
	if (!below(40))
		message->header.nlmsg_len -= below(message->header.nlmsg_len - NLMSG_HDRLEN + 1);
}

static void draw_ioctl(int file)
{
	char name[CGPERF_NAME_MAX + 8] = "";

	for (int i = below(sizeof(name)); i--;)
		name[i] = random();
	ioctl(file, CGPERF_IOC_REGION_BEGIN + below(3), below(8) ? name : (char *)random());
}

/* Returns the mask of commands that succeeded. */
static long fuzz(long privileged)
{
	const int file = open(CGPERF_REGION_FILE, O_RDONLY);
	struct reply reply = {};
	struct message message;
	int socks[SOCKETS];
	long accepted = 0;

	for (int i = 0; i < SOCKETS; i++)
		socks[i] = client_open();
	for (long i = setting("FUZZ_MESSAGES", 3000); i; i--) {
		int *sock = &socks[below(SOCKETS)];

		if (!below(4))
			draw_ioctl(file);
		draw_message(&message, below(CGPERF_CMD_MAX + 2));
		message_send(*sock, &message);
		if (!below(100)) {
			close(*sock);
			*sock = client_open();
		} else if (!reply_receive(&reply, *sock)) {
			accepted |= BIT(message.generic.cmd);
			must(privileged || (!reply.bytes && !reply.nr_rows && !reply.nr_owners));
		}
	}
	for (int i = 0; i < SOCKETS; i++)
		close(socks[i]);
	return accepted;
}

static long fuzz_as(long uid)
{
	static const char *const names[] = { "", "a", "a/b", "gone" };

	srandom(setting("SEED", 1));
	for (int i = 0; i < 4; i++) {
		ids[i] = i ? cgroup_make(names[i]) : cgroup_id("");
		cgroup_fds[i] = cgroup_open(names[i]);
		counters[i][0] = software_counter(PERF_COUNT_SW_PAGE_FAULTS, i, -1);
		counters[i][1] = software_counter(PERF_COUNT_SW_CPU_CLOCK, i, counters[i][0]);
	}
	cgroup_remove("gone");
	event = eventfd(0, 0);
	tasks[0] = getpid();
	become_user(uid);
	return fuzz(!uid);
}

static long run_fuzzer(uid_t uid)
{
	struct worker *targets[] = { worker_start("a", 1), worker_start("a/b", 2) }, *fuzzer;
	long accepted;

	worker_post(targets[0], nap, 5000);
	tasks[1] = targets[0]->pid;
	tasks[2] = targets[1]->pid;
	tasks[3] = worker_thread(targets[1])->tid;
	fuzzer = worker_start("", 3);
	accepted = run(fuzzer, fuzz_as, uid);
	worker_kill(fuzzer);
	worker_kill(targets[0]);
	worker_kill(targets[1]);
	return accepted;
}

TEST_F(module, fuzz_with_privilege_reaches_every_command_and_leaks_nothing)
{
	const __u64 bytes = module_bytes();

	EXPECT_EQ(run_fuzzer(0), BIT(CGPERF_CMD_MAX + 1) - BIT(CGPERF_CMD_INFO));
	cgroup_remove_all();
	wait_for(!module_users());
	ASSERT_EQ(request(client_open(), LABEL, U32(WORD, 0), U64(CGROUP_ID, cgroup_id(""))), 0);
	/* Edge values label the guest's own tasks too, which keep their words. */
	wait_for(module_bytes() <= bytes + 16384);
}

TEST_F(module, fuzz_without_privilege_learns_nothing_and_logs_nothing)
{
	const int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	const int sock = observe(U32(FLAGS, CGPERF_F_REGIONS | CGPERF_F_PROCESS_SCOPE));
	char line[2048];
	ssize_t size;

	ASSERT_EQ(lseek(log, 0, SEEK_END), 0);
	EXPECT_EQ(run_fuzzer(NOBODY), BIT(CGPERF_CMD_INFO) | BIT(CGPERF_CMD_LABEL) |
				      BIT(CGPERF_CMD_REGION_BEGIN) | BIT(CGPERF_CMD_REGION_END));
	dump(&self->reply, sock);
	EXPECT_FALSE(is_degraded(&self->reply));
	while ((size = read(log, line, sizeof(line))) > 0)
		EXPECT_FALSE(memmem(line, size, "cgperf", 6))
			TH_LOG("%.*s", (int)size, line);
}

TEST_HARNESS_MAIN
