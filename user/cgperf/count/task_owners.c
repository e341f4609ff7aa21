// SPDX-License-Identifier: GPL-2.0
/* Joins threads into processes, and tells apart tasks that had the same number in turn. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "count/task_owners.h"
#include "target/proc.h"
#include "target/target.h"
#include "target/tree.h"

void task_owners_init(struct task_owners *tasks, struct totals *totals, struct owner *top)
{
	*tasks = (struct task_owners){ totals, top, { .value_size = sizeof(struct owner *) } };
}

static struct owner **slot_of(struct task_owners *tasks, uint64_t id)
{
	return hash_get(&tasks->by_id, &id, sizeof(id));
}

static struct owner *open_owner(struct task_owners *tasks, pid_t id, const char *name)
{
	const bool process = tasks->totals->options->per_process;

	return *slot_of(tasks, id) = totals_open(tasks->totals, process ? OWNER_PROCESS :
						 OWNER_THREAD, id, name, tasks->top);
}

static void list_task(struct task_owners *tasks, pid_t id)
{
	char comm[PROC_COMM_SIZE];

	if (id && proc_comm(id, id, comm) && !*slot_of(tasks, id))
		open_owner(tasks, id, comm);
}

void task_owners_list_target(struct task_owners *tasks)
{
	const struct count_options *options = tasks->totals->options;
	const struct target *target = options->target;

	for (size_t i = 0; i < target->nr_pids && proc_has_our_pids(); i++) {
		const pid_t pid = target->pids[i];
		size_t count = 0;
		pid_t *tids = options->per_thread && target->kind == TARGET_PROCESSES ?
			      proc_threads(pid, &count) : NULL;

		list_task(tasks, options->per_process ? proc_status(pid, "Tgid") : pid);
		for (size_t n = 0; n < count; n++)
			list_task(tasks, tids[n]);
		free(tids);
	}
}

void task_owners_list_cgroup(struct task_owners *tasks, const struct cgroup *cgroup)
{
	const char *list = tasks->totals->options->per_process ? "procs" : "threads";
	struct cgroup_table table;
	struct cgroup_tree tree;

	if (!proc_has_our_pids())
		return;
	cgroup_table_init(&table, sizeof(struct cgroup_node));
	cgroup_tree_open(&tree, &table, cgroup);
	cgroup_tree_close(&tree);
	for (size_t i = 0; i < table.nr_nodes; i++) {
		char *path = xasprintf(".%s/cgroup.%s",
				       path_below(table.nodes[i]->path, cgroup->path), list);
		const int fd = openat(cgroup->fd, path, O_RDONLY | O_CLOEXEC);
		FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

		for (pid_t id; file && fscanf(file, "%d", &id) == 1;)
			list_task(tasks, id);
		if (file)
			fclose(file);
		free(path);
	}
	cgroup_table_free(&table);
}

/* A thread that is shown by itself is its own leader. So is one whose ids we cannot see. */
struct owner *task_owners_join(struct task_owners *tasks, const struct cgperf_owner *thread)
{
	const pid_t id = tasks->totals->options->per_process ? thread->pid : thread->tid;
	const bool leads = id == (pid_t)thread->tid;
	struct owner *owner = *slot_of(tasks, id);
	char comm[PROC_COMM_SIZE];

	if (!owner || (leads && owner->has_leader))
		owner = open_owner(tasks, id, !leads && proc_has_our_pids() &&
				   proc_comm(id, id, comm) ? comm : thread->name);
	owner->has_leader |= leads;
	owner->nr_threads++;
	return owner;
}

/* A main thread that no dump has shown is asleep and so still alive, as it must run to exit. */
void task_owners_leave(struct task_owners *tasks, struct owner *owner)
{
	struct owner **slot;

	if (--owner->nr_threads || !owner->has_leader)
		return;
	owner->removed = true;
	slot = slot_of(tasks, owner->id);
	if (!*slot || *slot == owner)
		hash_remove(&tasks->by_id, slot);
}
