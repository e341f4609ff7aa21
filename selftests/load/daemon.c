// SPDX-License-Identifier: GPL-2.0
/*
 * daemon file | socket | nothing: uses regions, closes every descriptor while it is in one, and
 * opens that in their place. It goes on using regions for two seconds, then fails if what it opened
 * was touched. It takes no page faults to speak of in "before", and 500 in "after".
 */
#include <cgperf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NR_FDS	8
#define PAGES	500

/* With no standard error left, the status names the line. */
#define must(condition) do { if (!(condition)) _exit(__LINE__); } while (0)

static const char text[] = "the program's own";

static void take_faults(void)
{
	const size_t page = getpagesize();
	char *memory = mmap(NULL, PAGES * page, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED);
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page] = 1;
}

/* Each of the first descriptors gets the text to read. */
static void open_own(bool sockets)
{
	for (int fd = 0; fd < NR_FDS; fd += 2) {
		int pair[2];

		if (sockets) {
			must(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair));
		} else {
			pair[0] = memfd_create("own", 0);
			pair[1] = memfd_create("own", 0);
		}
		for (int i = 0; i < 2; i++) {
			must(pair[i] == fd + i);
			must(write(pair[i], text, sizeof(text)) == sizeof(text));
			lseek(pair[i], 0, SEEK_SET);
		}
	}
}

static void check_own(void)
{
	char found[256];

	for (int fd = 0; fd < NR_FDS; fd++)
		must(read(fd, found, sizeof(found)) == sizeof(text) && !strcmp(found, text));
}

int main(int argc, char **argv)
{
	const bool opens = argc == 2 && strcmp(argv[1], "nothing");
	struct stat unused;
	time_t end;

	must(!cgperf_region_begin("before"));
	closefrom(0);
	if (opens)
		open_own(!strcmp(argv[1], "socket"));
	must(!cgperf_region_end());
	take_faults();

	must(!cgperf_region_begin("after"));
	take_faults();
	must(!cgperf_region_end());
	for (end = time(NULL) + 2; time(NULL) < end; usleep(50000))
		must(!cgperf_region_begin("later") && !cgperf_region_end());

	if (opens)
		check_own();
	for (int fd = 0; !opens && fd <= STDERR_FILENO; fd++)
		must(fstat(fd, &unused));
	return 0;
}
