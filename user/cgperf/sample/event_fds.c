// SPDX-License-Identifier: GPL-2.0
/* Opens the events for each kind of target, on each CPU. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "internal/counter.h"
#include "internal/fds.h"
#include "internal/reason.h"
#include "sample/event_fds.h"
#include "target/old_kernel.h"
#include "target/proc.h"

#define RING_BYTES (512 << 10)	/* what kernel.perf_event_mlock_kb grants everybody */
#define BUSY_RING_BYTES (4 << 20)
#define MAX_LISTINGS 4

/* Whom an event watches: perf_event_open()'s pid and flags. */
struct scope {
	pid_t pid;
	unsigned long flags;
};

static int open_one(struct event_fds *fds, const struct ring *ring,
		    struct perf_event_attr attr, struct scope scope, int event, int group)
{
	const char *filter = event >= 0 ? fds->events->event[event].filter : NULL;
	struct event_fd *entry;
	int fd;

	attr.read_format = kernel_lacks_format_lost() ? 0 : PERF_FORMAT_LOST;
	/* All that write to one ring must have one clock. */
	attr.use_clockid = fds->events->asked.has_clock;
	attr.clockid = fds->events->asked.clock;
	fd = cgperf_perf_event_open(&attr, scope.pid, ring->cpu, group, scope.flags);
	if (fd < 0)
		return fd;
	entry = array_push(fds->entry, fds->nr);
	entry->fd = fd;
	entry->event = event;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &entry->id) ||
	    (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter)) ||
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
 * An event gets fork and mmap records only for its own tasks and CPUs. But a task may enter a
 * cgroup after its exec, and any thread may map code; so a wider event, the tracker, gets them.
 */
static bool needs_tracker(const struct event_fds *fds)
{
	const struct sampling *asked = &fds->events->asked;

	return !is_inherited(fds->target) || fds->events->event->cpus || asked->delayed ||
	       asked->off_cpu;
}

static int open_everywhere(struct event_fds *fds, const struct perf_event_attr *attr, pid_t pid,
			   int event)
{
	const struct scope scope = { pid, 0 };
	int fd = 0;

	for (unsigned int i = 0; fd >= 0 && i < fds->nr_rings; i++)
		if (fds->rings[i].sampled || event == EVENT_TRACKER)
			fd = open_one(fds, &fds->rings[i], *attr, scope, event, -1);
	return fd < 0 ? fd : 0;
}

static int open_tracker(struct event_fds *fds, pid_t pid)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = SAMPLE_ID_FIELDS,
		.sample_id_all = 1,
		.exclude_kernel = 1,
		.context_switch = fds->events->asked.off_cpu,
	};

	event_set_tracking(&attr, true, fds->events->event->attr.mmap_data);
	set_inheritance(&attr, fds->target);
	if (fds->target->kind == TARGET_THREADS) {
		attr.inherit = 1;
		attr.inherit_thread = !kernel_lacks_inherit_thread();
	}
	return open_everywhere(fds, &attr, pid, EVENT_TRACKER);
}

static int open_events(struct event_fds *fds, struct scope scope)
{
	for (unsigned int r = 0; r < fds->nr_rings; r++) {
		const struct ring *ring = &fds->rings[r];
		int leader = -1;

		for (unsigned int i = 0; i < fds->events->nr; i++) {
			const struct sample_event *event = &fds->events->event[i];
			struct perf_event_attr attr = event->attr;
			int fd;

			if (event->leader == i)
				leader = -1;
			if (!ring->sampled ||
			    (event->cpus && cgperf_cpus_index(event->cpus, ring->cpu) < 0))
				continue;
			if (needs_tracker(fds))
				event_set_tracking(&attr, false, false);
			set_inheritance(&attr, fds->target);
			if (fds->events->asked.delayed) {
				attr.disabled = 1;
				attr.enable_on_exec = 0;
			}
			fd = open_one(fds, ring, attr, scope, i, leader);
			if (fd < 0)
				return fd;
			if (event->leader == i)
				leader = fd;
		}
	}
	return 0;
}

