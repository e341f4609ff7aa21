// SPDX-License-Identifier: GPL-2.0
/*
 * Reads stalls from the module. The module names a stall's cgroups by id. Their paths come from an
 * observer of cgroups, which is read when an id is new. That cannot be done while stalls arrive, so
 * those are first copied.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "count/cgroup_paths.h"
#include "count/stall_watch.h"
#include "internal/reason.h"
#include "target/target.h"

struct stall_watch {
	struct cgperf *cgroups;		/* observes cgroups */
	struct cgperf *stalls;		/* the same, or an observer of tasks */
	int fd;
	bool calls;
	struct cgroup_paths paths;
	bool lacks_paths;
	int64_t paths_read_ms;
	struct cgperf_stall *copies;
	size_t nr_copies;
	struct cgperf_dropped dropped;	/* at the last read */
};

static int watch_tasks(struct cgperf *cgperf, const struct stall_watch_options *options)
{
	const struct target *target = options->target;
	const bool alone = target->kind == TARGET_COMMAND ? target->no_inherit :
							    target->kind == TARGET_THREADS;
	const enum cgperf_subject subject = alone ? CGPERF_THREAD : CGPERF_PROCESS;

	if (target->kind == TARGET_COMMAND)
		return cgperf_watch(cgperf, subject, options->command, true);
	for (size_t i = 0; i < target->nr_pids; i++) {
		const int err = cgperf_watch(cgperf, subject, target->pids[i], false);

		if (err && err != -ESRCH)
			return cgperf_fail(-err, "cannot watch %d: %s", target->pids[i],
					   cgperf_reason());
	}
	for (size_t i = 0; i < target->nr_cgroups; i++)
		if (cgperf_watch(cgperf, CGPERF_CGROUP_FD, target->cgroups[i].fd, false))
			return cgperf_fail(errno, "cannot watch %s: %s", target->cgroups[i].path,
					   cgperf_reason());
	return 0;
}

/* An observer of cgroups can watch the stalls of one subtree. For more, it takes one of tasks. */
static int connect_module(struct stall_watch *watch, const struct stall_watch_options *options,
			  const struct cgperf_cpus *cpus)
{
	const struct target *target = options->target;
	const bool tasks = target_is_tasks(target) || target->nr_cgroups > 1;
	const bool inherit = target->kind == TARGET_COMMAND && !target->no_inherit;
	const struct cgperf_info *info;
	int err;

	watch->cgroups = cgperf_open();
	info = watch->cgroups ? cgperf_info(watch->cgroups) : NULL;
	if (!info)
		return -errno;
	err = cgperf_observe(watch->cgroups, CGPERF_OWNER_CGROUP,
			     (CGPERF_F_KEEP_REMOVED | CGPERF_F_SUM_CPUS) & info->flags, cpus, NULL);
	if (err)
		return err;
	watch->stalls = tasks ? cgperf_open() : watch->cgroups;
	if (!watch->stalls)
		return -errno;
	if (tasks)
		err = cgperf_observe(watch->stalls, CGPERF_OWNER_TASKS,
				     (inherit ? CGPERF_F_INHERIT : 0) |
				     (CGPERF_F_SUM_CPUS & info->flags), cpus, NULL);
	if (err)
		return err;
	watch->fd = cgperf_watch_stalls(watch->stalls, options->over,
					target->nr_cgroups == 1 ? target->cgroups->fd : -1,
					options->region, options->slices);
	if (watch->fd < 0)
		return watch->fd;
	return tasks ? watch_tasks(watch->stalls, options) : 0;
}

struct stall_watch *stall_watch_open(const struct stall_watch_options *options)
{
	const char *const list = options->target->cpu_list;
	struct cgperf_cpus *cpus = list ? cgperf_cpus_parse(list) : NULL;
	struct stall_watch *watch;
	struct cgroup root;
	int err;

	if (list && !cpus)
		return NULL;
	watch = xcalloc(1, sizeof(*watch));
	watch->calls = options->region;
	watch->paths_read_ms = monotonic_ms();
	cgroup_open_root(&root);
	cgroup_paths_init(&watch->paths, root.id, root.path);
	cgroup_close(&root);
	err = connect_module(watch, options, cpus);
	cgperf_cpus_free(cpus);
	if (!err)
		return watch;
	stall_watch_close(watch);
	errno = -err;
	return NULL;
}

