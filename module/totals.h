/* SPDX-License-Identifier: GPL-2.0 */
/* All the figures of one observer. Only the worker touches them. */
#ifndef _CGPERF_TOTALS_H
#define _CGPERF_TOTALS_H

#include "blame.h"
#include "buffer.h"
#include "owner.h"
#include "peer.h"

#define CGPERF_MAX_REMOVED 16384

/* What an observer asked for. It never changes. */
struct cgperf_config {
	enum cgperf_owner_kind kind;
	u32 flags;			/* CGPERF_F_* */
	unsigned int nr_counters;
	u64 bit;			/* stands for the observer in a set */
};

enum { CGPERF_TIME, CGPERF_SWITCHES, CGPERF_VOLUNTARY, CGPERF_CALLS, CGPERF_COUNTS };

/* The totals of one owner under one label, on one CPU or on all. */
struct cgperf_row {
	struct rb_node node;
	unsigned long label;		/* holds a reference to its region */
	u16 cpu;			/* 0 with CGPERF_F_SUM_CPUS */
	bool folded;			/* it is the sum of removed children's rows */
	bool first_enable;
	unsigned int nr_cpu_times;
	struct cgperf_cpu_time *cpu_times;	/* by rising CPU */
	/* The four above, a count for each slot, then perhaps struct cgperf_row_waits. */
	u64 total[];
};

struct cgperf_row_calls {
	u64 wall, run, wait, throttled;
	u64 longest;			/* of those that no dump has shown */
	u64 histogram[CGPERF_CALL_BUCKETS];
};

struct cgperf_row_account {
	u64 items[CGPERF_NR_ITEMS];
	struct cgperf_peers peers;
};

struct cgperf_row_waits {
	u64 time, throttled;
	u64 histogram[CGPERF_WAIT_BUCKETS];
	/* Up to here, rows add up as arrays. */
	struct cgperf_shares blame, quotas;
	u64 longest;			/* of those that no dump has shown */
	struct cgperf_row_calls *calls;	/* or NULL */
	struct cgperf_row_account *account;	/* or NULL */
};

struct cgperf_totals {
	struct cgperf_config config;
	struct list_head list;		/* of those that drains add to */
	struct rb_root owners;
	struct cgperf_owner *root;
	struct rb_root cgroups;		/* if the owners are tasks: those followed or blamed */
	bool has_watches;		/* on cgroups */
	bool has_new_watches;		/* which entries do not know yet */
	u64 drained;			/* CLOCK_MONOTONIC, of the last read */
	u64 misplaced, rebased, overflow;
	unsigned long lost_before, missed_before;	/* the module's counts at the start */
	struct cgperf_stall_watch *stalls;	/* or NULL; observer.c sets it once */
	struct cpumask cpus;
	struct cgperf_counters *counters[];	/* by CPU; NULL where none are lent */
};

#define cgperf_row_entry(rb) rb_entry_safe(rb, struct cgperf_row, node)

#define cgperf_for_each_row(row, owner)					\
	for (row = cgperf_row_entry(rb_first(&(owner)->rows)); row;	\
	     row = cgperf_row_entry(rb_next(&(row)->node)))

/* NULL for an observer who does not want waits. */
static inline struct cgperf_row_waits *cgperf_row_waits(struct cgperf_row *row,
							const struct cgperf_config *config)
{
	if (!(config->flags & CGPERF_F_WAITS))
		return NULL;
	return (struct cgperf_row_waits *)(row->total + CGPERF_COUNTS + config->nr_counters);
}

size_t cgperf_row_size(const struct cgperf_config *config);
void cgperf_row_add(struct cgperf_row *sum, const struct cgperf_row *row,
		    const struct cgperf_config *config);

unsigned long cgperf_missed(const struct cgperf_config *config);
struct cgperf_totals *cgperf_totals_create(const struct cgperf_config *config,
					   const struct cpumask *cpus);
void cgperf_totals_destroy(struct cgperf_totals *totals);
int cgperf_totals_watch(struct cgperf_totals *totals, struct cgroup *cgroup);
void cgperf_totals_book(struct cgperf_totals *totals, const struct cgperf_buffer *buffer,
			unsigned int cpu);
bool cgperf_totals_book_unanswered(struct cgperf_totals *totals, u64 client,
				   const struct cgperf_peer *server);
bool cgperf_totals_retire(struct cgperf_totals *totals);
bool cgperf_totals_fold(struct cgperf_totals *totals);

#endif
