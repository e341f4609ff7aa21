// SPDX-License-Identifier: GPL-2.0
/*
 * maze ROUNDS [signal]
 *
 * Wanders through 64 functions, libc, the vDSO and the kernel, so that its profile has many
 * symbols and a great many stacks. With "signal" it does so inside a signal handler.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ROOMS 64
#define DEPTH 12

static void (*const rooms[ROOMS])(int depth);
static volatile long sink;
static long rounds;

#define ROOM(n)								\
	static void room_##n(int depth)					\
	{								\
		const unsigned int door = random() % 4;			\
									\
		for (int i = 0; i < 20 + 2 * 0##n; i++)			\
			sink++;						\
		if (depth && door)					\
			rooms[(3 * 0##n + door) % ROOMS](depth - 1);	\
		sink = 0##n;						\
	}
#define ROOM_NAME(n) room_##n,
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define ALL(f) EIGHT(f, 0) EIGHT(f, 1) EIGHT(f, 2) EIGHT(f, 3) \
	EIGHT(f, 4) EIGHT(f, 5) EIGHT(f, 6) EIGHT(f, 7)

ALL(ROOM)
static void (*const rooms[ROOMS])(int depth) = { ALL(ROOM_NAME) };

static int compare(const void *a, const void *b)
{
	rooms[0](DEPTH);
	return *(const char *)a - *(const char *)b;
}

static void __attribute__((noinline)) wander(int signal)
{
	const int fd = open("/dev/zero", O_RDONLY);
	char bytes[32];

	for (long i = 0; i < rounds; i++) {
		if (read(fd, bytes, sizeof(bytes)) < 0)
			exit(1);
		qsort(bytes, sizeof(bytes), 1, compare);
		sink = time(NULL) + signal;
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	rounds = atol(argv[1]);
	signal(SIGUSR1, wander);
	if (argc > 2)
		raise(SIGUSR1);
	else
		wander(0);
	return 0;
}
