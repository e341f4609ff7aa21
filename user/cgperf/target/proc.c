// SPDX-License-Identifier: GPL-2.0
/* Lists and reads tasks in /proc. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "target/mount.h"
#include "target/proc.h"

#define SKIP_4 " %*s %*s %*s %*s"

bool proc_has_our_pids(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && atoi(self) == getpid();
}

int pid_compare(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static pid_t *list_numbers(const char *path, size_t *count)
{
	pid_t *numbers = NULL;
	DIR *dir = opendir(path);

	*count = 0;
	if (!dir)
		return NULL;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (atoi(entry->d_name) > 0)
			*array_push(numbers, *count) = atoi(entry->d_name);
	closedir(dir);
	if (numbers)
		qsort(numbers, *count, sizeof(*numbers), pid_compare);
	return numbers;
}

pid_t *proc_processes(size_t *count)
{
	return list_numbers("/proc", count);
}

pid_t *proc_threads(pid_t pid, size_t *count)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return list_numbers(path, count);
}

pid_t proc_status(pid_t tid, const char *key)
{
	const size_t length = strlen(key);
	char path[32], *line = NULL;
	pid_t number = -1;
	size_t room = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	file = fopen(path, "re");
	if (!file)
		return -1;
	while (number < 0 && getline(&line, &room, file) > 0)
		if (!strncmp(line, key, length) && !strncmp(line + length, ":\t", 2))
			number = atoi(strrchr(line, '\t'));
	free(line);
	fclose(file);
	return number;
}

bool proc_comm(pid_t pid, pid_t tid, char name[PROC_COMM_SIZE])
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, tid);
	return file_read_text(path, name, PROC_COMM_SIZE);
}

char *proc_cgroup(pid_t tid)
{
	char path[32], text[2 * PATH_MAX] = "\n";
	const char *line;

	snprintf(path, sizeof(path), "/proc/%d/cgroup", tid);
	file_read_text(path, text + 1, sizeof(text) - 1);
	line = strstr(text, "\n0::");
	return line ? cgroup_path_from_proc(line + strlen("\n0::")) : NULL;
}

int proc_stat_open(pid_t tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", tid, tid);
	return open(path, O_RDONLY | O_CLOEXEC);
}

/* The fields follow the task's name, which may hold parentheses and newlines. */
bool proc_stat_read(int fd, struct proc_stat *stat)
{
	char text[1024];
	const ssize_t length = pread(fd, text, sizeof(text) - 1, 0);

	if (length <= 0)
		return false;
	text[length] = '\0';
	return sscanf(strrchr(text, ')') ?: "", ") %c" SKIP_4 SKIP_4 SKIP_4 SKIP_4 " %d %*s %llu",
		      &stat->state, &stat->threads, &stat->start_ticks) == 3;
}
