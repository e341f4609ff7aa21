/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CGPERF_ROW_H
#define _CGPERF_ROW_H

#include <linux/cgperf.h>
#include <linux/seqlock.h>

#include "table.h"

/* What an observer asked for. It never changes. */
struct cgperf_terms {
	enum cgperf_owner_kind kind;
	u32 flags;		/* CGPERF_F_* */
	size_t nr_counters;
	u64 bit;		/* in a mark's watch */
};

#define CGPERF_ROW_FOLDED	BIT(0)
#define CGPERF_ROW_FIRST_ENABLE	BIT(1)

enum { CGPERF_TIME, CGPERF_SWITCHES, CGPERF_CALLS, CGPERF_COUNTS };

/*
 * The totals of one owner on one CPU under one label. Only that CPU writes them,
 * with interrupts off, until the row is folded.
 */
struct cgperf_row {
	struct cgperf_key key;		/* holds a reference to the label's region */
	struct cgperf_row *next;	/* of the same owner; under the ledger's lock */
	seqcount_t seq;
	u16 cpu;
	u16 flags;
	/* The three above, a count for each slot, then perhaps struct cgperf_waits. */
	u64 total[];
};

#define CGPERF_NEIGHBORS 8

struct cgperf_waits {
	u64 time, throttled;
	u64 histogram[CGPERF_WAIT_BUCKETS];
	/* From here on, rows cannot be added up. */
	struct cgperf_neighbor neighbor[CGPERF_NEIGHBORS];
	/* The neighbours' times at the last dump: a hint, which the reader writes too. */
	u64 dumped[CGPERF_NEIGHBORS];
};

static inline struct cgperf_waits *cgperf_row_waits(struct cgperf_row *row,
						    const struct cgperf_terms *terms)
{
	return (struct cgperf_waits *)(row->total + CGPERF_COUNTS + terms->nr_counters);
}

/* Whole cache lines, since the next row may be another CPU's. */
static inline size_t cgperf_row_size(const struct cgperf_terms *terms)
{
	return L1_CACHE_ALIGN(sizeof(struct cgperf_row) +
			      (CGPERF_COUNTS + terms->nr_counters) * sizeof(u64) +
			      (terms->flags & CGPERF_F_WAITS ? sizeof(struct cgperf_waits) : 0));
}

/* Neither row may be in use by its CPU. */
static inline void cgperf_row_add(struct cgperf_row *sum, const struct cgperf_row *row,
				  const struct cgperf_terms *terms)
{
	size_t n = CGPERF_COUNTS + terms->nr_counters;

	if (terms->flags & CGPERF_F_WAITS)
		n += offsetof(struct cgperf_waits, neighbor) / sizeof(u64);
	while (n--)
		sum->total[n] += row->total[n];
	sum->flags |= row->flags & CGPERF_ROW_FIRST_ENABLE;
}

static inline void cgperf_row_copy(struct cgperf_row *copy, const struct cgperf_row *row,
				   const struct cgperf_terms *terms)
{
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&row->seq);
		memcpy(copy, row, cgperf_row_size(terms));
	} while (read_seqcount_retry(&row->seq, seq));
}

#endif
