// SPDX-License-Identifier: GPL-2.0
/*
 * Watches how cgroups spend their quotas. All cgroups are sampled together, as often as the
 * shortest period asks for.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/clock.h"
#include "cli/message.h"
#include "count/cgroupfs.h"
#include "target/cgroup.h"
#include "why/quotas.h"

/* The kernel brings a running task's time up to date at each tick, and no tick is shorter. */
#define SHORTEST_STEP	NSEC_PER_MSEC
/* So many samples are kept of a cgroup. Of those before, only the demand stays. */
#define MAX_SAMPLES	8192

struct quota {
	char *path;
	int fd;			/* its cpu.stat */
	uint64_t quota, period;
	struct usage_sample *samples;
	size_t nr_samples;
	struct demand demand;
};

struct quotas {
	pthread_t thread;
	pthread_mutex_t lock;	/* for all that follows */
	pthread_cond_t changed;
	struct quota *quota;
	size_t nr;
	int64_t step;
	bool closing;
};

static void settle_demand(struct quota *q)
{
	const struct demand demand = demand_find(q->samples, q->nr_samples, q->quota, q->period);

	if (demand.time > q->demand.time)
		q->demand = demand;
}

static void take_sample(struct quota *q)
{
	uint64_t used, throttled;
	char text[1024];
	const ssize_t length = pread(q->fd, text, sizeof(text) - 1, 0);

	text[MAX(length, 0)] = '\0';
	if (!cgroupfs_field(text, "usage_usec ", &used) ||
	    !cgroupfs_field(text, "\nthrottled_usec ", &throttled))
		return;
	/* The later half stays, so that a burst which is cut here is seen whole next time. */
	if (q->nr_samples == MAX_SAMPLES) {
		settle_demand(q);
		q->nr_samples /= 2;
		memcpy(q->samples, q->samples + q->nr_samples, q->nr_samples * sizeof(*q->samples));
	}
	*array_push(q->samples, q->nr_samples) =
		(struct usage_sample){ monotonic_ns(), used * 1000, throttled * 1000 };
}

static void *sample_all(void *context)
{
	struct quotas *quotas = context;

	pthread_mutex_lock(&quotas->lock);
	while (!quotas->closing) {
		const int64_t next = monotonic_ns() + quotas->step;
		const struct timespec until = { next / NSEC_PER_SEC, next % NSEC_PER_SEC };

		for (size_t i = 0; i < quotas->nr; i++)
			take_sample(&quotas->quota[i]);
		pthread_cond_clockwait(&quotas->changed, &quotas->lock, CLOCK_MONOTONIC, &until);
	}
	pthread_mutex_unlock(&quotas->lock);
	return NULL;
}

struct quotas *quotas_open(void)
{
	struct quotas *quotas = xcalloc(1, sizeof(*quotas));

	*quotas = (struct quotas){
		.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
		.step = NSEC_PER_SEC,
	};
	errno = pthread_create(&quotas->thread, NULL, sample_all, quotas);
	if (errno)
		die("cannot start a thread: %m");
	return quotas;
}

static bool open_quota(struct quota *q, const char *path)
{
	struct cgroup cgroup;
	char text[64];

	if (cgroup_open_path(&cgroup, path))
		return false;
	cgroupfs_read(cgroup.fd, "cpu.max", text, sizeof(text));
	cgroupfs_field(text, "", &q->quota);
	cgroupfs_field(text, " ", &q->period);
	q->quota *= 1000;
	q->period *= 1000;
	q->fd = q->quota ? openat(cgroup.fd, "cpu.stat", O_RDONLY | O_CLOEXEC) : -1;
	cgroup_close(&cgroup);
	return q->fd >= 0;
}

void quotas_add(struct quotas *quotas, const char *path, size_t most)
{
	struct quota q = {};

	/* Only this thread changes the list. */
	for (size_t i = 0; i < quotas->nr; i++)
		if (!strcmp(quotas->quota[i].path, path))
			return;
	if (quotas->nr >= most || !open_quota(&q, path))
		return;
	q.path = xstrdup(path);
	pthread_mutex_lock(&quotas->lock);
	*array_push(quotas->quota, quotas->nr) = q;
	quotas->step = MIN(quotas->step, MAX((int64_t)q.period / SAMPLES_PER_PERIOD, SHORTEST_STEP));
	pthread_cond_signal(&quotas->changed);
	pthread_mutex_unlock(&quotas->lock);
}

void quotas_close(struct quotas *quotas, struct evidence *evidence)
{
	pthread_mutex_lock(&quotas->lock);
	quotas->closing = true;
	pthread_cond_signal(&quotas->changed);
	pthread_mutex_unlock(&quotas->lock);
	pthread_join(quotas->thread, NULL);
	for (size_t i = 0; i < quotas->nr; i++) {
		struct quota *q = &quotas->quota[i];
		struct cgroup_facts *facts = evidence_add(evidence, q->path);

		settle_demand(q);
		facts->demand = q->demand;
		facts->quota = q->quota;
		facts->period = q->period;
		close(q->fd);
		free(q->samples);
		free(q->path);
	}
	free(quotas->quota);
	free(quotas);
}
