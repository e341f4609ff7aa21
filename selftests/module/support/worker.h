/* SPDX-License-Identifier: GPL-2.0 */
/* Processes and threads that sleep until a test tells them what to do. */
#ifndef WORKER_H
#define WORKER_H

#include <linux/types.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/types.h>

typedef long action_t(long argument);

/* In shared memory. */
struct worker {
	pid_t pid, tid;		/* in the test's pid namespace */
	volatile bool stop;	/* ends an endless action */
	volatile unsigned long progress;
	sem_t go, done;
	action_t *action;
	long argument, result;
};

/* The worker that the caller is. */
extern __thread struct worker *this_worker;

/* A process on that CPU, in that cgroup, which is made if need be. It has no open file. */
struct worker *worker_start(const char *cgroup, int cpu);
/* A NULL parent is the caller. */
struct worker *worker_fork(struct worker *parent);
struct worker *worker_thread(struct worker *parent);
void worker_exec(struct worker *worker);
/* Ends just the thread, and returns once it has left its cgroup. */
void worker_exit(struct worker *worker);
/* Ends a process from worker_start(), and reaps it. */
void worker_kill(struct worker *worker);

void worker_post(struct worker *worker, action_t *action, long argument);
long worker_wait(struct worker *worker);
long worker_stop(struct worker *worker);
/* Waits until it has left its CPU, so that the kernel's figures for it stand still. */
void worker_settle(const struct worker *worker);
/* Waits until an endless action has gone round once more. */
void worker_see_progress(const struct worker *worker);

long worker_run(struct worker *worker, action_t *action, long argument);
#define run(worker, action, argument) worker_run(worker, action, (long)(argument))

#endif
