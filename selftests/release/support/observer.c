// SPDX-License-Identifier: GPL-2.0
/*
 * observer CGROUP_ID COMMAND: observes while the shell command runs, and prints what the library
 * says of that cgroup, a figure to a line. scripts/fetch builds it with the last release's headers,
 * so wrong figures show that a struct's layout has changed since.
 */
#include <cgperf.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FLAGS		(CGPERF_F_WAITS | CGPERF_F_BLAME | CGPERF_F_SUM_CPUS | CGPERF_F_CPU_TIMES | \
			 CGPERF_F_REGIONS | CGPERF_F_CALL_TIMES)
#define STALL_NS	1000000

static uint64_t cgroup;

static void print_row(const struct cgperf_owner *owner, const struct cgperf_row *row, void *unused)
{
	if (!row || owner->id != cgroup)
		return;
	printf("time %" PRIu64 "\n", row->time);
	printf("wait %" PRIu64 "\n", row->wait);
	printf("voluntary %" PRIu64 "\n", row->voluntary);
	printf("faults %" PRIu64 "\n", row->counts[0].count);
	printf("calls %" PRIu64 "\n", row->calls);
	printf("call_run %" PRIu64 "\n", row->call_run);
	for (unsigned int i = 0; i < row->nr_blame; i++)
		printf("behind_%llu %llu\n", row->blame[i].id, row->blame[i].time);
	for (unsigned int i = 0; i < row->nr_cpu_times; i++)
		printf("on_cpu_%u %llu\n", row->cpu_times[i].cpu, row->cpu_times[i].time);
	for (unsigned int i = 0; i < row->nr_call_buckets; i++)
		printf("timed_calls %" PRIu64 "\n", row->call_buckets[i]);
}

static void print_stall(const struct cgperf_stall *stall, void *unused)
{
	if (stall->cgroup == cgroup && stall->nr_culprits)
		printf("stalls_behind_%llu 1\n", stall->culprits[0].cgroup);
}

int main(int argc, char **argv)
{
	struct cgperf_events *events = cgperf_events_new();
	struct cgperf *cgperf = cgperf_open();

	if (argc != 3)
		errx(1, "usage: observer CGROUP_ID COMMAND");
	cgroup = strtoull(argv[1], NULL, 10);
	if (!cgperf || cgperf_events_add(events, "page-faults") ||
	    cgperf_observe(cgperf, CGPERF_OWNER_CGROUP, FLAGS, NULL, events) ||
	    cgperf_watch_stalls(cgperf, STALL_NS, -1, NULL, false) < 0)
		errx(1, "%s", cgperf_reason());
	if (system(argv[2]))
		errx(1, "the command failed");
	if (!cgperf_read(cgperf, print_row, NULL) || !cgperf_read_stalls(cgperf, print_stall, NULL))
		errx(1, "%s", cgperf_reason());
	cgperf_close(cgperf);
	cgperf_events_free(events);
	return 0;
}
