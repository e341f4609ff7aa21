// SPDX-License-Identifier: GPL-2.0
/* Divides the time that a cgroup lost among the causes, and finds who stands behind each. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "target/cgroup.h"
#include "why/diagnosis.h"

/* A cause matters if it took this share of the time that the cgroup ran, waited and stalled... */
#define LEAST_SHARE		0.1
/* ...and this share of the watch: any wakeup of an idle cgroup waits for longer than it runs. */
#define LEAST_OF_ELAPSED	0.005
/* A cgroup that comes this near to its io.max was held back by it. */
#define NEAR_IO_LIMIT		0.7

const char *const verdict_names[] = { "neighbor", "quota", "itself", "memory", "io", "none" };

static uint64_t own(const struct owner *owner, enum figure figure)
{
	return owner->own[SPAN_RUN].sum->figure[figure];
}

static const struct cgroup_facts *facts_of(const struct diagnosis *d, const struct owner *owner)
{
	return evidence_find(d->evidence, owner->name);
}

/* A subtree follows its top in a reading. */
static const struct owner *const *place_of(const struct reading *reading, const char *path)
{
	size_t low = 0, high = reading->nr_owners;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (cgroup_path_compare(reading->owners[middle]->name, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return reading->owners + low;
}

#define for_each_in_subtree(o, reading, path)						\
	for (const struct owner *const *o = place_of(reading, path);			\
	     o < (reading)->owners + (reading)->nr_owners && path_below((*o)->name, path); o++)

/* The cgroups whose limits bear on the victim's tasks, the inner ones first. Allocated. */
static const struct owner **relatives_of(const struct diagnosis *d, size_t *count)
{
	const struct owner **relatives = NULL;

	*count = 0;
	for_each_in_subtree(owner, d->reading, d->owner->name)
		*array_push(relatives, *count) = *owner;
	for (const struct owner *above = d->owner->parent; above; above = above->parent)
		*array_push(relatives, *count) = above;
	return relatives;
}

static void add_party(struct finding *finding, const char *path, uint64_t time)
{
	unsigned int i = finding->nr_parties;

	finding->parties_time += time;
	if (!time || (i == MAX_PARTIES && time <= finding->parties[--i].time))
		return;
	finding->nr_parties = i + 1;
	for (; i && finding->parties[i - 1].time < time; i--)
		finding->parties[i] = finding->parties[i - 1];
	finding->parties[i] = (struct party){ path, time };
}

static void add_runners(const struct diagnosis *d, struct finding *finding, const char *top)
{
	for_each_in_subtree(owner, d->reading, top)
		add_party(finding, (*owner)->name, own(*owner, FIGURE_TIME));
}

static void divide_by_blame(struct diagnosis *d)
{
	const struct blame *blame = d->owner->total[SPAN_RUN].waits->blame;
	struct finding *neighbor = &d->findings[VERDICT_NEIGHBOR];

	for (unsigned int i = 0; i < blame[CAUSE_NEIGHBOR].nr; i++) {
		const struct culprit *culprit = &blame[CAUSE_NEIGHBOR].culprits[i];
		const char *path = culprit->cgroup->path;

		if (path && path_below(path, d->owner->name))
			d->findings[VERDICT_ITSELF].time += culprit->time;
		else
			add_party(neighbor, path, culprit->time);
	}
	neighbor->time = neighbor->parties_time;
	neighbor->culprit = neighbor->parties[0].path;
	d->findings[VERDICT_QUOTA].time = diagnosis_figure(d, FIGURE_THROTTLED);
	if (blame[CAUSE_QUOTA].nr)
		d->findings[VERDICT_QUOTA].culprit = blame[CAUSE_QUOTA].culprits[0].cgroup->path;
}

/*
 * Without the module. Pressure is "full" while no task of the cgroup holds the CPU that it waits
 * for, so a quota or a neighbour is the cause; for the rest of a stall it is the cgroup itself.
 * A quota's throttled time is that of all below it, and counts as far as this cgroup stalled.
 */
static void divide_by_pressure(struct diagnosis *d, const struct owner **relatives, size_t count)
{
	const struct cgroup_facts *facts = facts_of(d, d->owner);
	const uint64_t stall = diagnosis_figure(d, FIGURE_CPU_STALL);
	const uint64_t full = facts->has_full_stall ? MIN(facts->full_stall, stall) : stall;
	struct finding *quota = &d->findings[VERDICT_QUOTA];
	uint64_t most = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t time = own(relatives[i], FIGURE_THROTTLED);

		if (!path_below(relatives[i]->name, d->owner->name))
			time = MIN(time, full - MIN(full, quota->time));
		quota->time += time;
		if (time > most)
			quota->culprit = relatives[i]->name;
		most = MAX(most, time);
	}
	d->wait = stall - full + MAX(full, quota->time);
	if (!facts->has_full_stall)
		return;
	d->findings[VERDICT_ITSELF].time = stall - full;
	d->findings[VERDICT_NEIGHBOR].time = full - MIN(full, quota->time);
}

/* The module books a wait when it ends, so only pressure shows a cgroup that starves outright. */
static void add_unfinished_wait(struct diagnosis *d, const struct owner **relatives, size_t count)
{
	const uint64_t full = MIN(facts_of(d, d->owner)->full_stall,
				  diagnosis_figure(d, FIGURE_CPU_STALL));
	bool throttled = false;

	if (full <= 2 * d->wait)
		return;
	for (size_t i = 0; i < count; i++)
		throttled |= facts_of(d, relatives[i])->throttles;
	if (!throttled)
		d->findings[VERDICT_NEIGHBOR].time += full - d->wait;
	d->wait = full;
}

/* A task that is over memory.high sleeps for up to two seconds between one hit and the next. */
static void find_memory_limit(struct diagnosis *d, const struct owner **relatives, size_t count)
{
	struct finding *finding = &d->findings[VERDICT_MEMORY];
	uint64_t most = 0;

	for (size_t i = 0; i < count; i++) {
		const struct cgroup_facts *facts = facts_of(d, relatives[i]);

		for (enum memory_kind kind = 0; kind < NR_MEMORY_KINDS; kind++) {
			const uint64_t hits = facts->memory_limit[kind].hits +
				(facts->memory_used > facts->memory_limit[kind].bytes);

			if (!facts->memory_limit[kind].is_set || hits <= most)
				continue;
			most = hits;
			finding->culprit = facts->path;
			finding->memory_kind = kind;
		}
	}
}

static void find_io_limit(struct diagnosis *d, const struct owner **relatives, size_t count)
{
	struct finding *finding = &d->findings[VERDICT_IO];
	const struct cgroup_facts *victim = facts_of(d, d->owner);
	/* A limit binds only while the cgroup is stalled, which may be a small part of the watch. */
	const double seconds = finding->time / 1e9;
	double most = NEAR_IO_LIMIT;

	for (size_t i = 0; seconds && i < count; i++) {
		const struct cgroup_facts *facts = facts_of(d, relatives[i]);

		for (const struct disk_use *disk = facts->disks;
		     disk && disk < facts->disks + facts->nr_disks; disk++) {
			const struct disk_use *used = facts_disk(victim, disk->device);

			for (enum io_kind kind = 0; used && kind < NR_IO_KINDS; kind++) {
				if (!disk->limit[kind] || !used->done[kind] ||
				    disk->done[kind] / seconds / disk->limit[kind] <= most)
					continue;
				most = disk->done[kind] / seconds / disk->limit[kind];
				finding->culprit = facts->path;
				finding->device = disk->device;
				finding->io_kind = kind;
			}
		}
	}
}

static uint64_t bytes_on(const struct disk_use *disk)
{
	return disk ? disk->done[IO_READ_BYTES] + disk->done[IO_WRITE_BYTES] : 0;
}

/* A child that did most of its parent's I/O is named in its place. */
static void find_disk_rival(const struct diagnosis *d, struct finding *finding)
{
	const struct cgroup_facts *victim = facts_of(d, d->owner);
	uint64_t most = 0;

	for (size_t i = 0; i < victim->nr_disks; i++) {
		if (bytes_on(&victim->disks[i]) <= most)
			continue;
		most = bytes_on(&victim->disks[i]);
		finding->device = victim->disks[i].device;
	}
	for (size_t i = 0; most && i < d->reading->nr_owners; i++) {
		const struct owner *owner = d->reading->owners[i];
		const uint64_t bytes = bytes_on(facts_disk(facts_of(d, owner), finding->device));

		if (paths_are_related(owner->name, d->owner->name))
			continue;
		if (bytes > most || (bytes > most / 2 && finding->disk_rival &&
				     path_below(owner->name, finding->disk_rival)))
			finding->disk_rival = owner->name;
		most = MAX(most, bytes);
	}
}

/* To read back what a memory limit has just evicted stalls on I/O, but the limit is the cause. */
static void join_thrashing(struct diagnosis *d)
{
	const struct cgroup_facts *facts = facts_of(d, d->owner);
	struct finding *memory = &d->findings[VERDICT_MEMORY], *io = &d->findings[VERDICT_IO];
	uint64_t bytes = 0;

	for (size_t i = 0; i < facts->nr_disks; i++)
		bytes += bytes_on(&facts->disks[i]);
	if (!memory->culprit || !bytes || facts->refaulted <= bytes / 2)
		return;
	memory->time = MAX(memory->time, io->time);
	io->time = 0;
}

static bool matters(const struct diagnosis *d, uint64_t time)
{
	const uint64_t elapsed = d->reading->elapsed[SPAN_RUN];

	return time && time >= LEAST_SHARE * d->wanted && time >= LEAST_OF_ELAPSED * elapsed;
}

/* Pressure is a share of the wall time, however many threads add to the cgroup's other times. */
static bool finding_matters(const struct diagnosis *d, const struct finding *finding)
{
	const bool stall = finding->verdict == VERDICT_MEMORY || finding->verdict == VERDICT_IO;

	return matters(d, finding->time) ||
	       (stall && finding->time > LEAST_SHARE * d->reading->elapsed[SPAN_RUN]);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return (a->time < b->time) - (a->time > b->time) ?: (int)a->verdict - (int)b->verdict;
}

static void keep_what_matters(struct diagnosis *d)
{
	uint64_t explained = 0;

	d->wanted = diagnosis_figure(d, FIGURE_TIME) + d->wait + d->findings[VERDICT_MEMORY].time +
		    d->findings[VERDICT_IO].time;
	for (enum verdict v = VERDICT_NEIGHBOR; v <= VERDICT_ITSELF; v++)
		explained += d->findings[v].time;
	if (d->wait > explained && matters(d, d->wait - explained))
		d->unexplained = d->wait - explained;
	for (enum verdict v = 0; v < NR_FINDINGS; v++) {
		struct finding finding = d->findings[v];

		finding.verdict = v;
		if (!finding_matters(d, &finding))
			continue;
		if (v == VERDICT_ITSELF)
			add_runners(d, &finding, d->owner->name);
		if (v == VERDICT_QUOTA && finding.culprit)
			add_runners(d, &finding, finding.culprit);
		if (v == VERDICT_IO && !finding.culprit)
			find_disk_rival(d, &finding);
		d->findings[d->nr_findings++] = finding;
	}
	qsort(d->findings, d->nr_findings, sizeof(*d->findings), compare_findings);
}

/* Until keep_what_matters(), the findings are indexed by their verdict. */
void diagnose(struct diagnosis *d, const struct reading *reading, const struct evidence *evidence,
	      const struct owner *owner)
{
	const struct owner **relatives;
	size_t count;

	*d = (struct diagnosis){ .reading = reading, .evidence = evidence, .owner = owner };
	relatives = relatives_of(d, &count);
	if (diagnosis_has(d, FIGURE_WAIT) && owner->total[SPAN_RUN].waits) {
		d->wait = diagnosis_figure(d, FIGURE_WAIT);
		divide_by_blame(d);
		add_unfinished_wait(d, relatives, count);
	} else {
		divide_by_pressure(d, relatives, count);
	}
	d->findings[VERDICT_MEMORY].time = diagnosis_figure(d, FIGURE_MEMORY_STALL);
	d->findings[VERDICT_IO].time = diagnosis_figure(d, FIGURE_IO_STALL);
	find_memory_limit(d, relatives, count);
	join_thrashing(d);
	find_io_limit(d, relatives, count);
	keep_what_matters(d);
	free(relatives);
}

double diagnosis_severity(const struct diagnosis *d)
{
	double lost = d->unexplained;

	for (unsigned int i = 0; i < d->nr_findings; i++)
		lost += d->findings[i].time;
	return lost ? lost / MAX(d->wanted, d->reading->elapsed[SPAN_RUN]) : 0;
}

static int compare_diagnoses(const void *left, const void *right)
{
	const struct diagnosis *a = left, *b = right;
	const double x = diagnosis_severity(a), y = diagnosis_severity(b);

	return (x < y) - (x > y) ?: cgroup_path_compare(a->owner->name, b->owner->name);
}

/* A parent would only repeat its children, unless most of its time is its own. */
static bool speaks_for_itself(const struct reading *reading, size_t index)
{
	const struct owner *owner = reading->owners[index];

	if (index + 1 == reading->nr_owners || reading->owners[index + 1]->parent != owner)
		return true;
	return owner->parent &&
	       2 * own(owner, FIGURE_TIME) > owner->total[SPAN_RUN].sum->figure[FIGURE_TIME];
}

struct diagnosis *diagnose_all(const struct reading *reading, const struct evidence *evidence,
			       size_t *count)
{
	struct diagnosis *all = NULL, one;

	*count = 0;
	for (size_t i = 0; i < reading->nr_owners; i++) {
		if (!speaks_for_itself(reading, i))
			continue;
		diagnose(&one, reading, evidence, reading->owners[i]);
		if (one.nr_findings || one.unexplained)
			*array_push(all, *count) = one;
	}
	if (all)
		qsort(all, *count, sizeof(*all), compare_diagnoses);
	return all;
}

/* The time of @share on the CPUs where @where ran, or on all if those are not known. */
static uint64_t time_beside(const struct share *share, const struct share *where)
{
	uint64_t time = 0;

	if (!where || !where->nr_cpus || !where->sum->figure[FIGURE_TIME])
		return share->sum->figure[FIGURE_TIME];
	for (unsigned int i = 0, n = 0; i < share->nr_cpus; i++) {
		while (n + 1 < where->nr_cpus && where->cpus[n].cpu < share->cpus[i].cpu)
			n++;
		if (where->cpus[n].cpu == share->cpus[i].cpu &&
		    where->cpus[n].counts->figure[FIGURE_TIME])
			time += share->cpus[i].counts->figure[FIGURE_TIME];
	}
	return time;
}

/* A neighbour can be above the victim, and then only a living process is known to be another's. */
static bool may_be_to_blame(const struct diagnosis *d, const struct finding *finding,
			    const struct process_use *process)
{
	if (finding->verdict != VERDICT_NEIGHBOR ||
	    !path_below(d->owner->name, finding->parties[0].path))
		return process->pid;
	return process->cgroup && !path_below(process->cgroup, d->owner->name);
}

struct busiest diagnosis_busiest(const struct diagnosis *d, const struct finding *finding)
{
	const struct cgroup_facts *facts = evidence_find(d->evidence, finding->parties[0].path);
	const struct share *where =
		finding->verdict == VERDICT_NEIGHBOR ? &d->owner->total[SPAN_RUN] : NULL;
	struct hash exited = { .value_size = sizeof(struct busiest) };
	struct busiest most = {};
	double all = 0;

	for (size_t i = 0; i < facts->nr_processes; i++) {
		const struct process_use *process = &facts->processes[i];
		const uint64_t time = time_beside(process->share, where);
		struct busiest alone = {}, *sum = &alone;

		if (!may_be_to_blame(d, finding, process))
			continue;
		if (!process->cgroup)
			sum = hash_get(&exited, process->name, strlen(process->name) + 1);
		*sum = (struct busiest){ process, sum->count + 1, sum->share + time };
		all += time;
		if (sum->share > most.share)
			most = *sum;
	}
	hash_free(&exited);
	most.share = all ? most.share / all : 0;
	return most;
}
