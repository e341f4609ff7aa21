/* SPDX-License-Identifier: LGPL-2.1 */
/*
 * libcgperf: see libcgperf(3).
 *
 * A function that fails returns a negative errno value, or NULL with errno set, and leaves a
 * sentence for cgperf_reason(). The library never prints or exits. It allocates every struct
 * itself, so members may be added at their ends.
 */
#ifndef CGPERF_H
#define CGPERF_H

#include <linux/cgperf.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/**
 * cgperf_reason() - say why this thread's last failed call failed
 *
 * Return: One line, without a newline.
 */
const char *cgperf_reason(void);

/* CPU numbers in rising order, each once. */
struct cgperf_cpus {
	unsigned int nr;
	int *cpu;
};

/**
 * cgperf_cpus_parse() - make a set of CPUs from a list
 * @list: such as "0,2-3"
 *
 * Return: The set, for cgperf_cpus_free(); or NULL.
 */
struct cgperf_cpus *cgperf_cpus_parse(const char *list);

/**
 * cgperf_cpus_online() - get the CPUs that are online
 *
 * Return: The set, for cgperf_cpus_free(); or NULL.
 */
struct cgperf_cpus *cgperf_cpus_online(void);

/**
 * cgperf_cpus_possible() - get the CPUs that can ever be online
 *
 * Return: The set, for cgperf_cpus_free(); or NULL.
 */
struct cgperf_cpus *cgperf_cpus_possible(void);

/**
 * cgperf_cpus_index() - find a CPU in a set
 * @cpus: the set
 * @cpu: the CPU's number
 *
 * Return: Its place in @cpus->cpu, or -1.
 */
int cgperf_cpus_index(const struct cgperf_cpus *cpus, int cpu);

/**
 * cgperf_cpus_free() - free a set of CPUs
 * @cpus: the set, or NULL
 */
void cgperf_cpus_free(struct cgperf_cpus *cpus);

/* What an event stands for. The module has figures of its own for all but a counter. */
enum cgperf_figure {
	CGPERF_FIGURE_COUNTER,
	CGPERF_FIGURE_TIME,		/* task-clock */
	CGPERF_FIGURE_SWITCHES,		/* context-switches */
	CGPERF_FIGURE_CGROUP_SWITCHES,	/* cgroup-switches */
	CGPERF_FIGURE_WAIT,		/* wait-time; no attr */
	CGPERF_FIGURE_DURATION,		/* duration_time; no attr */
};

struct cgperf_event {
	const char *name;		/* as perf prints it */
	const char *unit;		/* "" if it has none */
	double scale;			/* count * scale is in @unit */
	enum cgperf_figure figure;
	unsigned int leader;		/* index of its group's first event; its own if alone */
	bool modified;			/* the spelling chose among user, kernel and hypervisor */
	const struct perf_event_attr *attr;	/* copy it, then say how to count or sample */
	const struct cgperf_cpus *cpus;	/* the only CPUs that have it, or NULL for all */
};

struct cgperf_events;

/**
 * cgperf_events_new() - make an empty list of events
 *
 * Return: The list, for cgperf_events_free(); or NULL.
 */
struct cgperf_events *cgperf_events_new(void);

/**
 * cgperf_events_add() - append events, all or none
 * @events: the list
 * @list: their names, as "perf stat -e" takes them
 *
 * On a hybrid CPU, a hardware event that names no PMU becomes one event for each kind of core.
 *
 * Return: 0, -ENOENT for an unknown name, or another negative errno value.
 */
int cgperf_events_add(struct cgperf_events *events, const char *list);

/**
 * cgperf_events_count() - get the length of a list of events
 * @events: the list
 *
 * Return: How many events it has.
 */
unsigned int cgperf_events_count(const struct cgperf_events *events);

/**
 * cgperf_events_get() - get one event of a list
 * @events: the list
 * @index: its place, from 0
 *
 * Return: The event, good until the list is freed; or NULL past the end.
 */
