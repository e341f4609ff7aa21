// SPDX-License-Identifier: LGPL-2.1
/* The module's commands, one function each. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "client.h"
#include "internal/reason.h"

struct cgperf *cgperf_open(void)
{
	struct cgperf *cgperf = calloc(1, sizeof(*cgperf));
	const int err = cgperf ? cgperf_netlink_open(&cgperf->netlink, true) : cgperf_no_memory();

	if (err) {
		free(cgperf);
		errno = -err;
		return NULL;
	}
	pthread_mutex_init(&cgperf->lock, NULL);
	cgperf->stall_fd = -1;
	return cgperf;
}

void cgperf_close(struct cgperf *cgperf)
{
	if (!cgperf)
		return;
	cgperf_lend_free(&cgperf->counters);
	cgperf_netlink_close(&cgperf->netlink);
	if (cgperf->stall_fd >= 0)
		close(cgperf->stall_fd);
	free(cgperf->stalls.slices);
	free(cgperf->dump.counts);
	free(cgperf);
}

/* Holds the lock until call(). */
static struct nlmsghdr *request(struct cgperf *cgperf, enum cgperf_cmd command, uint16_t flags)
{
	pthread_mutex_lock(&cgperf->lock);
	return cgperf_netlink_request(&cgperf->netlink, command, flags);
}

static int call(struct cgperf *cgperf, netlink_reply_fn *take, void *context)
{
	const int err = cgperf_netlink_call(&cgperf->netlink, take, context);

	pthread_mutex_unlock(&cgperf->lock);
	return err;
}

const struct cgperf_info *cgperf_info(struct cgperf *cgperf)
{
	request(cgperf, CGPERF_CMD_INFO, 0);
	return call(cgperf, cgperf_decode_info, &cgperf->info) ? NULL : &cgperf->info;
}

static int check_subject(enum cgperf_subject subject, uint64_t id)
{
	if (subject > CGPERF_CGROUP_FD || (subject != CGPERF_CGROUP_ID && id > INT32_MAX))
		return cgperf_fail(EINVAL, "that is no thread, process or cgroup");
	return 0;
}

static void put_subject(struct nlmsghdr *message, enum cgperf_subject subject, uint64_t id)
{
	if (subject == CGPERF_CGROUP_ID)
		mnl_attr_put_u64(message, CGPERF_A_CGROUP_ID, id);
	else if (subject == CGPERF_CGROUP_FD)
		mnl_attr_put_u32(message, CGPERF_A_CGROUP_FD, id);
	else if (subject == CGPERF_THREAD)
		mnl_attr_put_u32(message, CGPERF_A_TID, id);
	else if (subject == CGPERF_PROCESS)
		mnl_attr_put_u32(message, CGPERF_A_PID, id);
}

int cgperf_label(struct cgperf *cgperf, enum cgperf_subject subject, uint64_t id,
		 enum cgperf_word word)
{
	struct nlmsghdr *message;

	if (check_subject(subject, id))
		return -EINVAL;
	message = request(cgperf, CGPERF_CMD_LABEL, 0);
	put_subject(message, subject, id);
	mnl_attr_put_u32(message, CGPERF_A_WORD, word);
	return call(cgperf, NULL, NULL);
}

static int send_observe(struct cgperf *cgperf, enum cgperf_owner_kind kind, uint32_t flags)
{
	struct nlmsghdr *message = request(cgperf, CGPERF_CMD_OBSERVE, 0);
	const struct counters *counters = &cgperf->counters;

	mnl_attr_put_u32(message, CGPERF_A_OWNER_KIND, kind);
	mnl_attr_put_u32(message, CGPERF_A_FLAGS, flags);
	mnl_attr_put_u32(message, CGPERF_A_NR_COUNTERS, counters->nr_slots);
	if (counters->cpu_mask)
		mnl_attr_put(message, CGPERF_A_CPUS, counters->mask_words * sizeof(uint32_t),
			     counters->cpu_mask);
	return call(cgperf, NULL, NULL);
}

static int check_slots(struct cgperf *cgperf)
{
	if (!cgperf->counters.nr_slots)
		return 0;
	if (!cgperf_info(cgperf))
		return -errno;
	if (cgperf->counters.nr_slots <= cgperf->info.max_counters)
		return 0;
	return cgperf_fail(E2BIG, "these events need %u counter slots and the module has %u: %s",
			   cgperf->counters.nr_slots, cgperf->info.max_counters, "name fewer");
}