static int open_thread(struct event_fds *fds, pid_t tid)
{
	int err = needs_tracker(fds) ? open_tracker(fds, tid) : 0;

	if (!err && fds->target->kind != TARGET_THREADS)
		err = open_events(fds, (struct scope){ tid, 0 });
	return err == -ESRCH ? 0 : err;
}

/* A thread that starts meanwhile inherits nothing unless its creator came first, so look again. */
static int open_process(struct event_fds *fds, pid_t pid)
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
			fds->overlap |= round > 0;
			err = open_thread(fds, tids[i]);
		}
		free(done);
		done = tids;
		nr_done = count;
	}
	free(done);
	return err;
}

static int open_cgroups(struct event_fds *fds)
{
	const struct target *target = fds->target;
	int err = 0;

	for (size_t i = 0; !err && i < target->nr_cgroups; i++) {
		const struct scope scope = { target->cgroups[i].fd, PERF_FLAG_PID_CGROUP };
		bool covered = false;

		for (size_t j = 0; j < target->nr_cgroups; j++)
			covered |= j != i &&
				   path_below(target->cgroups[i].path, target->cgroups[j].path);
		if (!covered)
			err = open_events(fds, scope);
	}
	return err;
}

static int open_threads(struct event_fds *fds)
{
	const struct target *target = fds->target;
	pid_t *processes = xcalloc(target->nr_pids, sizeof(*processes));
	int err = 0;

	for (size_t i = 0; !err && i < target->nr_pids; i++) {
		bool tracked = false;

		processes[i] = proc_status(target->pids[i], "Tgid");
		for (size_t j = 0; j < i; j++)
			tracked |= processes[j] == processes[i];
		err = tracked ? 0 : open_process(fds, processes[i]);
		err = err ?: open_events(fds, (struct scope){ target->pids[i], 0 });
		err = err == -ESRCH ? 0 : err;
	}
	free(processes);
	return err;
}

static int open_target(struct event_fds *fds, pid_t child)
{
	const struct target *target = fds->target;
	int err = 0;

	switch (target->kind) {
	case TARGET_COMMAND:
		return open_thread(fds, child);
	case TARGET_PROCESSES:
		for (size_t i = 0; !err && i < target->nr_pids; i++)
			err = open_process(fds, target->pids[i]);
		return err;
	case TARGET_THREADS:
		return open_threads(fds);
	case TARGET_CGROUPS:
		return open_tracker(fds, -1) ?: open_cgroups(fds);
	default:
		return open_tracker(fds, -1) ?: open_events(fds, (struct scope){ -1, 0 });
	}
}

/* One for every CPU, since what runs on those of -C may have started on any. */
static int open_rings(struct event_fds *fds, size_t bytes)
{
	const char *list = fds->target->cpu_list;
	struct cgperf_cpus *online = cgperf_cpus_online();
	struct cgperf_cpus *asked = list ? cgperf_cpus_parse(list) : NULL;
	int err = online && (asked || !list) ? 0 : -errno;
	bool any = false;

	fds->rings = err ? NULL : xcalloc(online->nr, sizeof(*fds->rings));
	for (unsigned int i = 0; !err && i < online->nr; i++) {
		struct ring *ring = &fds->rings[i];

		ring->sampled = !asked || cgperf_cpus_index(asked, online->cpu[i]) >= 0;
		any |= ring->sampled;
		err = ring_open(ring, online->cpu[i], ring->sampled ? bytes : RING_BYTES,
				&fds->events->asked);
		fds->nr_rings += !err;
	}
	cgperf_cpus_free(asked);
	cgperf_cpus_free(online);
	if (!err && !any)
		return cgperf_fail(ENODEV, "none of the CPUs %s is online", list);
	return err;
}

/* At most: a tracker and the events for each thread or cgroup, a ring and its labels, per CPU. */
static size_t descriptors_needed(const struct event_fds *fds)
{
	const struct target *target = fds->target;
	const size_t each = fds->events->nr + needs_tracker(fds);
	size_t scopes = target->nr_cgroups + !target->nr_pids, count;

	for (size_t i = 0; i < target->nr_pids; i++) {
		free(proc_threads(target->pids[i], &count));
		scopes += count;
	}
	return (scopes * each + 2) * fds->nr_rings + 64;
}

