// SPDX-License-Identifier: GPL-2.0
/* Counts the processes of suspected cgroups, and picks the one that mattered most. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/clock.h"
#include "count/count.h"
#include "gather/suspects.h"
#include "target/proc.h"
#include "target/target.h"

#define MAX_SUSPECTS	32
#define MAX_INSPECTED	64	/* processes of a cgroup, and threads of a process */
/* A victim was rarely on a CPU if it ran there for so many times less than on its average one. */
#define RARELY		5

struct suspect {
	struct cgroup cgroup;
	struct target target;
	struct counting *counting;	/* NULL unless it is followed */
	const struct reading *reading;	/* the last of that, or NULL */
	int64_t since;
	bool is_resting;
	struct hash victims;		/* by path: the last round in which its note was for that */
	struct process_note note;	/* the last; it has no name if there is none */
	double noted_time;		/* of the process in it */
	char name[PROC_COMM_SIZE], other_cpus[256];
};

struct suspects {
	struct cgperf_events *events;
	struct suspect *suspect[MAX_SUSPECTS];
	size_t nr, nr_followed;
	unsigned int round;		/* how often they have been expired */
};

struct suspects *suspects_open(void)
{
	struct suspects *suspects = xcalloc(1, sizeof(*suspects));

	suspects->events = figure_new_events();
	return suspects;
}

/* The cgroup whose process the finding can name, or NULL. */
static const char *suspect_of(const struct diagnosis *d, const struct finding *finding)
{
	if (finding->verdict == VERDICT_STOPPED)
		return finding->culprit ? NULL : d->account->path;
	return finding->verdict <= VERDICT_ITSELF ? finding->largest[0].name : NULL;
}

static struct suspect *find(const struct suspects *suspects, const char *path)
{
	for (size_t i = 0; path && i < suspects->nr; i++)
		if (!strcmp(suspects->suspect[i]->cgroup.path, path))
			return suspects->suspect[i];
	return NULL;
}

/* What was found says nothing of who holds back another, or the same again after a pause. */
static bool is_new_case(const struct suspects *suspects, const struct suspect *suspect,
			const struct diagnosis *victim)
{
	const char *path = victim->account->path;
	const unsigned int *last = hash_find(&suspect->victims, path, strlen(path));

	return !last || suspects->round - *last > 1;
}

static void note_case(const struct suspects *suspects, struct suspect *suspect,
		      const struct diagnosis *victim)
{
	const char *path = victim->account->path;

	if (is_new_case(suspects, suspect, victim))
		suspect->since = monotonic_ns();
	suspect->victims.value_size = sizeof(suspects->round);
	*(unsigned int *)hash_get(&suspect->victims, path, strlen(path)) = suspects->round;
}

static void drop(struct suspects *suspects, struct suspect *suspect)
{
	size_t i = 0;

	while (suspects->suspect[i] != suspect)
		i++;
	suspects->suspect[i] = suspects->suspect[--suspects->nr];
	cgroup_close(&suspect->cgroup);
	hash_free(&suspect->victims);
	free(suspect);
}

static void add(struct suspects *suspects, const struct diagnosis *d, const struct finding *finding,
		size_t most)
{
	const char *path = suspect_of(d, finding);
	const bool follows = finding->verdict != VERDICT_STOPPED && diagnosis_has(d, FIGURE_WAIT);
	struct suspect *suspect = find(suspects, path);
	struct cgroup cgroup;

	if (!path || (suspect && !(suspect->is_resting && is_new_case(suspects, suspect, d))) ||
	    (follows && suspects->nr_followed >= most))
		return;
	if (suspect)
		drop(suspects, suspect);
	if (suspects->nr == MAX_SUSPECTS || cgroup_open_path(&cgroup, path))
		return;
	suspect = xcalloc(1, sizeof(*suspect));
	suspects->suspect[suspects->nr++] = suspect;
	suspect->cgroup = cgroup;
	suspect->since = monotonic_ns();
	suspect->target = (struct target){
		.kind = TARGET_CGROUPS, .cgroups = &suspect->cgroup, .nr_cgroups = 1,
	};
	if (follows)
		suspect->counting = count_open(&(struct count_options){
			.target = &suspect->target, .events = suspects->events, .per_process = true,
			.per_cpu = CPUS_TIME_APART,
		});
	suspects->nr_followed += !!suspect->counting;
}

void suspects_add(struct suspects *suspects, const struct diagnosis *d, size_t most)
{
	struct diagnosis root;

	array_for_each(f, d->findings, d->nr_findings) {
		const struct root_cause cause = diagnose_root(&root, d, f);

		add(suspects, cause.d, cause.finding, most);
	}
}

void suspects_read(struct suspects *suspects)
{
	for (size_t i = 0; i < suspects->nr; i++)
		if (suspects->suspect[i]->counting)
			suspects->suspect[i]->reading = count_read(suspects->suspect[i]->counting);
}

