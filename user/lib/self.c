// SPDX-License-Identifier: LGPL-2.1
/* A thread that counts itself, with stock perf events. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal/counter.h"
#include "internal/reason.h"

struct cgperf_self {
	struct cgperf_events *events;
	unsigned int nr;
	int *fds;
};

static int open_counters(struct cgperf_self *self)
{
	const unsigned int nr = cgperf_events_count(self->events);

	self->fds = calloc(nr, sizeof(*self->fds));
	if (!self->fds)
		return cgperf_no_memory();
	for (; self->nr < nr; self->nr++) {
		const struct cgperf_event *event = cgperf_events_get(self->events, self->nr);
		const bool leads = event->leader == self->nr;
		struct perf_event_attr attr;
		int fd;

		if (!event->attr)
			return cgperf_fail(EOPNOTSUPP, "%s is not a perf event", event->name);
		attr = *event->attr;
		attr.disabled = leads;
		fd = cgperf_counter_open(event, &attr, 0, -1, leads ? -1 : self->fds[event->leader],
					 0);
		if (cgperf_counter_unsupported(fd))
			return cgperf_fail(EOPNOTSUPP, "%s is not supported: %s", event->name,
					   cgperf_reason());
		if (fd < 0)
			return fd;
		self->fds[self->nr] = fd;
	}
	return 0;
}

struct cgperf_self *cgperf_self_open(const char *list)
{
	struct cgperf_self *self = calloc(1, sizeof(*self));
	int err;

	if (self)
		self->events = cgperf_events_new();
	err = self && self->events ? cgperf_events_add(self->events, list) : cgperf_no_memory();
	err = err ?: open_counters(self);
	if (!err)
		return self;
	cgperf_self_close(self);
	errno = -err;
	return NULL;
}

const struct cgperf_events *cgperf_self_events(const struct cgperf_self *self)
{
	return self->events;
}

static int ioctl_leaders(const struct cgperf_self *self, unsigned long request)
{
	for (unsigned int i = 0; i < self->nr; i++)
		if (cgperf_events_get(self->events, i)->leader == i && ioctl(self->fds[i], request))
			return cgperf_fail(errno, "cannot start or stop a counter: %m");
	return 0;
}

int cgperf_self_start(struct cgperf_self *self)
{
	return ioctl_leaders(self, PERF_EVENT_IOC_ENABLE);
}

int cgperf_self_stop(struct cgperf_self *self)
{
	return ioctl_leaders(self, PERF_EVENT_IOC_DISABLE);
}

int cgperf_self_read(const struct cgperf_self *self, unsigned int index, uint64_t *count)
{
	const struct cgperf_event *event = cgperf_events_get(self->events, index);
	struct cgperf_count values;
	const int err = event ? cgperf_counter_read(self->fds[index], &values) : -ERANGE;

	if (err)
		return err;
	if (!values.running)
		return cgperf_fail(ENODATA, "%s was not counted", event->name);
	*count = cgperf_counter_scale(values.count, values.enabled, values.running);
	return 0;
}

void cgperf_self_close(struct cgperf_self *self)
{
	if (!self)
		return;
	while (self->nr)
		close(self->fds[--self->nr]);
	cgperf_events_free(self->events);
	free(self->fds);
	free(self);
}
