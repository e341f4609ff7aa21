// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "internal/counter.h"
#include "internal/fds.h"
#include "internal/reason.h"
#include "sample/sensors.h"
#include "target/proc.h"

#define RING_BYTES (512 << 10)	/* what kernel.perf_event_mlock_kb grants everybody */
#define BUSY_RING_BYTES (4 << 20)
#define MAX_LISTINGS 4

/* Whom an event watches: perf_event_open()'s pid and flags. */
struct subject {
	pid_t pid;
	unsigned long flags;
};

static int open_sensor(struct sensors *sensors, const struct ring *ring,
		       struct perf_event_attr attr, struct subject subject, int event, int group)
{
	struct sensor *sensor;
	int fd;

	attr.read_format = PERF_FORMAT_LOST;
	fd = cgperf_perf_event_open(&attr, subject.pid, ring->cpu, group, subject.flags);
	if (fd < 0)
		return fd;
	sensor = array_push(sensors->sensor, sensors->nr);
	sensor->fd = fd;
	sensor->event = event;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &sensor->id) ||
	    ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return -errno;
	return fd;
}

static bool is_inherited(const struct target *target)
{
	return target->kind == TARGET_PROCESSES || target->kind == TARGET_COMMAND;
}

static void set_inheritance(struct perf_event_attr *attr, const struct target *target)
{
	attr->inherit = is_inherited(target);
	attr->inherit_thread = attr->inherit && target->no_inherit;
	attr->enable_on_exec = target->kind == TARGET_COMMAND;
	/* Enabling it later would miss a thread that is inheriting it at that moment. */
	if (attr->inherit)
		attr->disabled = attr->enable_on_exec;
}

/*
 * An event hears only of the tasks that it watches and the CPUs that it has. But a task may enter
 * a cgroup long after its exec, and any thread may map what the sampled one runs.
 */
static bool needs_tracker(const struct sensors *sensors)
{
	return !is_inherited(sensors->target) || sensors->events->event->cpus;
}

static int open_everywhere(struct sensors *sensors, const struct perf_event_attr *attr, pid_t pid,
			   int event)
{
	const struct subject subject = { pid, 0 };
	int fd = 0;

	for (unsigned int i = 0; fd >= 0 && i < sensors->nr_rings; i++)
		if (sensors->rings[i].sampled || event == SENSOR_TRACKER)
			fd = open_sensor(sensors, &sensors->rings[i], *attr, subject, event, -1);
	return fd < 0 ? fd : 0;
}

static int open_tracker(struct sensors *sensors, pid_t pid)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = SAMPLE_ID_FIELDS,
		.sample_id_all = 1,
		.exclude_kernel = 1,
	};

	event_set_tracking(&attr, true, sensors->events->event->attr.mmap_data);
	set_inheritance(&attr, sensors->target);
	if (sensors->target->kind == TARGET_THREADS) {
		attr.inherit = 1;
		attr.inherit_thread = 1;
	}
	return open_everywhere(sensors, &attr, pid, SENSOR_TRACKER);
}

static int open_events(struct sensors *sensors, struct subject subject)
{
	for (unsigned int r = 0; r < sensors->nr_rings; r++) {
		const struct ring *ring = &sensors->rings[r];
		int leader = -1;

		for (unsigned int i = 0; i < sensors->events->nr; i++) {
			const struct sample_event *event = &sensors->events->event[i];
			struct perf_event_attr attr = event->attr;
			int fd;

			if (event->leader == i)
				leader = -1;
			if (!ring->sampled ||
			    (event->cpus && cgperf_cpus_index(event->cpus, ring->cpu) < 0))
				continue;
			if (needs_tracker(sensors))
				event_set_tracking(&attr, false, false);
			set_inheritance(&attr, sensors->target);
			fd = open_sensor(sensors, ring, attr, subject, i, leader);
			if (fd < 0)
				return fd;
			if (event->leader == i)
				leader = fd;
		}
	}
	return 0;
}

