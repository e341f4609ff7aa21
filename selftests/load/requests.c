// SPDX-License-Identifier: GPL-2.0
/*
 * Calls and stalls of known make-up. It prints what it measured itself, in milliseconds.
 *
 * requests tail N
 *	N calls of the region "GET /orders" sleep for 3 ms, but each twentieth for 60. For the
 *	median, the 99th percentile, the maximum and the sum it prints a lower and an upper bound:
 *	by the clock just inside the region, and just outside.
 * requests mixed N CGROUP
 *	N calls of "mixed" each sleep for 40 ms, wait behind a burst, and then run for 30 ms under a
 *	cpu.max of CGROUP, the folder of the cgroup that it is in. It prints their wall time, and
 *	the parts of it running, waiting and throttled.
 * requests bursts N FOLDER
 *	A process "victim" spins, and is held up by N bursts. Each has a cgroup in FOLDER, which is
 *	removed at once. It prints the victim's pid, and then theirs.
 *
 * A burst is a real-time process named "burst" that has the victim's CPU for 50 ms, and exits.
 */
#include <cgperf.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define HELPER_CPU	0
#define VICTIM_CPU	1

/* Shared. A burst begins once its victim spins, which therefore cannot sleep through it. */
static volatile enum { VICTIM_STARTS, VICTIM_SPINS, BURST_IS_OVER } *stage;

static double read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void spin(clockid_t clock, double ms)
{
	for (ms += read_clock(clock); read_clock(clock) < ms;)
		;
}

static void pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU %d", cpu);
}

static int open_in(const char *folder, const char *name, int flags)
{
	char path[512];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	fd = open(path, flags);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void write_to(const char *folder, const char *name, const char *text)
{
	const int fd = open_in(folder, name, O_WRONLY);

	if (write(fd, text, strlen(text)) < 0)
		err(1, "%s", name);
	close(fd);
}

static double number_after(const char *folder, const char *name, const char *key)
{
	const int fd = open_in(folder, name, O_RDONLY);
	char text[1024] = "";

	if (read(fd, text, sizeof(text) - 1) < 0 || !strstr(text, key))
		errx(1, "no '%s' in %s", key, name);
	close(fd);
	return atof(strstr(text, key) + strlen(key));
}

static int compare(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void tail(int nr)
{
	const int ranks[] = { (nr + 1) / 2, (99 * nr + 99) / 100, nr };
	double inside[nr], outside[nr], sum_inside = 0, sum_outside = 0;
	char name[CGPERF_NAME_MAX + 1];

	cgperf_region_escape(name, "GET /orders");
	for (int i = 0; i < nr; i++) {
		outside[i] = -read_clock(CLOCK_MONOTONIC);
		cgperf_region_begin(name);
		inside[i] = -read_clock(CLOCK_MONOTONIC);
		usleep(i % 20 == 19 ? 60000 : 3000);
		inside[i] += read_clock(CLOCK_MONOTONIC);
		cgperf_region_end();
		outside[i] += read_clock(CLOCK_MONOTONIC);
		sum_inside += inside[i];
		sum_outside += outside[i];
	}
	qsort(inside, nr, sizeof(*inside), compare);
	qsort(outside, nr, sizeof(*outside), compare);
	for (int i = 0; i < 3; i++)
		printf("%f %f ", inside[ranks[i] - 1], outside[ranks[i] - 1]);
	printf("%f %f\n", sum_inside, sum_outside);
}

/* It gets ready elsewhere, so that it takes the victim's CPU only once. @cgroup may be NULL. */
static pid_t start_burst(const char *cgroup)
{
	const pid_t pid = fork();

	if (pid)
		return pid;
	pin(HELPER_CPU);
	prctl(PR_SET_NAME, "burst");
	if (cgroup)
		write_to(cgroup, "cgroup.procs", "0");
	while (*stage == VICTIM_STARTS)
		usleep(1000);
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "SCHED_FIFO");
	pin(VICTIM_CPU);
	spin(CLOCK_MONOTONIC, 50);
	*stage = BURST_IS_OVER;
	_exit(0);
}

static void mixed_call(const char *cgroup)
{
	pid_t burst;

	usleep(40000);
	*stage = VICTIM_STARTS;
	burst = start_burst(NULL);
	for (*stage = VICTIM_SPINS; *stage != BURST_IS_OVER;)
		;
	waitpid(burst, NULL, 0);
	write_to(cgroup, "cpu.max", "10000 40000");
	spin(CLOCK_THREAD_CPUTIME_ID, 30);
	write_to(cgroup, "cpu.max", "max");
}

static void mixed(int nr, const char *cgroup)
{
	double wall, run, wait, throttled;

	pin(VICTIM_CPU);
	cgperf_region_begin("first");
	cgperf_region_end();
	throttled = number_after(cgroup, "cpu.stat", "throttled_usec ");
	wait = number_after("/proc/self", "schedstat", " ");
	run = read_clock(CLOCK_THREAD_CPUTIME_ID);
	wall = read_clock(CLOCK_MONOTONIC);
	while (nr--) {
		cgperf_region_begin("mixed");
		mixed_call(cgroup);
		cgperf_region_end();
	}
	wall = read_clock(CLOCK_MONOTONIC) - wall;
	run = read_clock(CLOCK_THREAD_CPUTIME_ID) - run;
	wait = number_after("/proc/self", "schedstat", " ") - wait;
	throttled = number_after(cgroup, "cpu.stat", "throttled_usec ") - throttled;
	printf("%f %f %f %f\n", wall, run, wait / 1e6, throttled / 1e3);
}

/* Until the victim has run for two more of its turns, so that its last wait has ended. */
static void await_victim(const volatile long *turns)
{
	for (const long before = *turns; *turns < before + 2;)
		usleep(1000);
}

static void bursts(int nr, const char *folder)
{
	volatile long *turns = mmap(NULL, sizeof(*turns), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t victim;

	pin(HELPER_CPU);
	victim = fork();
	if (!victim) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, "victim");
		for (pin(VICTIM_CPU); ; ++*turns)
			spin(CLOCK_THREAD_CPUTIME_ID, 10);
	}
	printf("%d", victim);
	*stage = VICTIM_SPINS;
	for (int i = 0; i < nr; i++) {
		char cgroup[256];
		pid_t burst;

		await_victim(turns);
		snprintf(cgroup, sizeof(cgroup), "%s/job%d", folder, i);
		if (mkdir(cgroup, 0755))
			err(1, "%s", cgroup);
		burst = start_burst(cgroup);
		waitpid(burst, NULL, 0);
		rmdir(cgroup);
		printf(" %d", burst);
	}
	await_victim(turns);
	kill(victim, SIGKILL);
	waitpid(victim, NULL, 0);
	putchar('\n');
}

int main(int argc, char **argv)
{
	const int nr = argc > 2 ? atoi(argv[2]) : 0;

	stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (nr > 0 && argc == 3 && !strcmp(argv[1], "tail"))
		tail(nr);
	else if (nr > 0 && argc == 4 && !strcmp(argv[1], "mixed"))
		mixed(nr, argv[3]);
	else if (nr > 0 && argc == 4 && !strcmp(argv[1], "bursts"))
		bursts(nr, argv[3]);
	else
		errx(2, "usage: requests tail N | mixed N CGROUP | bursts N FOLDER");
	return 0;
}
