// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size, one step for each argument:
 *
 *	faults=N	N page faults			enable, disable	the prctl
 *	loop=N		N million instructions		begin=NAME, end	a region
 *	spin=MS		so much CPU time		pin=CPU
 *	naps=N		N sleeps of 2 ms		name=COMM
 *	meet=FIFO	wait for a byte from there
 *	thread ... join, fork ... join	those steps in another task, which is waited for
 *	leave		the main thread exits, and another takes the remaining steps
 */
#include <cgperf.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void faults(long nr)
{
	const size_t page = getpagesize();
	char *memory = mmap(NULL, nr * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, nr * page, MADV_NOHUGEPAGE);
	for (long i = 0; i < nr; i++)
		memory[i * page] = 1;
	munmap(memory, nr * page);
}

static void loop(long millions)
{
	long turns = millions * 500000;

#ifdef __aarch64__
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

static long cpu_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void spin(long ms)
{
	for (ms += cpu_ms(); cpu_ms() < ms;)
		loop(1);
}

static void naps(long nr)
{
	while (nr--)
		usleep(2000);
}

static void pin(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "pin");
}

static void meet(const char *fifo)
{
	const int fd = open(fifo, O_RDONLY);
	char byte;

	if (read(fd, &byte, 1) < 0)
		err(1, "%s", fifo);
	close(fd);
}

static void *run(void *steps);

static char **hand_over(char **step)
{
	pthread_t thread;

	if (strcmp(*step, "fork")) {
		if (pthread_create(&thread, NULL, run, step + 1))
			errx(1, "no thread");
		if (!strcmp(*step, "leave"))
			pthread_exit(NULL);
		pthread_join(thread, NULL);
	} else if (fork()) {
		wait(NULL);
	} else {
		run(step + 1);
		_exit(0);
	}
	while (step[1] && strcmp(*step, "join"))
		step++;
	return step;
}

static bool takes(const char *step, const char *name)
{
	return !strncmp(step, name, strlen(name)) && strchr("=", step[strlen(name)]);
}

static void *run(void *steps)
{
	for (char **step = steps; *step && strcmp(*step, "join"); step++) {
		const char *text = strchr(*step, '=') ? strchr(*step, '=') + 1 : "";

		if (takes(*step, "faults"))
			faults(atol(text));
		else if (takes(*step, "loop"))
			loop(atol(text));
		else if (takes(*step, "spin"))
			spin(atol(text));
		else if (takes(*step, "naps"))
			naps(atol(text));
		else if (takes(*step, "pin"))
			pin(atol(text));
		else if (takes(*step, "meet"))
			meet(text);
		else if (takes(*step, "name"))
			prctl(PR_SET_NAME, text);
		else if (takes(*step, "enable"))
			prctl(PR_TASK_PERF_EVENTS_ENABLE);
		else if (takes(*step, "disable"))
			prctl(PR_TASK_PERF_EVENTS_DISABLE);
		else if (takes(*step, "thread") || takes(*step, "fork") || takes(*step, "leave"))
			step = hand_over(step);
		else if (takes(*step, "begin") ? cgperf_region_begin(text) :
			 !takes(*step, "end") || cgperf_region_end())
			errx(1, "step %s: %s", *step, cgperf_reason());
	}
	return NULL;
}

int main(int argc, char **argv)
{
	run(argv + 1);
	return 0;
}