static int open_thread(struct sensors *sensors, pid_t tid)
{
	int err = needs_tracker(sensors) ? open_tracker(sensors, tid) : 0;

	if (!err && sensors->target->kind != TARGET_THREADS)
		err = open_events(sensors, (struct subject){ tid, 0 });
	return err == -ESRCH ? 0 : err;
}

/* A thread that starts meanwhile inherits nothing unless its creator came first, so look again. */
static int open_process(struct sensors *sensors, pid_t pid)
{
	pid_t *done = NULL;
	size_t nr_done = 0;
	bool found = true;
	int err = 0;

	for (int round = 0; !err && found && round < MAX_LISTINGS; round++) {
		size_t count;
		pid_t *tids = proc_threads(pid, &count);

		found = false;
		for (size_t i = 0; !err && i < count; i++) {
			if (done && bsearch(&tids[i], done, nr_done, sizeof(*done), pid_compare))
				continue;
			found = true;
			sensors->overlap |= round > 0;
			err = open_thread(sensors, tids[i]);
		}
		free(done);
		done = tids;
		nr_done = count;
	}
	free(done);
	return err;
}

static bool lies_under(const char *path, const char *top)
{
	return strlen(path_below(path, top) ?: "") > 1;
}

static int open_cgroups(struct sensors *sensors)
{
	const struct target *target = sensors->target;
	int err = 0;

	for (size_t i = 0; !err && i < target->nr_cgroups; i++) {
		const struct subject subject = { target->cgroups[i].fd, PERF_FLAG_PID_CGROUP };
		bool covered = false;

		for (size_t j = 0; j < target->nr_cgroups; j++)
			covered |= lies_under(target->cgroups[i].path, target->cgroups[j].path);
		if (!covered)
			err = open_events(sensors, subject);
	}
	return err;
}

static int open_threads(struct sensors *sensors)
{
	const struct target *target = sensors->target;
	pid_t *processes = xcalloc(target->nr_pids, sizeof(*processes));
	int err = 0;

	for (size_t i = 0; !err && i < target->nr_pids; i++) {
		bool tracked = false;

		processes[i] = proc_status(target->pids[i], "Tgid");
		for (size_t j = 0; j < i; j++)
			tracked |= processes[j] == processes[i];
		err = tracked ? 0 : open_process(sensors, processes[i]);
		err = err ?: open_events(sensors, (struct subject){ target->pids[i], 0 });
		err = err == -ESRCH ? 0 : err;
	}
	free(processes);
	return err;
}

static int open_target(struct sensors *sensors, pid_t child)
{
	const struct target *target = sensors->target;
	int err = 0;

	switch (target->kind) {
	case TARGET_COMMAND:
		return open_thread(sensors, child);
	case TARGET_PROCESSES:
		for (size_t i = 0; !err && i < target->nr_pids; i++)
			err = open_process(sensors, target->pids[i]);
		return err;
	case TARGET_THREADS:
		return open_threads(sensors);
	case TARGET_CGROUPS:
		return open_tracker(sensors, -1) ?: open_cgroups(sensors);
	default:
		return open_tracker(sensors, -1) ?: open_events(sensors, (struct subject){ -1, 0 });
	}
}

/* One for every CPU, since what runs on those of -C may have started on any. */
static int open_rings(struct sensors *sensors, size_t bytes)
{
	const char *list = sensors->target->cpu_list;
	struct cgperf_cpus *online = cgperf_cpus_online();
	struct cgperf_cpus *asked = list ? cgperf_cpus_parse(list) : NULL;
	int err = online && (asked || !list) ? 0 : -errno;
	bool any = false;

	sensors->rings = err ? NULL : xcalloc(online->nr, sizeof(*sensors->rings));
	for (unsigned int i = 0; !err && i < online->nr; i++) {
		struct ring *ring = &sensors->rings[i];

		ring->sampled = !asked || cgperf_cpus_index(asked, online->cpu[i]) >= 0;
		any |= ring->sampled;
		err = ring_open(ring, online->cpu[i], ring->sampled ? bytes : RING_BYTES);
		sensors->nr_rings += !err;
	}
	cgperf_cpus_free(asked);
	cgperf_cpus_free(online);
	if (!err && !any)
		return cgperf_fail(ENODEV, "none of the CPUs %s is online", list);
	return err;
}

