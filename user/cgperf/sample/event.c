// SPDX-License-Identifier: GPL-2.0
/* Fills in perf_event_attr for sampling, and tries each event once. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "cli/alloc.h"
#include "cli/file.h"
#include "cli/message.h"
#include "cli/options.h"
#include "internal/counter.h"
#include "internal/reason.h"
#include "sample/event.h"

#define DEFAULT_FREQUENCY 4000
#define MAX_PRECISION 3

#if defined(__x86_64__)
#define UNWIND_REGISTERS 0xff0fffULL	/* all but ds, es, fs and gs, which cannot be sampled */
#define SP_REGISTER 7
#define IP_REGISTER 8
#elif defined(__aarch64__)
#define UNWIND_REGISTERS 0x1ffffffffULL	/* x0 to x30, sp and pc */
#define SP_REGISTER 31
#define IP_REGISTER 32
#else
#define UNWIND_REGISTERS 0
#define SP_REGISTER 0
#define IP_REGISTER 0
#endif

static bool unsupported(int err)
{
	return err == ENOENT || err == ENODEV || err == ENXIO || err == EOPNOTSUPP;
}

int event_fail(const char *name)
{
	if (errno == EACCES || errno == EPERM)
		return cgperf_fail(errno, "no permission to sample %s; %s", name,
				   "run as root, or lower kernel.perf_event_paranoid");
	if (unsupported(errno))
		return cgperf_fail(errno, "this machine cannot sample %s; see 'cgperf list'", name);
	return cgperf_fail(errno, "cannot sample %s: %s", name, strerror(errno));
}

/*
 * perf's unwinder reads a file's tables through its mappings that are not executable.
 *
 * Never set attr.build_id. Some kernels, 6.17.13 among them, then flag the same mapping as having
 * a build id for every other profiler too, which takes an inode for one. See describe_build_id().
 */
void event_set_tracking(struct perf_event_attr *attr, bool on, bool unwinds)
{
	attr->mmap = on;
	attr->mmap2 = on;
	attr->mmap_data = on && unwinds;
	attr->comm = on;
	attr->comm_exec = on;
	attr->task = on;
	attr->cgroup = on;
	attr->ksymbol = on;
}

static uint64_t sample_max_frequency(void)
{
	char text[32];

	if (!file_read_text("/proc/sys/kernel/perf_event_max_sample_rate", text, sizeof(text)))
		return DEFAULT_FREQUENCY;
	return strtoull(text, NULL, 10);
}

uint64_t sample_parse_frequency(const char *arg)
{
	const uint64_t most = sample_max_frequency();
	const uint64_t asked = strcmp(arg, "max") ? (uint64_t)option_number("-F", arg, 1, INT_MAX) :
						    most;

	if (asked > most)
		warning("sampling at %" PRIu64 " Hz: see kernel.perf_event_max_sample_rate", most);
	return asked;
}

static void set_rate(struct perf_event_attr *attr, const struct sampling *sampling)
{
	if (attr->sample_period)
		return;
	attr->freq = sampling->frequency ||
		     (!sampling->period && attr->type != PERF_TYPE_TRACEPOINT);
	if (attr->freq)
		attr->sample_freq = MIN(sampling->frequency ?: DEFAULT_FREQUENCY,
					sample_max_frequency());
	else
		attr->sample_period = sampling->period ?: 1;
}

static void set_fields(struct perf_event_attr *attr, const struct sampling *sampling)
{
	attr->sample_id_all = 1;
	attr->sample_type = SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_CGROUP;
	/* A software event that is asked for its period ignores a fixed one. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	if (sampling->call_graph != CALL_GRAPH_NONE)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (sampling->call_graph == CALL_GRAPH_DWARF) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = UNWIND_REGISTERS;
		attr->sample_stack_user = sampling->stack_bytes;
		attr->exclude_callchain_user = 1;
	}
}

static void rename_event(struct sample_event *event, char *name)
{
	free(event->name);
	event->name = name;
}

/* Closes @fd. */
static int try_filter(const struct sample_event *event, int fd)
{
	const bool refused = event->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter);

	close(fd);
	if (refused)
		return cgperf_fail(EINVAL, "%s refuses the filter '%s'; %s", event->name,
				   event->filter, "its format file in tracefs lists its fields");
	return 0;
}

static int try_event(struct sample_event *event, bool modified)
{
	struct perf_event_attr *attr = &event->attr;
	const int cpu = event->cpus ? event->cpus->cpu[0] : -1;
	const int fd = cgperf_perf_event_open(attr, 0, cpu, -1, 0);

	if (fd >= 0)
		return try_filter(event, fd);
	if (errno == EACCES && !modified && !attr->exclude_kernel) {
		attr->exclude_kernel = 1;
		attr->exclude_hv = 1;
		if (!try_event(event, true)) {
			rename_event(event, xasprintf("%s:u", event->name));
			return 0;
		}
		return -errno;
	}
	/* PMUs refuse a precision that they lack with one error or another. */
	if (attr->precise_ip) {
		attr->precise_ip--;
		return try_event(event, modified);
	}
	if (errno == EINVAL && attr->use_clockid && attr->type != PERF_TYPE_SOFTWARE &&
	    attr->clockid != CLOCK_MONOTONIC && attr->clockid != CLOCK_MONOTONIC_RAW)
		return cgperf_fail(EINVAL, "cannot sample %s with that clock; use -k monotonic",
				   event->name);
	if (!unsupported(errno) || attr->type != PERF_TYPE_HARDWARE ||
	    attr->config != PERF_COUNT_HW_CPU_CYCLES)
		return event_fail(event->name);
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	rename_event(event, xasprintf("cpu-clock%s", strchrnul(event->name, ':')));
	return try_event(event, modified);
}

