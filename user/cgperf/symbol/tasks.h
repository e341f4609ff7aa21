/* SPDX-License-Identifier: GPL-2.0 */
/* Threads and the processes whose maps they share. */
#ifndef CGPERF_SYMBOL_TASKS_H
#define CGPERF_SYMBOL_TASKS_H

#include "cli/hash.h"
#include "perfdata/format.h"
#include "symbol/maps.h"

/* A thread runs on for a while after its exit record, so it is kept until this many more exit. */
#define EXITED_KEPT 4096

struct process {
	int32_t pid;
	uint32_t threads;
	struct maps *maps;
	uint64_t version; /* never the same for different maps */
};

struct thread {
	struct process *process;
	const char *comm;
	struct thread **exit_slot; /* its place among the exited */
};

struct tasks {
	struct hash *strings;
	struct hash threads; /* tid -> struct thread */
	struct hash processes; /* pid -> struct process */
	struct thread *exited[EXITED_KEPT];
	uint64_t exits, versions;
};

void tasks_init(struct tasks *tasks, struct hash *strings);
void tasks_free(struct tasks *tasks);
struct thread *tasks_get(struct tasks *tasks, int32_t pid, int32_t tid);
void tasks_fork(struct tasks *tasks, const struct task_record *record);
void tasks_exit(struct tasks *tasks, const struct task_record *record);
void tasks_rename(struct tasks *tasks, const struct comm_record *record);
void tasks_map(struct tasks *tasks, struct process *process, const struct map *map);

#endif