/* At most: a tracker and the events for each thread or cgroup, a ring and its labels, per CPU. */
static size_t descriptors_needed(const struct sensors *sensors)
{
	const struct target *target = sensors->target;
	const size_t each = sensors->events->nr + needs_tracker(sensors);
	size_t subjects = target->nr_cgroups + !target->nr_pids, count;

	for (size_t i = 0; i < target->nr_pids; i++) {
		free(proc_threads(target->pids[i], &count));
		subjects += count;
	}
	return (subjects * each + 2) * sensors->nr_rings + 64;
}

int sensors_open(struct sensors *sensors, const struct perf_event_attr *labels)
{
	const bool busy = labels || sensors->events->event->attr.sample_stack_user;
	int err;

	cgperf_fds_allow(UINT64_MAX);
	/* Without privilege, large rings for the first CPUs would leave none for the last. */
	err = open_rings(sensors, busy && !geteuid() ? BUSY_RING_BYTES : RING_BYTES);
	if (!err && labels && open_everywhere(sensors, labels, -1, SENSOR_LABELS))
		return event_fail("the gate's labels");
	return err;
}

static void close_events(struct sensors *sensors)
{
	/* The newest event is at the head of the kernel's lists. */
	while (sensors->nr)
		close(sensors->sensor[--sensors->nr].fd);
}

int sensors_attach(struct sensors *sensors, pid_t child)
{
	const int err = open_target(sensors, child);

	if (err == -EMFILE) {
		close_events(sensors);
		return cgperf_fail(EMFILE, "sampling this needs %zu open files; raise ulimit -n",
				   descriptors_needed(sensors));
	}
	if (err == -ENOENT && sensors->target->nr_cgroups)
		return cgperf_fail(ENOENT, "the cgroup has no perf_event controller; %s",
				   "enable any controller in the root's cgroup.subtree_control");
	errno = -err;
	return err ? event_fail("this target") : 0;
}

void sensors_close(struct sensors *sensors)
{
	close_events(sensors);
	for (unsigned int i = 0; i < sensors->nr_rings; i++)
		ring_close(&sensors->rings[i]);
	free(sensors->rings);
	free(sensors->sensor);
}

static int compare_id(const void *id, const void *sensor)
{
	const uint64_t a = *(const uint64_t *)id, b = ((const struct sensor *)sensor)->id;

	return (a > b) - (a < b);
}

/* The kernel numbers events in the order in which they are opened. */
const struct sensor *sensors_find(const struct sensors *sensors, uint64_t id)
{
	return bsearch(&id, sensors->sensor, sensors->nr, sizeof(*sensors->sensor), compare_id);
}

void sensors_start(const struct sensors *sensors)
{
	if (is_inherited(sensors->target))
		return;
	for (size_t i = 0; i < sensors->nr; i++)
		if (sensors->sensor[i].event >= 0)
			ioctl(sensors->sensor[i].fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* In reverse, so that no sample outlives the labels and trackers that explain it. */
void sensors_stop(const struct sensors *sensors)
{
	for (size_t i = sensors->nr; i--;)
		ioctl(sensors->sensor[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t sensors_lost(const struct sensors *sensors, bool labels)
{
	struct { uint64_t value, lost; } counts;
	uint64_t lost = 0;

	for (size_t i = 0; i < sensors->nr; i++)
		if ((sensors->sensor[i].event == SENSOR_LABELS) == labels &&
		    read(sensors->sensor[i].fd, &counts, sizeof(counts)) == sizeof(counts))
			lost += counts.lost;
	return lost;
}
