// SPDX-License-Identifier: GPL-2.0
/* The causes that block a thread: memory, disks and stops; and the limits that kill or refuse. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/clock.h"
#include "judge/causes.h"
#include "target/settings.h"

/* A cgroup that comes this near to its io.max was held back by it. */
#define NEAR_IO_LIMIT	0.7
/* So many bytes keep a disk about as busy as one more request does. */
#define REQUEST_BYTES	(64 << 10)
/*
 * A neighbour is to blame only if it gave the disk so many times as much work as the victim did...
 */
#define RIVAL_FACTOR	4
/* ...at least so many requests a second, or their worth in bytes... */
#define RIVAL_RATE	30
/* ...and the victim's own requests were slow. */
#define SLOW_REQUEST	NSEC_PER_MSEC
/*
 * Where a cgroup's I/O is not counted, it must have read back so many bytes a second to be
 * thrashing.
 */
#define REFAULT_RATE	(256 << 10)

/*
 * Of the victim's relatives that have the setting @limit, the one with the most of @figure; or
 * NULL.
 */
static const struct account *limit_hit_most(const struct judging *judging, const char *limit,
					    enum figure figure)
{
	size_t count;
	const struct account **relatives =
				     relatives_of(judging->evidence, judging->account, &count),
			     *found = NULL;

	for (size_t i = 0; i < count; i++)
		if (relatives[i]->own[figure] > (found ? found->own[figure] : 0) &&
		    (!relatives[i]->settings || account_setting(relatives[i], limit, "")))
			found = relatives[i];
	free(relatives);
	return found;
}

/* A task that is over memory.high sleeps for up to two seconds between one hit and the next. */
static const struct account *over_high(const struct account *account)
{
	while (account && account_setting(account, "memory.high", "") - 1 >= account->memory)
		account = account->parent;
	return account;
}

/*
 * A neighbour took the memory if it holds much of what is there, and clearly more than the victim.
 */
static void find_memory_rival(const struct judging *judging, struct finding *finding,
			      const struct account *limited)
{
	const uint64_t least =
		limited ? limited->memory / 5 * 2 : judging->evidence->machine_memory / 4;
	const struct account *rival = NULL;

	for_each_in_subtree(account, judging->evidence, limited ? limited->path : "/") {
		const uint64_t memory = (*account)->memory;

		if (!least || paths_are_related((*account)->path, judging->account->path) ||
		    memory < least || memory < judging->account->memory / 4 * 5)
			continue;
		if (!rival || memory > rival->memory || path_below((*account)->path, rival->path))
			rival = *account;
	}
	if (rival)
		finding_add_party(finding, rival->path, finding->time);
}

void blame_memory(const struct judging *judging, struct finding *finding)
{
	const struct account *high =
		limit_hit_most(judging, "memory.high", FIGURE_MEMORY_HIGH_HITS) ?:
			over_high(judging->account);
	const struct account *max = limit_hit_most(judging, "memory.max", FIGURE_MEMORY_MAX_HITS);
	const struct account *limited = high ?: max;

	if (high && max && high->own[FIGURE_MEMORY_HIGH_HITS] < max->own[FIGURE_MEMORY_MAX_HITS])
		limited = max;
	find_memory_rival(judging, finding, limited);
	finding->limit = !limited ? NULL : limited == high ? "memory.high" : "memory.max";
	finding->culprit = limited ? limited->path : finding->largest[0].name;
}

static uint64_t done_on(const struct account *account, const char *disk, enum io_kind kind)
{
	const struct party use = parties_find(&account->parties[RELATION_READS + kind % 2], disk);

	return kind < IO_READS ? use.amount : use.count;
}

static double work_on(const struct account *account, const char *disk)
{
	const double bytes = done_on(account, disk, IO_READ_BYTES) +
			     done_on(account, disk, IO_WRITE_BYTES);

	return done_on(account, disk, IO_READS) + done_on(account, disk, IO_WRITES) +
	       bytes / REQUEST_BYTES;
}

/* For a line of the io.max of @limited, such as "8:0 rbps=max wbps=1048576". */
static void check_io_limit(const struct judging *judging, struct finding *finding,
			   const struct account *limited, char *line, double *nearest)
{
	/* A limit binds only while the cgroup is blocked, which may be a small part of the time. */
	const double seconds = MIN(finding->time, judging->elapsed) / 1e9;
	const char *disk = strsep(&line, " ");

	for (enum io_kind kind = 0; line && kind < NR_IO_KINDS; kind++) {
		const struct parties *used = &judging->account->parties[RELATION_READS + kind % 2];
		char key[8];
		uint64_t limit;

		snprintf(key, sizeof(key), "%s=", io_keys[kind]);
		cgroup_field(line, key, &limit);
		if (!limit || !parties_find(used, disk).name ||
		    done_on(limited, disk, kind) / seconds / limit <= *nearest)
			continue;
		*nearest = done_on(limited, disk, kind) / seconds / limit;
		finding->culprit = limited->path;
		finding->limit = "io.max";
		finding->disk = parties_find(used, disk).name;
		finding->io_kind = kind;
	}
}

