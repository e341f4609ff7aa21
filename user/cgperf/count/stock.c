// SPDX-License-Identifier: GPL-2.0
/* The source that needs no module: perf events of its own for every owner, as perf stat has. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/alloc.h"
#include "count/idle.h"
#include "count/site.h"
#include "count/source.h"
#include "internal/fds.h"
#include "internal/hotplug.h"
#include "target/proc.h"
#include "target/target.h"
#include "target/tree.h"

/* One account's events. */
struct unit {
	struct account *account;
	struct cgroup cgroup;	/* opened here for one that was found in a tree */
	int pid;		/* and @flags, for its sites */
	unsigned long flags;
	struct site *sites;
	size_t nr_sites;
};

struct stock {
	struct source source;
	struct ledger *ledger;
	const struct cgperf_cpus *cpus;
	struct cgroup_tree *trees;	/* a node's data is its account, or the nearest above */
	size_t nr_trees;
	struct idle idle;
	struct hotplug hotplug;
	pthread_mutex_t lock;		/* of the units, against the hotplug thread */
	struct unit *units;
	size_t nr_units;
};

static int add_site(struct stock *stock, struct unit *unit, int cpu, bool reopened)
{
	struct site site = { unit->pid, cpu, unit->flags, reopened, false, NULL };
	const int err = site_open(&site, stock->ledger);

	if (!err)
		*array_push(unit->sites, unit->nr_sites) = site;
	return err == -ESRCH || (err == -ENODEV && cpu >= 0) ? 0 : err;
}

static void cpu_came_online(int cpu, void *context)
{
	struct stock *stock = context;

	if (cgperf_cpus_index(stock->cpus, cpu) < 0)
		return;
	pthread_mutex_lock(&stock->lock);
	for (size_t n = 0; n < stock->nr_units; n++) {
		struct unit *unit = &stock->units[n];

		for (size_t i = 0; i < unit->nr_sites; i++)
			if (unit->sites[i].cpu == cpu)
				site_end(&unit->sites[i], stock->ledger);
		add_site(stock, unit, cpu, true);
	}
	pthread_mutex_unlock(&stock->lock);
}

static struct unit *add_unit(struct stock *stock, struct account *account, int pid,
			     unsigned long flags)
{
	struct unit *unit = array_push(stock->units, stock->nr_units);

	*unit = (struct unit){ .account = account, .pid = pid, .flags = flags };
	return unit;
}

/* Opens the events of the units from @first on. */
static int open_units(struct stock *stock, size_t first)
{
	const struct target *target = stock->ledger->options->target;
	const struct cgperf_cpus *cpus = &stock->ledger->cpus;
	const bool anywhere = target_is_tasks(target);
	const uint64_t each = (uint64_t)site_descriptors(stock->ledger) * (anywhere ? 1 : cpus->nr);
	int err = 0;

	if (first < stock->nr_units)
		err = cgperf_fds_reserve((stock->nr_units - first) * (each + 1));
	for (size_t i = first; !err && i < stock->nr_units; i++) {
		struct unit *unit = &stock->units[i];

		if (unit->flags && unit->pid < 0) {
			if (cgroup_open_path(&unit->cgroup, unit->account->owner.name))
				continue;
			unit->pid = unit->cgroup.fd;
		}
		for (unsigned int c = 0; !err && c < (anywhere ? 1 : cpus->nr); c++)
			err = add_site(stock, unit, anywhere ? -1 : cpus->cpu[c], false);
	}
	return err;
}

static void add_found_cgroups(struct stock *stock, struct cgroup_tree *tree)
{
	const struct count_options *options = stock->ledger->options;

	for (size_t i = 0; i < tree->nr_nodes; i++) {
		struct cgroup_node *node = tree->nodes[i];

		if (node->data)
			continue;
		node->data = node->parent->data;
		if (options->shows && !options->shows(node->path, node->depth, options->context))
			continue;
		node->data = ledger_open(stock->ledger, OWNER_CGROUP, node->id, node->path,
					 node->data);
		add_unit(stock, node->data, -1, PERF_FLAG_PID_CGROUP);
	}
}

static void find_removed_cgroups(struct cgroup_tree *tree)
{
	cgroup_tree_scan(tree);
	for (size_t i = 0; i < tree->nr_nodes; i++) {
		const struct cgroup_node *node = tree->nodes[i];
		struct account *account = node->data;

		if (node->removed && account && account->owner.id == node->id)
			account->owner.removed = true;
	}
	cgroup_tree_prune(tree);
}

static void add_cgroups(struct stock *stock, const struct target *target)
{
	if (stock->ledger->options->tree)
		stock->trees = xcalloc(target->nr_cgroups, sizeof(*stock->trees));
	for (size_t i = 0; i < target->nr_cgroups; i++) {
		struct account *account = ledger_open_named(stock->ledger, i);

		if (!account->hidden)
			add_unit(stock, account, target->cgroups[i].fd, PERF_FLAG_PID_CGROUP);
		if (!stock->trees)
			continue;
		cgroup_tree_init(&stock->trees[stock->nr_trees++], &target->cgroups[i]);
		stock->trees[i].nodes[0]->data = account;
		add_found_cgroups(stock, &stock->trees[i]);
	}
}

