// SPDX-License-Identifier: GPL-2.0
/* Lent counters: which perf events may be read under the runqueue lock, and holding them. */

#include <linux/file.h>
#include <linux/magic.h>

#include "compat.h"
#include "counter.h"
#include "memory.h"

#define refuse(extack, why) ({ NL_SET_ERR_MSG(extack, why); -EINVAL; })

/* perf's file operations are private, but only the kernel names anonymous inodes. */
static bool is_perf_event(const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;

	return dentry->d_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       !strcmp(dentry->d_name.name, "[perf_event]");
}

/* Returns an enum cgperf_reading, or an error. */
static int classify(const struct perf_event *event, unsigned int cpu,
		    struct netlink_ext_ack *extack)
{
	/* A departing PMU marks the event, takes this mutex, and only then clears event->pmu. */
	lockdep_assert_held(&event->mmap_mutex);
	if (cgperf_event_is_revoked(event))
		return refuse(extack, "the event's PMU is gone");
	if (event->attach_state & PERF_ATTACH_TASK)
		return refuse(extack, "the event follows a task; open it with pid -1");
	if (cgperf_event_has_cgroup(event))
		return refuse(extack, "the event follows a cgroup; open it with pid -1");
	if (event->cpu != cpu)
		return refuse(extack, "the event counts on another CPU");
	if (event->attr.inherit)
		return refuse(extack, "an inherited event cannot be lent");
	if (event->attr.sample_period)
		return refuse(extack, "a sampling event cannot be lent");
	if (event->pmu->setup_aux || event->attr.aux_output)
		return refuse(extack, "an AUX event cannot be lent");

	if (cgperf_event_is_software(event)) {
		switch (event->attr.config) {
		case PERF_COUNT_SW_CONTEXT_SWITCHES:
		case PERF_COUNT_SW_CGROUP_SWITCHES:
			return refuse(extack, "switch events fire too late; rows count switches");
		case PERF_COUNT_SW_CPU_CLOCK:
			return CGPERF_READ_CLOCK;
		case PERF_COUNT_SW_TASK_CLOCK:
			return CGPERF_READ_PMU;
		default:
			return CGPERF_READ_COUNT;
		}
	}
	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		return CGPERF_READ_COUNT;
	if (event->pmu->task_ctx_nr != perf_hw_context)
		return refuse(extack, "only core, software and tracepoint events can be lent");
	if (cgperf_event_is_topdown(event))
		return refuse(extack, "reading a topdown event would stop the PMU");
	return CGPERF_READ_PMU;
}

static int borrow(struct cgperf_counter *counter, int fd, unsigned int cpu,
		  struct netlink_ext_ack *extack)
{
	int reading;

	counter->reading = CGPERF_READ_NOTHING;
	if (fd == -1)
		return 0;
	counter->file = fget(fd);
	if (!counter->file) {
		NL_SET_ERR_MSG(extack, "a counter's descriptor is not open");
		return -EBADF;
	}
	if (!is_perf_event(counter->file))
		return refuse(extack, "the descriptor is not a perf event");
	counter->event = counter->file->private_data;
	mutex_lock(&counter->event->mmap_mutex);
	reading = classify(counter->event, cpu, extack);
	mutex_unlock(&counter->event->mmap_mutex);
	if (reading < 0)
		return reading;
	counter->reading = reading;
	return 0;
}

/* A leader that is not held could be closed, which would set its siblings running free. */
static bool holds_leader(const struct cgperf_counters *counters, const struct perf_event *event)
{
	const struct perf_event *leader = READ_ONCE(event->group_leader);

	for (const struct cgperf_counter *c = counters->slot; c != counters->end; c++)
		if (c->event == leader)
			return true;
	return false;
}

/* If one of @fds is the cause of an error, sets *@refused to its index. */
struct cgperf_counters *cgperf_counters_borrow(const s32 *fds, unsigned int n, unsigned int cpu,
					       int *refused, struct netlink_ext_ack *extack)
{
	struct cgperf_counters *counters = cgperf_alloc(struct_size(counters, slot, n));
	unsigned int i;
	int err;

	if (!counters)
		return ERR_PTR(-ENOMEM);
	counters->end = counters->slot + n;
	for (i = 0; i < n; i++) {
		err = borrow(&counters->slot[i], fds[i], cpu, extack);
		if (err)
			goto fail;
	}
	for (i = 0; i < n; i++) {
		if (counters->slot[i].event && !holds_leader(counters, counters->slot[i].event)) {
			err = refuse(extack, "an event is lent without its group's leader");
			goto fail;
		}
	}
	return counters;

fail:
	*refused = i;
	cgperf_counters_return(counters);
	return ERR_PTR(err);
}

/* Their CPU must be done with them. Takes NULL. */
void cgperf_counters_return(struct cgperf_counters *counters)
{
	if (!counters)
		return;
	for (const struct cgperf_counter *c = counters->slot; c != counters->end; c++)
		if (c->file)
			fput(c->file);
	cgperf_free(counters, struct_size(counters, slot, counters->end - counters->slot));
}

enum cgperf_counter_state cgperf_counter_state(const struct cgperf_counter *counter)
{
	const struct perf_event *event = counter->event;
	const struct perf_event *leader;
	enum perf_event_state state;

	if (!event)
		return CGPERF_COUNTER_EMPTY;
	/* Its leader is a held one or, once hotplug has broken up the group, itself. */
	leader = READ_ONCE(event->group_leader);
	state = min_t(int, READ_ONCE(event->state), READ_ONCE(leader->state));
	if (state == PERF_EVENT_STATE_ERROR)
		return CGPERF_COUNTER_ERROR;
	if (state <= PERF_EVENT_STATE_OFF ||
	    !(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
		return CGPERF_COUNTER_OFF;
	return CGPERF_COUNTER_ON;
}