/* The time of @share on the CPUs in @where, or on all if that is empty. */
static uint64_t time_beside(const struct share *share, const cpu_set_t *where)
{
	uint64_t time = 0;

	if (!CPU_COUNT(where))
		return share->sum->figure[FIGURE_TIME];
	for (unsigned int i = 0; i < share->nr_cpus; i++)
		if (CPU_ISSET(share->cpus[i].cpu, where))
			time += share->cpus[i].counts->figure[FIGURE_TIME];
	return time;
}

/*
 * A neighbour that has cgroups below it is mostly named for its own tasks, and the victim may be
 * among those below. Only for a process that is still alive can we look up where it is.
 */
static bool may_be_to_blame(const struct diagnosis *d, const struct finding *finding,
			    const struct owner *process)
{
	const struct account *neighbor = evidence_find(d->evidence, finding->largest[0].name);
	const bool for_own_tasks = 2 * neighbor->own[FIGURE_TIME] >= finding->largest[0].amount;
	char *cgroup;
	bool may;

	if (finding->verdict != VERDICT_NEIGHBOR || !neighbor->has_children)
		return true;
	cgroup = process->removed ? NULL : proc_cgroup(process->id);
	if (!cgroup)
		return !for_own_tasks && !path_below(d->account->path, neighbor->path);
	may = for_own_tasks ? !strcmp(cgroup, neighbor->path) :
			      !path_below(cgroup, d->account->path);
	free(cgroup);
	return may;
}

struct busiest {
	const struct owner *process;
	unsigned int count;	/* exited processes of one name count as one */
	double time;
};

static struct busiest find_busiest(const struct suspect *suspect, const struct diagnosis *d,
				   const struct finding *finding, const cpu_set_t *where,
				   double *all)
{
	const struct reading *reading = suspect->reading;
	struct hash exited = { .value_size = sizeof(struct busiest) };
	struct busiest most = {};

	*all = 0;
	for (size_t i = 0; reading && i < reading->nr_owners; i++) {
		const struct owner *process = reading->owners[i];
		const uint64_t time = time_beside(&process->total[SPAN_RUN], where);
		struct busiest alone = {}, *sum = &alone;

		if (process->kind != OWNER_PROCESS || !process->id || !time ||
		    !may_be_to_blame(d, finding, process))
			continue;
		if (process->removed)
			sum = hash_get(&exited, process->name, strlen(process->name) + 1);
		*sum = (struct busiest){ process, sum->count + 1, sum->time + time };
		*all += time;
		if (sum->time > most.time)
			most = *sum;
	}
	hash_free(&exited);
	return most;
}

static bool is_real_time(pid_t pid, unsigned int *nr_threads)
{
	size_t count;
	pid_t *tids = proc_threads(pid, &count);
	bool found = false;

	for (size_t i = 0; i < MIN(count, MAX_INSPECTED); i++) {
		const int policy = sched_getscheduler(tids[i]) & ~SCHED_RESET_ON_FORK;

		found |= policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE;
	}
	free(tids);
	*nr_threads = count;
	return found;
}

static bool is_stopped(pid_t pid)
{
	const int fd = proc_stat_open(pid);
	struct proc_stat stat;
	const bool stopped = fd >= 0 && proc_stat_read(fd, &stat) && stat.state == 'T';

	if (fd >= 0)
		close(fd);
	return stopped;
}

/* Where none was seen to run: a process that is stopped or real-time, or the cgroup's only one. */
static pid_t find_evident(const struct suspect *suspect, const struct finding *finding)
{
	size_t count = 0;
	pid_t *pids = proc_has_our_pids() ?
			      cgroup_tasks(suspect->cgroup.path, "cgroup.procs", &count) :
			      NULL;
	const bool is_root = !suspect->cgroup.path[1];
	pid_t found = count == 1 && finding->verdict != VERDICT_STOPPED ? pids[0] : 0;
	unsigned int threads;

	for (size_t i = 0; !found && !is_root && i < MIN(count, MAX_INSPECTED); i++)
		if (finding->verdict == VERDICT_STOPPED ? is_stopped(pids[i]) :
		    finding->verdict == VERDICT_NEIGHBOR && is_real_time(pids[i], &threads))
			found = pids[i];
	free(pids);
	return found;
}

/* The CPUs of its cpuset that its affinity leaves out. */
static void list_other_cpus(struct suspect *suspect, pid_t pid)
{
	struct cgperf_cpus *cpus;
	char text[1024], *to = suspect->other_cpus;
	cpu_set_t allowed;

	*to = '\0';
	if (sched_getaffinity(pid, sizeof(allowed), &allowed))
		return;
	cgroup_read(suspect->cgroup.fd, "cpuset.cpus.effective", text, sizeof(text));
	text[strcspn(text, "\n")] = '\0';
	cpus = *text ? cgperf_cpus_parse(text) : cgperf_cpus_online();
	for (unsigned int i = 0; cpus && i < cpus->nr; i++)
		if (!CPU_ISSET(cpus->cpu[i], &allowed) &&
		    to + sizeof(",65535") < suspect->other_cpus + sizeof(suspect->other_cpus))
			to += sprintf(to, to == suspect->other_cpus ? "%d" : ",%d", cpus->cpu[i]);
	cgperf_cpus_free(cpus);
}

