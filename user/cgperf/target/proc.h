/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc shows. A task may be gone at any moment. */
#ifndef CGPERF_TARGET_PROC_H
#define CGPERF_TARGET_PROC_H

#include <stdbool.h>
#include <sys/types.h>

#define PROC_COMM_SIZE 72

/* After "unshare --pid" alone, /proc still has the numbers of the outer namespace. */
bool proc_has_our_pids(void);

/* In rising order, for the caller to free. */
pid_t *proc_processes(size_t *count);
pid_t *proc_threads(pid_t pid, size_t *count);
int pid_compare(const void *a, const void *b);

/* The last number on a line of the task's status file, such as "Tgid", or -1. */
pid_t proc_status(pid_t tid, const char *key);
bool proc_comm(pid_t pid, pid_t tid, char name[PROC_COMM_SIZE]);
/* The path of its cgroup, allocated; or NULL. */
char *proc_cgroup(pid_t tid);

struct proc_stat {
	char state;
	int threads;
	unsigned long long start_ticks;	/* since boot */
};

/* A task's stat file, or -1. It stays that task's when the number is used again. */
int proc_stat_open(pid_t tid);
/* False if the task is gone. */
bool proc_stat_read(int fd, struct proc_stat *stat);

#endif
