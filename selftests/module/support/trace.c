// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "guest.h"
#include "trace.h"

#define TRACING "/sys/kernel/tracing/"

struct replay {
	pid_t victim, running[GUEST_CPUS];
	int cpu;
	bool runnable;
};

void trace_start(void)
{
	must(!file_write("0", TRACING "tracing_on"));
	fclose(fopen(TRACING "trace", "w"));
	must(!file_write("0", TRACING "options/irq-info"));
	must(!file_write("4096", TRACING "buffer_size_kb"));
	must(!file_write("1", TRACING "events/sched/sched_switch/enable"));
	must(!file_write("1", TRACING "events/sched/sched_wakeup/enable"));
	must(!file_write("1", TRACING "events/sched/sched_migrate_task/enable"));
	must(!file_write("1", TRACING "tracing_on"));
}

static void replay_event(struct replay *replay, int cpu, const char *event)
{
	if (strstr(event, "sched_switch:")) {
		replay->running[cpu] = number_after(event, "next_pid=", 0);
		if ((pid_t)number_after(event, "prev_pid=", 0) == replay->victim)
			replay->runnable = strstr(event, "prev_state=R");
	} else if ((pid_t)number_after(event, " pid=", 0) == replay->victim) {
		const bool woken = strstr(event, "sched_wakeup:");

		replay->cpu = number_after(event, woken ? "target_cpu=" : "dest_cpu=", 0);
		replay->runnable |= woken;
	}
}

__u64 trace_waits(pid_t victim, const pid_t *tids, __u64 *times, size_t nr)
{
	struct replay replay = { .victim = victim };
	__u64 last = 0, wait = 0;
	char line[512];
	FILE *trace;

	must(!file_write("0", TRACING "tracing_on"));
	trace = fopen(TRACING "trace", "r");
	must(trace);
	while (fgets(line, sizeof(line), trace)) {
		const pid_t running = replay.running[replay.cpu];
		unsigned long long seconds, microseconds, time;
		int cpu;

		if (sscanf(line, "%*[^[][%d] %llu.%llu:", &cpu, &seconds, &microseconds) != 3)
			continue;
		time = seconds * SECOND + microseconds * 1000;
		if (replay.runnable && running != victim && time > last) {
			wait += time - last;
			for (size_t i = 0; i < nr; i++)
				times[i] += tids[i] == running ? time - last : 0;
		}
		last = time;
		replay_event(&replay, cpu, line);
	}
	fclose(trace);
	must(!file_write("0", TRACING "events/sched/enable"));
	/* Later tests expect tracing as it is after boot. */
	fclose(fopen(TRACING "trace", "w"));
	must(!file_write("1", TRACING "options/irq-info"));
	must(!file_write("1", TRACING "tracing_on"));
	return wait;
}
