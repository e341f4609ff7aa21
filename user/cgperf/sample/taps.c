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
#include "sample/taps.h"
#include "target/proc.h"

#define RING_BYTES (512 << 10)	/* what kernel.perf_event_mlock_kb grants everybody */
#define BUSY_RING_BYTES (4 << 20)
#define MAX_LISTINGS 4

/* Whom an event watches: perf_event_open()'s pid and flags. */
struct subject {
	pid_t pid;
	unsigned long flags;
};

static int open_tap(struct taps *taps, const struct ring *ring, struct perf_event_attr attr,
		    struct subject subject, int event, int group)
{
	struct tap *tap;
	int fd;

	attr.read_format = PERF_FORMAT_LOST;
	fd = cgperf_perf_event_open(&attr, subject.pid, ring->cpu, group, subject.flags);
	if (fd < 0)
		return fd;
	tap = array_push(taps->tap, taps->nr);
	tap->fd = fd;
	tap->event = event;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &tap->id) ||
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
static bool needs_tracker(const struct taps *taps)
{
	return !is_inherited(taps->target) || taps->events->event->cpus;
}

static int open_everywhere(struct taps *taps, const struct perf_event_attr *attr, pid_t pid,
			   int event)
{
	int fd = 0;

	for (const struct ring *ring = taps->rings; ring < taps->rings + taps->nr_rings; ring++)
		if (fd >= 0 && (ring->sampled || event == TAP_TRACKER))
			fd = open_tap(taps, ring, *attr, (struct subject){ pid, 0 }, event, -1);
	return fd < 0 ? fd : 0;
}

static int open_tracker(struct taps *taps, pid_t pid)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = IDENTITY_FIELDS,
		.sample_id_all = 1,
		.exclude_kernel = 1,
	};

	event_set_tracking(&attr, true, taps->events->event->attr.mmap_data);
	set_inheritance(&attr, taps->target);
	if (taps->target->kind == TARGET_THREADS) {
		attr.inherit = 1;
		attr.inherit_thread = 1;
	}
	return open_everywhere(taps, &attr, pid, TAP_TRACKER);
}

static int open_events(struct taps *taps, struct subject subject)
{
	for (const struct ring *ring = taps->rings; ring < taps->rings + taps->nr_rings; ring++) {
		int leader = -1;

		for (unsigned int i = 0; i < taps->events->nr; i++) {
			const struct sample_event *event = &taps->events->event[i];
			struct perf_event_attr attr = event->attr;
			int fd;

			if (event->leader == i)
				leader = -1;
			if (!ring->sampled ||
			    (event->cpus && cgperf_cpus_index(event->cpus, ring->cpu) < 0))
				continue;
			if (needs_tracker(taps))
				event_set_tracking(&attr, false, false);
			set_inheritance(&attr, taps->target);
			fd = open_tap(taps, ring, attr, subject, i, leader);
			if (fd < 0)
				return fd;
			if (event->leader == i)
				leader = fd;
		}
	}
	return 0;
}

static int open_thread(struct taps *taps, pid_t tid)
{
	int error = needs_tracker(taps) ? open_tracker(taps, tid) : 0;

	if (!error && taps->target->kind != TARGET_THREADS)
		error = open_events(taps, (struct subject){ tid, 0 });
	return error == -ESRCH ? 0 : error;
}

/* A thread that starts meanwhile inherits nothing unless its creator came first, so look again. */
static int open_process(struct taps *taps, pid_t pid)
{
	pid_t *done = NULL;
	size_t nr_done = 0;
	bool found = true;
	int error = 0;

	for (int round = 0; !error && found && round < MAX_LISTINGS; round++) {
		size_t count;
		pid_t *tids = proc_threads(pid, &count);

		found = false;
		for (size_t i = 0; !error && i < count; i++) {
			if (done && bsearch(&tids[i], done, nr_done, sizeof(*done), pid_compare))
				continue;
			found = true;
			taps->overlap |= round > 0;
			error = open_thread(taps, tids[i]);
		}
		free(done);
		done = tids;
		nr_done = count;
	}
	free(done);
	return error;
}

static bool lies_under(const char *path, const char *top)
{
	return strlen(path_below(path, top) ?: "") > 1;
}

static int open_cgroups(struct taps *taps)
{
	const struct target *target = taps->target;
	int error = 0;

	for (size_t i = 0; !error && i < target->nr_cgroups; i++) {
		const struct subject subject = { target->cgroups[i].fd, PERF_FLAG_PID_CGROUP };
		bool covered = false;

		for (size_t j = 0; j < target->nr_cgroups; j++)
			covered |= lies_under(target->cgroups[i].path, target->cgroups[j].path);
		if (!covered)
			error = open_events(taps, subject);
	}
	return error;
}

static int open_threads(struct taps *taps)
{
	const struct target *target = taps->target;
	pid_t *processes = xcalloc(target->nr_pids, sizeof(*processes));
	int error = 0;

	for (size_t i = 0; !error && i < target->nr_pids; i++) {
		bool tracked = false;

		processes[i] = proc_status(target->pids[i], "Tgid");
		for (size_t j = 0; j < i; j++)
			tracked |= processes[j] == processes[i];
		error = tracked ? 0 : open_process(taps, processes[i]);
		error = error ?: open_events(taps, (struct subject){ target->pids[i], 0 });
		error = error == -ESRCH ? 0 : error;
	}
	free(processes);
	return error;
}