/* perf's modifier P. Modifiers end the name, after a colon or after a PMU's terms. */
static bool wants_most_precise(const struct cgperf_event *event)
{
	const char *mark = strrchr(event->name, '/') ?: strrchr(event->name, ':');

	return mark && strchr(mark, 'P') && !mark[1 + strspn(mark + 1, ":ukhpPGHSDIWe")] &&
	       event->attr->type != PERF_TYPE_TRACEPOINT;
}

static int add_event(struct sample_events *events, const struct cgperf_event *asked,
		     const struct sampling *sampling)
{
	struct sample_event *event;
	int err;

	if (!asked->attr)
		return cgperf_fail(EINVAL, "%s can be counted but not sampled", asked->name);
	event = array_push(events->event, events->nr);
	*event = (struct sample_event){
		xstrdup(asked->name), *asked->attr, asked->leader, asked->cpus,
		events->nr <= sampling->nr_filters ? sampling->filters[events->nr - 1] : NULL
	};
	event->attr.use_clockid = sampling->has_clock;
	event->attr.clockid = sampling->clock;
	event->attr.disabled = 1;
	set_rate(&event->attr, sampling);
	set_fields(&event->attr, sampling);
	event_set_tracking(&event->attr, events->nr == 1, event->attr.sample_stack_user);
	/* While all cores of its kind are offline, it is opened nowhere. */
	if (event->cpus && !event->cpus->nr)
		return 0;
	if (wants_most_precise(asked))
		event->attr.precise_ip = MAX_PRECISION;
	err = try_event(event, asked->modified);
	if (!err && event->attr.precise_ip < asked->attr->precise_ip)
		warning("%s: this machine has precision %u at most, so samples may skid",
			asked->name, event->attr.precise_ip);
	return err;
}

uint64_t sample_user_ip(const struct sample *sample)
{
	return sample->regs[__builtin_popcountll(sample->regs_mask & ((1ULL << IP_REGISTER) - 1))];
}

/* It samples every switch; sample/off_cpu.c turns those samples into what the name promises. */
static int add_off_cpu_event(struct sample_events *events, const struct sampling *sampling)
{
	struct sample_event *event = array_push(events->event, events->nr);
	struct perf_event_attr *attr = &event->attr;
	int fd;

	event->name = xstrdup(OFF_CPU_EVENT);
	event->leader = events->nr - 1;
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
		.disabled = 1,
		.exclude_callchain_kernel = 1,
		.use_clockid = 1,
		.clockid = sampling->clock,
	};
	set_fields(attr, sampling);
	attr->sample_type |= PERF_SAMPLE_REGS_USER;
	attr->sample_regs_user |= 1ULL << SP_REGISTER | 1ULL << IP_REGISTER;
	event_set_tracking(attr, events->nr == 1, attr->sample_stack_user);
	fd = cgperf_perf_event_open(attr, 0, -1, -1, 0);
	if (fd == -EACCES)
		return cgperf_fail(EACCES, "--off-cpu samples in the kernel; %s",
				   "run as root, or set kernel.perf_event_paranoid to 1");
	return fd < 0 ? event_fail(event->name) : close(fd);
}

int sample_events_choose(struct sample_events *events, const struct sampling *sampling)
{
	const struct cgperf_events *asked = sampling->events;
	int err = 0;

	*events = (struct sample_events){ .asked = *sampling };
	if (sampling->call_graph == CALL_GRAPH_DWARF && !UNWIND_REGISTERS)
		return cgperf_fail(EOPNOTSUPP, "--call-graph dwarf needs x86-64 or arm64; use fp");
	if (sampling->off_cpu && !UNWIND_REGISTERS)
		return cgperf_fail(EOPNOTSUPP, "--off-cpu needs x86-64 or arm64");
	if ((!asked || !cgperf_events_count(asked)) &&
	    (!sampling->off_cpu || sampling->frequency || sampling->period)) {
		events->defaults = cgperf_events_new();
		asked = events->defaults;
		err = asked ? cgperf_events_add(events->defaults, "cycles") : -ENOMEM;
	}
	for (unsigned int i = 0; !err && asked && i < cgperf_events_count(asked); i++)
		err = add_event(events, cgperf_events_get(asked, i), sampling);
	return err || !sampling->off_cpu ? err : add_off_cpu_event(events, sampling);
}

void sample_events_free(struct sample_events *events)
{
	for (unsigned int i = 0; i < events->nr; i++)
		free(events->event[i].name);
	free(events->event);
	cgperf_events_free(events->defaults);
}
