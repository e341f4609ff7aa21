/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc shows. A task may be gone at any moment. */
#ifndef CGPERF_TARGET_PROC_H
#define CGPERF_TARGET_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define PROC_COMM_SIZE 72

/* After "unshare --pid" alone, /proc still has the numbers of the outer namespace. */
bool proc_has_our_pids(void);

/* In rising order, for the caller to free. */
pid_t *proc_processes(size_t *count);
pid_t *proc_threads(pid_t pid, size_t *count);
int pid_compare(const void *a, const void *b);

/* A number from the task's status file, such as "Tgid", or -1. */
pid_t proc_status(pid_t tid, const char *key);
bool proc_comm(pid_t pid, pid_t tid, char name[PROC_COMM_SIZE]);

/* The address of _text or _stext, as @symbol says, or 0 if it is hidden from this user. */
uint64_t proc_kernel_start(const char **symbol);

#endif