const struct cgperf_event *cgperf_events_get(const struct cgperf_events *events,
					     unsigned int index);

/**
 * cgperf_events_free() - free a list of events
 * @events: the list, or NULL
 */
void cgperf_events_free(struct cgperf_events *events);

/**
 * cgperf_region_begin() - charge what this thread does from here on to a named region
 * @name: 1 to %CGPERF_NAME_MAX bytes, without '/'
 *
 * Regions nest, need no privilege, and do nothing without the module. End every begin, even one
 * that failed. Not for signal handlers.
 *
 * Return: 0, -EINVAL for a bad name, -ENAMETOOLONG, -EDQUOT or -ENOMEM.
 */
int cgperf_region_begin(const char *name);

/**
 * cgperf_region_end() - leave the region that this thread entered last
 *
 * Return: 0, or -ENOENT if it is in none.
 */
int cgperf_region_end(void);

/**
 * cgperf_region_escape() - make a region's name out of any text, such as "GET /orders"
 * @name: receives the name
 * @text: '/' and '%' in it become "%2F" and "%25"
 *
 * A result that would be too long is cut, and ends in '~' and a hash of @text.
 *
 * Return: @name.
 */
char *cgperf_region_escape(char name[CGPERF_NAME_MAX + 1], const char *text);

/* Counters on the calling thread. They need no module. */
struct cgperf_self;

/**
 * cgperf_self_open() - open stopped counters on the calling thread
 * @list: the events, as for cgperf_events_add()
 *
 * Return: The counters; or NULL, with EOPNOTSUPP if the machine lacks an event.
 */
struct cgperf_self *cgperf_self_open(const char *list);

/**
 * cgperf_self_events() - get the events that are counted
 * @self: the counters
 *
 * Return: Their list, which @self owns.
 */
const struct cgperf_events *cgperf_self_events(const struct cgperf_self *self);

/**
 * cgperf_self_start() - start or resume counting
 * @self: the counters
 *
 * Return: 0, or a negative errno value.
 */
int cgperf_self_start(struct cgperf_self *self);

/**
 * cgperf_self_stop() - stop counting, and keep the counts
 * @self: the counters
 *
 * Return: 0, or a negative errno value.
 */
int cgperf_self_stop(struct cgperf_self *self);

/**
 * cgperf_self_read() - read one counter
 * @self: the counters
 * @index: the event's place in cgperf_self_events()
 * @count: receives the sum over all started stretches, scaled for multiplexing
 *
 * Return: 0, -ENODATA if it was not counted, or another negative errno value.
 */
int cgperf_self_read(const struct cgperf_self *self, unsigned int index, uint64_t *count);

/**
 * cgperf_self_close() - close the counters
 * @self: the counters, or NULL
 */
void cgperf_self_close(struct cgperf_self *self);

/* A connection to the module. */
struct cgperf;

/**
 * cgperf_open() - connect to the module
 *
 * A connection is for one thread at a time, and not for the child of a fork.
 *
 * Return: The connection; or NULL, with ENOENT if the module is not loaded.
 */
struct cgperf *cgperf_open(void);

/**
 * cgperf_close() - close a connection, which ends its observer
 * @cgperf: the connection, or NULL
 */
void cgperf_close(struct cgperf *cgperf);

struct cgperf_info {
	char version[64];
	uint32_t features;		/* CGPERF_FEATURE_* */
	uint32_t max_observers, max_counters, max_removed, max_regions;
	uint64_t max_bytes;
	uint64_t bytes;			/* 0 for a caller who may not observe */
	uint32_t flags;			/* the CGPERF_F_* that the module knows */
};

/**
 * cgperf_info() - get the module's version, features and limits
 * @cgperf: the connection
 *
 * Return: Them, good until the next call; or NULL.
 */
const struct cgperf_info *cgperf_info(struct cgperf *cgperf);

