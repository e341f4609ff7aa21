// SPDX-License-Identifier: GPL-2.0
/* Reads each thread's state, cgroup and place in its program from /proc. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "sample/sleepers.h"
#include "target/proc.h"

#define PF_KTHREAD	0x00200000
/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define FIELD_STATE	3
#define FIELD_FLAGS	9
#define FIELD_CPU	39

struct search {
	const struct target *target;
	struct cgperf_cpus *cpus;	/* NULL for all */
	struct sleeper *found;
	size_t count;
};

static void read_file(const struct sleeper *thread, const char *name, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", thread->pid, thread->tid, name);
	*text = '\0';
	file_read_text(path, text, size);
}

/* The name before the state may hold spaces and brackets. */
static const char *stat_field(const char *text, int number)
{
	const char *space = strchr(strrchr(text, ')') ?: "", ' ');

	for (int field = FIELD_STATE; space && field < number; field++)
		space = strchr(space + 1, ' ');
	return space ? space + 1 : "";
}

/* It sets the CPU too. */
static bool is_asleep(struct sleeper *thread)
{
	char text[1024], state;

	read_file(thread, "stat", text, sizeof(text));
	state = *stat_field(text, FIELD_STATE);
	thread->cpu = atoi(stat_field(text, FIELD_CPU));
	return state && strchr("SDITt", state) &&
	       !(strtoul(stat_field(text, FIELD_FLAGS), NULL, 10) & PF_KTHREAD);
}

/* It sets the cgroup too. */
static bool is_in_cgroups(const struct target *target, struct sleeper *thread)
{
	char *path = proc_cgroup(thread->tid);
	const int fd = path ? cgroup_open_directory(path) : -1;
	bool is_in = !target->nr_cgroups;

	for (size_t i = 0; path && i < target->nr_cgroups; i++)
		is_in |= !!path_below(path, target->cgroups[i].path);
	if (fd >= 0) {
		thread->cgroup = cgroup_id_at(fd, "");
		close(fd);
	}
	free(path);
	return is_in;
}

static void look_at_thread(struct search *search, pid_t pid, pid_t tid)
{
	struct sleeper thread = { .pid = pid, .tid = tid };
	char text[256];

	if (!is_asleep(&thread) ||
	    (search->cpus && cgperf_cpus_index(search->cpus, thread.cpu) < 0) ||
	    !is_in_cgroups(search->target, &thread))
		return;
	/* The last word of this file is the program counter. */
	read_file(&thread, "syscall", text, sizeof(text));
	thread.ip = strtoull(strrchr(text, ' ') ?: "", NULL, 16);
	*array_push(search->found, search->count) = thread;
}

static void look_at_process(struct search *search, pid_t pid)
{
	size_t count = 0;
	pid_t *tids = pid > 0 && pid != getpid() ? proc_threads(pid, &count) : NULL;

	for (size_t i = 0; i < count; i++)
		look_at_thread(search, pid, tids[i]);
	free(tids);
}

struct sleeper *sleepers_find(const struct target *target, size_t *count)
{
	struct search search = { .target = target };
	size_t nr_processes = 0;
	pid_t *processes;

	*count = 0;
	if (target->kind == TARGET_COMMAND || !proc_has_our_pids())
		return NULL;
	search.cpus = target->cpu_list ? cgperf_cpus_parse(target->cpu_list) : NULL;
	processes = target->nr_pids ? NULL : proc_processes(&nr_processes);
	for (size_t i = 0; i < nr_processes; i++)
		look_at_process(&search, processes[i]);
	for (size_t i = 0; i < target->nr_pids; i++) {
		const pid_t pid = proc_status(target->pids[i], "Tgid");

		if (target->kind == TARGET_THREADS)
			look_at_thread(&search, pid, target->pids[i]);
		else
			look_at_process(&search, pid);
	}
	free(processes);
	cgperf_cpus_free(search.cpus);
	*count = search.count;
	return search.found;
}
