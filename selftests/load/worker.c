// SPDX-License-Identifier: GPL-2.0
/*
 * worker [OPTION...] STEP...: repeats the steps until it is killed, and prints a dot for each round
 * that succeeded. The growth of its output is thus its own measure of its throughput.
 *
 * Options:
 *	cpus=FIRST[-LAST]	run on those CPUs
 *	cgroup=FOLDER	move there, so that the cgroup has none of the cost of starting
 *	-- COMMAND...	run that instead of steps
 *	name=COMM	the name of the process
 *	threads=N	so many threads run the steps
 *	hold=MB		first fill so much memory, and keep it
 *	serve=ADDRESS	run one round for each request, and then answer it, in HTTP
 *	request=TEXT	the line that ask= sends; by default PING
 *
 * Steps:
 *	cpu=US		work by the thread's CPU clock, which a busy host does not slow down
 *	loop=N		work for N turns of a loop, which interrupts do slow down
 *	sleep=US
 *	touch=MB	fill so much memory, and free it
 *	child=MB	the same in a child process; fails if that is refused or killed
 *	direct=FILE	read 4 KiB, past the page cache
 *	cached=MB:FILE	read the next 64 KiB of the file's first megabytes, through the page cache
 *	sync=FILE	append 4 KiB, and call fsync()
 *	flock=FILE, futex=FILE, unlock
 *	ask=ADDRESS	send a request, and wait for the answer
 *	flood=ADDRESS	send 64 UDP packets to a socket of its own that it never reads
 *	begin=NAME, end	a region
 *	uring		wait in io_uring for a pipe that stays empty
 *
 * An ADDRESS is IP:PORT, or the path of a Unix socket.
 */
#include <arpa/inet.h>
#include <cgperf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/io_uring.h>
#include <netinet/udp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_STEPS	16
#define PAGE		4096
#define BLOCK		65536
#define MEGABYTE	(1L << 20)

struct step {
	bool (*run)(struct step *step);
	const char *text;	/* what follows the equals sign */
	long number;		/* the same as a number */
	int fd;			/* 0 until the step first runs */
	long long position;
	int *futex;
};

union address {
	struct sockaddr any;
	struct sockaddr_in inet;
	struct sockaddr_un local;
};

static struct step steps[MAX_STEPS];
static int nr_steps;
static const char *request = "PING";
static __thread struct step *held_lock;
static __thread char buffer[BLOCK] __attribute__((aligned(PAGE)));

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void *map(size_t size, int fd, off_t offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void *fill(long megabytes)
{
	char *memory = map(megabytes * MEGABYTE, -1, 0);

	for (long i = 0; i < megabytes * MEGABYTE; i += PAGE)
		memory[i] = 1;
	return memory;
}

/* Returns a socket on which @use, which is bind() or connect(), has succeeded. */
static int open_socket(const char *text, int type, typeof(bind) use)
{
	union address address = { .local.sun_family = AF_UNIX };
	unsigned short port;
	char host[16];
	int fd;

	if (sscanf(text, "%15[0-9.]:%hu", host, &port) == 2)
		address.inet = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port),
						     .sin_addr.s_addr = inet_addr(host) };
	else
		snprintf(address.local.sun_path, sizeof(address.local.sun_path), "%s", text);
	fd = must(socket(address.any.sa_family, type, 0), "socket");
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	must(use(fd, &address.any, sizeof(address.local)), text);
	return fd;
}

static int file_of(struct step *step, int flags)
{
	if (!step->fd)
		step->fd = must(open(step->text, flags, 0666), step->text);
	return step->fd;
}

static long long cpu_usec(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static void turn(long turns)
{
	for (volatile long i = 0; i < turns; i++)
		;
}

/* The clock jumps when the host takes the CPU away. The next rounds are that much shorter. */
static bool step_cpu(struct step *step)
{
	long long now = cpu_usec();
	const long long end = now + step->number - step->position;

	for (; now < end; now = cpu_usec())
		turn(2000);
	step->position = nr_steps == 1 ? now - end : 0;
	return true;
}

static bool step_loop(struct step *step)
{
	turn(step->number);
	return true;
}

static bool step_sleep(struct step *step)
{
	usleep(step->number);
	return true;
}

static bool step_touch(struct step *step)
{
	return !munmap(fill(step->number), step->number * MEGABYTE);
}

static bool step_child(struct step *step)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		/* If memory runs out, the child is to be killed and not its parent. */
		dprintf(open("/proc/self/oom_score_adj", O_WRONLY), "1000");
		if (step->number)
			fill(step->number);
		_exit(0);
	}
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static bool step_direct(struct step *step)
{
	return must(pread(file_of(step, O_RDONLY | O_DIRECT), buffer, PAGE, 0), step->text);
}

