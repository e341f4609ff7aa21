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

TEST_F(module, read_interrupts_its_cpus_once_and_no_other)
{
	const int sock = observe(U32(CPUS, BIT(2))), reads = 200;
	__u64 observed, left_out;

	/* Another observer has all CPUs. Both are busy, as an idle one may need no interrupt. */
	observe();
	worker_post(worker_start("a", 2), spin, 0);
	worker_post(worker_start("b", 3), spin, 0);
	observed = calls_on(2);
	left_out = calls_on(3);
	for (int i = 0; i < reads; i++)
		ASSERT_EQ(i % 2 ? try_dump(&self->reply, sock) : request(sock, READ), 0);
	/* The rest of the kernel sends a few. */
	EXPECT_NEAR(calls_on(2) - observed, reads, 10, 0);
	EXPECT_LT(calls_on(3) - left_out, reads / 10);
}

TEST_HARNESS_MAIN
