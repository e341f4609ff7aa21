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
#include "gather/quotas.h"
#include "target/cgroup.h"

/* The kernel brings a running task's time up to date at each tick, and no tick is shorter. */
#define SHORTEST_STEP	NSEC_PER_MSEC
/* So many samples are kept of a cgroup. Of those before, only the demand stays. */
#define MAX_SAMPLES	8192
#define DEFAULT_PERIOD	(100 * NSEC_PER_MSEC)
#define NO_QUOTA	(1ULL << 62)

struct quota {
	char *path;
	uint64_t inode;
	int fd;			/* its cpu.stat */
	uint64_t quota, period;
	struct usage_sample *samples;
	size_t nr_samples;
	struct demand demand;
	int64_t added;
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

	/* Throttles without a quota mean that one came and went, of unknown size. */
	if (demand.time > q->demand.time && demand.time < NO_QUOTA)
		q->demand = demand;
}

static void take_sample(struct quota *q)
{
	uint64_t used, throttled;
	char text[1024];
	const ssize_t length = pread(q->fd, text, sizeof(text) - 1, 0);

	text[MAX(length, 0)] = '\0';
	if (!cgroup_field(text, "usage_usec ", &used))
		return;
	cgroup_field(text, "\nthrottled_usec ", &throttled);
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
		if (quotas->nr)
			pthread_cond_clockwait(&quotas->changed, &quotas->lock, CLOCK_MONOTONIC,
					       &until);
		else
			pthread_cond_wait(&quotas->changed, &quotas->lock);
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

static void read_limit(struct quota *q, const struct cgroup *cgroup)
{
	char text[64];

	cgroup_read(cgroup->fd, "cpu.max", text, sizeof(text));
	cgroup_field(text, "", &q->quota);
	cgroup_field(text, " ", &q->period);
	q->quota = q->quota * 1000 ?: NO_QUOTA;
	q->period = q->period * 1000 ?: DEFAULT_PERIOD;
}

static bool open_quota(struct quota *q, const char *path, bool even_unlimited)
{
	struct cgroup cgroup;

	if (cgroup_open_path(&cgroup, path))
		return false;
	*q = (struct quota){ .inode = cgroup.id, .fd = -1, .added = monotonic_ns() };
	read_limit(q, &cgroup);
	if (q->quota != NO_QUOTA || even_unlimited)
		q->fd = openat(cgroup.fd, "cpu.stat", O_RDONLY | O_CLOEXEC);
	cgroup_close(&cgroup);
	return q->fd >= 0;
}

/* The quota may have changed among the samples. A throttle proves only that the lower was used. */
static void settle_with_change(struct quota *q, const struct quota *new)
{
	q->quota = MIN((double)q->quota, (double)new->quota * q->period / new->period);
	settle_demand(q);
}

/* A demand is for one period, so it stays only if that does. */
static void start_over(struct quota *q, const struct quota *new)
{
	settle_with_change(q, new);
	close(q->fd);
	if (q->period != new->period)
		q->demand = (struct demand){};
	*q = (struct quota){
		q->path, new->inode, new->fd, new->quota, new->period, q->samples, 0, q->demand,
		new->added,
	};
}

bool quotas_add(struct quotas *quotas, const char *path, size_t most, bool even_unlimited)
{
	struct quota q = {};
	size_t i = 0;

	/* Only this thread changes the list. */
	while (i < quotas->nr && strcmp(quotas->quota[i].path, path))
		i++;
	if ((i == quotas->nr && i >= most) || !open_quota(&q, path, even_unlimited))
		return false;
	pthread_mutex_lock(&quotas->lock);
	if (i == quotas->nr) {
		q.path = xstrdup(path);
		*array_push(quotas->quota, quotas->nr) = q;
	} else if (q.inode != quotas->quota[i].inode || q.quota != quotas->quota[i].quota ||
		   q.period != quotas->quota[i].period) {
		start_over(&quotas->quota[i], &q);
	} else {
		close(q.fd);
	}
	quotas->step =
		MIN(quotas->step, MAX((int64_t)q.period / SAMPLES_PER_PERIOD, SHORTEST_STEP));
	pthread_cond_signal(&quotas->changed);
	pthread_mutex_unlock(&quotas->lock);
	return true;
}

const char *quotas_demand(struct quotas *quotas, size_t index, struct demand *demand,
			  uint64_t *period)
{
	struct quota q, now = {};
	struct cgroup cgroup;
	bool exists;

	if (index >= quotas->nr)
		return NULL;
	exists = !cgroup_open_path(&cgroup, quotas->quota[index].path);
	if (exists) {
		read_limit(&now, &cgroup);
		cgroup_close(&cgroup);
	}
	pthread_mutex_lock(&quotas->lock);
	/* A copy, as more samples may yet show that a backlog was less than it seems now. */
	q = quotas->quota[index];
	settle_with_change(&q, exists ? &now : &q);
	pthread_mutex_unlock(&quotas->lock);
	*demand = q.demand;
	*period = q.period;
	return q.path;
}

void quotas_note(struct quotas *quotas, struct evidence *evidence)
{
	struct demand demand;
	const char *path;
	uint64_t period;

	for (size_t i = 0; (path = quotas_demand(quotas, i, &demand, &period)); i++)
		if (demand.was_throttled && account_period(evidence_find(evidence, path)) == period)
			evidence_get(evidence, path)->demand = demand;
}

void quotas_drop_older(struct quotas *quotas, int64_t age)
{
	const int64_t now = monotonic_ns();

	pthread_mutex_lock(&quotas->lock);
	for (size_t i = quotas->nr; i--;) {
		struct quota *q = &quotas->quota[i];

		if (now - q->added < age)
			continue;
		close(q->fd);
		free(q->samples);
		free(q->path);
		*q = quotas->quota[--quotas->nr];
	}
	if (!quotas->nr)
		quotas->step = NSEC_PER_SEC;
	pthread_mutex_unlock(&quotas->lock);
}

void quotas_close(struct quotas *quotas)
{
	quotas_drop_older(quotas, 0);
	pthread_mutex_lock(&quotas->lock);
	quotas->closing = true;
	pthread_cond_signal(&quotas->changed);
	pthread_mutex_unlock(&quotas->lock);
	pthread_join(quotas->thread, NULL);
	free(quotas->quota);
	free(quotas);
}
