/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A history that is open for questions: the range of time that is asked about, and cgroups and
 * events by the names that they had then. Failures end the program.
 */
#ifndef CGPERF_HISTORY_PAST_H
#define CGPERF_HISTORY_PAST_H

#include "history/rows.h"
#include "target/target.h"

/* Wall-clock times, in nanoseconds. */
struct past {
	struct store store;
	struct catalog catalog;
	struct row whole;	/* all that the history held when it was opened */
	struct row asked;	/* the range, with the positions of the rows that it has */
	struct row against;	/* likewise, or zero */
	int64_t position;	/* containers have the names that they had just before this */
	struct hash labels;	/* by cgroup id: the label of a container that was named */
	struct hash stand_ins;	/* by index: the column of an event that this machine lacks */
};

/* The arguments of the options of these names. Any may be NULL. */
struct past_options {
	const char *since, *until, *history, *against;
	int64_t length;		/* of the range without @since; 0 for all */
};

/* From here on, the names of containers and of @target's cgroups are looked up in the history. */
struct past *past_open(const struct past_options *options, struct target *target);
void past_close(struct past *past);

/* As option_add_events(), but it also takes the events that only the history's machine has. */
void past_add_events(struct past *past, struct cgperf_events *events, const char *list);
/* Adds those counters that the history has. */
void past_add_counters(struct past *past, struct cgperf_events *events);
bool past_has_figure(const struct past *past, enum figure figure);
/* The path of the topmost cgroup. */
const char *past_root(const struct past *past);
/* Whether the cgroup at @path, which may be NULL, lies in one of the target's, if it has any. */
bool past_target_has(const struct past *past, const struct target *target, const char *path);

#endif
