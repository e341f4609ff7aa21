// SPDX-License-Identifier: GPL-2.0
/*
 * Reads stalls from the module. The module names a stall's cgroups by id. Their paths come from an
 * observer of cgroups, which is read when an id is new. That cannot be done while stalls arrive, so
 * those are first copied.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/date.h"
#include "count/cgroupfs.h"
#include "count/stall_watch.h"
#include "internal/reason.h"
#include "target/connect.h"
#include "target/table.h"
#include "target/target.h"

/* So many waits that go on are remembered. Any more are missing if the watch ends before them. */
#define MAX_ONGOING 1024
/* So many removed cgroups keep their paths, as a long stall can name one that has gone. */
#define MAX_REMOVED 8192

/* A cgroup of the last dump, or one that a stall has named since. */
struct dumped {
	unsigned int last_dump;
	/* Its ancestor, if it lies past the table's limits. */
	const struct cgroup_node *stand_in;
};

struct stall_watch {
	struct cgperf *cgroups;		/* observes cgroups */
	struct cgperf *stalls;		/* the same, or an observer of tasks */
	int fd;
	bool calls;
	bool throttles_unseen;
	struct cgroup_table table;
	struct hash in_dumps;		/* by id, of struct dumped */
	unsigned int nr_dumps;
	bool lacks_paths;
	int64_t paths_read_ms;
	struct cgperf_stall *copies;
	size_t nr_copies;
	struct cgperf_stall *ongoing;	/* the last record of each wait that has not ended */
	size_t nr_ongoing;
	struct cgperf_dropped dropped;	/* at the last read */
};

