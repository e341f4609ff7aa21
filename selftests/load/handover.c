// SPDX-License-Identifier: GPL-2.0
/*
 * handover ROUNDS CGROUP...: a process in each cgroup directory, all on CPU 0, pass a byte
 * round a ring of pipes. Prints the nanoseconds of one pass with its context switch, for the best
 * batch.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/batch.h"

static int from, to;
static char token;

static void enter(const char *cgroup)
{
	const int directory = open(cgroup, O_PATH);
	const int procs = openat(directory, "cgroup.procs", O_WRONLY);

	if (procs < 0 || write(procs, "0", 1) != 1)
		err(1, "%s", cgroup);
	close(procs);
	close(directory);
}

/* Starts a process that copies from the end of the chain, and makes its output the new end. */
static pid_t extend_chain(const char *cgroup)
{
	int ends[2];
	pid_t child;
	char byte;

	child = pipe(ends) ? -1 : fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		close(to);
		enter(cgroup);
		while (read(from, &byte, 1) == 1 && write(ends[1], &byte, 1) == 1)
			;
		exit(0);
	}
	close(from);
	close(ends[1]);
	from = ends[0];
	return child;
}

static void lap(void)
{
	if (write(to, &token, 1) != 1 || read(from, &token, 1) != 1)
		errx(1, "the ring is broken");
}

int main(int argc, char **argv)
{
	const struct sched_param fifo = { .sched_priority = 1 };
	pid_t *members = calloc(argc, sizeof(*members));
	cpu_set_t first;
	int ends[2];

	if (argc < 4)
		errx(2, "usage: handover ROUNDS CGROUP CGROUP...");
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (!members || sched_setaffinity(0, sizeof(first), &first) || pipe(ends))
		err(1, "setting up");
	from = ends[0];
	to = ends[1];
	for (int i = 3; i < argc; i++)
		members[i] = extend_chain(argv[i]);
	enter(argv[2]);

	/* Once all have run and the machine has settled, make every pass take the same path. */
	lap();
	usleep(200000);
	for (int i = 2; i < argc; i++)
		if (sched_setscheduler(members[i], SCHED_FIFO, &fifo))
			err(1, "SCHED_FIFO");
	lap();
	printf("%.1f\n", best_batch(lap, atoi(argv[1])) / (argc - 2));

	for (int i = 3; i < argc; i++)
		kill(members[i], SIGKILL);
	while (wait(NULL) > 0)
		;
	free(members);
	return 0;
}
