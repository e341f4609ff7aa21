// SPDX-License-Identifier: GPL-2.0
/* CGPERF_F_ACCOUNT: sleeps in which a thread is blocked, and time that interrupts take from it. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <netinet/udp.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "support/account.h"
#include "support/fixture.h"
#include "support/service.h"

#define DISK		"/dev/nullb0"
#define DISK_SETTINGS	"/run/config/nullb/nullb0/"
#define STEERING	"/sys/class/net/lo/queues/rx-0/rps_cpus"
#define TRACING		"/sys/kernel/tracing/"

static void freeze(const char *cgroup)
{
	worker_start(cgroup, 1);
	must(!cgroup_freeze(cgroup, true));
	wait_for(strstr(file_read(CGROUPS "%s/cgroup.events", cgroup), "frozen 1"));
}

static pid_t stop(const char *cgroup)
{
	const pid_t pid = worker_start(cgroup, 2)->pid;

	must(!kill(pid, SIGSTOP) && waitpid(pid, NULL, WUNTRACED) == pid);
	return pid;
}

TEST_F(module, stopped_threads_count_in_every_read)
{
	const char *const cgroups[] = { "frozen_before", "stopped_before", "frozen", "stopped" };
	struct timed_dump dumps[5] = {}, *last = &dumps[ARRAY_SIZE(dumps) - 1];
	const __u64 start = now();
	pid_t stopped[2];
	int sock;

	freeze("frozen_before");
	stopped[0] = stop("stopped_before");
	sock = observe(U32(FLAGS, ACCOUNT));
	freeze("frozen");
	stopped[1] = stop("stopped");
	worker_start("idle", 1);
	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++)
		wait_for(!try_dump(&self->reply, sock) && ITEM(&self->reply, cgroups[i], STOPPED));
	for (struct timed_dump *dump = dumps; dump <= last; dump++) {
		usleep(50000);
		timed_dump(dump, sock);
		for (size_t i = 0; dump > dumps && i < ARRAY_SIZE(cgroups); i++) {
			EXPECT_ALL_THE_TIME(dump - 1, dump, cgroups[i], STOPPED);
			EXPECT_LE(ITEM(&dump->reply, cgroups[i], STOPPED), dump->after - start);
		}
	}
	EXPECT_EQ(ITEM(&last->reply, "idle", STOPPED), 0);

	ASSERT_EQ(cgroup_freeze("frozen_before", false) ?: cgroup_freeze("frozen", false), 0);
	ASSERT_EQ(kill(stopped[0], SIGCONT) ?: kill(stopped[1], SIGCONT), 0);
	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++)
		wait_for(!try_dump(&self->reply, sock) &&
			 sum(&self->reply, cgroup_id(cgroups[i])).time >
				 sum(&last->reply, cgroup_id(cgroups[i])).time);
	usleep(50000);
	timed_dump(last, sock);
	EXPECT_EQ(ITEM(&last->reply, "", STOPPED), ITEM(&self->reply, "", STOPPED));
	EXPECT_FALSE(is_degraded(&last->reply));
}

/* Each request takes 10 ms. It stays for later tests. */
static bool make_slow_disk(void)
{
	if (!access(DISK, F_OK))
		return true;
	driver_load("fs/configfs/configfs");
	if (!shell("/run/busybox insmod \"$KERNEL_MODULES\"/kernel/drivers/block/null_blk/null_blk.ko* %s",
		   "nr_devices=0 irqmode=2 completion_nsec=10000000"))
		return false;
	must(!mkdir("/run/config", 0700) && !mount("none", "/run/config", "configfs", 0, NULL));
	must(!mkdir(DISK_SETTINGS, 0700) && !file_write("8", DISK_SETTINGS "size"));
	must(!file_write("1", DISK_SETTINGS "memory_backed") &&
	     !file_write("1", DISK_SETTINGS "power"));
	return true;
}

static __u64 time_asleep(void)
{
	const __u64 run_delay = number_after(file_read("/proc/thread-self/schedstat"), "", 1);

	return now() - read_clock(CLOCK_THREAD_CPUTIME_ID) - run_delay;
}