static void update_note(struct suspect *suspect, const struct diagnosis *d,
			const struct finding *finding, const cpu_set_t *where)
{
	struct process_note note = { suspect->cgroup.path, suspect->name, .count = 1 };
	double all;
	const struct busiest busiest = find_busiest(suspect, d, finding, where, &all);

	/* Of a process that has exited since, it may no longer be known in which cgroup it was. */
	if (busiest.time < suspect->noted_time && suspect->note.pid && kill(suspect->note.pid, 0))
		return;
	suspect->noted_time = busiest.time;
	if (busiest.process) {
		note.pid = busiest.process->id;
		note.count = busiest.count;
		note.share = busiest.time / all;
		snprintf(suspect->name, sizeof(suspect->name), "%s", busiest.process->name);
	} else {
		note.pid = suspect->note.name ? 0 : find_evident(suspect, finding);
		if (!note.pid || !proc_comm(note.pid, note.pid, suspect->name))
			return;
	}
	if (busiest.process && busiest.process->removed) {
		note.real_time = suspect->note.pid == note.pid && suspect->note.real_time;
	} else if (is_real_time(note.pid, &note.threads)) {
		note.real_time = true;
		list_other_cpus(suspect, note.pid);
		note.other_cpus = *suspect->other_cpus ? suspect->other_cpus : NULL;
	}
	suspect->note = note;
}

static const struct share *share_of(const struct reading *reading, const char *path)
{
	for (size_t i = 0; i < reading->nr_owners; i++)
		if (!strcmp(reading->owners[i]->name, path))
			return &reading->owners[i]->total[SPAN_RUN];
	return NULL;
}

/* Where the cgroup ran much or, if that was not counted, where its threads may run. */
static void find_cpus(const struct reading *reading, const char *path, cpu_set_t *where)
{
	const struct share *share = share_of(reading, path);
	cpu_set_t allowed;
	size_t count = 0;
	pid_t *tids;

	for (unsigned int i = 0; share && i < share->nr_cpus; i++)
		if (share->cpus[i].counts->figure[FIGURE_TIME] >
		    share->sum->figure[FIGURE_TIME] / (RARELY * share->nr_cpus))
			CPU_SET(share->cpus[i].cpu, where);
	if (CPU_COUNT(where) || !proc_has_our_pids())
		return;
	tids = cgroup_tasks(path, "cgroup.threads", &count);
	for (size_t i = 0; count <= MAX_INSPECTED && i < count; i++)
		if (!sched_getaffinity(tids[i], sizeof(allowed), &allowed))
			CPU_OR(where, where, &allowed);
	free(tids);
}

void suspects_note(struct suspects *suspects, struct evidence *evidence,
		   const struct reading *reading, const struct diagnosis *d)
{
	struct diagnosis root;

	array_for_each(f, d->findings, d->nr_findings) {
		const struct root_cause cause = diagnose_root(&root, d, f);
		const struct diagnosis *victim = cause.d;
		struct suspect *suspect = find(suspects, suspect_of(victim, cause.finding));
		cpu_set_t where = {};

		if (!suspect || (suspect->is_resting && is_new_case(suspects, suspect, victim)))
			continue;
		note_case(suspects, suspect, victim);
		if (suspect->counting && cause.finding->verdict == VERDICT_NEIGHBOR)
			find_cpus(reading, victim->account->path, &where);
		update_note(suspect, victim, cause.finding, &where);
		if (suspect->note.name)
			account_note_process(evidence,
					     evidence_get(evidence, victim->account->path),
					     &suspect->note);
	}
}

void suspects_expire(struct suspects *suspects, int64_t follow, int64_t rest)
{
	const int64_t now = monotonic_ns();

	suspects->round++;
	for (size_t i = suspects->nr; i--;) {
		struct suspect *suspect = suspects->suspect[i];

		if (now - suspect->since < follow)
			continue;
		suspects->nr_followed -= !!suspect->counting;
		count_close(suspect->counting);
		suspect->counting = NULL;
		suspect->reading = NULL;
		suspect->is_resting = true;
		if (now - suspect->since >= rest || cgroup_is_removed(suspect->cgroup.fd))
			drop(suspects, suspect);
	}
}

void suspects_close(struct suspects *suspects)
{
	suspects_expire(suspects, 0, 0);
	cgperf_events_free(suspects->events);
	free(suspects);
}
