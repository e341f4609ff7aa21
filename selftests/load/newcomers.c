// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps starting threads, from the first and from the last of many, until it reads a line.
 * Then each of them calls getppid() once, and it prints how many did.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ELDERS 200
#define MOST 800

static sem_t go, done;
static int started, stop;

static void spawn(void *(*run)(void *))
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 10);
	__atomic_add_fetch(&started, 1, __ATOMIC_SEQ_CST);
	if (pthread_create(&thread, &attr, run, NULL))
		exit(1);
}

static void *call_once(void *unused)
{
	sem_wait(&go);
	syscall(SYS_getppid);
	sem_post(&done);
	return unused;
}

static void *breed(void *unused)
{
	while (!__atomic_load_n(&stop, __ATOMIC_SEQ_CST) && started < MOST) {
		spawn(call_once);
		usleep(20000);
	}
	sem_post(&done);
	return call_once(unused);
}

int main(void)
{
	setlinebuf(stdout);
	sem_init(&go, 0, 0);
	sem_init(&done, 0, 0);
	spawn(breed);
	for (int i = 0; i < ELDERS; i++)
		spawn(call_once);
	spawn(breed);
	puts("ready");
	getchar();
	__atomic_store_n(&stop, 1, __ATOMIC_SEQ_CST);
	sem_wait(&done);
	sem_wait(&done);
	for (int i = 0; i < started; i++)
		sem_post(&go);
	for (int i = 0; i < started; i++)
		sem_wait(&done);
	printf("%d\n", started);
	getchar();
	return 0;
}
