// SPDX-License-Identifier: GPL-2.0
/*
 * profiled [-w [-e]] [-x] [-t THREADS] [-i IDLE_THREADS] SCENARIO ROUNDS
 *
 * Work whose profile is known. With -t it runs in that many new threads, and with -x the main
 * thread then exits. With -w it prints "ready", waits for a line, works, and prints "done".
 * With -e, the thread that waited calls prctl(ENABLE) first.
 */
#include <cgperf.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define UNIT 100000

/* Aligned alike, so that a unit takes the same time in each. */
#define WORKER(name)								\
	static void __attribute__((noinline, aligned(128))) name(long units)	\
	{									\
		for (volatile long i = 0; i < units * UNIT; i++)		\
			;							\
		last = __LINE__;						\
	}

/* Keeps functions from being merged, and calls from becoming jumps. */
static __thread volatile long last;
/* For a constant argument, the compiler would clone a function under another name. */
static volatile long two = 2;
static long rounds, working;
static bool enables;
static void (*scenario)(void);
static pthread_barrier_t start;

WORKER(heavy)
WORKER(light)
WORKER(leaf)
WORKER(unlabelled)
WORKER(disabled)
WORKER(enabled)

/* A little uneven, lest the rounds fall in step with the sampling timer. */
static void split(void)
{
	const long units = 1 + random() % 3;

	heavy(3 * units);
	light(units);
}

static void __attribute__((noinline)) section(long units)
{
	leaf(3 * units);
	last = 1;
}

static void nested(void)
{
	const long units = 1 + random() % 3;

	section(units);
	leaf(units);
	last = 2;
}

static void __attribute__((noinline)) framed_leaf(void)
{
	for (volatile long i = 0; i < UNIT; i++)
		last = (long)__builtin_frame_address(0);
}

static void framed(void)
{
	framed_leaf();
	last = (long)__builtin_frame_address(0);
}

static void gate(void)
{
	unlabelled(rounds);
	for (; rounds > 0; rounds--) {
		prctl(PR_TASK_PERF_EVENTS_DISABLE);
		disabled(two);
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
		enabled(two / 2);
	}
}

static void inside(void)
{
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	enabled(two << 28);
}

static void flicker(void)
{
	for (int i = 0; i < 1000; i++) {
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
		prctl(PR_TASK_PERF_EVENTS_DISABLE);
	}
	disabled(two);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	enabled(two);
}

static void regions(void)
{
	unlabelled(two / 2);
	cgperf_region_begin("parse");
	heavy(two / 2);
	cgperf_region_begin("lex");
	light(two / 2);
	cgperf_region_end();
	cgperf_region_end();
	cgperf_region_begin("parser");
	leaf(two / 2);
	cgperf_region_end();
}

static void plugin(void)
{
	unsigned long (*adler32)(unsigned long sum, const void *bytes, unsigned int size);
	static char bytes[8 * UNIT];

	prctl(PR_SET_NAME, "renamed");
	adler32 = dlsym(dlopen("libz.so.1", RTLD_NOW), "adler32");
	last = adler32(1, bytes, sizeof(bytes));
}

static const struct {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	{ "split", split }, { "nested", nested }, { "framed", framed }, { "gate", gate },
	{ "inside", inside }, { "flicker", flicker }, { "regions", regions },
	{ "plugin", plugin }, {}
};

static void *work(void *waits)
{
	pthread_barrier_wait(&start);
	for (long i = 0; i < rounds; i++)
		scenario();
	if (__atomic_sub_fetch(&working, 1, __ATOMIC_SEQ_CST))
		return NULL;
	if (waits) {
		puts("done");
		getchar();
	}
	exit(0);
}

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static void *announce(void *unused)
{
	puts("ready");
	getchar();
	if (enables)
		prctl(PR_TASK_PERF_EVENTS_ENABLE);
	pthread_barrier_wait(&start);
	return unused;
}

static void spawn(long count, void *(*run)(void *), void *argument)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 10);
	while (count--)
		if (pthread_create(&thread, &attr, run, argument))
			exit(1);
}

int main(int argc, char **argv)
{
	long threads = 0, idlers = 0;
	bool waits = false, leaves = false;

	for (int option; (option = getopt(argc, argv, "wext:i:")) > 0;) {
		waits |= option == 'w';
		enables |= option == 'e';
		leaves |= option == 'x';
		threads = option == 't' ? atol(optarg) : threads;
		idlers = option == 'i' ? atol(optarg) : idlers;
	}
	for (int i = 0; optind + 2 == argc && scenarios[i].name; i++)
		if (!strcmp(argv[optind], scenarios[i].name))
			scenario = scenarios[i].run;
	if (!scenario)
		return 2;
	rounds = atol(argv[optind + 1]);
	working = threads ?: 1;
	setlinebuf(stdout);
	pthread_barrier_init(&start, NULL, working + waits);
	spawn(idlers, idle, NULL);
	spawn(threads, work, waits ? argv : NULL);
	spawn(waits, announce, NULL);
	if (leaves)
		pthread_exit(NULL);
	threads ? idle(NULL) : work(waits ? argv : NULL);
	return 0;
}
