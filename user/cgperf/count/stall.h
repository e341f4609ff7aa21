/* SPDX-License-Identifier: GPL-2.0 */
/* One stall, a long wait for a CPU or a slow call of a region, as plain structs. Times are in ns. */
#ifndef CGPERF_COUNT_STALL_H
#define CGPERF_COUNT_STALL_H

#include <stdbool.h>
#include <stdint.h>

#define STALL_COMM_SIZE 16

/* Here and below, a cgroup is its path; NULL if it lies outside the namespace, or is unknown. */
struct stall_thread {
	const char *cgroup;
	uint32_t pid, tid;	/* 0 outside the pid namespace */
	char comm[STALL_COMM_SIZE];
};

/* It held the CPU while the stalled thread was runnable. */
struct stall_culprit {
	struct stall_thread thread;
	uint64_t time;
};

/* Its cpu.max held the stalled thread back. */
struct stall_quota {
	const char *cgroup;
	uint64_t time;
};

/* A history stores these numbers, so add new ones at the end. */
enum sleep_kind {
	SLEEP_DISK,
	SLEEP_MEMORY,
	SLEEP_KERNEL,
	SLEEP_STOPPED,
	SLEEP_LOCK,
	SLEEP_WOKEN,
	NR_SLEEP_KINDS
};

/* Some of a call's time asleep, and what it was spent on. */
struct sleep_part {
	enum sleep_kind kind;
	const char *cgroup;	/* that released the lock, or woke the thread */
	uint64_t time;
};

/* The stalled thread was runnable in this CPU's queue. */
struct stall_stretch {
	uint64_t start, end;
	uint32_t cpu;
	bool throttled;
	const char *quota;	/* if throttled */
};

/* A thread's stay on a CPU. Two stalls may share one, and then agree in @cpu and @number. */
struct stall_slice {
	uint64_t start, end;
	uint32_t cpu, number;
	struct stall_thread thread;
};

enum stall_state {
	STALL_ENDED,
	STALL_ONGOING,		/* a later record covers this one, so it must not be added up */
	STALL_UNFINISHED,	/* the watch ended first; this is how far it was last seen to be */
};

/*
 * length = run + wait + stall_sleep()
 * wait = the quotas' times + the culprits' times + others + idle + unexplained
 * stall_sleep() >= the sleeps' times
 */
struct stall {
	int64_t time;		/* when it ended, since the epoch */
	uint64_t length;
	enum stall_state state;
	struct stall_thread thread;	/* this and the next two are as it ended */
	uint32_t cpu;
	const char *region;	/* or NULL */
	bool is_call;		/* of @region; or else it is one wait, and @wait is all of it */
	uint64_t run, wait;
	uint64_t throttled;	/* the sum of the quotas' times */
	bool throttled_unknown;	/* it may have been throttled unseen, so @wait is all unexplained */
	uint64_t others;	/* behind threads too many to name */
	uint64_t idle;		/* the CPU was idle */
	uint64_t unexplained;	/* older than what the module keeps */
	unsigned int nr_culprits, nr_quotas, nr_sleeps;
	struct stall_culprit *culprits;	/* the longest first */
	struct stall_quota *quotas;	/* likewise */
	struct sleep_part *sleeps;	/* likewise */

	/* The rest is by CLOCK_MONOTONIC, and 0 in a stall that was stored. */
	uint64_t end;
	unsigned int nr_stretches, nr_slices;
	struct stall_stretch *stretches;	/* by rising start */
	struct stall_slice *slices;
};

/* Stalls that got no record, and the sum of their lengths. */
struct stalls_dropped {
	uint64_t count, time;
};

/* @stall and all that it points to are good until this returns. */
typedef void stall_fn(const struct stall *stall, void *context);

/* Which stalls are wanted, where they go, and what has become of the others. */
struct stall_feed {
	int64_t over;		/* -1 for the source's default; it is set to what held */
	const char *region;	/* NULL for waits, "" for the calls of all regions */
	bool slices;
	stall_fn *visit;
	void *context;
	struct stalls_dropped dropped;	/* since the start */
	const char *why_dropped;	/* to follow "12 more, of 3 ms in all, " */
	bool failed;			/* it ended early, and has said why */
};

static inline uint64_t stall_sleep(const struct stall *stall)
{
	const uint64_t awake = stall->run + stall->wait;

	return stall->length > awake ? stall->length - awake : 0;
}

#endif
