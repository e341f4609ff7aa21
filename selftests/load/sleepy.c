// SPDX-License-Identifier: GPL-2.0
/*
 * sleepy ROUNDS [forever]
 *
 * In each round a thread holds a lock for 200 ms. The main thread waits for that lock, inside the
 * region "lock", and then sleeps a hundred times for 1 ms. It prints the nanoseconds that it was
 * off the CPU in each. With "forever" it then leaves a thread asleep inside the region
 * "stuck" and another just outside it.
 */
#include <cgperf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t held;
/* Keeps calls from becoming jumps. */
static volatile int last;

static long long read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* A clock that stands still while this thread runs. */
static long long now(void)
{
	const long long running = read_clock(CLOCK_THREAD_CPUTIME_ID);

	return read_clock(CLOCK_MONOTONIC) - running;
}

/* Frame pointers skip the caller of a function that has none, as those of libc may not. */
#define WAITER(name, call)					\
	static void __attribute__((noinline)) name##_inner(void)	\
	{							\
		call;						\
		last = __LINE__;				\
	}							\
	static long long __attribute__((noinline)) name(void)	\
	{							\
		const long long start = now();			\
								\
		name##_inner();					\
		return now() - start;				\
	}

WAITER(take_lock, pthread_mutex_lock(&lock))
WAITER(nap, usleep(1000))
WAITER(hang, pause())

static void *hold(void *unused)
{
	prctl(PR_SET_NAME, "holder");
	pthread_mutex_lock(&lock);
	pthread_barrier_wait(&held);
	usleep(200000);
	pthread_mutex_unlock(&lock);
	return unused;
}

static void *stay(void *name)
{
	prctl(PR_SET_NAME, name);
	cgperf_region_begin("stuck");
	if (*(const char *)name == 'o')
		cgperf_region_end();
	last = hang();
	return NULL;
}

int main(int argc, char **argv)
{
	long long locked = 0, napped = 0;
	pthread_t thread;

	pthread_barrier_init(&held, NULL, 2);
	for (int round = argc > 1 ? atoi(argv[1]) : 0; round > 0; round--) {
		pthread_create(&thread, NULL, hold, NULL);
		pthread_barrier_wait(&held);
		cgperf_region_begin("lock");
		locked += take_lock();
		cgperf_region_end();
		pthread_mutex_unlock(&lock);
		for (int i = 0; i < 100; i++)
			napped += nap();
		pthread_join(thread, NULL);
	}
	printf("%lld %lld\n", locked, napped);
	if (argc > 2) {
		pthread_create(&thread, NULL, stay, "inside");
		pthread_create(&thread, NULL, stay, "outside");
		fflush(stdout);
		pause();
	}
	return 0;
}