int cgperf_observe(struct cgperf *cgperf, enum cgperf_owner_kind kind, uint32_t flags,
		   const struct cgperf_cpus *cpus, const struct cgperf_events *events)
{
	struct counters *counters = &cgperf->counters;
	struct dump *dump = &cgperf->dump;
	int err;

	if (cgperf->observing)
		return cgperf_fail(EALREADY, "this connection observes already");
	err = cgperf_lend_plan(counters, cpus, events) ?: check_slots(cgperf);
	dump->counts = err ? NULL : calloc(counters->nr_events + 1, sizeof(*dump->counts));
	err = err ?: dump->counts ? send_observe(cgperf, kind, flags) : cgperf_no_memory();
	if (err) {
		cgperf_lend_free(counters);
		free(dump->counts);
		dump->counts = NULL;
		return err;
	}
	cgperf->observing = true;
	dump->events = counters->events;
	dump->nr_events = counters->nr_events;
	return cgperf_lend_start(cgperf);
}

const char *cgperf_unsupported(const struct cgperf *cgperf, unsigned int index)
{
	return index < cgperf->counters.nr_events ? cgperf->counters.unsupported[index] : NULL;
}

int cgperf_watch(struct cgperf *cgperf, enum cgperf_subject subject, uint64_t id, bool on_exec)
{
	struct nlmsghdr *message;

	if (check_subject(subject, id))
		return -EINVAL;
	message = request(cgperf, CGPERF_CMD_WATCH, 0);
	if (subject == CGPERF_SELF)
		put_subject(message, CGPERF_THREAD, gettid());
	put_subject(message, subject, id);
	if (on_exec)
		mnl_attr_put(message, CGPERF_A_ON_EXEC, 0, "");
	return call(cgperf, NULL, NULL);
}

const struct cgperf_summary *cgperf_read(struct cgperf *cgperf, cgperf_visit_fn *visit,
					 void *context)
{
	struct dump *dump = &cgperf->dump;

	request(cgperf, CGPERF_CMD_READ, NLM_F_DUMP);
	dump->visit = visit;
	dump->context = context;
	dump->owner.id = 0;
	dump->summary.unlent = cgperf->counters.failures;
	return call(cgperf, cgperf_decode_record, dump) ? NULL : &dump->summary;
}

static int send_watch_stalls(struct cgperf *cgperf, int event_fd, uint64_t over, int cgroup_fd,
			     const char *region, bool slices, bool ongoing)
{
	struct nlmsghdr *message = request(cgperf, CGPERF_CMD_WATCH_STALLS, 0);
	char name[CGPERF_NAME_MAX + 1];

	mnl_attr_put_u64(message, CGPERF_A_OVER, over);
	mnl_attr_put_u32(message, CGPERF_A_EVENT_FD, event_fd);
	if (cgroup_fd >= 0)
		put_subject(message, CGPERF_CGROUP_FD, cgroup_fd);
	if (region && strlen(region) <= CGPERF_PATH_MAX)
		mnl_attr_put_strz(message, CGPERF_A_REGION, region);
	if (region)
		mnl_attr_put_strz(message, CGPERF_A_NAME, cgperf_region_escape(name, region));
	if (slices)
		mnl_attr_put(message, CGPERF_A_WITH_SLICES, 0, "");
	if (ongoing)
		mnl_attr_put(message, CGPERF_A_WITH_ONGOING, 0, "");
	return call(cgperf, NULL, NULL);
}

static int watch_stalls(struct cgperf *cgperf, uint64_t over, int cgroup_fd, const char *region,
			bool slices, bool ongoing)
{
	struct stall_dump *dump = &cgperf->stalls;
	int fd, err;

	if (slices && !dump->slices)
		dump->slices = calloc(CGPERF_MAX_SLICES, sizeof(*dump->slices));
	if (slices && !dump->slices)
		return cgperf_no_memory();
	fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (fd < 0)
		return cgperf_fail(errno, "cannot make an eventfd: %m");
	err = send_watch_stalls(cgperf, fd, over, cgroup_fd, region, slices, ongoing);
	if (err)
		close(fd);
	else
		cgperf->stall_fd = fd;
	return err ?: fd;
}

int cgperf_watch_stalls(struct cgperf *cgperf, uint64_t over, int cgroup_fd, const char *region,
			bool slices)
{
	return watch_stalls(cgperf, over, cgroup_fd, region, slices, false);
}

int cgperf_watch_ongoing(struct cgperf *cgperf, uint64_t over, int cgroup_fd, bool slices)
{
	return watch_stalls(cgperf, over, cgroup_fd, NULL, slices, true);
}

const struct cgperf_dropped *cgperf_read_stalls(struct cgperf *cgperf, cgperf_stall_fn *visit,
						void *context)
{
	struct stall_dump *dump = &cgperf->stalls;
	eventfd_t signals;

	/* First, so that a stall which misses this dump makes the descriptor readable again. */
	eventfd_read(cgperf->stall_fd, &signals);
	request(cgperf, CGPERF_CMD_READ_STALLS, NLM_F_DUMP);
	dump->visit = visit;
	dump->context = context;
	dump->nr_slices = 0;
	return call(cgperf, cgperf_decode_stall_record, dump) ? NULL : &dump->dropped;
}
