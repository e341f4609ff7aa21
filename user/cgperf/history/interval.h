/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What all cgroups counted in some time: one row of a history, or the sum of many. Times are in
 * nanoseconds here, and in microseconds in the file.
 */
#ifndef CGPERF_HISTORY_INTERVAL_H
#define CGPERF_HISTORY_INTERVAL_H

#include "count/waits.h"
#include "history/catalog.h"
#include "history/numbers.h"

/* A cgroup's figures, those of its descendants included. An idle one has no record. */
struct record {
	const struct cgroup_node *cgroup;
	struct waits waits;
	struct stored_value {
		uint64_t sum;
		bool counted;	/* a cgroup may lack what the others have */
	} value[];		/* by column */
};

struct interval {
	const struct catalog *catalog;
	unsigned int nr_columns;
	int64_t since, until;	/* by the wall clock; both 0 while it is empty */
	uint64_t elapsed;	/* that was counted, which leaves out gaps */
	uint64_t degradations;
	uint64_t nr_cpus;
	uint64_t *counted;	/* for each column, for how much of @elapsed */
	struct hash records;
};

/* It has the columns that the catalog has now. */
void interval_init(struct interval *interval, const struct catalog *catalog);
void interval_free(struct interval *interval);
/* Adds one if there is none. */
struct record *interval_record(struct interval *interval, const struct cgroup_node *cgroup);
const struct record *interval_find(const struct interval *interval,
				   const struct cgroup_node *cgroup);

/* The bytes of a row before they are compressed, allocated. It shortens the lists of blame. */
void *interval_encode(struct interval *interval, size_t *size);
/* Adds such bytes, which may be anything. If they make no sense: false, and a part is added. */
bool interval_decode(struct interval *interval, const void *bytes, size_t size);

#endif
