// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "observer.h"

int observer_open(const struct attribute *attributes)
{
	const int sock = client_open();

	errno = -reply_ask(NULL, sock, CGPERF_CMD_OBSERVE, 0, attributes);
	must(!errno);
	return sock;
}

int observe_units(enum cgperf_owner_kind kind, __u32 flags)
{
	const int sock = observe(U32(OWNER_KIND, kind), U32(FLAGS, flags), U32(NR_COUNTERS, 1));

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		const int fd = unit_counter(cpu);

		must(!lend(sock, cpu, &fd, 1));
		close(fd);
	}
	return sock;
}

int event_open(struct perf_event_attr attr, pid_t pid, int cpu, int leader, int flags)
{
	attr.size = sizeof(attr);
	return syscall(SYS_perf_event_open, &attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);
}

int software_counter(int config, int cpu, int leader)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = config };
	const int fd = event_open(attr, -1, cpu, leader, 0);

	/* A member that joins a running group may not count until the group starts again. */
	if (fd >= 0 && leader >= 0) {
		ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
		ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	}
	return fd;
}

__u64 tracepoint_id(const char *name)
{
	return number_after(file_read("/sys/kernel/tracing/events/%s/id", name), "", 0);
}

int unit_counter(int cpu)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = tracepoint_id("raw_syscalls/sys_enter"),
		.disabled = 1,
	};
	const int fd = event_open(attr, -1, cpu, -1, 0);
	char filter[32];

	if (fd < 0)
		return -1;
	snprintf(filter, sizeof(filter), "id == %d", SYS_getpgrp);
	must(!ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	must(!ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	return fd;
}

__u64 counter_value(int fd)
{
	__u64 value;

	must(read(fd, &value, sizeof(value)) == sizeof(value));
	return value;
}

int lend(int sock, int cpu, const int *fds, size_t nr_fds)
{
	return request(sock, LEND, U32(CPU, cpu), RAW(COUNTER_FDS, fds, nr_fds * sizeof(*fds)));
}

static const struct reply *info(void)
{
	static struct reply reply;
	const int sock = client_open();

	must(!ask(&reply, sock, INFO));
	close(sock);
	return &reply;
}

__u64 module_bytes(void)
{
	return info()->bytes;
}

__u64 module_limit(enum cgperf_limit_attr limit)
{
	return info()->limits[limit];
}