static void add_thread(struct stock *stock, struct account *tasks, pid_t tid)
{
	const struct target *target = stock->ledger->options->target;
	struct account *account = tasks;
	char comm[PROC_COMM_SIZE] = "";

	if (stock->ledger->options->per_thread) {
		if (target->kind == TARGET_COMMAND)
			snprintf(comm, sizeof(comm), "%.15s", basename(target->command[0]));
		else
			proc_comm(tid, tid, comm);
		account = ledger_open(stock->ledger, OWNER_THREAD, tid, comm, tasks);
		account->adds_to_parent = true;
	}
	add_unit(stock, account, tid, 0);
}

static void add_process(struct stock *stock, struct account *tasks, pid_t pid)
{
	size_t count;
	pid_t *tids = proc_threads(pid, &count);

	if (!count)
		add_thread(stock, tasks, pid);
	for (size_t i = 0; i < count; i++)
		add_thread(stock, tasks, tids[i]);
	free(tids);
}

static void add_tasks(struct stock *stock, const struct target *target)
{
	struct account *tasks = ledger_open(stock->ledger, OWNER_TASKS, 0, "", NULL);

	if (target->kind == TARGET_COMMAND)
		add_thread(stock, tasks, stock->ledger->options->command);
	for (size_t i = 0; i < target->nr_pids; i++)
		(target->kind == TARGET_PROCESSES ? add_process : add_thread)(stock, tasks,
									      target->pids[i]);
}

static void unit_close(struct stock *stock, struct unit *unit)
{
	for (size_t i = 0; i < unit->nr_sites; i++)
		site_close(&unit->sites[i], stock->ledger);
	free(unit->sites);
	if (unit->cgroup.path)
		cgroup_close(&unit->cgroup);
}

/* Returns whether the unit is still of use. */
static bool unit_collect(struct stock *stock, struct unit *unit)
{
	struct owner *owner = &unit->account->owner;
	size_t kept = 0;
	char comm[PROC_COMM_SIZE];

	if (owner->named >= 0)
		owner->removed = cgroup_is_removed(unit->pid);
	if (owner->kind == OWNER_THREAD && stock->ledger->keeping &&
	    proc_comm(unit->pid, unit->pid, comm))
		ledger_rename(unit->account, comm);
	for (size_t i = 0; i < unit->nr_sites; i++) {
		struct site *site = &unit->sites[i];

		site_collect(site, stock->ledger, unit->account);
		if (site->reopened)
			ledger_add_cpu(stock->ledger, site->cpu);
		if (site->ended)
			site_close(site, stock->ledger);
		else
			unit->sites[kept++] = *site;
	}
	unit->nr_sites = kept;
	if (owner->kind == OWNER_CGROUP && owner->id == ROOT_CGROUP_ID)
		idle_take_off(&stock->idle, stock->ledger, unit->account);
	return !owner->removed;
}

static int stock_collect(struct source *source)
{
	struct stock *stock = (struct stock *)source;
	size_t kept = 0;
	int err;

	for (size_t i = 0; i < stock->nr_trees; i++)
		find_removed_cgroups(&stock->trees[i]);
	pthread_mutex_lock(&stock->lock);
	for (size_t i = 0; i < stock->nr_units; i++) {
		if (unit_collect(stock, &stock->units[i]))
			stock->units[kept++] = stock->units[i];
		else
			unit_close(stock, &stock->units[i]);
	}
	stock->nr_units = kept;
	for (size_t i = 0; i < stock->nr_trees; i++)
		add_found_cgroups(stock, &stock->trees[i]);
	err = open_units(stock, kept);
	pthread_mutex_unlock(&stock->lock);
	return err;
}

static void stock_close(struct source *source)
{
	struct stock *stock = (struct stock *)source;

	cgperf_hotplug_stop(&stock->hotplug);
	for (size_t i = 0; i < stock->nr_units; i++)
		unit_close(stock, &stock->units[i]);
	for (size_t i = 0; i < stock->nr_trees; i++)
		cgroup_tree_free(&stock->trees[i]);
	free(stock->idle.cpus);
	free(stock->units);
	free(stock->trees);
	free(stock);
}

struct source *stock_open(struct ledger *ledger, const struct cgperf_cpus *cpus)
{
	const struct target *target = ledger->options->target;
	struct stock *stock = xcalloc(1, sizeof(*stock));
	int err;

	*stock = (struct stock){
		.source = { .collect = stock_collect, .close = stock_close },
		.ledger = ledger,
		.cpus = cpus,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	ledger->reading.source = "stock";
	for (unsigned int i = 0; i < ledger->reading.nr_events; i++)
		if (ledger->events[i].figure == CGPERF_FIGURE_WAIT)
			ledger_unsupported(ledger, i, "only the cgperf module measures it");

	pthread_mutex_lock(&stock->lock);
	/* Where uevents are forbidden, CPUs that come later are missed, as by perf. */
	if (!target_is_tasks(target))
		cgperf_hotplug_start(&stock->hotplug, cpu_came_online, stock);
	if (target_is_tasks(target))
		add_tasks(stock, target);
	else if (target->kind == TARGET_CGROUPS)
		add_cgroups(stock, target);
	else
		add_unit(stock, ledger_open(ledger, OWNER_MACHINE, 0, "", NULL), -1, 0);
	err = open_units(stock, 0);
	pthread_mutex_unlock(&stock->lock);
	if (!err)
		return &stock->source;
	stock_close(&stock->source);
	errno = -err;
	return NULL;
}
