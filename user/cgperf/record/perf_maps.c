// SPDX-License-Identifier: GPL-2.0
/* Follows each process's map through its own /tmp, and copies it at the end. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "record/cache.h"
#include "record/perf_maps.h"
#include "target/proc.h"

struct process {
	pid_t pid, own_pid;	/* as we see it, and as it sees itself */
	int folder;		/* its /tmp, until it ends */
	int fd;			/* its map, or -1 */
	struct build_id id;
};

bool perf_maps_follows(const struct perf_maps *maps, pid_t pid)
{
	return hash_find(&maps->processes, &pid, sizeof(pid));
}

/* Again and again, since a process that becomes a container gets another /tmp. */
static void open_folder(struct process *process)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/root/tmp", process->pid);
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && process->folder >= 0)
		close(process->folder);
	if (fd >= 0)
		process->folder = fd;
}

const struct build_id *perf_maps_follow(struct perf_maps *maps, pid_t pid)
{
	struct process found = { .pid = pid, .folder = -1, .fd = -1, .id.size = BUILD_ID_MAX };
	struct process *process;

	if (perf_maps_follows(maps, pid))
		return NULL;
	found.own_pid = proc_status(pid, "NSpid");
	if (getrandom(found.id.bytes, BUILD_ID_MAX, GRND_INSECURE) != BUILD_ID_MAX)
		return NULL;
	open_folder(&found);
	if (found.folder < 0)
		return NULL;
	maps->processes.value_size = sizeof(*process);
	process = hash_get(&maps->processes, &pid, sizeof(pid));
	*process = found;
	return &process->id;
}

/* A runtime may replace its map with a new file, so the last one that was there is kept. */
static void open_map(struct process *process)
{
	const int fd = file_open_regular(O_NOFOLLOW, "/proc/self/fd/%d/perf-%d.map",
					 process->folder, process->own_pid);

	if (fd >= 0 && process->fd >= 0)
		close(process->fd);
	if (fd >= 0)
		process->fd = fd;
}

void perf_maps_poll(struct perf_maps *maps)
{
	struct process *process, *next;

	for (process = hash_next(&maps->processes, NULL); process; process = next) {
		const bool ended = process->folder >= 0 && kill(process->pid, 0) && errno == ESRCH;

		next = hash_next(&maps->processes, process);
		if (!ended && process->folder >= 0 && process->fd < 0) {
			open_folder(process);
			open_map(process);
		}
		if (!ended)
			continue;
		open_map(process);
		close(process->folder);
		process->folder = -1;
		if (process->fd < 0)
			hash_remove(&maps->processes, process);
	}
}

void perf_maps_finish(struct perf_maps *maps, bool (*wanted)(const void *context, pid_t pid),
		      const void *context)
{
	struct process *process;

	hash_for_each(&maps->processes, process) {
		if (process->folder >= 0) {
			open_map(process);
			close(process->folder);
		}
		if (process->fd < 0)
			continue;
		if (wanted(context, process->pid))
			cache_store(&process->id, "perf.map", "map", process->fd, NULL, 0);
		close(process->fd);
	}
	hash_free(&maps->processes);
}