/* What the number beside it means. */
enum cgperf_subject {
	CGPERF_SELF,			/* nothing: the calling thread */
	CGPERF_THREAD,
	CGPERF_PROCESS,
	CGPERF_CGROUP_ID,
	CGPERF_CGROUP_FD,
};

/**
 * cgperf_label() - enable or disable a thread, process or cgroup for gated observers
 * @cgperf: the connection
 * @subject: what @id is
 * @id: a thread or process id, or a cgroup's id or open directory
 * @word: the new state; %CGPERF_WORD_NONE erases it
 *
 * Outside the caller's process this needs CAP_PERFMON.
 *
 * Return: 0, or a negative errno value.
 */
int cgperf_label(struct cgperf *cgperf, enum cgperf_subject subject, uint64_t id,
		 enum cgperf_word word);

/**
 * cgperf_observe() - have the module count for this connection, until it is closed
 * @cgperf: the connection
 * @kind: whether by cgroup, for all watched threads together, or by thread
 * @flags: CGPERF_F_* of <linux/cgperf.h>
 * @cpus: where to count, or NULL for everywhere
 * @events: what else to count, or NULL; they must outlive the connection
 *
 * Needs CAP_PERFMON. Counters for @events are lent to the module on every CPU that is or comes
 * online. An event that cannot be counted is left out: see cgperf_unsupported().
 *
 * Return: 0, or a negative errno value.
 */
int cgperf_observe(struct cgperf *cgperf, enum cgperf_owner_kind kind, uint32_t flags,
		   const struct cgperf_cpus *cpus, const struct cgperf_events *events);

/**
 * cgperf_unsupported() - say why an event of the observer is not counted
 * @cgperf: the connection
 * @index: the event's place in the list given to cgperf_observe()
 *
 * Return: The reason, or NULL if it is counted.
 */
const char *cgperf_unsupported(const struct cgperf *cgperf, unsigned int index);

/**
 * cgperf_watch() - select a cgroup's subtree, or add a thread or a process
 * @cgperf: a connection that observes
 * @subject: what @id is
 * @id: a thread or process id, or a cgroup's id or open directory
 * @on_exec: start only at the process's next exec
 *
 * An observer of tasks or threads that is given a cgroup counts all threads while they are in it.
 *
 * Return: 0, or a negative errno value.
 */
int cgperf_watch(struct cgperf *cgperf, enum cgperf_subject subject, uint64_t id, bool on_exec);

/* The records of CGPERF_CMD_READ: <linux/cgperf.h> says what each member means. */
struct cgperf_owner {
	uint64_t id, parent;
	const char *name;
	uint32_t pid, tid;
	bool removed;
};

struct cgperf_count {
	uint64_t count, enabled, running;	/* not scaled */
};

struct cgperf_row {
	int cpu;			/* -1 with CGPERF_F_SUM_CPUS */
	enum cgperf_word word;
	const char *region;		/* or NULL */
	bool folded, first_enable;
	uint64_t time, switches, calls, wait, wait_throttled;
	unsigned int nr_counts, nr_buckets;
	unsigned int reserved;		/* always 0 */
	const struct cgperf_count *counts;	/* one for each event */
	const uint64_t *buckets;
	const void *reserved_pointer;	/* always NULL */
	uint64_t voluntary;
	unsigned int nr_blame, nr_quotas, nr_cpu_times;
	const struct cgperf_blame *blame, *quotas;	/* with CGPERF_F_BLAME */
	const struct cgperf_cpu_time *cpu_times;
	/* With CGPERF_F_CALL_TIMES. They are in rows of their own, which have buckets. */
	uint64_t call_wall, call_run, call_wait, call_throttled, call_longest;
	unsigned int nr_call_buckets;
	const uint64_t *call_buckets;
	uint64_t wait_longest;
	/* With CGPERF_F_ACCOUNT. Peers are in rows of their own. */
	unsigned int nr_items, nr_peers;
	const uint64_t *items;		/* by enum cgperf_item; those past @nr_items are 0 */
	const struct cgperf_peer *peers;
};

