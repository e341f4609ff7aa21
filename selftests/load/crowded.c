// SPDX-License-Identifier: GPL-2.0
/*
 * crowded SECONDS CGROUP...: a process in each cgroup directory, all on CPU 0 under the fair
 * scheduler. They are paired, and each pair plays ping-pong over two pipes, so half of them are
 * runnable at any time. After a warm-up, prints the mean nanoseconds of a switch over that many
 * seconds, which include whatever else ran on the CPU meanwhile.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct lap {
	long passes;
	struct timespec time;
};

static void play(_Atomic long *passes, int in, int out)
{
	char ball;

	while (read(in, &ball, 1) == 1 && write(out, &ball, 1) == 1)
		++*passes;
	err(1, "the game has broken off");
}

static struct lap lap_after(long microseconds, const _Atomic long *passes)
{
	struct lap lap;

	usleep(microseconds);
	lap.passes = *passes;
	clock_gettime(CLOCK_MONOTONIC, &lap.time);
	return lap;
}

static pid_t start_player(_Atomic long *passes, const char *cgroup, int in, int out)
{
	const int directory = open(cgroup, O_PATH);
	const int procs = openat(directory, "cgroup.procs", O_WRONLY);
	const pid_t pid = procs < 0 ? -1 : fork();

	if (!pid)
		play(passes, in, out);
	if (pid < 0 || dprintf(procs, "%d", pid) < 0)
		err(1, "%s", cgroup);
	close(procs);
	close(directory);
	return pid;
}

int main(int argc, char **argv)
{
	_Atomic long *passes = mmap(NULL, sizeof(*passes), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t *players = calloc(argc, sizeof(*players));
	int *serves = calloc(argc, sizeof(*serves));
	struct lap start, end;
	cpu_set_t first;

	if (argc < 4 || argc % 2)
		errx(2, "usage: crowded SECONDS CGROUP CGROUP [CGROUP CGROUP]...");
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (passes == MAP_FAILED || !players || !serves ||
	    sched_setaffinity(0, sizeof(first), &first) ||
	    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){}))
		err(1, "setting up");

	for (int i = 2; i < argc; i += 2) {
		int ping[2], pong[2];

		if (pipe(ping) || pipe(pong))
			err(1, "pipe");
		players[i] = start_player(passes, argv[i], ping[0], pong[1]);
		players[i + 1] = start_player(passes, argv[i + 1], pong[0], ping[1]);
		serves[i] = ping[1];
		close(ping[0]);
		close(pong[0]);
		close(pong[1]);
	}
	sleep(1);
	/* It must not queue behind the players, or a lap would take longer than was asked. */
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "sched_setscheduler");
	for (int i = 2; i < argc; i += 2)
		if (write(serves[i], "", 1) != 1)
			err(1, "serving");
	start = lap_after(250000, passes);
	end = lap_after(atol(argv[1]) * 1000000, passes);
	printf("%.1f\n", ((end.time.tv_sec - start.time.tv_sec) * 1e9 + end.time.tv_nsec -
			  start.time.tv_nsec) / (end.passes - start.passes));

	for (int i = 2; i < argc; i++)
		kill(players[i], SIGKILL);
	while (wait(NULL) > 0)
		;
	free(players);
	free(serves);
	return 0;
}
