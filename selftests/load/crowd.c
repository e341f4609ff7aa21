// SPDX-License-Identifier: GPL-2.0
/*
 * crowd THREADS: starts a process with that many threads, a few of which keep handing their work
 * to a new thread, and prints its pid. Then each line on standard input either stops it and prints
 * its CPU clock in ms, or lets it go on.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define RUNNERS 4

static pthread_attr_t small;

static double ms_on(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void start(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, &small, run, NULL))
		errx(1, "no thread");
}

static void *stand(void *unused)
{
	while (pause())
		;
	return NULL;
}

static void *relay(void *unused)
{
	while (ms_on(CLOCK_THREAD_CPUTIME_ID) < 100)
		;
	start(relay);
	return NULL;
}

static void gather(int threads)
{
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	pthread_attr_setguardsize(&small, 0);
	pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
	while (threads--)
		start(threads < RUNNERS ? relay : stand);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	stand(NULL);
}

int main(int argc, char **argv)
{
	const pid_t pid = argc == 2 ? fork() : -1;
	clockid_t clock;

	if (!pid)
		gather(atoi(argv[1]));
	if (pid < 0 || clock_getcpuclockid(pid, &clock))
		errx(1, "usage: crowd THREADS");
	for (int line = 0; getchar() == '\n'; line++) {
		kill(pid, line % 2 ? SIGCONT : SIGSTOP);
		if (line % 2 == 0 && waitpid(pid, NULL, WUNTRACED) == pid)
			dprintf(STDOUT_FILENO, "%.3f\n", ms_on(clock));
	}
	kill(pid, SIGKILL);
	return wait(NULL) != pid;
}
