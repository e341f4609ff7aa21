// SPDX-License-Identifier: GPL-2.0
/* Whether the tasks of -p and -t are there. */
#include <errno.h>
#include <signal.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "target/proc.h"
#include "target/target.h"

static bool has_exited(const struct target *target, size_t index)
{
	struct proc_stat stat;

	if (target->task_fds[index] < 0)
		return kill(target->pids[index], 0) && errno == ESRCH;
	if (!proc_stat_read(target->task_fds[index], &stat))
		return true;
	/* A main thread that has exited stays a zombie for as long as the others run. */
	return (stat.state == 'Z' || stat.state == 'X') &&
	       (target->kind == TARGET_THREADS || stat.threads <= 1);
}

void target_find_tasks(struct target *target)
{
	const bool use_proc = proc_has_our_pids();

	target->task_fds = xcalloc(target->nr_pids, sizeof(*target->task_fds));
	for (size_t i = 0; i < target->nr_pids; i++) {
		const pid_t pid = target->pids[i];

		target->task_fds[i] = use_proc ? proc_stat_open(pid) : -1;
		if (has_exited(target, i))
			die("no such %s: %d", target->kind == TARGET_THREADS ? "thread" : "process",
			    pid);
		if (target->kind == TARGET_PROCESSES && tgkill(pid, pid, 0) && errno == ESRCH)
			die("%d is a thread, not a process; use -t, or give -p its process", pid);
	}
}

bool target_ended(const struct target *target)
{
	for (size_t i = 0; i < target->nr_pids; i++)
		if (!has_exited(target, i))
			return false;
	return target->nr_pids;
}