/* An observer of cgroups can watch the stalls of one subtree. For more, it takes one of tasks. */
static int connect_module(struct stall_watch *watch, const struct stall_watch_options *options,
			  const struct cgperf_cpus *cpus)
{
	const struct target *target = options->target;
	const bool tasks = target_is_tasks(target) || target->nr_cgroups > 1;
	const bool inherit = target->kind == TARGET_COMMAND && !target->no_inherit;
	const int subtree = target->nr_cgroups == 1 ? target->cgroups->fd : -1;
	const struct cgperf_info *info;
	int err;

	watch->cgroups = module_connect();
	info = watch->cgroups ? cgperf_info(watch->cgroups) : NULL;
	if (!info)
		return -errno;
	watch->throttles_unseen = !(info->features & CGPERF_FEATURE_UNTHROTTLE);
	err = cgperf_observe(watch->cgroups, CGPERF_OWNER_CGROUP,
			     CGPERF_F_KEEP_REMOVED | CGPERF_F_SUM_CPUS, cpus, NULL);
	if (err)
		return err;
	watch->stalls = tasks ? module_connect() : watch->cgroups;
	if (!watch->stalls)
		return -errno;
	if (tasks)
		err = cgperf_observe(watch->stalls, CGPERF_OWNER_TASKS,
				     CGPERF_F_SUM_CPUS | (inherit ? CGPERF_F_INHERIT : 0), cpus, NULL);
	if (err)
		return err;
	if (options->ongoing && !options->region)
		watch->fd = cgperf_watch_ongoing(watch->stalls, options->over, subtree,
						 options->slices);
	else
		watch->fd = cgperf_watch_stalls(watch->stalls, options->over, subtree,
						options->region, options->slices);
	if (watch->fd < 0)
		return watch->fd;
	return tasks ? module_watch_target(watch->stalls, target, options->command) : 0;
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
	watch->in_dumps.value_size = sizeof(struct dumped);
	cgroup_table_init(&watch->table, sizeof(struct cgroup_node));
	cgroup_table_add(&watch->table, root.id, root.path);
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

/* An id that is new takes a dump to learn. */
static void want_path(struct stall_watch *watch, uint64_t id)
{
	if (!id || cgroup_table_find(&watch->table, id) ||
	    hash_find(&watch->in_dumps, &id, sizeof(id)))
		return;
	((struct dumped *)hash_get(&watch->in_dumps, &id, sizeof(id)))->last_dump =
		watch->nr_dumps + 1;
	watch->lacks_paths = true;
}

static const struct cgroup_node *find_cgroup(const struct stall_watch *watch, uint64_t id)
{
	const struct cgroup_node *node = cgroup_table_find(&watch->table, id);
	const struct dumped *dumped = node ? NULL : hash_find(&watch->in_dumps, &id, sizeof(id));

	return dumped ? dumped->stand_in : node;
}

static const char *find_path(const struct stall_watch *watch, uint64_t id)
{
	const struct cgroup_node *node = find_cgroup(watch, id);

	return node ? node->path : NULL;
}

static void note_cgroup(const struct cgperf_owner *owner, const struct cgperf_row *row,
			void *context)
{
	struct stall_watch *watch = context;
	struct cgroup_node *parent;
	struct dumped *dumped;

	if (row)
		return;
	dumped = hash_get(&watch->in_dumps, &owner->id, sizeof(owner->id));
	*dumped = (struct dumped){ watch->nr_dumps, NULL };
	parent = cgroup_table_find(&watch->table, owner->parent);
	if (!parent || !cgroup_table_add_child(&watch->table, parent, owner->id, owner->name))
		dumped->stand_in = find_cgroup(watch, owner->parent);
}

static void end_dump(struct stall_watch *watch)
{
	for (struct dumped *dumped = hash_next(&watch->in_dumps, NULL), *next; dumped;
	     dumped = next) {
		const uint64_t id = *(const uint64_t *)hash_key(&watch->in_dumps, dumped);

		next = hash_next(&watch->in_dumps, dumped);
		if (dumped->last_dump == watch->nr_dumps)
			continue;
		if (id != watch->table.nodes[0]->id)
			cgroup_table_end(&watch->table, id);
		hash_remove(&watch->in_dumps, dumped);
	}
	cgroup_table_prune(&watch->table, MAX_REMOVED);
}

static void keep_copy(const struct cgperf_stall *raw, void *context)
{
	struct stall_watch *watch = context;
	struct cgperf_stall *copy;

	/* On a crowded CPU, reading each of our own stalls would bring on the next. */
	if (raw->pid == (uint32_t)getpid())
		return;
	copy = array_push(watch->copies, watch->nr_copies);
	*copy = *raw;
	copy->comm = xstrdup(raw->comm);
	copy->region = xstrdup(raw->region);
	copy->stretches = copy_array(raw->stretches, raw->nr_stretches, sizeof(*raw->stretches));
	copy->culprits = copy_array(raw->culprits, raw->nr_culprits, sizeof(*raw->culprits));
	copy->slices = copy_array(raw->slices, raw->nr_slices, sizeof(*raw->slices));
	copy->sleeps = copy_array(raw->sleeps, raw->nr_sleeps, sizeof(*raw->sleeps));

	want_path(watch, copy->cgroup);
	for (unsigned int i = 0; i < copy->nr_stretches; i++)
		want_path(watch, copy->stretches[i].quota);
	for (unsigned int i = 0; i < copy->nr_culprits; i++)
		want_path(watch, copy->culprits[i].cgroup);
	for (unsigned int i = 0; i < copy->nr_slices; i++)
		want_path(watch, copy->slices[i].cgroup);
	for (unsigned int i = 0; i < copy->nr_sleeps; i++)
		want_path(watch, copy->sleeps[i].cgroup);
}

static void free_copy(const struct cgperf_stall *copy)
{
	free((void *)copy->comm);
	free((void *)copy->region);
	free((void *)copy->stretches);
	free((void *)copy->culprits);
	free((void *)copy->slices);
	free((void *)copy->sleeps);
}

static int read_paths(struct stall_watch *watch)
{
	if (!watch->lacks_paths && monotonic_ms() - watch->paths_read_ms < STALL_WATCH_READ_MS)
		return 0;
	watch->nr_dumps++;
	if (!cgperf_read(watch->cgroups, note_cgroup, watch))
		return cgperf_fail(errno, "cannot read from the module: %s", cgperf_reason());
	end_dump(watch);
	watch->lacks_paths = false;
	watch->paths_read_ms = monotonic_ms();
	return 0;
}

static struct stall_thread thread_of(const struct stall_watch *watch, uint64_t cgroup, uint32_t pid,
				     uint32_t tid, const char *comm)
{
	struct stall_thread thread = { find_path(watch, cgroup), pid, tid, "" };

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

static enum sleep_kind kind_of_sleep(uint32_t item)
{
	static const enum cgperf_item items[NR_SLEEP_KINDS] = {
		[SLEEP_DISK] = CGPERF_ITEM_DISK, [SLEEP_MEMORY] = CGPERF_ITEM_MEMORY,
		[SLEEP_KERNEL] = CGPERF_ITEM_KERNEL, [SLEEP_STOPPED] = CGPERF_ITEM_STOPPED,
		[SLEEP_LOCK] = CGPERF_ITEM_LOCK, [SLEEP_WOKEN] = CGPERF_ITEM_WOKEN,
	};
	enum sleep_kind kind = 0;

	while (kind < NR_SLEEP_KINDS && items[kind] != item)
		kind++;
	return kind;
}

static void add_sleep(struct stall *stall, const struct sleep_part *part)
{
	for (unsigned int i = 0; i < stall->nr_sleeps; i++) {
		if (stall->sleeps[i].kind == part->kind &&
		    stall->sleeps[i].cgroup == part->cgroup) {
			stall->sleeps[i].time += part->time;
			return;
		}
	}
	*array_push(stall->sleeps, stall->nr_sleeps) = *part;
}

static int by_falling_sleep(const void *a, const void *b)
{
	const struct sleep_part *x = a, *y = b;

	return (x->time < y->time) - (x->time > y->time);
}

/* The parts of a call must add up, so the sleeps are cut to its time asleep. */
static void name_sleeps(const struct stall_watch *watch, struct stall *stall,
			const struct cgperf_stall *raw)
{
	uint64_t left = stall_sleep(stall);

	array_for_each(s, raw->sleeps, raw->nr_sleeps) {
		const struct sleep_part part = {
			kind_of_sleep(s->item), find_path(watch, s->cgroup), MIN(s->time, left)
		};

		if (!part.time || part.kind == NR_SLEEP_KINDS)
			continue;
		add_sleep(stall, &part);
		left -= part.time;
	}
	if (stall->nr_sleeps)
		qsort(stall->sleeps, stall->nr_sleeps, sizeof(*stall->sleeps), by_falling_sleep);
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
			find_path(watch, s->quota) };
	}
	if (stall->nr_stretches)
		qsort(stall->stretches, stall->nr_stretches, sizeof(*stall->stretches), by_start);
	find_quotas(stall);
}

