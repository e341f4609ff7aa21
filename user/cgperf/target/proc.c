// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "target/proc.h"

/* The start is among the first lines but for per-CPU variables, and all of them take long. */
#define KALLSYMS_LINES 10000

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
	char path[32], text[512], pattern[32];
	const char *found;

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	snprintf(pattern, sizeof(pattern), "\n%s:", key);
	found = file_read_text(path, text, sizeof(text)) ? strstr(text, pattern) : NULL;
	return found ? atoi(found + strlen(pattern)) : -1;
}

bool proc_comm(pid_t pid, pid_t tid, char name[PROC_COMM_SIZE])
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, tid);
	return file_read_text(path, name, PROC_COMM_SIZE);
}

uint64_t proc_kernel_start(const char **symbol)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t start = 0;
	char line[1024];

	if (!file)
		return 0;
	for (int i = 0; !start && i < KALLSYMS_LINES && fgets(line, sizeof(line), file); i++) {
		*symbol = strstr(line, " _stext\n") ? "_stext" : "_text";
		if (strstr(line, " _stext\n") || strstr(line, " _text\n"))
			start = strtoull(line, NULL, 16);
	}
	fclose(file);
	return start;
}