/* This and the next return for how long they slept. */
static long read_disk(long blocks)
{
	static char block[4096] __attribute__((aligned(4096)));
	static int fd;
	__u64 start;

	fd = fd ?: open(DISK, O_RDONLY | O_DIRECT);
	start = time_asleep();
	while (blocks--)
		must(pread(fd, block, sizeof(block), 0) == sizeof(block));
	return time_asleep() - start;
}

static long append_and_sync(long times)
{
	static int fd;
	__u64 start;

	fd = fd ?: open("/mnt/log", O_WRONLY | O_CREAT, 0600);
	start = time_asleep();
	while (times--)
		must(write(fd, "line\n", 5) == 5 && !fsync(fd));
	return time_asleep() - start;
}

static long mount_ext4(long unused)
{
	const char *const drivers[] = { "lib/crc16", "lib/crc/crc16", "crypto/crc32c_generic",
					"fs/mbcache", "fs/jbd2/jbd2", "fs/ext4/ext4" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		driver_load(drivers[i]);
	must(shell("/sbin/mkfs.ext4 -qF -N 16 " DISK));
	/* So it goes with the worker. */
	must(!unshare(CLONE_NEWNS));
	return mount(DISK, "/mnt", "ext4", 0, NULL);
}

TEST_F(module, disk_wait_agrees_with_the_load)
{
	const struct {
		const char *name;
		action_t *action;
		long times;
	} loads[] = { { "read", read_disk, 50 }, { "fsync", append_and_sync, 15 } };

	if (!make_slow_disk())
		SKIP(return, "this kernel has no null_blk");
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		struct worker *worker = worker_start(loads[i].name, 0);
		__u64 witness;
		int sock;

		if (loads[i].action == append_and_sync)
			ASSERT_EQ(run(worker, mount_ext4, 0), 0);
		run(worker, loads[i].action, 1);
		sock = observe(U32(FLAGS, ACCOUNT));
		witness = run(worker, loads[i].action, loads[i].times);
		dump(&self->reply, sock);
		EXPECT_AGREES(loads[i].name, ITEM(&self->reply, loads[i].name, DISK), witness, 10);
		EXPECT_EQ(ITEM(&self->reply, loads[i].name, MEMORY), 0);
		close(sock);
	}
}

static long compute_and_read(long with_disk)
{
	for (;; this_worker->progress++) {
		burn(5);
		if (with_disk)
			read_disk(1);
	}
	return 0;
}

static __u64 accounted(const struct reply *reply, const char *cgroup)
{
	const struct total total = sum(reply, cgroup_id(cgroup));

	return total.time + total.wait + total.items[CGPERF_ITEM_DISK] +
	       total.items[CGPERF_ITEM_MEMORY] + total.items[CGPERF_ITEM_KERNEL] +
	       total.items[CGPERF_ITEM_STOPPED];
}

TEST_F(module, account_of_a_busy_thread_adds_up_to_the_wall_time)
{
	struct worker *busy = worker_start("busy", 1), *hog = worker_start("hog", 1);
	const int sock = observe(U32(FLAGS, ACCOUNT));
	struct reply first = {}, *last = &self->reply;

	worker_post(busy, compute_and_read, make_slow_disk());
	worker_post(hog, spin, 0);
	worker_see_progress(busy);
	dump(&first, sock);
	for (int i = 0; i < 6; i++) {
		ASSERT_EQ(cgroup_freeze("busy", i % 3 == 1), 0);
		usleep(200000);
		dump(last, sock);
	}
	EXPECT_AGREES("account", accounted(last, "busy") - accounted(&first, "busy"),
		      last->summary[CGPERF_A_SUMMARY_CLOCK] - first.summary[CGPERF_A_SUMMARY_CLOCK], 2);
	EXPECT_GT(sum(last, cgroup_id("busy")).wait, 0);
	EXPECT_GT(ITEM(last, "busy", STOPPED), 0);
}

static __u64 memory_pressure(void)
{
	return number_after(file_read(CGROUPS "greedy/memory.pressure"), "total=", 0) * 1000;
}

