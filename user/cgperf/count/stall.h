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

/*
 * length = run + wait + stall_sleep()
 * wait = the quotas' times + the culprits' times + others + idle + unexplained
 */
struct stall {
	int64_t time;		/* when it ended, since the epoch */
	uint64_t length;
	struct stall_thread thread;	/* this and the next two are as it ended */
	uint32_t cpu;
	const char *region;	/* or NULL */
	bool is_call;		/* of @region; or else it is one wait, and @wait is all of it */
	uint64_t run, wait;
	uint64_t throttled;	/* the sum of the quotas' times */
	uint64_t others;	/* behind threads too many to name */
	uint64_t idle;		/* the CPU was idle */
	uint64_t unexplained;	/* older than what the module keeps */
	unsigned int nr_culprits, nr_quotas;
	struct stall_culprit *culprits;	/* the longest first */
	struct stall_quota *quotas;	/* likewise */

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

static inline uint64_t stall_sleep(const struct stall *stall)
{
	const uint64_t awake = stall->run + stall->wait;

	return stall->length > awake ? stall->length - awake : 0;
}

#endif