static void find_io_limit(const struct judging *judging, struct finding *finding)
{
	size_t count;
	const struct account **relatives =
		relatives_of(judging->evidence, judging->account, &count);
	double nearest = NEAR_IO_LIMIT;

	for (size_t i = 0; i < count; i++) {
		const char *rest = relatives[i]->settings;

		for (char *line; (line = settings_find(rest, "io.max", &rest)); free(line))
			check_io_limit(judging, finding, relatives[i], line, &nearest);
	}
	free(relatives);
}

/* Having used the same disk is no evidence. A child that did most of its parent's I/O is named. */
static void find_disk_rival(const struct judging *judging, struct finding *finding)
{
	const double own = work_on(judging->account, finding->disk);
	const double least = MAX(RIVAL_FACTOR * own, RIVAL_RATE * (judging->elapsed / 1e9));
	const struct account *rival = NULL;
	double most = 0;

	if (finding->time < own * SLOW_REQUEST)
		return;
	for (size_t i = 0; i < judging->evidence->nr_accounts; i++) {
		const struct account *account = judging->evidence->accounts[i];
		const double work = work_on(account, finding->disk);

		if (work < least || paths_are_related(account->path, judging->account->path))
			continue;
		if (work > most || (work > most / 2 && path_below(account->path, rival->path)))
			rival = account;
		most = MAX(most, work);
	}
	if (!rival)
		return;
	finding->culprit = rival->path;
	finding_add_party(finding, rival->path, finding->time);
	finding->io_kind = done_on(rival, finding->disk, IO_WRITE_BYTES) >
			   done_on(rival, finding->disk, IO_READ_BYTES);
}

void blame_disk(const struct judging *judging, struct finding *finding)
{
	for (enum relation relation = RELATION_READS; relation <= RELATION_WRITES; relation++) {
		const struct parties *disks = &judging->account->parties[relation];

		for (size_t i = 0; i < disks->nr; i++)
			if (work_on(judging->account, disks->party[i].name) >
			    work_on(judging->account, finding->disk))
				finding->disk = disks->party[i].name;
	}
	find_io_limit(judging, finding);
	if (finding->disk && !finding->culprit)
		find_disk_rival(judging, finding);
}

static uint64_t bytes_done(const struct judging *judging)
{
	return figure_of_victim(judging, FIGURE_READ_BYTES) +
	       figure_of_victim(judging, FIGURE_WRITTEN_BYTES);
}

/* Pressure is also counted for a task that waits in io_uring for anything at all. */
static uint64_t io_pressure(const struct judging *judging)
{
	const uint64_t pressure = figure_of_victim(judging, FIGURE_IO_STALL);
	const bool did_io = diagnosis_has(judging->d, FIGURE_READ_BYTES) ? bytes_done(judging) :
			    figure_of_victim(judging, FIGURE_TIME) >= pressure / 500;

	return did_io ? pressure : 0;
}

/*
 * Reading back what was evicted blocks on a disk, but the want of memory is the cause. Short of
 * memory, the kernel also forgets what it has evicted, and so counts only a part.
 */
static bool is_thrashing(const struct judging *judging)
{
	const uint64_t refaulted = figure_of_victim(judging, FIGURE_REFAULTED);

	if (bytes_done(judging))
		return refaulted > bytes_done(judging) / 3;
	return refaulted >= REFAULT_RATE * (judging->elapsed / 1e9);
}