TEST_F(module, memory_wait_agrees_with_pressure)
{
	const int sock = observe(U32(FLAGS, ACCOUNT));
	const bool had_controller = strstr(file_read(CGROUPS "cgroup.subtree_control"), "memory");
	struct worker *greedy;
	struct total total;

	ASSERT_EQ(file_write("+memory", CGROUPS "cgroup.subtree_control"), 0);
	greedy = worker_start("greedy", 1);
	ASSERT_EQ(file_write("2M", CGROUPS "greedy/memory.high"), 0);
	worker_post(greedy, touch_pages, 100000);
	wait_for(!try_dump(&self->reply, sock) && ITEM(&self->reply, "greedy", MEMORY) > SECOND);
	worker_kill(greedy);
	dump(&self->reply, sock);
	total = sum(&self->reply, cgroup_id("greedy"));
	/* Pressure also counts the time in which the thread reclaims, or waits to. */
	TH_LOG("%llu ms, and %llu by pressure", total.items[CGPERF_ITEM_MEMORY] / MS,
	       memory_pressure() / MS);
	EXPECT_BETWEEN(memory_pressure(), total.items[CGPERF_ITEM_MEMORY] * 9 / 10,
		       total.items[CGPERF_ITEM_MEMORY] * 11 / 10 + total.time + total.wait);
	if (!had_controller)
		EXPECT_EQ(file_write("-memory", CGROUPS "cgroup.subtree_control"), 0);
}

/* With a request in flight, most kernels mark the sleep as one for I/O. */
static long wait_in_io_uring(long nanoseconds)
{
	const struct __kernel_timespec timeout = { .tv_nsec = nanoseconds };
	struct io_uring_params params = {};
	const int ring = syscall(SYS_io_uring_setup, 1, &params);
	struct io_uring_sqe *request;
	char *queue;

	if (ring < 0)
		return -errno;
	queue = mmap(NULL, params.sq_off.array + sizeof(__u32), PROT_READ | PROT_WRITE, MAP_SHARED,
		     ring, IORING_OFF_SQ_RING);
	request = mmap(NULL, sizeof(*request), PROT_READ | PROT_WRITE, MAP_SHARED, ring,
		       IORING_OFF_SQES);
	must(queue != MAP_FAILED && request != MAP_FAILED);
	*request = (struct io_uring_sqe){
		.opcode = IORING_OP_TIMEOUT, .addr = (uintptr_t)&timeout, .len = 1
	};
	*(__u32 *)(queue + params.sq_off.tail) = 1;
	return syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
}

TEST_F(module, idle_io_uring_is_no_disk_wait)
{
	struct worker *server = worker_start("server", 1);
	long result = run(server, wait_in_io_uring, 1);
	const int sock = observe(U32(FLAGS, ACCOUNT));
	const __u64 start = now();

	if (result == -ENOSYS)
		SKIP(return, "this kernel has no io_uring");
	ASSERT_EQ(run(server, wait_in_io_uring, 200 * MS), 1);
	ASSERT_GE(now() - start, 200 * MS);
	dump(&self->reply, sock);
	EXPECT_EQ(ITEM(&self->reply, "server", DISK), 0);
}

/*
 * The receiving softirq cuts each datagram into 64, so it takes far longer than the probes do.
 * All pieces are awaited: a CPU that falls behind leaves them to ksoftirqd, which hides the sender.
 */
static long flood(long datagrams)
{
	const int sink = socket(AF_INET, SOCK_DGRAM, 0), sock = socket(AF_INET, SOCK_DGRAM, 0);
	static const char data[64 * 500];

	endpoint_set("127.0.0.1", 7000);
	must(!bind(sink, &endpoint.any, endpoint.size) &&
	     !connect(sock, &endpoint.any, endpoint.size));
	must(!setsockopt(sock, SOL_UDP, UDP_SEGMENT, &(int){ sizeof(data) / 64 }, sizeof(int)));
	while (datagrams--) {
		must(send(sock, data, sizeof(data), 0) == sizeof(data));
		for (int piece = 0; piece < 64; piece++)
			must(recv(sink, NULL, 0, MSG_TRUNC) == sizeof(data) / 64);
		usleep(500);
	}
	return close(sock) ?: close(sink);
}

static void trace_softirqs(void)
{
	fclose(fopen(TRACING "trace", "w"));
	must(!file_write("1", TRACING "events/irq/softirq_exit/enable"));
	must(!file_write("1", TRACING "events/irq/softirq_entry/enable"));
}

