// SPDX-License-Identifier: GPL-2.0
/* The source that needs no module: perf events of its own for every owner, as perf stat has. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/clock.h"
#include "cli/message.h"
#include "count/counters.h"
#include "count/sorted.h"
#include "count/source.h"
#include "internal/fds.h"
#include "internal/hotplug.h"
#include "target/old_kernel.h"
#include "target/proc.h"
#include "target/target.h"

#define ROOT_CGROUP_ID 1

/* An owner, and the sets of events that count for it. */
struct subject {
	struct owner *owner;
	struct cgroup cgroup;	/* opened here, unless the target has it open */
	uint64_t inode;		/* of a cgroup */
	int pid;		/* and @flags, for its sets */
	unsigned long flags;
	struct counters *sets;
	size_t nr_sets;
};

struct stock {
	struct source source;
	struct totals *totals;
	const struct cgperf_cpus *cpus;	/* NULL if no events are opened */
	struct idle {
		int cpu;
		uint64_t ticks;
	} *idle;
	unsigned int nr_idle;
	struct hotplug hotplug;
	pthread_mutex_t lock;		/* of the subjects, against the hotplug thread */
	struct subject *subjects;
	size_t nr_subjects;
};

static int add_set(struct stock *stock, struct subject *subject, int cpu, bool reopened)
{
	struct counters set = { subject->pid, cpu, subject->flags, reopened, false, NULL };
	const int err = counters_open(&set, stock->totals);

	if (!err)
		*array_push(subject->sets, subject->nr_sets) = set;
	return err == -ESRCH || (err == -ENODEV && cpu >= 0) ? 0 : err;
}

static void cpu_came_online(int cpu, void *context)
{
	struct stock *stock = context;

	if (cgperf_cpus_index(stock->cpus, cpu) < 0)
		return;
	pthread_mutex_lock(&stock->lock);
	for (size_t n = 0; n < stock->nr_subjects; n++) {
		struct subject *subject = &stock->subjects[n];

		for (size_t i = 0; i < subject->nr_sets; i++)
			if (subject->sets[i].cpu == cpu)
				counters_end(&subject->sets[i], stock->totals);
		add_set(stock, subject, cpu, true);
	}
	pthread_mutex_unlock(&stock->lock);
}

static void add_subject(struct stock *stock, struct owner *owner, int pid, unsigned long flags)
{
	*array_push(stock->subjects, stock->nr_subjects) =
		(struct subject){ .owner = owner, .pid = pid, .flags = flags,
				  .inode = owner->cgroup ? owner->cgroup->inode : 0 };
}

/* Opens the events of the subjects from @first on. */
static int open_subjects(struct stock *stock, size_t first)
{
	const struct target *target = stock->totals->options->target;
	const struct cgperf_cpus *cpus = &stock->totals->reading.cpus;
	const bool anywhere = target_is_tasks(target);
	const uint64_t nr_sets = anywhere ? 1 : cpus->nr;
	const uint64_t each = counters_descriptors(stock->totals) * nr_sets;
	int err = 0;

	if (!stock->cpus)
		return 0;
	if (first < stock->nr_subjects)
		err = cgperf_fds_reserve((stock->nr_subjects - first) * (each + 1));
	for (size_t i = first; !err && i < stock->nr_subjects; i++) {
		struct subject *subject = &stock->subjects[i];

		if (subject->flags && subject->pid < 0) {
			if (cgroup_open_path(&subject->cgroup, subject->owner->name))
				continue;
			subject->pid = subject->cgroup.fd;
		}
		for (unsigned int c = 0; !err && c < nr_sets; c++)
			err = add_set(stock, subject, anywhere ? -1 : cpus->cpu[c], false);
	}
	return err;
}