static bool step_cached(struct step *step)
{
	if (!step->fd) {
		step->text += strcspn(step->text, "/");
		posix_fadvise(file_of(step, O_RDONLY), 0, 0, POSIX_FADV_RANDOM);
	}
	step->position = (step->position + BLOCK) % (step->number * MEGABYTE);
	return must(pread(step->fd, buffer, BLOCK, step->position), step->text);
}

static bool step_sync(struct step *step)
{
	must(write(file_of(step, O_WRONLY | O_CREAT | O_APPEND), buffer, PAGE), step->text);
	return !must(fsync(step->fd), step->text);
}

static bool step_flock(struct step *step)
{
	held_lock = step;
	return !must(flock(file_of(step, O_RDWR | O_CREAT), LOCK_EX), step->text);
}

static bool step_futex(struct step *step)
{
	if (!step->futex) {
		must(ftruncate(file_of(step, O_RDWR | O_CREAT), PAGE), step->text);
		step->futex = map(PAGE, step->fd, 0);
	}
	while (__atomic_exchange_n(step->futex, 1, __ATOMIC_ACQUIRE))
		syscall(SYS_futex, step->futex, FUTEX_WAIT, 1, NULL);
	held_lock = step;
	return true;
}

static bool step_unlock(struct step *step)
{
	if (!held_lock)
		errx(1, "unlock needs a flock= or futex= before it");
	if (!held_lock->futex)
		return !flock(held_lock->fd, LOCK_UN);
	__atomic_store_n(held_lock->futex, 0, __ATOMIC_RELEASE);
	return syscall(SYS_futex, held_lock->futex, FUTEX_WAKE, 1) >= 0;
}

static bool step_ask(struct step *step)
{
	if (!step->fd)
		step->fd = open_socket(step->text, SOCK_STREAM, connect);
	if (write(step->fd, buffer, snprintf(buffer, BLOCK, "%s\r\n", request)) < 0 ||
	    read(step->fd, buffer, BLOCK) <= 0)
		errx(1, "%s has gone", step->text);
	return true;
}

/* The packets travel as one and are split on receipt, so the receiving CPU has most of the work. */
static bool step_flood(struct step *step)
{
	const int size = 512;

	if (!step->fd) {
		open_socket(step->text, SOCK_DGRAM, bind);
		step->fd = open_socket(step->text, SOCK_DGRAM, connect);
		must(setsockopt(step->fd, SOL_UDP, UDP_SEGMENT, &size, sizeof(size)),
		     "UDP_SEGMENT");
	}
	return write(step->fd, buffer, 64 * size) > 0;
}

static bool step_uring(struct step *step)
{
	struct io_uring_params params = {};
	const int ring = must(syscall(SYS_io_uring_setup, 1, &params), "io_uring_setup");
	struct io_uring_sqe *entry = map(PAGE, ring, IORING_OFF_SQES);
	char *queue = map(PAGE, ring, IORING_OFF_SQ_RING);
	int ends[2];

	must(pipe(ends), "pipe");
	*entry = (struct io_uring_sqe){ .opcode = IORING_OP_READ, .fd = ends[0], .len = 1,
					.addr = (unsigned long)buffer };
	*(unsigned int *)(queue + params.sq_off.tail) = 1;
	must(syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0), "io_uring_enter");
	must(write(STDOUT_FILENO, ".", 1), "write");
	while (syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0) &&
	       errno == EINTR)
		;
	errx(1, "the wait in io_uring ended");
}

static bool step_begin(struct step *step)
{
	return !cgperf_region_begin(step->text);
}

static bool step_end(struct step *step)
{
	return !cgperf_region_end();
}