struct cgperf_summary {
	uint64_t clock, misplaced, lost, rebased, overflow;
	uint64_t unlent;		/* times that a CPU came online and got no counters */
};

/* Called for each owner with no @row, then for each of its rows. It must not use the connection. */
typedef void cgperf_visit_fn(const struct cgperf_owner *owner, const struct cgperf_row *row,
			     void *context);

/**
 * cgperf_read() - visit the totals of what is watched, or of all
 * @cgperf: a connection that observes
 * @visit: called for each owner, parents first, and then for each of its rows
 * @context: passed to @visit
 *
 * Return: The summary, good until the next call; or NULL.
 */
const struct cgperf_summary *cgperf_read(struct cgperf *cgperf, cgperf_visit_fn *visit,
					 void *context);

/**
 * cgperf_watch_stalls() - ask for a record of each long wait, or of each slow call
 * @cgperf: a connection that observes
 * @over: a stall is longer than so many nanoseconds
 * @cgroup_fd: the open directory of the subtree to watch, or -1 for all
 * @region: NULL for waits; else the calls of the region with this path or last name, which may
 *          be given as before cgperf_region_escape(); "" for those of all regions
 * @slices: also tell all that the CPUs ran around each stall
 *
 * It works once for each connection.
 *
 * Return: A descriptor, which @cgperf owns and which polls readable when there is something for
 * cgperf_read_stalls(); or a negative errno value.
 */
int cgperf_watch_stalls(struct cgperf *cgperf, uint64_t over, int cgroup_fd, const char *region,
			bool slices);

/**
 * cgperf_watch_ongoing() - as cgperf_watch_stalls() for waits, but also tell of those that go on
 * @cgperf: a connection that observes
 * @over: a stall is longer than so many nanoseconds
 * @cgroup_fd: the open directory of the subtree to watch, or -1 for all
 * @slices: also tell all that the CPUs ran around each stall
 *
 * A wait gets a record marked as ongoing once it is a stall and a second long, and another each
 * time that it has doubled. The record at its end covers all of it, so do not add them up.
 *
 * Return: As for cgperf_watch_stalls().
 */
int cgperf_watch_ongoing(struct cgperf *cgperf, uint64_t over, int cgroup_fd, bool slices);

/* A record of CGPERF_CMD_READ_STALLS: <linux/cgperf.h> says what each member means. */
struct cgperf_stall {
	uint64_t end, length, cgroup;
	uint32_t cpu, pid, tid;
	const char *comm;
	const char *region;		/* or NULL */
	uint64_t run, wait, throttled, others, idle, unexplained;
	unsigned int nr_stretches, nr_culprits, nr_slices;
	const struct cgperf_stretch *stretches;
	const struct cgperf_culprit *culprits;
	const struct cgperf_slice *slices;
	bool ongoing;			/* only after cgperf_watch_ongoing() */
	unsigned int nr_sleeps;
	const struct cgperf_call_sleep *sleeps;
};

/* The stalls that got no record since the watch began, and the sum of their lengths. */
struct cgperf_dropped {
	uint64_t count, time;
};

/* @stall is good until it returns. It must not use the connection. */
typedef void cgperf_stall_fn(const struct cgperf_stall *stall, void *context);

/**
 * cgperf_read_stalls() - take the new records of stalls, without waiting for any
 * @cgperf: a connection that watches stalls
 * @visit: called for each, in the order of their ends
 * @context: passed to @visit
 *
 * Return: What was dropped, good until the next call; or NULL.
 */
const struct cgperf_dropped *cgperf_read_stalls(struct cgperf *cgperf, cgperf_stall_fn *visit,
						void *context);

#ifdef __cplusplus
}
#endif

#endif
