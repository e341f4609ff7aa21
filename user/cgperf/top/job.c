// SPDX-License-Identifier: GPL-2.0
/* A thread that is joined when it is next asked about. */
#include "top/job.h"

void job_start(struct job *job, void *(*function)(void *context), void *context)
{
	job->started = !pthread_create(&job->thread, NULL, function, context);
	if (!job->started)
		function(context);
}

bool job_is_running(struct job *job)
{
	return job->started = job->started && pthread_tryjoin_np(job->thread, NULL);
}

void job_wait(struct job *job)
{
	if (job->started)
		pthread_join(job->thread, NULL);
	job->started = false;
}
