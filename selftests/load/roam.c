// SPDX-License-Identifier: GPL-2.0
/*
 * roam MILLISECONDS CGROUP...: a process in each cgroup directory, which about that often wakes
 * on another CPU, chosen at random. Prints a line once all have started, and runs until killed.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void roam(long period, int gate)
{
	const int cpus = sysconf(_SC_NPROCESSORS_ONLN);
	cpu_set_t set;
	char byte;

	srandom(getpid());
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || read(gate, &byte, 1))
		err(1, "starting");
	for (;;) {
		usleep(period * 500 + random() % (period * 1000));
		CPU_ZERO(&set);
		CPU_SET(random() % cpus, &set);
		if (sched_setaffinity(0, sizeof(set), &set))
			err(1, "sched_setaffinity");
	}
}

int main(int argc, char **argv)
{
	int gate[2];

	if (argc < 3 || atol(argv[1]) <= 0)
		errx(2, "usage: roam MILLISECONDS CGROUP...");
	if (pipe(gate))
		err(1, "pipe");
	for (int i = 2; i < argc; i++) {
		const int directory = open(argv[i], O_PATH);
		const int procs = openat(directory, "cgroup.procs", O_WRONLY);
		const pid_t pid = procs < 0 ? -1 : fork();

		if (!pid) {
			close(gate[1]);
			roam(atol(argv[1]), gate[0]);
		}
		if (pid < 0 || dprintf(procs, "%d", pid) < 0)
			err(1, "%s", argv[i]);
		close(procs);
		close(directory);
	}
	close(gate[1]);
	dprintf(STDOUT_FILENO, "started\n");
	return pause();
}