/* A module that cannot see throttles blames them on whoever had the CPU. */
static void withhold_culprits(struct stall *stall)
{
	stall->throttled_unknown = true;
	stall->nr_culprits = 0;
	stall->others = 0;
	stall->idle = 0;
	stall->unexplained = stall->wait;
}

static void deliver(const struct stall_watch *watch, const struct cgperf_stall *raw,
		    enum stall_state state, int64_t boot_time, stall_fn *visit, void *context)
{
	struct stall stall = {
		.time = boot_time + raw->end, .end = raw->end, .length = raw->length,
		.state = state,
		.thread = thread_of(watch, raw->cgroup, raw->pid, raw->tid, raw->comm),
		.cpu = raw->cpu, .region = raw->region, .is_call = watch->calls,
		.run = raw->run, .wait = raw->wait, .throttled = raw->throttled,
		.others = raw->others, .idle = raw->idle, .unexplained = raw->unexplained,
	};

	name_parts(watch, &stall, raw);
	name_sleeps(watch, &stall, raw);
	if (watch->throttles_unseen && stall.wait && cgroupfs_may_throttle(stall.thread.cgroup))
		withhold_culprits(&stall);
	visit(&stall, context);
	free(stall.culprits);
	free(stall.quotas);
	free(stall.sleeps);
	free(stall.stretches);
	free(stall.slices);
}

/* Outside our pid namespace a thread has no id, and its wait is known by when it began. */
static bool replaces(const struct cgperf_stall *new, const struct cgperf_stall *old)
{
	const int64_t apart = (new->end - new->length) - (old->end - old->length);

	if (new->tid || old->tid)
		return new->tid == old->tid;
	return new->end > old->end && !strcmp(new->comm, old->comm) &&
	       (uint64_t)llabs(apart) < new->length / 100;
}

/* Takes over @copy. It is kept if its wait goes on. */
static void track_ongoing(struct stall_watch *watch, const struct cgperf_stall *copy)
{
	for (size_t i = 0; i < watch->nr_ongoing; i++) {
		if (replaces(copy, &watch->ongoing[i])) {
			free_copy(&watch->ongoing[i]);
			watch->ongoing[i] = watch->ongoing[--watch->nr_ongoing];
			break;
		}
	}
	if (copy->ongoing && watch->nr_ongoing < MAX_ONGOING)
		*array_push(watch->ongoing, watch->nr_ongoing) = *copy;
	else
		free_copy(copy);
}

int stall_watch_read(struct stall_watch *watch, stall_fn *visit, void *context,
		     struct stalls_dropped *dropped)
{
	const struct cgperf_dropped *total = cgperf_read_stalls(watch->stalls, keep_copy, watch);
	const int64_t boot = date_of_boot();
	int err;

	if (total) {
		dropped->count += total->count - watch->dropped.count;
		dropped->time += total->time - watch->dropped.time;
		watch->dropped = *total;
		err = read_paths(watch);
	} else {
		err = cgperf_fail(errno, "cannot read stalls: %s", cgperf_reason());
	}
	for (size_t i = 0; i < watch->nr_copies; i++) {
		const struct cgperf_stall *copy = &watch->copies[i];

		if (!err)
			deliver(watch, copy, copy->ongoing ? STALL_ONGOING : STALL_ENDED, boot,
				visit, context);
		track_ongoing(watch, copy);
	}
	watch->nr_copies = 0;
	return err;
}

void stall_watch_finish(struct stall_watch *watch, stall_fn *visit, void *context)
{
	for (size_t i = 0; i < watch->nr_ongoing; i++)
		deliver(watch, &watch->ongoing[i], STALL_UNFINISHED, date_of_boot(), visit, context);
}

void stall_watch_close(struct stall_watch *watch)
{
	if (!watch)
		return;
	if (watch->stalls != watch->cgroups)
		cgperf_close(watch->stalls);
	cgperf_close(watch->cgroups);
	cgroup_table_free(&watch->table);
	hash_free(&watch->in_dumps);
	while (watch->nr_ongoing)
		free_copy(&watch->ongoing[--watch->nr_ongoing]);
	free(watch->ongoing);
	free(watch->copies);
	free(watch);
}
