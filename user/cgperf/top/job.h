/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a function on a thread of its own, so that the screen stays alive meanwhile. */
#ifndef CGPERF_TOP_JOB_H
#define CGPERF_TOP_JOB_H

#include <pthread.h>
#include <stdbool.h>

/* Starts zeroed. */
struct job {
	pthread_t thread;
	bool started;
};

/* None may be running. Where there can be no thread, the function has run on return. */
void job_start(struct job *job, void *(*function)(void *context), void *context);
bool job_is_running(struct job *job);
void job_wait(struct job *job);

#endif