int stall_watch_fd(const struct stall_watch *watch)
{
	return watch->fd;
}

static void *copy_array(const void *array, size_t count, size_t size)
{
	return count ? memcpy(xcalloc(count, size), array, count * size) : NULL;
}

static void keep_copy(const struct cgperf_stall *raw, void *context)
{
	struct stall_watch *watch = context;
	struct cgroup_paths *paths = &watch->paths;
	struct cgperf_stall *copy;

	/* On a crowded CPU, reading each of our own stalls would bring on the next. */
	if (raw->pid == (uint32_t)getpid())
		return;
	copy = array_push(watch->copies, watch->nr_copies);
	*copy = *raw;
	copy->comm = xstrdup(raw->comm);
	copy->region = raw->region ? xstrdup(raw->region) : NULL;
	copy->stretches = copy_array(raw->stretches, raw->nr_stretches, sizeof(*raw->stretches));
	copy->culprits = copy_array(raw->culprits, raw->nr_culprits, sizeof(*raw->culprits));
	copy->slices = copy_array(raw->slices, raw->nr_slices, sizeof(*raw->slices));

	watch->lacks_paths |= cgroup_paths_want(paths, copy->cgroup);
	for (unsigned int i = 0; i < copy->nr_stretches; i++)
		watch->lacks_paths |= cgroup_paths_want(paths, copy->stretches[i].quota);
	for (unsigned int i = 0; i < copy->nr_culprits; i++)
		watch->lacks_paths |= cgroup_paths_want(paths, copy->culprits[i].cgroup);
	for (unsigned int i = 0; i < copy->nr_slices; i++)
		watch->lacks_paths |= cgroup_paths_want(paths, copy->slices[i].cgroup);
}

static void free_copy(const struct cgperf_stall *copy)
{
	free((void *)copy->comm);
	free((void *)copy->region);
	free((void *)copy->stretches);
	free((void *)copy->culprits);
	free((void *)copy->slices);
}

static int read_paths(struct stall_watch *watch)
{
	if (!watch->lacks_paths && monotonic_ms() - watch->paths_read_ms < STALL_WATCH_READ_MS)
		return 0;
	if (!cgperf_read(watch->cgroups, cgroup_paths_visit, &watch->paths))
		return cgperf_fail(errno, "cannot read from the module: %s", cgperf_reason());
	cgroup_paths_end_dump(&watch->paths);
	watch->lacks_paths = false;
	watch->paths_read_ms = monotonic_ms();
	return 0;
}

static struct stall_thread thread_of(const struct stall_watch *watch, uint64_t cgroup, uint32_t pid,
				     uint32_t tid, const char *comm)
{
	struct stall_thread thread = { cgroup_paths_find(&watch->paths, cgroup), pid, tid, "" };

	memcpy(thread.comm, comm, strnlen(comm, sizeof(thread.comm) - 1));
	return thread;
}

