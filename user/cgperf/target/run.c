// SPDX-License-Identifier: GPL-2.0
/* Starts, waits for and stops what a command measures. */
#include <errno.h>
#include <signal.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "cli/message.h"
#include "cli/signals.h"
#include "target/run.h"

/* Nothing wakes us when a task exits that is not our child. */
#define TASK_POLL_NS	(100 * NSEC_PER_MSEC)
#define LONGEST_POLL_NS	(3600 * NSEC_PER_SEC)

void run_prepare(struct run *run, const struct target *target)
{
	*run = (struct run){ .target = target };
	signals_open();
	if (target->command)
		workload_prepare(&run->workload, target->command,
				 target->enter ? target->cgroups : NULL);
}

void run_start(struct run *run)
{
	if (run->target->command)
		workload_start(&run->workload);
}

static bool is_over(struct run *run)
{
	if (signals_stop_requested())
		return true;
	return run && (run->target->command ? workload_ended(&run->workload) :
					      target_ended(run->target));
}

enum wake run_wait(struct run *run, int64_t deadline, struct pollfd *fds, size_t nr_fds)
{
	const int64_t longest = run && run->target->nr_pids ? TASK_POLL_NS : LONGEST_POLL_NS;
	struct pollfd all[nr_fds + 1];

	all[nr_fds] = (struct pollfd){ .fd = signals_open(), .events = POLLIN };
	for (size_t i = 0; i < nr_fds; i++) {
		fds[i].revents = 0;
		all[i] = fds[i];
	}
	while (!is_over(run)) {
		const int64_t now = monotonic_ns(), left = MAX(MIN(deadline - now, longest), 0);
		bool ready = false;

		if (ppoll(all, nr_fds + 1, &(struct timespec){ left / NSEC_PER_SEC, left % NSEC_PER_SEC },
			  NULL) < 0 && errno != EINTR)
			die("cannot wait: %m");
		for (size_t i = 0; i < nr_fds; i++) {
			fds[i].revents = all[i].revents;
			ready |= fds[i].revents;
		}
		if (monotonic_ns() >= deadline)
			return WAKE_DUE;
		if (ready)
			return WAKE_READY;
	}
	return WAKE_OVER;
}

int run_stop(struct run *run)
{
	const int status = workload_ended(&run->workload) ? run->workload.status : 0;

	workload_stop(&run->workload, SIGTERM);
	return status;
}
