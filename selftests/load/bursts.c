// SPDX-License-Identifier: GPL-2.0
/* bursts MS EVERY_MS [PROCESSES]: each process uses MS of CPU time, all at once, at that beat. */
#include <err.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

int main(int argc, char **argv)
{
	const long long start = now(CLOCK_MONOTONIC);
	long long burst, every;

	if (argc < 3)
		errx(1, "usage: bursts MS EVERY_MS [PROCESSES]");
	burst = atoll(argv[1]) * 1000000;
	every = atoll(argv[2]) * 1000000;
	for (int left = argc > 3 ? atoi(argv[3]) : 1; --left > 0 && fork();)
		;
	for (;;) {
		/* A beat that was missed is left out, so that no two bursts become one. */
		const long long next = start + ((now(CLOCK_MONOTONIC) - start) / every + 1) * every;
		const struct timespec wake = { next / SECOND, next % SECOND };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
		for (const long long end = now(CLOCK_THREAD_CPUTIME_ID) + burst;
		     now(CLOCK_THREAD_CPUTIME_ID) < end;)
			;
	}
}