/* Each cgroup that is shown gets events, and new ones if it is made again. */
static void add_new_cgroups(struct stock *stock)
{
	const struct cgroup_table *table = &stock->totals->cgroups;
	const struct cgroup *named = stock->totals->options->target->cgroups;

	for (size_t i = 0; stock->cpus && i < table->nr_nodes; i++) {
		struct counted_cgroup *cgroup = counted(table->nodes[i]);
		struct owner *owner = cgroup->owner;

		if (!owner || owner->hidden || owner->removed ||
		    cgroup->has_events == cgroup->node.inode)
			continue;
		cgroup->has_events = cgroup->node.inode;
		add_subject(stock, owner, owner->named >= 0 && owner->id == cgroup->node.inode ?
			    named[owner->named].fd : -1, PERF_FLAG_PID_CGROUP);
	}
}

static void add_thread(struct stock *stock, struct owner *tasks, pid_t tid)
{
	const struct target *target = stock->totals->options->target;
	struct owner *owner = tasks;
	char comm[PROC_COMM_SIZE] = "";

	if (stock->totals->options->per_thread) {
		if (target->kind == TARGET_COMMAND)
			snprintf(comm, sizeof(comm), "%.15s", basename(target->command[0]));
		else
			proc_comm(tid, tid, comm);
		owner = totals_open(stock->totals, OWNER_THREAD, tid, comm, tasks);
		owner->adds_to_parent = true;
	}
	add_subject(stock, owner, tid, 0);
}

static void add_tasks(struct stock *stock, const struct target *target)
{
	struct owner *tasks = totals_open(stock->totals, OWNER_TASKS, 0, "", NULL);

	if (target->kind == TARGET_COMMAND)
		add_thread(stock, tasks, stock->totals->options->command);
	for (size_t i = 0; i < target->nr_pids; i++) {
		size_t count = 0;
		pid_t *tids = target->kind == TARGET_PROCESSES ?
			      proc_threads(target->pids[i], &count) : NULL;

		if (!count)
			add_thread(stock, tasks, target->pids[i]);
		for (size_t n = 0; n < count; n++)
			add_thread(stock, tasks, tids[n]);
		free(tids);
	}
}

static void subject_close(struct stock *stock, struct subject *subject)
{
	for (size_t i = 0; i < subject->nr_sets; i++)
		counters_close(&subject->sets[i], stock->totals);
	free(subject->sets);
	if (subject->cgroup.path)
		cgroup_close(&subject->cgroup);
}

/*
 * To stock events, the idle task runs in the root cgroup; to the module it runs in none. So the
 * idle time since the last call is taken off the root's time, to within a tick.
 */
static void subtract_idle(struct stock *stock, struct owner *root)
{
	const uint64_t tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	struct totals *totals = stock->totals;
	FILE *file = fopen("/proc/stat", "re");
	char line[256];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		unsigned long long asleep, iowait;
		struct idle *last;
		int cpu;

		if (line[3] == ' ' ||
		    sscanf(line, "cpu%d %*s %*s %*s %llu %llu", &cpu, &asleep, &iowait) != 3 ||
		    cgperf_cpus_index(&totals->reading.cpus, cpu) < 0)
			continue;
		last = sorted_at(stock->idle, stock->nr_idle, cpu);
		memset(totals->step, 0, counts_size(totals->reading.nr_events));
		totals->step->figure[FIGURE_TIME] = (last->ticks - asleep - iowait) * tick;
		for (unsigned int i = 0; i < totals->reading.nr_events; i++)
			if (figure_of(&totals->reading.events[i]) == FIGURE_TIME)
				totals->step->event[i].value = totals->step->figure[FIGURE_TIME];
		if (last->ticks)
			totals_add(totals, root, cpu, totals->step);
		last->ticks = asleep + iowait;
	}
	fclose(file);
}

static bool includes_idle(const struct stock *stock, const struct owner *owner)
{
	if (owner->kind == OWNER_MACHINE)
		return totals_names_figure(stock->totals, FIGURE_TIME);
	return owner->kind == OWNER_CGROUP && owner->id == ROOT_CGROUP_ID;
}

