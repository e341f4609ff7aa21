// SPDX-License-Identifier: GPL-2.0
/*
 * User and system time of tasks. As in perf, they come from /proc and, for a command that has
 * ended, from its resource usage.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "count/task_times.h"
#include "target/proc.h"
#include "target/target.h"

#define BOTH (FIGURE_BIT(FIGURE_USER) | FIGURE_BIT(FIGURE_SYSTEM))
#define SKIP_5 " %*s %*s %*s %*s %*s"

struct task_times {
	struct totals *totals;
	int *fds;		/* the tasks' stat files */
	size_t nr_fds;
	uint64_t user, system;	/* at the last collect */
};

/* Adds the task's times, and with @children those of the children that it has waited for. */
static bool add_task(int fd, bool children, uint64_t *user, uint64_t *system)
{
	const uint64_t tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	unsigned long long ticks[4];
	char text[1024] = "";

	if (pread(fd, text, sizeof(text) - 1, 0) <= 0 ||
	    sscanf(strrchr(text, ')') ?: "", ") %*c" SKIP_5 SKIP_5 " %llu %llu %llu %llu",
		   &ticks[0], &ticks[1], &ticks[2], &ticks[3]) != 4)
		return false;
	*user += (ticks[0] + children * ticks[2]) * tick;
	*system += (ticks[1] + children * ticks[3]) * tick;
	return true;
}

static uint64_t to_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

void task_times_collect(struct task_times *times)
{
	struct totals *totals = times->totals;
	const bool command = totals->options->target->kind == TARGET_COMMAND;
	struct rusage reaped = {};
	uint64_t user, system;
	bool known = true;

	if (command)
		getrusage(RUSAGE_CHILDREN, &reaped);
	user = to_ns(reaped.ru_utime);
	system = to_ns(reaped.ru_stime);
	for (size_t i = 0; i < times->nr_fds; i++)
		known &= add_task(times->fds[i], command, &user, &system) || command;
	memset(totals->step, 0, counts_size(totals->reading.nr_events));
	totals->step->figure[FIGURE_USER] = user - times->user;
	totals->step->figure[FIGURE_SYSTEM] = system - times->system;
	times->user = user;
	times->system = system;
	for (size_t i = 0; i < totals->nr_owners; i++)
		if (known && totals->owners[i]->kind == OWNER_TASKS)
			totals_add(totals, totals->owners[i], NO_CPU, totals->step);
		else
			totals->owners[i]->uncounted |= BOTH;
}

static void open_task(struct task_times *times, pid_t pid, bool thread)
{
	char *path = xasprintf("/proc/%d/stat", pid);

	*array_push(times->fds, times->nr_fds) = thread ? proc_stat_open(pid) :
							  open(path, O_RDONLY | O_CLOEXEC);
	free(path);
}

struct task_times *task_times_open(struct totals *totals)
{
	const struct target *target = totals->options->target;
	const bool wanted = totals->options->all_figures ||
			    totals_names_figure(totals, FIGURE_USER) ||
			    totals_names_figure(totals, FIGURE_SYSTEM);
	const char *lack = wanted && proc_has_our_pids() ? NULL :
			   "/proc shows another pid namespace; mount one of our own";
	struct task_times *times;

	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].source == FROM_FILES)
			totals_set_figure(totals, f, BOTH & FIGURE_BIT(f) ? lack :
					  "the kernel keeps it for cgroups only; use --cgroup");
	if (lack)
		return NULL;
	times = xcalloc(1, sizeof(*times));
	times->totals = totals;
	if (target->kind == TARGET_COMMAND)
		open_task(times, totals->options->command, false);
	for (size_t i = 0; i < target->nr_pids; i++)
		open_task(times, target->pids[i], target->kind == TARGET_THREADS);
	return times;
}

void task_times_close(struct task_times *times)
{
	if (!times)
		return;
	for (size_t i = 0; i < times->nr_fds; i++)
		close(times->fds[i]);
	free(times->fds);
	free(times);
}
