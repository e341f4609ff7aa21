// SPDX-License-Identifier: GPL-2.0
/* Whether the tasks of -p and -t are there. An open file of /proc outlives a reused number. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/message.h"
#include "target/proc.h"
#include "target/target.h"

#define SKIP_4 " %*s %*s %*s %*s"

static bool has_exited(const struct target *target, size_t index)
{
	const char *fields;
	char text[1024];
	ssize_t length;
	int threads;
	char state;

	if (target->task_fds[index] < 0)
		return kill(target->pids[index], 0) && errno == ESRCH;
	length = pread(target->task_fds[index], text, sizeof(text) - 1, 0);
	if (length <= 0)
		return true;
	text[length] = '\0';
	fields = strrchr(text, ')');
	if (!fields ||
	    sscanf(fields, ") %c" SKIP_4 SKIP_4 SKIP_4 SKIP_4 " %d", &state, &threads) != 2)
		return false;
	/* A main thread that has exited stays a zombie for as long as the others run. */
	return (state == 'Z' || state == 'X') && (target->kind == TARGET_THREADS || threads <= 1);
}

void target_find_tasks(struct target *target)
{
	const bool use_proc = proc_has_our_pids();

	target->task_fds = xcalloc(target->nr_pids, sizeof(*target->task_fds));
	for (size_t i = 0; i < target->nr_pids; i++) {
		const pid_t pid = target->pids[i];
		char *path = xasprintf("/proc/%d/task/%d/stat", pid, pid);

		target->task_fds[i] = use_proc ? open(path, O_RDONLY | O_CLOEXEC) : -1;
		free(path);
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
