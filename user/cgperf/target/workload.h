/* SPDX-License-Identifier: GPL-2.0 */
/* The command that is run while measuring. */
#ifndef CGPERF_TARGET_WORKLOAD_H
#define CGPERF_TARGET_WORKLOAD_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/* A command. It is killed if the tool exits while it runs. Zeroed, this is "no command". */
struct workload {
	pid_t pid;		/* 0 once it is reaped */
	int status;		/* then: its exit status, or 128 plus its signal */
	struct rusage usage;
	const char *name;
	int socket;
};

struct cgroup;

/* Forks, moves the child to @enter unless that is NULL, and holds it just before exec. */
void workload_prepare(struct workload *workload, char *const *argv, const struct cgroup *enter);
/* Lets it go and waits for the exec. If that fails: one line, and exit with 127 or 126. */
void workload_start(struct workload *workload);
/* Reaps it if it has ended, without waiting. signals_open() becomes readable when it does. */
bool workload_ended(struct workload *workload);
/* Unless it has ended: sends it and its descendants @signal, then SIGKILL, and reaps it. */
void workload_stop(struct workload *workload, int signal);

#endif
