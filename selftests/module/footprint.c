// SPDX-License-Identifier: GPL-2.0
/* What the module leaves alone. */
#include <elf.h>
#include <fcntl.h>

#include "support/fixture.h"

static int kernel_int(int core, __u64 address)
{
	Elf64_Phdr segment;
	Elf64_Ehdr header;
	int value, i = 0;

	must(pread(core, &header, sizeof(header), 0) > 0);
	do {
		must(i < header.e_phnum);
		must(pread(core, &segment, sizeof(segment),
			   header.e_phoff + i++ * sizeof(segment)) > 0);
	} while (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_memsz);
	must(pread(core, &value, sizeof(value), segment.p_offset + address - segment.p_vaddr) > 0);
	return value;
}

TEST_F(module, scheduler_has_no_probe_while_nobody_observes)
{
	const __u64 tracepoint = kernel_symbol("__tracepoint_sched_switch");
	/* A tracepoint starts with its name and its static key. */
	const __u64 key = tracepoint + sizeof(char *);
	const int core = open("/proc/kcore", O_RDONLY);
	int sock;

	if (!tracepoint || core < 0)
		SKIP(return, "needs CONFIG_KALLSYMS_ALL and CONFIG_PROC_KCORE");
	ASSERT_EQ(run(worker_start("", 1), begin_region, "labelled"), 0);
	EXPECT_EQ(kernel_int(core, key), 0);
	sock = observe();
	EXPECT_EQ(kernel_int(core, key), 1);
	close(sock);
	wait_for(!kernel_int(core, key));
}

static __u64 calls_on(int cpu)
{
	const char *table = file_read("/proc/interrupts");

	return number_after(table, "CAL:", cpu) + number_after(table, "IWI:", cpu);
}

/* The rest of the kernel sends a few interrupts too, and at times a burst of them to all CPUs. */
#define READS	200
#define FEW	(READS / 10)
#define TRIES	3

/* Counts the interrupts of CPUs 2 and 3 during the reads, in the first try without a burst. */
static void read_often(int sock, __u64 *on_2, __u64 *on_3)
{
	int tries = TRIES;

	do {
		*on_2 = calls_on(2);
		*on_3 = calls_on(3);
		for (int i = 0; i < READS; i++)
			must(!(i % 2 ? try_dump(NULL, sock) : request(sock, READ)));
		*on_2 = calls_on(2) - *on_2;
		*on_3 = calls_on(3) - *on_3;
	} while (*on_3 >= FEW && --tries);
}

/* The module's worker is kept off both CPUs, or waking it would interrupt them. */
TEST_F(module, read_interrupts_only_a_cpu_whose_lent_counters_it_needs)
{
	const int plain = observe(U32(FLAGS, CGPERF_F_WAITS)),
		  lender = observe(U32(NR_COUNTERS, 1));
	__u64 lent, other;

	ASSERT_EQ(lend(lender, 2, (int[]){ unit_counter(2) }, 1), 0);
	worker_post(worker_start("a", 2), spin, 0);
	worker_post(worker_start("b", 3), spin, 0);
	ASSERT_EQ(file_write("3", "/sys/devices/virtual/workqueue/cpumask"), 0);
	read_often(plain, &lent, &other);
	EXPECT_LT(lent, FEW);
	EXPECT_LT(other, FEW);
	read_often(lender, &lent, &other);
	EXPECT_BETWEEN(lent, READS, READS + FEW);
	EXPECT_LT(other, FEW);
	ASSERT_EQ(file_write("f", "/sys/devices/virtual/workqueue/cpumask"), 0);
}

TEST_HARNESS_MAIN