static void run_round(struct step *own)
{
	bool succeeded = true;

	for (int i = 0; i < nr_steps; i++)
		succeeded &= own[i].run(&own[i]);
	if (succeeded)
		must(write(STDOUT_FILENO, ".", 1), "write");
}

/* Each thread has its own copy of the steps, and so its own files and connections. */
static void *repeat(void *unused)
{
	struct step own[MAX_STEPS];

	memcpy(own, steps, sizeof(own));
	for (;;)
		run_round(own);
	return NULL;
}

static void *answer(void *connection)
{
	static const char reply[] = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
	const int fd = (long)connection;
	struct step own[MAX_STEPS];

	memcpy(own, steps, sizeof(own));
	while (read(fd, buffer, BLOCK) > 0) {
		run_round(own);
		if (send(fd, reply, sizeof(reply) - 1, MSG_NOSIGNAL) < 0)
			break;
	}
	close(fd);
	return NULL;
}

static void start_thread(void *(*function)(void *), long argument)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, (void *)argument);
	if (errno)
		err(1, "pthread_create");
	pthread_detach(thread);
}

/* The first dot says that it is listening. */
static void serve(const char *address)
{
	const int listener = open_socket(address, SOCK_STREAM, bind);

	must(listen(listener, 16), address);
	must(write(STDOUT_FILENO, ".", 1), "write");
	for (;;)
		start_thread(answer, must(accept(listener, NULL, NULL), address));
}

static void add_step(const char *name, const char *text)
{
	static const struct {
		const char *name;
		bool (*run)(struct step *step);
	} kinds[] = {
		{ "cpu", step_cpu }, { "loop", step_loop }, { "sleep", step_sleep },
		{ "touch", step_touch }, { "child", step_child }, { "direct", step_direct },
		{ "cached", step_cached }, { "sync", step_sync }, { "flock", step_flock },
		{ "futex", step_futex }, { "unlock", step_unlock }, { "ask", step_ask },
		{ "flood", step_flood }, { "uring", step_uring }, { "begin", step_begin },
		{ "end", step_end }, {}
	};
	int i = 0;

	while (kinds[i].name && strcmp(kinds[i].name, name))
		i++;
	if (!kinds[i].name)
		errx(1, "no step '%s'; see the top of worker.c", name);
	if (nr_steps == MAX_STEPS)
		errx(1, "more than %d steps", MAX_STEPS);
	steps[nr_steps++] =
		(struct step){ .run = kinds[i].run, .text = text, .number = atol(text) };
}

static void run_on(const char *range)
{
	const char *dash = strchr(range, '-');
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	for (int cpu = atoi(range); cpu <= atoi(dash ? dash + 1 : range); cpu++)
		CPU_SET(cpu, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus), range);
}

static void enter(const char *cgroup)
{
	const int folder = must(open(cgroup, O_PATH | O_CLOEXEC), cgroup);
	const int procs = must(openat(folder, "cgroup.procs", O_WRONLY | O_CLOEXEC), cgroup);

	must(write(procs, "0", 1), cgroup);
}

int main(int argc, char **argv)
{
	const char *address = NULL;
	int threads = 1;

	for (int i = 1; i < argc; i++) {
		char *text = strchrnul(argv[i], '=');
		const char *name = strndupa(argv[i], text - argv[i]);

		text += *text == '=';
		if (!strcmp(name, "--") && argv[i + 1])
			must(execvp(argv[i + 1], argv + i + 1), argv[i + 1]);
		else if (!strcmp(name, "cpus"))
			run_on(text);
		else if (!strcmp(name, "cgroup"))
			enter(text);
		else if (!strcmp(name, "name"))
			prctl(PR_SET_NAME, text);
		else if (!strcmp(name, "threads"))
			threads = atoi(text);
		else if (!strcmp(name, "hold"))
			fill(atol(text));
		else if (!strcmp(name, "serve"))
			address = text;
		else if (!strcmp(name, "request"))
			request = text;
		else
			add_step(name, text);
	}
	if (!nr_steps)
		errx(1, "usage: worker [OPTION...] STEP...; see the top of worker.c");
	if (address)
		serve(address);
	while (--threads > 0)
		start_thread(repeat, 0);
	repeat(NULL);
}