static int by_start(const void *a, const void *b)
{
	const struct stall_stretch *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

static int by_falling_time(const void *a, const void *b)
{
	const struct stall_quota *x = a, *y = b;

	return (x->time < y->time) - (x->time > y->time);
}

static void add_quota(struct stall *stall, const char *cgroup, uint64_t time)
{
	unsigned int i = 0;

	if (!time)
		return;
	while (i < stall->nr_quotas && stall->quotas[i].cgroup != cgroup)
		i++;
	if (i == stall->nr_quotas)
		array_push(stall->quotas, stall->nr_quotas)->cgroup = cgroup;
	stall->quotas[i].time += time;
}

/* Throttled time that stands in no stretch goes to an unknown quota. */
static void find_quotas(struct stall *stall)
{
	uint64_t left = stall->throttled;

	for (unsigned int i = 0; i < stall->nr_stretches; i++) {
		const struct stall_stretch *stretch = &stall->stretches[i];
		const uint64_t length = stretch->throttled ? stretch->end - stretch->start : 0;
		const uint64_t time = length < left ? length : left;

		add_quota(stall, stretch->quota, time);
		left -= time;
	}
	add_quota(stall, NULL, left);
	if (stall->nr_quotas)
		qsort(stall->quotas, stall->nr_quotas, sizeof(*stall->quotas), by_falling_time);
}

static void name_parts(const struct stall_watch *watch, struct stall *stall,
		       const struct cgperf_stall *raw)
{
	for (unsigned int i = 0; i < raw->nr_culprits; i++) {
		const struct cgperf_culprit *c = &raw->culprits[i];

		*array_push(stall->culprits, stall->nr_culprits) = (struct stall_culprit){
			thread_of(watch, c->cgroup, c->pid, c->tid, c->comm), c->time };
	}
	for (unsigned int i = 0; i < raw->nr_slices; i++) {
		const struct cgperf_slice *s = &raw->slices[i];

		*array_push(stall->slices, stall->nr_slices) = (struct stall_slice){
			s->start, s->end, s->cpu, s->number,
			thread_of(watch, s->cgroup, s->pid, s->tid, s->comm) };
	}
	for (unsigned int i = 0; i < raw->nr_stretches; i++) {
		const struct cgperf_stretch *s = &raw->stretches[i];

		*array_push(stall->stretches, stall->nr_stretches) = (struct stall_stretch){
			s->start, s->end, s->cpu, s->throttled,
			cgroup_paths_find(&watch->paths, s->quota) };
	}
	if (stall->nr_stretches)
		qsort(stall->stretches, stall->nr_stretches, sizeof(*stall->stretches), by_start);
	find_quotas(stall);
}

static void deliver(const struct stall_watch *watch, const struct cgperf_stall *raw,
		    int64_t boot_time, stall_fn *visit, void *context)
{
	struct stall stall = {
		.time = boot_time + raw->end, .end = raw->end, .length = raw->length,
		.thread = thread_of(watch, raw->cgroup, raw->pid, raw->tid, raw->comm),
		.cpu = raw->cpu, .region = raw->region, .is_call = watch->calls,
		.run = raw->run, .wait = raw->wait, .throttled = raw->throttled,
		.others = raw->others, .idle = raw->idle, .unexplained = raw->unexplained,
	};

	name_parts(watch, &stall, raw);
	visit(&stall, context);
	free(stall.culprits);
	free(stall.quotas);
	free(stall.stretches);
	free(stall.slices);
}

/*
 * The time of day at which CLOCK_MONOTONIC was 0. The coarse clocks step together at each tick, so
 * their difference is exact even if this thread is preempted.
 */
static int64_t boot_time(void)
{
	struct timespec before, day, after;

	do {
		clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
		clock_gettime(CLOCK_REALTIME_COARSE, &day);
		clock_gettime(CLOCK_MONOTONIC_COARSE, &after);
	} while (memcmp(&before, &after, sizeof(after)));
	return (day.tv_sec - after.tv_sec) * NSEC_PER_SEC + day.tv_nsec - after.tv_nsec;
}

int stall_watch_read(struct stall_watch *watch, stall_fn *visit, void *context,
		     struct stalls_dropped *dropped)
{
	const struct cgperf_dropped *total = cgperf_read_stalls(watch->stalls, keep_copy, watch);
	const int64_t boot = boot_time();
	int err;

	*dropped = (struct stalls_dropped){};
	if (total) {
		dropped->count = total->count - watch->dropped.count;
		dropped->time = total->time - watch->dropped.time;
		watch->dropped = *total;
		err = read_paths(watch);
	} else {
		err = cgperf_fail(errno, "cannot read stalls: %s", cgperf_reason());
	}
	for (size_t i = 0; i < watch->nr_copies; i++) {
		if (!err)
			deliver(watch, &watch->copies[i], boot, visit, context);
		free_copy(&watch->copies[i]);
	}
	watch->nr_copies = 0;
	return err;
}

void stall_watch_close(struct stall_watch *watch)
{
	if (!watch)
		return;
	if (watch->stalls != watch->cgroups)
		cgperf_close(watch->stalls);
	cgperf_close(watch->cgroups);
	cgroup_paths_free(&watch->paths);
	free(watch->copies);
	free(watch);
}
