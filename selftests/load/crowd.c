// SPDX-License-Identifier: GPL-2.0
/*
 * crowd THREADS: prints its pid once it has that many threads. They pass a few batons round, and
 * every other holder exits in favour of a new thread. Each line on standard input either collects
 * the batons and prints the process's CPU clock in ms, or hands them out again.
 */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BATONS 3

static pthread_attr_t small;
static sem_t batons, collected;
static atomic_bool collecting;

static double ms_on(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void work(void)
{
	const double end = ms_on(CLOCK_THREAD_CPUTIME_ID) + 150;

	while (ms_on(CLOCK_THREAD_CPUTIME_ID) < end)
		;
}

static void start(void *has_baton);

static void *run(void *has_baton)
{
	if (has_baton) {
		work();
		sem_post(collecting ? &collected : &batons);
	}
	sem_wait(&batons);
	work();
	start(&batons);
	return NULL;
}

static void start(void *has_baton)
{
	pthread_t thread;

	if (pthread_create(&thread, &small, run, has_baton))
		errx(1, "no thread");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(1, "usage: crowd THREADS");
	sem_init(&batons, 0, 0);
	sem_init(&collected, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	pthread_attr_setguardsize(&small, 0);
	pthread_attr_setdetachstate(&small, PTHREAD_CREATE_DETACHED);
	for (int i = atoi(argv[1]); i--;)
		start(i < BATONS ? &batons : NULL);
	dprintf(STDOUT_FILENO, "%d\n", getpid());

	while (getchar() == '\n') {
		collecting = !collecting;
		for (int i = 0; i < BATONS; i++)
			collecting ? sem_wait(&collected) : sem_post(&batons);
		if (collecting)
			dprintf(STDOUT_FILENO, "%.3f\n", ms_on(CLOCK_PROCESS_CPUTIME_ID));
	}
	return 0;
}