static int open_target(struct taps *taps, pid_t child)
{
	const struct target *target = taps->target;
	int error = 0;

	switch (target->kind) {
	case TARGET_COMMAND:
		return open_thread(taps, child);
	case TARGET_PROCESSES:
		for (size_t i = 0; !error && i < target->nr_pids; i++)
			error = open_process(taps, target->pids[i]);
		return error;
	case TARGET_THREADS:
		return open_threads(taps);
	case TARGET_CGROUPS:
		return open_tracker(taps, -1) ?: open_cgroups(taps);
	default:
		return open_tracker(taps, -1) ?: open_events(taps, (struct subject){ -1, 0 });
	}
}

/* One for every CPU, since what runs on those of -C may have started on any. */
static int open_rings(struct taps *taps, size_t bytes)
{
	const char *list = taps->target->cpu_list;
	struct cgperf_cpus *online = cgperf_cpus_online();
	struct cgperf_cpus *asked = list ? cgperf_cpus_parse(list) : NULL;
	int error = online && (asked || !list) ? 0 : -errno;
	bool any = false;

	taps->rings = error ? NULL : xcalloc(online->nr, sizeof(*taps->rings));
	for (unsigned int i = 0; !error && i < online->nr; i++) {
		struct ring *ring = &taps->rings[i];

		ring->sampled = !asked || cgperf_cpus_index(asked, online->cpu[i]) >= 0;
		any |= ring->sampled;
		error = ring_open(ring, online->cpu[i], ring->sampled ? bytes : RING_BYTES);
		taps->nr_rings += !error;
	}
	cgperf_cpus_free(asked);
	cgperf_cpus_free(online);
	if (!error && !any)
		return cgperf_fail(ENODEV, "none of the CPUs %s is online", list);
	return error;
}

/* At most: a tracker and the events for each thread or cgroup, a ring and its labels, per CPU. */
static size_t descriptors_needed(const struct taps *taps)
{
	const struct target *target = taps->target;
	size_t subjects = target->nr_cgroups + !target->nr_pids, count;

	for (size_t i = 0; i < target->nr_pids; i++) {
		free(proc_threads(target->pids[i], &count));
		subjects += count;
	}
	return (subjects * (taps->events->nr + needs_tracker(taps)) + 2) * taps->nr_rings + 64;
}

int taps_open(struct taps *taps, const struct perf_event_attr *labels)
{
	const bool busy = labels || taps->events->event->attr.sample_stack_user;
	int error;

	cgperf_fds_allow(UINT64_MAX);
	/* Without privilege, large rings for the first CPUs would leave none for the last. */
	error = open_rings(taps, busy && !geteuid() ? BUSY_RING_BYTES : RING_BYTES);
	if (!error && labels && open_everywhere(taps, labels, -1, TAP_LABELS))
		return event_fail("the gate's labels");
	return error;
}

int taps_attach(struct taps *taps, pid_t child)
{
	const int error = open_target(taps, child);

	if (error == -EMFILE) {
		while (taps->nr)
			close(taps->tap[--taps->nr].fd);
		return cgperf_fail(EMFILE, "sampling this needs %zu open files; raise ulimit -n",
				   descriptors_needed(taps));
	}
	if (error == -ENOENT && taps->target->nr_cgroups)
		return cgperf_fail(ENOENT, "the cgroup has no perf_event controller; %s",
				   "enable any controller in the root's cgroup.subtree_control");
	errno = -error;
	return error ? event_fail("this target") : 0;
}

void taps_close(struct taps *taps)
{
	/* The newest event is at the head of the kernel's lists. */
	while (taps->nr)
		close(taps->tap[--taps->nr].fd);
	for (unsigned int i = 0; i < taps->nr_rings; i++)
		ring_close(&taps->rings[i]);
	free(taps->rings);
	free(taps->tap);
}

static int compare_id(const void *id, const void *tap)
{
	const uint64_t a = *(const uint64_t *)id, b = ((const struct tap *)tap)->id;

	return (a > b) - (a < b);
}

/* The kernel numbers events in the order in which they are opened. */
const struct tap *taps_find(const struct taps *taps, uint64_t id)
{
	return bsearch(&id, taps->tap, taps->nr, sizeof(*taps->tap), compare_id);
}

void taps_start(const struct taps *taps)
{
	if (is_inherited(taps->target))
		return;
	for (size_t i = 0; i < taps->nr; i++)
		if (taps->tap[i].event >= 0)
			ioctl(taps->tap[i].fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* In reverse, so that no sample outlives the labels and trackers that explain it. */
void taps_stop(const struct taps *taps)
{
	for (size_t i = taps->nr; i--;)
		ioctl(taps->tap[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t taps_lost(const struct taps *taps, bool labels)
{
	struct { uint64_t value, lost; } counts;
	uint64_t lost = 0;

	for (size_t i = 0; i < taps->nr; i++)
		if ((taps->tap[i].event == TAP_LABELS) == labels &&
		    read(taps->tap[i].fd, &counts, sizeof(counts)) == sizeof(counts))
			lost += counts.lost;
	return lost;
}
