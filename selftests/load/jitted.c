// SPDX-License-Identifier: GPL-2.0
/*
 * Prints "ready" and waits for a line. It then spins in a function and in a copy of that in a
 * memfd, which it names in /tmp/perf-PID.map; prints "done", and waits for another line.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define COPIED 256
#define ROUNDS 30000000

static void __attribute__((noinline, aligned(COPIED))) ahead_of_time(long rounds)
{
	for (volatile long i = 0; i < rounds; i++)
		;
}

int main(void)
{
	void (*volatile original)(long rounds) = ahead_of_time;
	const int fd = memfd_create("code", 0);
	void (*copy)(long rounds);
	char path[32];
	FILE *map;

	setlinebuf(stdout);
	puts("ready");
	getchar();
	if (write(fd, original, COPIED) != COPIED)
		return 1;
	copy = mmap(NULL, COPIED, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (copy == MAP_FAILED || !map)
		return 1;
	fprintf(map, "%p %x just_in_time\n", copy, COPIED);
	fclose(map);
	original(ROUNDS);
	copy(ROUNDS);
	puts("done");
	getchar();
	return 0;
}