/* Pressure is wall time, and so never more than the thread time that it stands for. */
void measure_memory_and_disk(struct judging *judging)
{
	struct diagnosis *d = judging->d;
	const bool has_sleeps = diagnosis_has(d, FIGURE_DISK_WAIT) &&
				!(judging->evidence->partial & FIGURE_BIT(FIGURE_DISK_WAIT));
	const uint64_t pressure = figure_of_victim(judging, FIGURE_MEMORY_STALL);
	uint64_t *memory = &d->state[STATE_MEMORY], *disk = &d->state[STATE_DISK], reclaim = 0;

	*memory = figure_of_victim(judging, FIGURE_MEMORY_WAIT);
	*disk = figure_of_victim(judging, FIGURE_DISK_WAIT);
	if (has_sleeps) {
		/* A thread that reclaims memory is running, but not at its own work. */
		reclaim = MIN(less(pressure, *memory), d->state[STATE_RUNNING]);
		judging->gaps[GAP_ASYNC_IO] = bytes_done(judging) ?
					      less(io_pressure(judging), *disk + *memory) : 0;
	} else {
		*memory = MAX(*memory, pressure);
		*disk = MAX(*disk, less(io_pressure(judging), is_thrashing(judging) ? *memory : 0));
	}
	d->findings[VERDICT_MEMORY].time = *memory + reclaim + (is_thrashing(judging) ? *disk : 0);
	d->findings[VERDICT_IO].time = is_thrashing(judging) ? 0 : *disk;
	d->state[STATE_KERNEL] = figure_of_victim(judging, FIGURE_KERNEL_WAIT);
	judging->gaps[GAP_KERNEL] = d->state[STATE_KERNEL];
}

/* When a service is restarted, its own counters go, and its kills show as its parent's own. */
static uint64_t kills_before_restart(const struct judging *judging)
{
	const struct account *account = judging->account, *parent = account->parent;

	if (!parent || !parent->own[FIGURE_OOM_KILLS] || (!account->is_new && !account->removed))
		return 0;
	for_each_in_subtree(other, judging->evidence, parent->path)
		if ((*other)->parent == parent && *other != account &&
		    ((*other)->is_new || (*other)->removed))
			return 0;
	return parent->own[FIGURE_OOM_KILLS];
}

static void measure_kills(const struct judging *judging, struct finding *finding)
{
	const uint64_t earlier = kills_before_restart(judging);
	const struct account *limited;

	finding->count = figure_of_victim(judging, FIGURE_OOM_KILLS) + earlier;
	if (!finding->count)
		return;
	limited = limit_hit_most(judging, "memory.max", FIGURE_OOMS) ?:
		  limit_hit_most(judging, "memory.max", FIGURE_MEMORY_MAX_HITS);
	if (!limited && earlier && account_setting(judging->account, "memory.max", ""))
		limited = judging->account;
	finding->limit = limited ? "memory.max" : NULL;
	finding->culprit = limited ? limited->path : earlier ? NULL : "/";
	if (limited || !earlier)
		find_memory_rival(judging, finding, limited);
}

/*
 * Up to Linux 6.10 a refusal is counted where the fork was, and later where the limit is. In the
 * second case it is put down to the cgroup that did most of the running under that limit.
 */
static void measure_refusals(const struct judging *judging, struct finding *finding)
{
	const struct account *counted = NULL;

	finding->count = figure_of_victim(judging, FIGURE_REFUSED_FORKS);
	for (const struct account *above = judging->account->parent; above; above = above->parent) {
		if (finding->count || !above->own[FIGURE_REFUSED_FORKS] ||
		    2 * judging->account->total[FIGURE_TIME] <= above->total[FIGURE_TIME])
			continue;
		finding->count = above->own[FIGURE_REFUSED_FORKS];
		counted = above;
	}
	if (!finding->count)
		return;
	for_each_in_subtree(account, judging->evidence, judging->account->path)
		if (!counted && (*account)->own[FIGURE_REFUSED_FORKS])
			counted = *account;
	while (counted && counted->settings && !account_setting(counted, "pids.max", ""))
		counted = counted->parent;
	finding->culprit = counted ? counted->path : NULL;
	finding->limit = "pids.max";
}

static const char *find_frozen(const struct judging *judging)
{
	size_t count;
	const struct account **relatives =
		relatives_of(judging->evidence, judging->account, &count);
	const char *frozen = NULL;

	for (size_t i = 0; i < count; i++)
		if (account_setting(relatives[i], "cgroup.freeze", "") &&
		    (!frozen || path_below(frozen, relatives[i]->path)))
			frozen = relatives[i]->path;
	free(relatives);
	return frozen;
}

void measure_stops(struct judging *judging)
{
	struct diagnosis *d = judging->d;
	struct finding *stopped = &d->findings[VERDICT_STOPPED];
	const bool is_counted = diagnosis_has(d, FIGURE_STOPPED);

	stopped->time = figure_of_victim(judging, FIGURE_STOPPED);
	if (stopped->time || (!is_counted && !figure_of_victim(judging, FIGURE_TIME)))
		stopped->culprit = find_frozen(judging);
	if (!is_counted && stopped->culprit && judging->account->threads != 1)
		stopped->time = judging->elapsed;
	d->state[STATE_STOPPED] = stopped->time;
	measure_kills(judging, &d->findings[VERDICT_OOM]);
	measure_refusals(judging, &d->findings[VERDICT_PIDS]);
}
