/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A relation is a figure about two parties: it divides a figure of one cgroup among the cgroups,
 * addresses or disks behind it.
 *
 * Each is one row of a table, from which stat, top, why, export and the history learn all about it.
 * CONTRIBUTING.md shows how to add one.
 */
#ifndef CGPERF_COUNT_RELATION_H
#define CGPERF_COUNT_RELATION_H

#include "count/figure.h"

enum relation {
	RELATION_NEIGHBOR,	/* the other held the CPU; it may be the waiting cgroup itself */
	RELATION_QUOTA,		/* the other's cpu.max held the tasks back */
	RELATION_REPLY,		/* the other answered its requests */
	RELATION_UNANSWERED,	/* the other had not answered them yet */
	RELATION_LOCK,		/* the other released the lock */
	RELATION_WAKER,		/* the other ended any other sleep */
	RELATION_SENDER,	/* the other's packets interrupted it */
	RELATION_READS,		/* the other is the disk */
	RELATION_WRITES,
	NR_RELATIONS
};

struct relation_info {
	const char *name;		/* of its records in CSV and JSON, and in the history */
	enum figure part_of;		/* the time that it divides; it is counted where that is */
	/* Members of struct cgperf_row with an array of cgperf_blame; or 0 for the figure's peers. */
	size_t shares, nr_shares;
	bool has_count;			/* each share has a number of replies, sleeps or requests */
	/* Of stat. */
	enum relation_view { VIEW_NONE, VIEW_NEIGHBORS, VIEW_DEPENDENCIES } view;

	unsigned int most;		/* with more cgroups, parents stand for the small ones */
	/*
	 * A cgroup is named for its own setting, for which its parent is a poor name. Otherwise it
	 * is named for its tasks, and its parent can stand for it.
	 */
	bool is_setting;

	const char *prefix, *own_name;	/* for people: before a name, and for the cgroup itself */
	/* With VIEW_DEPENDENCIES, for people: over the time, over the count, and over the name. */
	const char *heading, *count_heading, *name_heading;
	const char *metric, *label, *metric_help;	/* export; or NULL */
	const char *count_metric, *count_metric_help;	/* the same for @has_count */
};

extern const struct relation_info relations[NR_RELATIONS];

/* NR_RELATIONS if there is none of that name. */
enum relation relation_find(const char *name);
/* Whether it is the first relation in the table that divides its figure. */
bool relation_is_first(enum relation relation);
/* The one that a peer of the module's belongs to, or NR_RELATIONS. */
enum relation relation_of_peer(const struct cgperf_peer *peer);
/* For one that has @shares: what a row of the module's says. Returns how many there are. */
unsigned int relation_shares(enum relation relation, const struct cgperf_row *row,
			     const struct cgperf_blame **shares);

#endif