/* Stops the trace. Returns for how long softirqs interrupted @worker, in all and for packets. */
static __u64 traced_softirqs(const struct worker *worker, __u64 *for_packets)
{
	__u64 total = 0, start = 0;
	char line[256];
	FILE *trace;

	must(!file_write("0", TRACING "events/irq/enable"));
	trace = fopen(TRACING "per_cpu/cpu1/trace", "r");
	must(trace);
	*for_packets = 0;
	while (fgets(line, sizeof(line), trace)) {
		unsigned long long seconds, microseconds, time;
		pid_t tid;

		if (sscanf(line, "%*[^-]-%d [%*d] %*s %llu.%llu:", &tid, &seconds, &microseconds) != 3 ||
		    tid != worker->tid)
			continue;
		time = seconds * SECOND + microseconds * 1000;
		if (strstr(line, "softirq_entry")) {
			start = time;
		} else if (start) {
			total += time - start;
			*for_packets += strstr(line, "NET_RX") ? time - start : 0;
		}
	}
	fclose(trace);
	fclose(fopen(TRACING "trace", "w"));
	return total;
}

/* Tolerances are 15%, as the trace and the module each count a part of the other's probes. */
TEST_F(module, packets_of_a_neighbour_are_its_interrupts)
{
	struct worker *victim = worker_start("victim", 1), *sender = worker_start("sender", 0);
	__u64 traced, for_packets;
	int sock;

	if (kernel_is_realtime())
		SKIP(return, "softirqs are the work of threads");
	if (strstr(file_read("/proc/cmdline"), "nohz_full="))
		SKIP(return, "the kernel steers no packets to a nohz_full CPU");
	sock = observe(U32(FLAGS, ACCOUNT));
	ASSERT_EQ(file_write("2", STEERING), 0);
	trace_softirqs();
	worker_post(victim, spin, 0);
	run(sender, flood, 100);
	worker_stop(victim);
	worker_settle(victim);
	dump(&self->reply, sock);
	traced = traced_softirqs(victim, &for_packets);
	ASSERT_EQ(file_write("0", STEERING), 0);
	EXPECT_AGREES("interrupts", ITEM(&self->reply, "victim", IRQ), traced, 15);
	EXPECT_AGREES("the sender's", PEER(&self->reply, "victim", IRQ, "sender").time, for_packets, 15);
	EXPECT_EQ(ITEM(&self->reply, "victim", OWN_IRQ), 0);
}

TEST_F(module, own_packets_are_told_apart)
{
	struct worker *sender = worker_start("sender", 1);
	__u64 for_packets;
	int sock;

	if (kernel_is_realtime())
		SKIP(return, "softirqs are the work of threads");
	sock = observe(U32(FLAGS, ACCOUNT));
	trace_softirqs();
	run(sender, flood, 100);
	dump(&self->reply, sock);
	traced_softirqs(sender, &for_packets);
	EXPECT_AGREES("own", ITEM(&self->reply, "sender", OWN_IRQ), for_packets, 15);
	EXPECT_GE(ITEM(&self->reply, "sender", IRQ), ITEM(&self->reply, "sender", OWN_IRQ));
	EXPECT_EQ(peer_of(&self->reply, cgroup_id("sender"), CGPERF_ITEM_IRQ, 0).time, 0);
}

/* Wakes the victim, and returns for how long it has then held the CPU. */
static long hold_up(long victim)
{
	__u64 start;

	worker_post((struct worker *)victim, work, 0);
	start = now();
	burn(100);
	return now() - start;
}

TEST_F(module, longest_wait_is_that_since_the_last_dump)
{
	struct worker *victim = worker_start("victim", 1), *hog = prompt_worker_start("hog", 1);
	const int sock = observe(U32(FLAGS, CGPERF_F_WAITS));
	const __u64 start = now();
	__u64 held, elapsed;

	held = run(hog, hold_up, victim);
	worker_wait(victim);
	elapsed = now() - start;
	for (int i = 0; i < 3; i++)
		run(victim, work, 0);
	worker_settle(victim);
	dump(&self->reply, sock);
	EXPECT_BETWEEN(sum(&self->reply, cgroup_id("victim")).wait_longest, held - MS,
		       elapsed + MS);
	dump(&self->reply, sock);
	EXPECT_EQ(sum(&self->reply, cgroup_id("victim")).wait_longest, 0);
}

TEST_HARNESS_MAIN
