// SPDX-License-Identifier: LGPL-2.1
/* Opens and reads stock perf events that count, and explains why one cannot be opened. */
#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal/counter.h"
#include "internal/reason.h"

int cgperf_perf_event_open(const struct perf_event_attr *attr, int pid, int cpu, int group,
			   unsigned long flags)
{
	const int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group,
			       flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static int refused(const char *name, int err, int needed)
{
	FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
	int level;

	if (!file || fscanf(file, "%d", &level) != 1)
		level = needed;
	if (file)
		fclose(file);
	if (level <= needed)
		return cgperf_fail(err, "no permission to count %s there: run as root", name);
	return cgperf_fail(err, "no permission to count %s: run as root, or lower %s from %d to %d",
			   name, "kernel.perf_event_paranoid", level, needed);
}

int cgperf_counter_open(const struct cgperf_event *event, struct perf_event_attr *attr, int pid,
			int cpu, int group, unsigned long flags)
{
	const bool per_task = pid >= 0 && !(flags & PERF_FLAG_PID_CGROUP);
	int fd;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->sample_period = 0;
	attr->freq = 0;
	fd = cgperf_perf_event_open(attr, pid, cpu, group, flags);
	if (fd == -EACCES && per_task && !event->modified && !attr->exclude_kernel) {
		attr->exclude_kernel = 1;
		attr->exclude_hv = 1;
		fd = cgperf_perf_event_open(attr, pid, cpu, group, flags);
	}

	switch (fd) {
	case -EACCES:
	case -EPERM:
		return refused(event->name, -fd, !per_task ? 0 : attr->exclude_kernel ? 2 : 1);
	case -ENOENT:
	case -ENXIO:
	case -EOPNOTSUPP:
		return cgperf_fail(-fd, "no PMU of this machine has it, as is usual in a guest");
	case -EINVAL:
		return cgperf_fail(-fd, group < 0 ? "its PMU cannot count it in this way" :
						    "its PMU cannot count it in this group");
	}
	if (fd < 0)
		return cgperf_fail(errno = -fd, "cannot count %s: %m", event->name);
	return fd;
}

int cgperf_counter_try(const struct cgperf_event *event)
{
	struct perf_event_attr attr = *event->attr;
	const int fd = cgperf_counter_open(event, &attr, 0, -1, -1, 0);

	return fd < 0 ? fd : close(fd);
}

bool cgperf_counter_unsupported(int err)
{
	return err == -ENOENT || err == -ENXIO || err == -EOPNOTSUPP || err == -EINVAL;
}

bool cgperf_counter_is_on(const struct cgperf_event *event, int cpu)
{
	return cpu < 0 || !event->cpus || cgperf_cpus_index(event->cpus, cpu) >= 0;
}

int cgperf_counter_read(int fd, struct cgperf_count *values)
{
	const ssize_t size = read(fd, values, sizeof(*values));

	if (size < 0)
		return cgperf_fail(errno, "cannot read a counter: %m");
	return size ? 0 : cgperf_fail(ENODATA, "a pinned event could not get a counter");
}

uint64_t cgperf_counter_scale(uint64_t count, uint64_t enabled, uint64_t running)
{
#ifdef __SIZEOF_INT128__
	unsigned __int128 scaled = count;
#else
	long double scaled = count;
#endif

	if (!running || running >= enabled)
		return count;
	scaled = scaled * enabled / running;
	return scaled < UINT64_MAX ? (uint64_t)scaled : UINT64_MAX;
}
