// SPDX-License-Identifier: GPL-2.0
/*
 * maze ROUNDS [signal]
 *
 * Wanders through 64 functions, libc, the vDSO and the kernel, so that its profile has many
 * symbols and a great many stacks. With "signal" it does so inside a signal handler, and
 * stays longer in the vDSO.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ROOMS 64
#define DEPTH 12

static void (*rooms[ROOMS])(int depth);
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
	}								\
	static void __attribute__((constructor)) build_##n(void)	\
	{								\
		rooms[0##n] = room_##n;					\
	}

ROOM(00) ROOM(01) ROOM(02) ROOM(03) ROOM(04) ROOM(05) ROOM(06) ROOM(07)
ROOM(10) ROOM(11) ROOM(12) ROOM(13) ROOM(14) ROOM(15) ROOM(16) ROOM(17)
ROOM(20) ROOM(21) ROOM(22) ROOM(23) ROOM(24) ROOM(25) ROOM(26) ROOM(27)
ROOM(30) ROOM(31) ROOM(32) ROOM(33) ROOM(34) ROOM(35) ROOM(36) ROOM(37)
ROOM(40) ROOM(41) ROOM(42) ROOM(43) ROOM(44) ROOM(45) ROOM(46) ROOM(47)
ROOM(50) ROOM(51) ROOM(52) ROOM(53) ROOM(54) ROOM(55) ROOM(56) ROOM(57)
ROOM(60) ROOM(61) ROOM(62) ROOM(63) ROOM(64) ROOM(65) ROOM(66) ROOM(67)
ROOM(70) ROOM(71) ROOM(72) ROOM(73) ROOM(74) ROOM(75) ROOM(76) ROOM(77)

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
		for (int ticks = signal ? 2000 : 1; ticks; ticks--)
			sink = time(NULL);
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
