// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

#include "cgroup.h"
#include "guest.h"

#define SERVER_RUNTIME		"/sys/kernel/debug/sched/fair_server/cpu%d/runtime"
#define SERVER_DEFAULT_NS	"50000000"

static int open_formatted(int flags, const char *format, va_list arguments)
{
	char path[PATH_MAX];

	vsnprintf(path, sizeof(path), format, arguments);
	return open(path, flags | O_CLOEXEC);
}

int file_write(const char *text, const char *path, ...)
{
	va_list arguments;
	int fd, error;

	va_start(arguments, path);
	fd = open_formatted(O_WRONLY, path, arguments);
	va_end(arguments);
	if (fd < 0)
		return -errno;
	error = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return error;
}

const char *file_read(const char *path, ...)
{
	static __thread char text[4096];
	va_list arguments;
	ssize_t size = 0, more;
	int fd;

	va_start(arguments, path);
	fd = open_formatted(O_RDONLY, path, arguments);
	va_end(arguments);
	while ((more = read(fd, text + size, sizeof(text) - 1 - size)) > 0)
		size += more;
	text[size] = '\0';
	close(fd);
	return text;
}

__u64 number_after(const char *text, const char *key, int skip)
{
	char *next = strstr(text, key);
	__u64 number;

	must(next && *text);
	next += strlen(key);
	do {
		number = strtoull(next, &next, 10);
	} while (skip--);
	return number;
}

bool kernel_is_realtime(void)
{
	return !access("/sys/kernel/realtime", F_OK);
}

bool kernel_throttles_tasks(void)
{
	return kernel_symbol("throttle_cfs_rq_work");
}

__u64 kernel_symbol(const char *name)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	__u64 address = 0;
	char line[600];

	must(file);
	while (!address && fgets(line, sizeof(line), file)) {
		line[strcspn(line, "\n")] = '\0';
		if (!strcmp(line + strlen("ffffffff81000000 D "), name))
			address = strtoull(line, NULL, 16);
	}
	fclose(file);
	return address;
}

/*
 * Linux 6.12 stops the deadline server of a CPU that goes offline, and warns if it had stopped
 * already. It leaves alone a server that has no runtime.
 */
static bool has_fragile_server(int cpu)
{
	return !strncmp(file_read("/proc/sys/kernel/osrelease"), "6.12.", 5) &&
	       *file_read(SERVER_RUNTIME, cpu);
}

/* This stops the server too, so do it from its own CPU, where this thread keeps it running. */
static void disable_server(int cpu)
{
	cpu_set_t before;

	must(!sched_getaffinity(0, sizeof(before), &before));
	if (pin(0, cpu))
		return;
	must(!file_write("0", SERVER_RUNTIME, cpu));
	must(!sched_setaffinity(0, sizeof(before), &before));
}

int cpu_set_online(int cpu, bool online)
{
	const bool fragile = has_fragile_server(cpu);
	int error;

	if (fragile && !online)
		disable_server(cpu);
	error = file_write(online ? "1" : "0", "/sys/devices/system/cpu/cpu%d/online", cpu);
	if (fragile && online && !error && !atoi(file_read(SERVER_RUNTIME, cpu)))
		must(!file_write(SERVER_DEFAULT_NS, SERVER_RUNTIME, cpu));
	return error;
}

int pin(pid_t tid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(tid, sizeof(set), &set) ? -errno : 0;
}

void unpin(void)
{
	cpu_set_t all;

	memset(&all, 0xff, sizeof(all));
	must(!sched_setaffinity(0, sizeof(all), &all));
}

int module_load(void)
{
	return module_load_with("");
}

int module_load_with(const char *parameters)
{
	const int fd = open(getenv("MODULE") ?: "", O_RDONLY | O_CLOEXEC);
	int error;

	need_guest();
	must(fd >= 0);
	error = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	return error;
}

int module_unload(void)
{
	need_guest();
	return syscall(SYS_delete_module, "cgperf", O_NONBLOCK) ? -errno : 0;
}

/* As soon as it is out of use, if it is there at all. */
void module_remove(void)
{
	wait_for(access("/sys/module/cgperf", F_OK) || !module_unload());
}

unsigned int module_users(void)
{
	return atoi(file_read("/sys/module/cgperf/refcnt"));
}

void module_set_max_bytes(__u64 bytes)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu", bytes);
	must(!file_write(text, "/sys/module/cgperf/parameters/max_bytes"));
}

void need_guest(void)
{
	if (!access("/run/vm/job", F_OK))
		return;
	dprintf(2, "# This test changes the running kernel: use scripts/test.\n");
	abort();
}

/* What a guest runs starts in no process group, and guest_reset() needs one to move to. */
static void __attribute__((constructor)) have_process_group(void)
{
	if (!getpgid(0))
		setpgid(0, 0);
}

void guest_reset(void)
{
	/* The harness made this process the leader of a group that holds the rest of the test. */
	must(!setpgid(0, getpgid(getppid())));
	kill(-getpid(), SIGKILL);
	for (int cpu = 1; cpu < GUEST_CPUS; cpu++)
		must(!cpu_set_online(cpu, true));
	cgroup_remove_all();
	/* Or the next test would find the pool of tags half used, and take its refill for growth. */
	module_remove();
	must(!module_load());
}
