// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "actions.h"
#include "cgroup.h"
#include "reply.h"
#include "worker.h"

long work(long units)
{
	while (units--)
		syscall(SYS_getpgrp);
	return 0;
}

static void loop_briefly(void)
{
	for (volatile int i = 0; i < 20000; i++)
		;
	let_other_cpus_run();
}

long burn(long milliseconds)
{
	const __u64 start = read_clock(CLOCK_THREAD_CPUTIME_ID);
	__u64 used;

	do {
		loop_briefly();
		used = read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
	} while (used < milliseconds * MS);
	return used / 1000;
}

long touch_pages(long pages)
{
	const size_t page = getpagesize(), size = pages * page;
	volatile char *memory;

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(memory != MAP_FAILED);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	return munmap((void *)memory, size);
}

long spin(long units_each_round)
{
	for (; !this_worker->stop; this_worker->progress++) {
		work(units_each_round);
		loop_briefly();
	}
	return 0;
}

long nap(long microseconds)
{
	for (; !this_worker->stop; this_worker->progress++)
		usleep(microseconds);
	return 0;
}

long enter_cgroup(long name)
{
	return cgroup_move((const char *)name, 0);
}

long become_user(long uid)
{
	must(!setresgid(uid, uid, uid) && !setresuid(uid, uid, uid));
	return prctl(PR_SET_DUMPABLE, 1);
}

long set_enabled(long enabled)
{
	return prctl(enabled ? PR_TASK_PERF_EVENTS_ENABLE : PR_TASK_PERF_EVENTS_DISABLE);
}

int own_socket(void)
{
	static __thread const struct worker *opener;
	static __thread int sock;

	if (!sock || opener != this_worker)
		sock = client_open();
	opener = this_worker;
	return sock;
}

long begin_region(long name)
{
	return request(own_socket(), REGION_BEGIN, STRING(NAME, (const char *)name));
}

long end_region(long unused)
{
	return request(own_socket(), REGION_END);
}
