// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "guest.h"
#include "trace.h"

#define TRACING "/sys/kernel/tracing/"

struct replay {
	struct traced *workers;
	size_t nr;
	pid_t running[GUEST_CPUS];
	__u64 time;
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

/* The worker whose id follows @key, or NULL. */
static struct traced *find(const struct replay *replay, const char *event, const char *key)
{
	const pid_t tid = number_after(event, key, 0);

	for (size_t i = 0; i < replay->nr; i++)
		if (replay->workers[i].worker->tid == tid)
			return &replay->workers[i];
	return NULL;
}

static void replay_switch(struct replay *replay, int cpu, const char *event)
{
	struct traced *prev = find(replay, event, "prev_pid=");
	struct traced *next = find(replay, event, "next_pid=");

	replay->running[cpu] = number_after(event, "next_pid=", 0);
	if (prev && strstr(event, "prev_state=R")) {
		prev->since = replay->time;
		prev->cpu = cpu;
	}
	if (next && next->since) {
		const __u64 length = replay->time - next->since;

		next->wait += length;
		next->nr_waits++;
		next->histogram[63 - __builtin_clzll(length | 1)]++;
		next->since = 0;
	}
}

static void replay_event(struct replay *replay, int cpu, const char *event)
{
	const bool woken = strstr(event, "sched_wakeup:");
	struct traced *subject;

	if (strstr(event, "sched_switch:"))
		return replay_switch(replay, cpu, event);
	subject = find(replay, event, " pid=");
	if (!subject)
		return;
	subject->cpu = number_after(event, woken ? "target_cpu=" : "dest_cpu=", 0);
	if (woken && !subject->since && replay->running[subject->cpu] != subject->worker->tid)
		subject->since = replay->time;
}

static void pass_time(struct replay *replay, __u64 time)
{
	const struct traced *first = replay->workers;

	for (struct traced *each = replay->workers; each != first + replay->nr; each++) {
		if (first->since && replay->running[first->cpu] == each->worker->tid)
			each->held_up += time - replay->time;
		if (each->since && !replay->running[each->cpu])
			each->behind_idle += time - replay->time;
	}
	replay->time = time;
}

void trace_read(struct traced *workers, size_t nr)
{
	struct replay replay = { workers, nr };
	char line[512];
	FILE *trace;

	must(!file_write("0", TRACING "tracing_on"));
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		must(!number_after(file_read(TRACING "per_cpu/cpu%d/stats", cpu), "overrun:", 0));
	trace = fopen(TRACING "trace", "r");
	must(trace);
	while (fgets(line, sizeof(line), trace)) {
		unsigned long long seconds, microseconds;
		int cpu;

		if (sscanf(line, "%*[^[][%d] %llu.%llu:", &cpu, &seconds, &microseconds) != 3)
			continue;
		if (seconds * SECOND + microseconds * 1000 > replay.time)
			pass_time(&replay, seconds * SECOND + microseconds * 1000);
		replay_event(&replay, cpu, line);
	}
	fclose(trace);
	must(!file_write("0", TRACING "events/sched/enable"));
	/* Later tests expect tracing as it is after boot. */
	fclose(fopen(TRACING "trace", "w"));
	must(!file_write("1", TRACING "options/irq-info"));
	must(!file_write("1", TRACING "tracing_on"));
}
