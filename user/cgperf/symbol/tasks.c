// SPDX-License-Identifier: GPL-2.0
/* Follows fork, exec and exit. */
#include <stdbool.h>
#include <stdio.h>

#include "symbol/tasks.h"

void tasks_init(struct tasks *tasks, struct hash *strings)
{
	tasks->strings = strings;
	tasks->threads.value_size = sizeof(struct thread);
	tasks->processes.value_size = sizeof(struct process);
}

void tasks_free(struct tasks *tasks)
{
	struct process *process;

	hash_for_each(&tasks->processes, process)
		maps_release(process->maps);
	hash_free(&tasks->processes);
	hash_free(&tasks->threads);
}

static void set_maps(struct tasks *tasks, struct process *process, struct maps *maps)
{
	maps_release(process->maps);
	process->maps = maps;
	process->version = ++tasks->versions;
}

static void mark_alive(struct thread *thread)
{
	if (thread->exit_slot)
		*thread->exit_slot = NULL;
	thread->exit_slot = NULL;
}

static void remove_thread(struct tasks *tasks, struct thread *thread)
{
	struct process *process = thread->process;

	mark_alive(thread);
	hash_remove(&tasks->threads, thread);
	if (--process->threads)
		return;
	maps_release(process->maps);
	hash_remove(&tasks->processes, process);
}

struct thread *tasks_get(struct tasks *tasks, int32_t pid, int32_t tid)
{
	struct thread *thread = hash_find(&tasks->threads, &tid, sizeof(tid));
	char name[16];

	if (thread && thread->process->pid == pid)
		return thread;
	if (thread)
		remove_thread(tasks, thread);
	thread = hash_get(&tasks->threads, &tid, sizeof(tid));
	snprintf(name, sizeof(name), ":%d", tid);
	thread->comm = hash_intern(tasks->strings, tid ? name : "swapper");
	thread->process = hash_get(&tasks->processes, &pid, sizeof(pid));
	thread->process->pid = pid;
	if (!thread->process->threads++)
		set_maps(tasks, thread->process, NULL);
	return thread;
}

void tasks_fork(struct tasks *tasks, const struct task_record *record)
{
	struct thread *child = tasks_get(tasks, record->pid, record->tid);
	const struct thread *parent = hash_find(&tasks->threads, &record->ptid,
						sizeof(record->ptid));

	/* It was running before the recording began, and is described in full. */
	if (record->header.misc & PERF_RECORD_MISC_FORK_EXEC)
		return;
	mark_alive(child);
	if (parent && parent->process->pid != (int32_t)record->ppid)
		parent = NULL;
	if (parent)
		child->comm = parent->comm;
	if (record->pid == record->tid)
		set_maps(tasks, child->process, parent ? maps_share(parent->process->maps) : NULL);
}

void tasks_exit(struct tasks *tasks, const struct task_record *record)
{
	struct thread *thread = hash_find(&tasks->threads, &record->tid, sizeof(record->tid));
	struct thread **exit_slot = &tasks->exited[tasks->exits % EXITED_KEPT];

	if (!thread || thread->exit_slot)
		return;
	if (*exit_slot)
		remove_thread(tasks, *exit_slot);
	*exit_slot = thread;
	thread->exit_slot = exit_slot;
	tasks->exits++;
}

void tasks_rename(struct tasks *tasks, const struct comm_record *record)
{
	struct thread *thread = tasks_get(tasks, record->pid, record->tid);

	thread->comm = hash_intern(tasks->strings, record->name);
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		/* Whichever thread calls exec takes the number of the leader, which has exited. */
		mark_alive(thread);
		set_maps(tasks, thread->process, NULL);
	}
}

void tasks_map(struct tasks *tasks, struct process *process, const struct map *map)
{
	maps_insert(&process->maps, map);
	process->version = ++tasks->versions;
}