/* Returns whether the subject is still of use. */
static bool subject_collect(struct stock *stock, struct subject *subject)
{
	struct owner *owner = subject->owner;
	size_t kept = 0;
	char comm[PROC_COMM_SIZE];

	if (owner->kind == OWNER_THREAD && stock->totals->enabled &&
	    proc_comm(subject->pid, subject->pid, comm))
		owner_rename(owner, comm);
	for (size_t i = 0; i < subject->nr_sets; i++) {
		struct counters *set = &subject->sets[i];

		counters_collect(set, stock->totals, subject->owner);
		if (set->reopened)
			totals_add_cpu(stock->totals, set->cpu);
		if (set->ended)
			counters_close(set, stock->totals);
		else
			subject->sets[kept++] = *set;
	}
	subject->nr_sets = kept;
	if (stock->cpus && includes_idle(stock, owner))
		subtract_idle(stock, owner);
	return !owner->removed && (!owner->cgroup || owner->cgroup->inode == subject->inode);
}

static int stock_collect(struct source *source)
{
	struct stock *stock = (struct stock *)source;
	size_t kept = 0;
	int err;

	pthread_mutex_lock(&stock->lock);
	for (size_t i = 0; i < stock->nr_subjects; i++) {
		if (subject_collect(stock, &stock->subjects[i]))
			stock->subjects[kept++] = stock->subjects[i];
		else
			subject_close(stock, &stock->subjects[i]);
	}
	stock->nr_subjects = kept;
	add_new_cgroups(stock);
	err = open_subjects(stock, kept);
	pthread_mutex_unlock(&stock->lock);
	return err;
}

static void stock_close(struct source *source)
{
	struct stock *stock = (struct stock *)source;

	cgperf_hotplug_stop(&stock->hotplug);
	for (size_t i = 0; i < stock->nr_subjects; i++)
		subject_close(stock, &stock->subjects[i]);
	for (size_t i = 0; i < stock->totals->cgroups.nr_nodes; i++)
		counted(stock->totals->cgroups.nodes[i])->has_events = 0;
	free(stock->idle);
	free(stock->subjects);
	free(stock);
}

struct source *stock_open(struct totals *totals, const struct cgperf_cpus *cpus)
{
	const struct target *target = totals->options->target;
	struct stock *stock = xcalloc(1, sizeof(*stock));
	int err;

	*stock = (struct stock){
		.source = { .collect = stock_collect, .close = stock_close },
		.totals = totals,
		.cpus = cpus,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (target->kind == TARGET_PROCESSES && kernel_lacks_inherit_thread())
		warning("before Linux 5.13, -p without the module counts new child processes too");
	totals_set_source(totals, cpus ? "stock" : "cgroupfs");
	totals->reading.no_cpus = !cpus;
	for (enum figure f = 0; f < NR_FIGURES; f++)
		if (figures[f].source == FROM_ANY_SOURCE && cpus)
			totals_set_figure(totals, f, NULL);
		else if (figures[f].source != FROM_FILES)
			totals_set_figure(totals, f, "only the cgperf module measures it");

	pthread_mutex_lock(&stock->lock);
	/* Where uevents are forbidden, CPUs that come later are missed, as by perf. */
	if (cpus && !target_is_tasks(target))
		cgperf_hotplug_start(&stock->hotplug, cpu_came_online, stock);
	if (target_is_tasks(target))
		add_tasks(stock, target);
	else if (target->kind == TARGET_CGROUPS)
		add_new_cgroups(stock);
	else
		add_subject(stock, totals_open(totals, OWNER_MACHINE, 0, "", NULL), -1, 0);
	err = open_subjects(stock, 0);
	pthread_mutex_unlock(&stock->lock);
	if (!err)
		return &stock->source;
	stock_close(&stock->source);
	errno = -err;
	return NULL;
}