int event_fds_open(struct event_fds *fds, const struct perf_event_attr *labels)
{
	const bool busy = labels || fds->events->event->attr.sample_stack_user ||
			  fds->events->asked.off_cpu;
	int err;

	cgperf_fds_allow(UINT64_MAX);
	/* Without privilege, large rings for the first CPUs would leave none for the last. */
	err = open_rings(fds, fds->events->asked.ring_bytes ?:
			      busy && !geteuid() ? BUSY_RING_BYTES : RING_BYTES);
	if (!err && labels && open_everywhere(fds, labels, -1, EVENT_LABELS))
		return event_fail("the gate's labels");
	return err;
}

static void close_events(struct event_fds *fds)
{
	/* The newest event is at the head of the kernel's lists. */
	while (fds->nr)
		close(fds->entry[--fds->nr].fd);
}

int event_fds_attach(struct event_fds *fds, pid_t child)
{
	int err;

	if (fds->target->no_inherit && is_inherited(fds->target) && kernel_lacks_inherit_thread())
		return cgperf_fail(EOPNOTSUPP, "--no-inherit needs Linux 5.13; %s",
				   "name the threads with -t, or filter with report --comms");
	err = open_target(fds, child);
	if (err == -EMFILE) {
		close_events(fds);
		return cgperf_fail(EMFILE, "sampling this needs %zu open files; raise ulimit -n",
				   descriptors_needed(fds));
	}
	if (err == -ENOENT && fds->target->nr_cgroups)
		return cgperf_fail(ENOENT, "the cgroup has no perf_event controller; %s",
				   "enable any controller in the root's cgroup.subtree_control");
	errno = -err;
	return err ? event_fail("this target") : 0;
}

void event_fds_close(struct event_fds *fds)
{
	close_events(fds);
	for (unsigned int i = 0; i < fds->nr_rings; i++)
		ring_close(&fds->rings[i]);
	free(fds->rings);
	free(fds->entry);
}

static int compare_id(const void *id, const void *entry)
{
	const uint64_t a = *(const uint64_t *)id, b = ((const struct event_fd *)entry)->id;

	return (a > b) - (a < b);
}

/* The kernel numbers events in the order in which they are opened. */
const struct event_fd *event_fds_find(const struct event_fds *fds, uint64_t id)
{
	return bsearch(&id, fds->entry, fds->nr, sizeof(*fds->entry), compare_id);
}

void event_fds_start(const struct event_fds *fds)
{
	for (size_t i = 0; i < fds->nr; i++)
		if (fds->entry[i].event >= 0)
			ioctl(fds->entry[i].fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* In reverse, so that no sample outlives the labels and trackers that explain it. */
void event_fds_stop(const struct event_fds *fds)
{
	for (size_t i = fds->nr; i--;)
		ioctl(fds->entry[i].fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* The kernel tells of a loss along with the next record. Here that is one of our own name. */
void event_fds_flush_lost(struct event_fds *fds)
{
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = SAMPLE_ID_FIELDS,
		.sample_id_all = 1,
		.exclude_kernel = 1,
		.comm = 1,
	};
	char name[PROC_COMM_SIZE];
	cpu_set_t before, one;

	if (sched_getaffinity(0, sizeof(before), &before) || prctl(PR_GET_NAME, name))
		return;
	for (const struct ring *ring = fds->rings; ring < fds->rings + fds->nr_rings; ring++) {
		CPU_ZERO(&one);
		CPU_SET(ring->cpu, &one);
		if (!sched_setaffinity(0, sizeof(one), &one) &&
		    open_one(fds, ring, attr, (struct scope){}, EVENT_TRACKER, -1) >= 0)
			prctl(PR_SET_NAME, name);
	}
	sched_setaffinity(0, sizeof(before), &before);
}

uint64_t event_fds_lost(const struct event_fds *fds, bool labels)
{
	struct { uint64_t value, lost; } counts;
	uint64_t lost = 0;

	for (size_t i = 0; i < fds->nr; i++)
		if ((fds->entry[i].event == EVENT_LABELS) == labels &&
		    read(fds->entry[i].fd, &counts, sizeof(counts)) == sizeof(counts))
			lost += counts.lost;
	return lost;
}
