// SPDX-License-Identifier: GPL-2.0
/*
 * crowded SWITCHES CGROUP...: a process in each cgroup directory, all on CPU 0 under the fair
 * scheduler. They are paired, and each pair plays ping-pong over two pipes, so half of them are
 * runnable at any time. After a warm-up, prints the mean nanoseconds of that many switches, which
 * include whatever else ran on the CPU meanwhile.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Shared by all. With one CPU and no preemption at wake-up, players seldom meet in it. */
struct score {
	_Atomic long passes;
	long warm_up, goal;
	struct timespec start, end;
	sem_t over;
};

static void play(struct score *score, int in, int out)
{
	char ball;

	while (read(in, &ball, 1) == 1) {
		const long pass = ++score->passes;

		if (pass == score->warm_up)
			clock_gettime(CLOCK_MONOTONIC, &score->start);
		if (pass == score->goal) {
			clock_gettime(CLOCK_MONOTONIC, &score->end);
			sem_post(&score->over);
		}
		if (pass < score->goal && write(out, &ball, 1) != 1)
			break;
	}
	err(1, "the game has broken off");
}

static pid_t start_player(struct score *score, const char *cgroup, int in, int out)
{
	const int directory = open(cgroup, O_PATH);
	const int procs = openat(directory, "cgroup.procs", O_WRONLY);
	const pid_t pid = procs < 0 ? -1 : fork();

	if (!pid)
		play(score, in, out);
	if (pid < 0 || dprintf(procs, "%d", pid) < 0)
		err(1, "%s", cgroup);
	close(procs);
	close(directory);
	return pid;
}

int main(int argc, char **argv)
{
	struct score *score = mmap(NULL, sizeof(*score), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t *players = calloc(argc, sizeof(*players));
	int *serves = calloc(argc, sizeof(*serves));
	cpu_set_t first;

	if (argc < 4 || argc % 2)
		errx(2, "usage: crowded SWITCHES CGROUP CGROUP [CGROUP CGROUP]...");
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (score == MAP_FAILED || !players || !serves || sem_init(&score->over, 1, 0) ||
	    sched_setaffinity(0, sizeof(first), &first) ||
	    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){}))
		err(1, "setting up");
	score->warm_up = atol(argv[1]) / 4;
	score->goal = score->warm_up + atol(argv[1]);

	for (int i = 2; i < argc; i += 2) {
		int ping[2], pong[2];

		if (pipe(ping) || pipe(pong))
			err(1, "pipe");
		players[i] = start_player(score, argv[i], ping[0], pong[1]);
		players[i + 1] = start_player(score, argv[i + 1], pong[0], ping[1]);
		serves[i] = ping[1];
		close(ping[0]);
		close(pong[0]);
		close(pong[1]);
	}
	sleep(1);
	for (int i = 2; i < argc; i += 2)
		if (write(serves[i], "", 1) != 1)
			err(1, "serving");
	sem_wait(&score->over);
	printf("%.1f\n", ((score->end.tv_sec - score->start.tv_sec) * 1e9 + score->end.tv_nsec -
			  score->start.tv_nsec) / atol(argv[1]));

	for (int i = 2; i < argc; i++)
		kill(players[i], SIGKILL);
	while (wait(NULL) > 0)
		;
	free(players);
	free(serves);
	return 0;
}
